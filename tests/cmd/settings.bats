# SPDX-License-Identifier: GPL-2.0-or-later
# The defaults in ~/.perfconfig, and the global options.

load ../lib/reporting
load ../lib/forging

teardown() { stop_spinner; }

settings() { lines "$@" >.perfconfig; }

# The setting must change the output just as the options do.
acts_as() { # 'SETTING...' 'OPTION...' COMMAND [ARGUMENT]...
	local plain expected options
	read -ra options <<<"$2"
	settings
	ok kperf "${@:3}"
	plain=$out
	ok kperf "${@:3}" "${options[@]}"
	expected=$out
	differs "$expected" "$plain"
	tr ' ' '\n' <<<"$1" >.perfconfig
	ok kperf "${@:3}"
	same "$out" "$expected"
}

# The settings of the moment must make no difference.
overrides() { # COMMAND [ARGUMENT]...
	local expected
	PERF_CONFIG=/dev/null ok kperf "$@"
	expected=$out
	differs "$expected" ''
	ok kperf "$@"
	same "$out" "$expected"
}

# Leaves the attributes of the event in $err.
record_attr() { ok kperf record -N -v -e cpu-clock:u "$@" true; }

on_terminal() { TERM=xterm SHELL=/bin/sh PERF_PAGER='sed s/^/paged:/' ok timeout 60 script -qec "'$KPERF' $*" /dev/null </dev/null; }

@test "report's settings are the defaults of its options" {
	stage_scene
	acts_as report.children=false --no-children report
	overrides report --children
	acts_as report.percent-limit=15 '--percent-limit 15' report
	overrides report --percent-limit 0
	acts_as report.sort_order=dso,comm '-s dso,comm' report
	overrides report -s sym
	acts_as hist.percentage=relative '--percentage relative' report -c aide
	overrides report -c aide --percentage absolute
	forge_shop
	acts_as report.group=true --group report
	overrides report --no-group
}

@test "-s +KEY adds to report.sort_order" {
	stage_scene
	ok kperf report -s comm,cpu,dso
	expected=$out
	settings report.sort_order=comm,cpu
	ok kperf report -s +dso
	same "$out" "$expected"
}

@test "the call-graph settings are the parts of report -g" {
	stage_scene
	acts_as call-graph.print-type=folded '-g folded' report
	overrides report -g flat
	acts_as call-graph.order=callee '-g callee' report
	acts_as call-graph.sort-key=address '-g address' report
	acts_as call-graph.threshold=20 '-g 20' report
	acts_as call-graph.print-limit=1 '-g 0.5,1' report
	acts_as 'call-graph.order=callee call-graph.threshold=20' '-g flat,callee,20' report -g flat
}

@test "settings for the text leave exports alone" {
	stage_scene
	settings '[report]' children=false percent-limit=50 sort_order=comm group=true '[diff]' compute=ratio order=0
	overrides report --format folded
	overrides report --format folded -S walk
	overrides diff --format html perf.data perf.data
}

@test "diff's settings are the defaults of -c and -o" {
	lines 'cpu-clock|1|app|60|big' 'cpu-clock|1|app|30|even' 'cpu-clock|1|app|10|small' | forge perf.data.old
	lines 'cpu-clock|1|app|40|big' 'cpu-clock|1|app|20|even' 'cpu-clock|1|app|40|small' | forge perf.data
	acts_as diff.compute=ratio '-c ratio' diff
	overrides diff -c delta
	acts_as diff.order=0 '-o 0' diff
	overrides diff -o 1
}

@test "annotate's settings give way to the other kind of figure" {
	build_mill mill.c gcc
	forge_mill 0
	acts_as annotate.hide_src_code=true --no-source annotate
	acts_as annotate.show_nr_samples=true -n annotate
	overrides annotate --show-total-period
	acts_as 'annotate.show_nr_samples annotate.show_total_period' --show-total-period annotate
	overrides annotate -n
}

@test "call-graph.record-mode chooses the method of -g, and takes no stacks itself" {
	needs_sampling
	settings '[call-graph]' record-mode=dwarf dump-size=4096
	record_attr
	err_lacks STACK_USER
	err_lacks mmap_data
	record_attr -g
	has "$err" 'sample_stack_user: 4096'
	record_attr --call-graph dwarf,1024 -g
	has "$err" 'sample_stack_user: 1024'
	record_attr -g --call-graph fp
	err_lacks 'sample_stack_user: 4096'
	echo -e '[record]\ncall-graph=dwarf,2048' >>.perfconfig
	record_attr -g
	has "$err" 'sample_stack_user: 2048'
}

@test "record.build-id keeps binaries out of the cache" {
	needs_sampling
	settings record.build-id=no-cache
	ok kperf record -e cpu-clock:u "$FIXTURES/spin" 20
	absent .debug/.build-id
	ok kperf record --buildid-cache -e cpu-clock:u "$FIXTURES/spin" 20
	exists .debug/.build-id
	settings record.build-id=mmap
	record_attr
	has "$err" 'build_id: 1'
}

