# SPDX-License-Identifier: GPL-2.0-or-later
# Attaching to many threads, and to threads that come and go.

load ../lib/common
load ../lib/recording
load ../lib/records

FAULTS=(record -e page-faults:u -c 1)

setup() {
	needs_sampling
	enter_sandbox
}

teardown() { stop_spinner; }

@test "each of 5,000 threads is sampled once, from a soft limit of 64 descriptors" {
	(($(ulimit -Hn) > 5100 * $(getconf _NPROCESSORS_ONLN))) || prlimit --nofile=1000000 true ||
		skip 'the hard limit on descriptors is too low'
	start_crowd 5000
	ok prlimit --nofile=64: "$KPERF" "${FAULTS[@]}" -p "$spinner" -- "${RELEASE[@]}"
	each_struck_once 5000
}

@test "threads that come and go during the attach cost the others nothing" {
	for _ in 1 2 3 4 5; do
		start_crowd 200 churn
		ok kperf "${FAULTS[@]}" -p "$spinner" -- "${RELEASE[@]}"
		each_struck_once 200
	done
}
