# shellcheck shell=bash disable=SC2154 # common.bash sets $status and $err
# Running the example commands of the manual and the README. Load recording.bash and probing.bash too.

# "PAGE COMMAND" for each command in a code block that runs kperf, apart from the synopses. Other
# tests follow some pages step by step: tutorial.bats, roundtrip/drivers.bats, guest/bpf.bats,
# packaging.bats, and the one that builds adding-a-command.md.
examples() {
	awk '
		FNR == 1 { page = FILENAME; sub(/.*\//, "", page); section = ""; fenced = 0 }
		/^```/ { fenced = !fenced; next }
		/^## / { section = $2 }
		section == "Synopsis" || page ~ /^(adding-a-command|kperf-packaging)\.md$/ || !(fenced || /^    /) { next }
		/^    \$ / && page ~ /^(README|tutorial|kperf-drivers|kperf-bpf)\.md$/ { next }
		{ sub(/^ *(\$ )?/, ""); sub(/ +# .*/, "") }
		open != "" { $0 = open " " $0; open = "" }
		!/(^|[|;&(] *)([A-Z_]+=[^ ]* |sudo |ssh [a-z]+ )*(\.\/)?kperf [-a-z]+( |=|$)/ { next }
		sub(/\\$/, "") || gsub(/\047/, "&") % 2 { open = $0; next }
		{ print page, $0 }' "$TOP"/README.md "$TOP"/Documentation/*.md
}

# The host runs what only reads, or measures the test's own processes. The rest is for the guest.
is_for_host() { # COMMAND
	local machine=' (-[A-Za-z]*a[A-Za-z]*|--all-cpus|-C|--cpu|--module|--kernel|--kcore|--wall) |sdt_|probe:'
	[[ $1 != *'kperf '@(sched|lock|kmem|timechart|ftrace)* ]] || return 1
	[[ $1 != *@(sudo|kperf probe)* && ! "$1 " =~ $machine ]] || return 1
	[[ $1 != *--probe* || $1 == *' '@(-x|--exec)' ./'* ]] || return 1
	[[ $1 != *'kperf latency'* || $1 == *' -x ./'* ]] || return 1
	[[ $1 != *'kperf top'* || $1 == *' -p '* ]] || return 1
	# System calls are traced with BPF programs on kernel events.
	[[ $1 != *'kperf trace'* || $1 == *--probe* && $1 != *' '@(-e|--syscalls)' '* ]] || return 1
	# Closing each tracepoint of a glob waits for an RCU grace period, and the guest expedites those.
	[[ $1 != *'-e '*:*'*'* ]]
}

# What the examples take for granted: programs, a running process, and commands that end at once.
prepare_examples() {
	use manual-server server
	cp server app
	[[ ${KPERF_IN_GUEST-} ]] || lines '[latency]' 'use-bpf = false' >.perfconfig
	mkdir bin
	ln -s "$KPERF" bin/kperf
	ln -s "$KPERF" kperf
	ln -s "$(type -P true)" bin/sleep
	lines '#!/bin/sh' 'shift && HOME=/nowhere exec "$@"' >bin/ssh
	chmod +x bin/ssh
	lines 'all:' $'\t@./app' >Makefile
	./server forever >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
}

# It has opened its events and handles SIGINT, or has ended.
is_measuring() { # PID
	local name mask handled=0
	[[ -e /proc/$1/exe ]] || return 0
	while read -r name mask _; do
		[[ $name != Sig@(Blk|Cgt): ]] || handled=$((handled | 0x$mask & 2))
	done <"/proc/$1/status"
	((handled)) && [[ $(ls -l "/proc/$1/fd") == *perf_event* ]]
}

until_interrupted() { # COMMAND
	bash -c "exec env --default-signal $1" &
	wait_until is_measuring $!
	kill -INT $! || true
	wait $!
}

# The pid 1234 stands for the running server. A measurement without a workload is ended by SIGINT.
run_example() { # COMMAND
	local command=${1//-p 1234/-p $spinner} PATH=$PWD/bin:$PATH
	command=${command#sudo }
	if [[ $command == 'kperf '@(record|stat|trace|top|latency)* && $command != *' '@(-- *|./app*) ]]; then
		PATH=$PATH try until_interrupted "$command"
		[[ $status != 130 || $command != 'kperf '@(record|stat)* ]] || status=0 # they die of the signal
	else
		try bash -o pipefail -c "$command"
	fi
	same "$status" 0
}

# Before each page, the test's function 'before_page PAGE' puts the page's files in place.
run_examples() { # host|guest LEAST
	local page command place previous='' ran=0
	while read -r page command <&4; do
		if is_for_host "$command"; then place=host; else place=guest; fi
		[[ $place == "$1" ]] || continue
		[[ $page == "$previous" ]] || before_page "$page"
		run_example "$command" </dev/null 4<&-
		previous=$page ran=$((ran + 1))
	done 4< <(examples)
	at_least $ran "$2"
}
