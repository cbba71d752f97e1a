# SPDX-License-Identifier: GPL-2.0-or-later
# Fetching from Debian's debuginfod. It listens on every address, so it gets a network of its own.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

URL=http://127.0.0.1:8002

online() { nsenter -t "$server" -n "$@"; }

is_served() { online busybox wget -qO /dev/null "$URL/buildid/$id/debuginfo" 2>/dev/null; }

setup() {
	needs_namespaces
	needs_sampling
	needs_tool debuginfod
	enter_sandbox
	unset {http,all}_proxy {HTTP,ALL}_PROXY
	mkdir served
	build_spin served/spin
	strip -o spin served/spin
	id=$(build_id spin)
	unshare -n sh -c 'busybox ip link set lo up && : >network.ready &&
		exec debuginfod -d :memory: -p 8002 -c 1 -F served' >server.log 2>&1 &
	server=$!
	wait_until test -e network.ready
	wait_until is_served
}

teardown() { [[ ! ${server-} ]] || { kill -KILL "$server" && wait "$server"; } 2>/dev/null || true; }

@test "nothing is fetched unless asked for" {
	ok kperf record -e cpu-clock:u ./spin 50
	export DEBUGINFOD_URLS=$URL
	ok online "$KPERF" report --stdio
	lacks "$out" heavy_loop
	try online "$KPERF" probe -x ./spin -D heavy_loop
	same "$status" 1
	ok online "$KPERF" report --stdio --debuginfod
	has "$out" heavy_loop
}

@test "report fetches a binary that is gone, says so, and keeps it" {
	ok kperf record -N -e cpu-clock:u ./spin 50
	rm spin
	ok online "$KPERF" report --stdio "--debuginfod=$URL"
	has "$out" heavy_loop
	has "$err" spin
	has_symbols kperf
}

@test "record fetches the debug files of what it sampled, also after Ctrl-C" {
	# shellcheck disable=SC2016 # for the workload
	try online "$KPERF" record -e cpu-clock:u "--debuginfod=$URL" sh -c './spin 50; kill -INT $PPID; exec sleep 300'
	same "$status" 130
	has_symbols kperf
	misused record -N "--debuginfod=$URL" true
}

@test "probe fetches the debug file of a stripped binary" {
	ok online "$KPERF" probe "--debuginfod=$URL" -x ./spin -D 'main argc'
	matches "$out" "^p:probe_spin/main $PWD/spin:0x[0-9a-f]+ argc="
}

@test "a terminal is shown how much has come" {
	SHELL=/bin/sh ok online script -qec "'$KPERF' probe --debuginfod=$URL -x ./spin -D heavy_loop" /dev/null </dev/null
	matches "$out" 'Fetching the debug file of .*[0-9]+ of [0-9]+ KiB'
}

@test "--add fetches the debug file, which perf then uses" {
	needs_perf
	ok kperf record -N -e cpu-clock:u ./spin 50
	ok online "$KPERF" buildid-cache "--debuginfod=$URL" -a spin
	has_symbols kperf
	has_symbols perf
}

@test "--missing fetches what the server has, and lists the rest" {
	cp "$FIXTURES/spin-rebuilt" other
	ok kperf record -N -e cpu-clock:u sh -c './spin 50; ./other 50'
	rm spin other
	ok online "$KPERF" buildid-cache "--debuginfod=$URL" --missing perf.data
	has "$out" "$PWD/other"
	lacks "$out" "$PWD/spin"
	has_symbols kperf
}

@test "a server that never answers is given up on" {
	kill -STOP "$server"
	DEBUGINFOD_TIMEOUT=1 try online timeout 120 "$KPERF" probe "--debuginfod=$URL" -x ./spin -D heavy_loop
	same "$status" 1
	matches "$err" 'timed? ?out'
}

@test "the settings for the download do not reach the workload" {
	needs_uprobes
	ok online "$KPERF" record --debuginfod="$URL" -x ./spin --probe 'main argc' -- env
	has "$err" Fetching
	has "$out" PATH=
	lacks "$out" DEBUGINFOD
}
