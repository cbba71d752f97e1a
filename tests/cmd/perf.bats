# SPDX-License-Identifier: GPL-2.0-or-later
# kperf and perf read each other's recordings and caches.

load ../lib/common
load ../lib/elf
load ../lib/recording

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
	cp "$FIXTURES/spin" .
}

@test "samples per symbol agree on kperf's recording" {
	ok kperf record -e cpu-clock:u -g ./spin 200 2
	agrees_with_perf
}

@test "samples per symbol agree on perf's recording" {
	ok perf record --no-bpf-event -e cpu-clock:u -g ./spin 200 2
	agrees_with_perf
}

@test "perf reads the header, the events and the build-ids" {
	ok kperf record -e cpu-clock:u -e page-faults:u ./spin 100
	perf_ok report --header-only
	has_line "$out" "# os release : $(uname -r)"
	perf_ok evlist
	same "$(rows "$out")" "$(lines cpu-clock:u page-faults:u)"
	perf_ok buildid-list
	has_line "$out" "$(build_id spin) $PWD/spin"
}

@test "script agrees with perf's" {
	ok kperf record -e cpu-clock:u ./spin 100
	ours=$(kperf script | grep _loop)
	same "$(rows "$ours")" "$(rows "$(perf script | grep _loop)")"
}

@test "perf finds a binary in kperf's cache" {
	ok kperf record -e cpu-clock:u ./spin 100
	rm spin
	has "$(samples_per_symbol perf)" 'spin heavy_loop '
}

@test "kperf finds a binary in perf's cache" {
	ok perf record --no-bpf-event -e cpu-clock:u ./spin 100
	rm spin
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}
