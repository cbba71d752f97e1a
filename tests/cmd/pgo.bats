# SPDX-License-Identifier: GPL-2.0-or-later
# The first lines of functions in pprof's format, and Go's compiler, which needs them.

load ../lib/reporting

setup() {
	enter_sandbox
	needs_sampling
	needs_tool go
	export GOCACHE=$FIXTURES/../go-cache CGO_ENABLED=0
}

# Sets $out to "FUNCTION LINE START_LINE" for each frame in a profile of ./app.
profile() { # RECORD_OPTION...
	ok kperf record -g "$@" ./app
	ok kperf report --format pprof -o app.pprof
	out=$(go tool pprof -symbolize=none -raw app.pprof | sed -nE 's/.* ([^ ]+) [^ :]+:([0-9]+)(:[0-9]+)? s=([0-9]+).*/\1 \2 \4/p')
}

at() { line_of "$1" guided.go; }
build() { ok "$1" build -o app "${@:2}" "$SOURCES/guided.go"; }

has_go_frames() {
	profile -e page-faults:u -c 1 -m 512
	has_line "$out" "main.store $(at fault) $(at store)"
	has_line "$out" "main.fill $(($(at fill) + 2)) $(at fill)"
	has_line "$out" "main.step $(at call) $1"
}

@test "C functions have their first lines, inlined or not" {
	use inlined app
	profile -e cpu-clock:u
	has_line "$out" 'inner 7 5'
	has_line "$out" 'outer 13 11'
	has_line "$out" 'main 18 16'
}

@test "go build -pgo inlines the hot call, with DWARF in the profiled program or without" {
	needs_tool go-recent
	build go-recent -gcflags=-m
	err_lacks 'inlining call to store'
	for flags in '' '-s -w'; do
		build go-recent -ldflags="$flags"
		has_go_frames "$(at step)"
	done
	build go-recent -pgo=app.pprof -gcflags=-m
	matches "$err" "guided.go:$(at call):[0-9]+: inlining call to store"
}

@test "the distribution's Go has lines and inlined functions without DWARF too" {
	build go -ldflags=-w
	# Before 1.20 nothing tells where an inlined function starts.
	has_go_frames "$([[ $(go env GOVERSION) == go1.1* ]] && echo 0 || at step)"
}