@test "the llvm settings choose the compiler, and do not disturb other runs" {
	needs_sampling
	lines '#!/bin/sh' 'printf "%s\n" "$@" >arguments' 'exit 1' >compiler
	chmod +x compiler
	: >prog.c
	settings '[llvm]' 'clang-path = ./compiler' 'clang-opt = "-DA -DB"'
	record_attr
	refused record -e prog.c true
	has "$(<arguments)" "$(lines -DA -DB)"
}

@test "top has its own keys for children and for the method of -g" {
	needs_sampling
	start_spinner
	top_table() { ok kperf top --stdio -v -p "$spinner" -e cpu-clock:u -g -d 0.5 --iterations 2; }
	settings report.children=false record.call-graph=dwarf,1024
	top_table
	has "$out" Children
	err_lacks 'sample_stack_user: 1024'
	settings top.children=false top.call-graph=dwarf,1024
	top_table
	has "$out" Overhead
	lacks "$out" Children
	has "$err" 'sample_stack_user: 1024'
}

@test "stat.big-num=false leaves digits ungrouped" {
	local KPERF=$PLAIN_KPERF # glibc leaks its copy of LOCPATH
	needs_sampling
	localedef -i de_DE -f ISO-8859-1 ./de_DE
	count_time() { ok env LOCPATH="$PWD" LC_ALL=de_DE "$KPERF" stat "$@" -e cpu-clock:u "$FIXTURES/spin" 1100; }
	settings stat.big-num=false
	count_time
	matches "$err" ' [0-9]{4,},[0-9]+ msec'
	count_time -B
	matches "$err" '[0-9]\.[0-9]{3},[0-9]+ msec'
}

@test "buildid-cache.debuginfod is used only by the actions that fetch" {
	settings buildid-cache.debuginfod=system
	ok kperf buildid-cache --list
	misused buildid-cache --add "$FIXTURES/spin"
	has "$err" 'needs a server'
}

@test "tui.report and pager.report choose how a terminal gets the report" {
	stage_scene
	settings tui.report=false pager.report=true
	on_terminal report
	matches "$out" 'paged:.*chief'
	on_terminal --no-pager report
	lacks "$out" paged:
	settings tui.report=false pager.report=false
	on_terminal report
	has "$out" chief
	lacks "$out" paged:
}

@test "the analyses have keys for the pager too" {
	lines 'event loads' 'task 1 1 0 a' '1 0x10 0x20 load' | python3 "$TOP/tests/fixtures/stage-memory.py" >perf.data
	for command in 'c2c report' 'sched -D timehist' 'lock -D report' 'kmem -D stat'; do
		settings
		on_terminal "$command"
		has "$out" paged:
		settings "pager.${command%% *}=false"
		on_terminal "$command"
		lacks "$out" paged:
	done
}

@test "a bad value names the file, the key and the cause" {
	stage_scene
	while read -r command setting cause; do
		settings '# mine' "$setting"
		refused "$command" </dev/null
		has "$err" "$HOME/.perfconfig:2: bad ${setting%=*}: "
		has "$err" "$cause"
	done <<-END
		report report.sort_order=symbl 'symbl'
		report call-graph.threshold=200 a percentage from 0 to 100
		report hist.percentage=all absolute or relative
		diff diff.compute=sum delta-abs, delta, ratio
		trace call-graph.dump-size=0 a size from 1 to 65528
		trace call-graph.record-mode=guess fp[,FRAMES]
	END
}

@test "a bad value stops only the commands that read it, and never the help" {
	stage_scene
	settings record.build-id=maybe
	refused record touch ran
	absent ran
	overrides report
	overrides record -h
	overrides help record
	overrides version
}

@test "as with perf, a bad boolean and a bad line are warned of, and stop nothing" {
	stage_scene
	settings '[report]' children=flase
	overrides report
	has "$err" ".perfconfig:2: ignoring report.children, which takes true or false, not 'flase'"
	settings '[report]' sort_order=comm '???' children=false
	ok kperf report
	has "$out" '# Children      Self  Command'$'\n'
	has "$err" '.perfconfig:3: expected [SECTION] or KEY = VALUE; ignoring the rest of the file'
}

@test "global options stay out of the workload's environment" {
	needs_sampling
	unset PERF_PAGER
	for command in stat record; do
		ok kperf --no-pager --buildid-dir mine "$command" -e cpu-clock:u env
		has_line "$out" "HOME=$HOME"
		lacks "$out" PERF_PAGER=
		lacks "$out" PERF_BUILDID_DIR=
		PERF_PAGER=more PERF_BUILDID_DIR=theirs ok kperf --no-pager --buildid-dir mine "$command" -e cpu-clock:u env
		has_line "$out" PERF_PAGER=more
		has_line "$out" PERF_BUILDID_DIR=theirs
	done
	absent theirs
}

@test "--buildid-dir reaches the commands that write and read the cache" {
	needs_sampling
	cp "$FIXTURES/spin" .
	ok kperf --buildid-dir mine record -e cpu-clock:u ./spin 50
	rm spin
	absent .debug
	for command in report script annotate 'diff perf.data perf.data'; do
		# shellcheck disable=SC2086 # a command and its operands
		ok kperf --buildid-dir mine $command
		has "$out" heavy_loop
	done
	ok kperf report
	lacks "$out" heavy_loop
}
