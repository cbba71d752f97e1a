# SPDX-License-Identifier: GPL-2.0-or-later
# Tools that run "perf script", with kperf under that name. Those that are not installed here are
# stood for by their command lines.

load ../lib/samples

setup() {
	enter_sandbox
	needs_perf
	use branchy
	mkdir kperf perf
	ln -s "$KPERF" kperf/perf
	ln -s "$(type -P "$PERF")" perf/perf
}

# Runs the COMMAND with each as its perf, and its output in TOOL.out, which must be the same.
with_both() { # COMMAND...
	for tool in perf kperf; do PATH=$PWD/$tool:$PATH ok "$@" $tool.out; done
	same "$(sort kperf.out)" "$(sort perf.out)"
}

# It takes its job from its name.
needs_perf2bolt() {
	needs_tool "$(versioned_tool perf2bolt)"
	ln -s "$(type -P "$(versioned_tool perf2bolt)")" perf2bolt
}

optimises() {
	ok "$(versioned_tool llvm-bolt)" branchy -o bolted --data kperf.out --reorder-blocks=ext-tsp --reorder-functions=hfsort
	matches "$out" '[1-9] out of [0-9]+ functions in the binary .* have non-empty execution profile'
	same "$(./bolted)" "$(./branchy)"
}

@test "perf2bolt counts each call from branch stacks, and BOLT optimises by them" {
	needs_perf2bolt
	stage_true_branches
	with_both ./perf2bolt branchy -p perf.data -o
	matches "$(<kperf.out)" '1 work[^ ]* [0-9a-f]+ 1 hot[^ ]* 0 0 100'
	matches "$(<kperf.out)" '1 hot[^ ]* [0-9a-f]+ 1 rare[^ ]* 0 0 10'$'\n'
	optimises
}

@test "perf2bolt -nl reads a real recording, with data addresses or without" {
	needs_perf2bolt
	needs_sampling
	for addresses in '' -d; do
		ok kperf record -e cpu-clock:u -c 100000 $addresses ./branchy 10000000
		with_both ./perf2bolt branchy -nl -p perf.data -o
		matches "$(<kperf.out)" '^no_lbr cpu-clock:u.*1 hot[^ ]* [0-9a-f]+ [1-9]'
	done
	optimises
}

@test "llvm-profgen makes a sample profile from branch stacks" {
	profgen=$(compgen -c llvm-profgen | sort -V | tail -n 1) || true
	needs_tool "${profgen:-llvm-profgen}"
	[[ $(uname -m) == x86_64 ]] || skip 'llvm-profgen reads x86-64 only'
	stage_true_branches
	with_both "$profgen" --binary branchy --perfdata perf.data --format text --output
	matches "$(<kperf.out)" 'hot:[0-9]+:100'
	matches "$(<kperf.out)" 'rare:[0-9]+:10'$'\n'
}

@test "the command lines of later BOLTs and of llvm-profgen give perf's text" {
	stage_true_branches
	while read -r line; do
		# shellcheck disable=SC2086 # it is several options
		same_script_as_perf $line -f -i perf.data
	done <<-END
		-F pid,brstack
		--show-mmap-events --no-itrace
		--show-task-events --no-itrace
		--show-mmap-events -F ip,brstack --pid 10
	END
}

@test "the command lines of FlameGraph, inferno, speedscope and the Firefox Profiler give perf's text" {
	stage_scene
	while read -r line; do
		# shellcheck disable=SC2086 # it is several options
		same_script_as_perf $line </dev/null
	done <<-END
		--input perf.data
		--force --no-inline
		-F comm,pid,tid,cpu,time,event,ip,sym,dso,trace
		-F +pid
	END
	ok kperf script --header
	same "$(grep -v '^#' <<<"$out" | script_layout)" "$(perf script --header | grep -v '^#' | script_layout)"
}
