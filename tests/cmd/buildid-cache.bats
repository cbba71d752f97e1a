#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Adding files to ~/.debug.

load ../lib/common
load ../lib/elf
load ../lib/recording

setup() {
	enter_sandbox
	cp "$FIXTURES"/{spin,calls} .
	id=$(build_id spin)
}

@test "--add stores a file in perf's layout" {
	ok kperf buildid-cache --add ./spin
	ok cmp spin ".debug$PWD/spin/$id/elf"
	same "$(readlink "$(cache_link "$id")")" "../..$PWD/spin/$id"
}

@test "--add takes a list, and can be repeated" {
	ok kperf buildid-cache --add spin,calls
	ok kperf buildid-cache -a spin
	ok cmp spin "$(cache_link "$id")/elf"
	ok cmp calls "$(cache_link "$(build_id calls)")/elf"
}

@test "overwriting the original leaves the cached copy alone" {
	ok kperf buildid-cache --add spin
	cat calls >spin
	ok cmp "$FIXTURES/spin" "$(cache_link "$id")/elf"
}

@test "a file that is missing or has no build-id is refused by name" {
	cp "$FIXTURES/spin-no-id" .
	for file in missing spin-no-id; do
		refused buildid-cache --add "$file"
		has "$err" "$file"
	done
}

@test "a file added from elsewhere gives a recording its symbols" {
	needs_sampling
	ok kperf record -N -e cpu-clock:u ./spin 100
	mv spin moved
	lacks "$(samples_per_symbol kperf)" heavy_loop
	ok kperf buildid-cache --add moved
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}
