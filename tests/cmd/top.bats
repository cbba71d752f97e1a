#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# top, on the tests' own processes. guest/live.bats has the whole machine.

load ../lib/common
load ../lib/recording
load ../lib/forging
load ../lib/terminal

setup() {
	enter_sandbox
	needs_sampling
}

teardown() {
	close_terminal
	[[ ! ${top-} ]] || kill "$top" 2>/dev/null || true
	[[ ! ${spinner-} ]] || kill -CONT "$spinner" 2>/dev/null || true
	stop_spinner
}

# Runs top in the background, on $spinner.
start_top() {
	"$KPERF" top -p "$spinner" -d 0.1 "$@" >top.out 2>top.err 3>&- &
	top=$!
}

refreshes() { grep -c PerfTop top.out || true; }
has_refreshed() { (($(refreshes) >= $1)); }
let_refresh() { wait_until has_refreshed $(($(refreshes) + $1)); }
has_printed() { grep -qF -- "$1" top.out; }

# The table before the last, which may be half written.
last_table() { awk '/PerfTop/ { table = text; text = "" } { text = text $0 "\n" } END { print table }' top.out; }

@test "--stdio prints a table for each refresh, until the tasks end" {
	"$FIXTURES/spin" 800 >/dev/null 3>&- &
	ok kperf top --stdio -p $! -d 0.2 -n -E 2
	at_least "$(count "$out" 'PerfTop: +[0-9]+ irqs/sec')" 2
	matches "$out" '# Overhead +Samples +Shared Object +Symbol'
	matches "$(rows "$out" | tail -2)" '^[678][0-9]\.[0-9]+% [0-9]+ spin \[\.\] heavy_loop.[123][0-9]\.[0-9]+% [0-9]+ spin \[\.\] light_loop$'
	has "$err" 'The tasks have ended'
}

@test "-e names the events, -F sets their period, and --iterations ends it" {
	start_spinner
	ok kperf top -p "$spinner" -e task-clock:u -F 250 -d 0.5 --iterations 1 -z --fields sample,period,dso
	same "$(count "$out" PerfTop)" 1
	has "$out" "of event 'task-clock:u'"
	read -r samples period _ < <(rows "$out" | grep ' spin$')
	same "$period" $((samples * 4000000))
	ok kperf top -p "$spinner" -e '{cpu-clock,task-clock}:u' -d 0.5 --iterations 1
	matches "$(rows "$out")" '[0-9]% [0-9.]+% spin \[\.\] heavy_loop'
}

@test "-g adds the callers, by frame pointers or by DWARF" {
	start_spinner
	ok kperf top -p "$spinner" -g -d 0.5 --iterations 1
	matches "$out" '# Children +Self'
	matches "$out" '(---|%--)heavy_loop'
	ok kperf top -p "$spinner" --call-graph dwarf -F 500 -d 0.2 --iterations 3
	matches "$(rows "$out")" '(100|9[0-9])\.[0-9]+% 0\.00% spin \[\.\] main'
}

@test "-s cpu has the CPU of a process's samples" {
	start_spinner
	ok kperf top -p "$spinner" -s cpu -d 0.3 --iterations 1
	matches "$(rows "$out" | tail -n 1)" '^[0-9.]+% [0-9]{3}$'
}

@test "a filter leaves a row its share, at every refresh" {
	start_spinner
	ok kperf top -p "$spinner" --call-graph dwarf,1024 -F 500 -s sym --symbols main -d 0.2 --iterations 2
	matches "$(rows "$out" | grep -F '[.]' | tail -n 1)" '^(100|9[0-9])\.[0-9]+% 0\.00% \[\.\] main$'
	ok kperf top -p "$spinner" -s sym --symbols heavy_loop -d 0.1 --iterations 15
	matches "$(rows "$out" | tail -n 1)" '^[5678][0-9]\.[0-9]+% \[\.\] heavy_loop$'
	ok kperf top -p "$spinner" -s sym --symbols heavy_loop --percentage relative -d 0.3 --iterations 1
	same "$(rows "$out" | tail -n 1)" '100.00% [.] heavy_loop'
}

@test "old samples fade, and with -z they are gone at once" {
	start_spinner
	for zero in --no-zero -z; do
		kill -CONT "$spinner"
		start_top $zero
		wait_until has_printed heavy_loop
		kill -STOP "$spinner"
		let_refresh 4
		if [[ $zero == -z ]]; then lacks "$(last_table)" heavy_loop; else has "$(last_table)" heavy_loop; fi
		kill -INT "$top"
		wait "$top"
		rm top.out
	done
}

@test "the browser is live, keeps what is unfolded, annotates live, and can be frozen" {
	start_spinner 2
	open_terminal
	type_in "kperf top -p $spinner -g -d 0.1 -s comm,dso,sym"
	shows '[.] heavy_loop'
	type_in /worker
	press t
	shows 'Thread: worker'
	type_in /heavy
	press Enter
	shows '- callers'
	eventually differs screen_text "$(screen_text)"
	shows '- callers'
	press a
	shows 'heavy_loop in spin'
	eventually differs screen_text "$(screen_text)"
	cursor_is_on ' : '
	press q f
	shows frozen
	sleep 0.3
	frozen=$(screen_text)
	sleep 0.3
	same "$(screen_text)" "$frozen"
	press f z
	shows 'no history'
	kill -STOP "$spinner"
	shows 'No rows'
	kill -CONT "$spinner"
	shows '- callers'
	press C-c
	ended_with 0
}

@test "memory stays flat while short-lived processes come and go" {
	# Each copy is a binary that top has not seen before.
	# shellcheck disable=SC2016 # the inner shell expands them
	sh -c 'i=0; while i=$((i + 1)); do cp "$1" p$i; ./p$i 1 >/dev/null; rm p$i; echo $i >>runs; done' sh "$FIXTURES/spin" 3>&- &
	spinner=$!
	KPERF=$PLAIN_KPERF start_top -g -z -s comm,pid,dso,sym
	has_run() { (($(wc -l <runs) >= $1)); }
	# Lets so many run, and gives top's kilobytes once it has caught up.
	after() {
		kill -CONT "$spinner"
		wait_until has_run $(($(wc -l <runs) + $1))
		kill -STOP "$spinner"
		let_refresh 5
		awk '/^RssAnon/ { print $2 }' "/proc/$top/status"
	}
	wait_until has_printed PerfTop
	first=$(after 200)
	last=$(after 400)
	echo "$first kB, then $last kB"
	grep -qE ' p[0-9]{3,} ' top.out
	at_least $((first + 2000)) "$last"
	at_least 2 "$(grep -c '/p[0-9]* (deleted)' "/proc/$top/maps")"
}

@test "symbols come from the file that runs: one that was replaced, or is in a container" {
	cp "$FIXTURES/spin" app
	./app 300000 >spinner.out 3>&- &
	spinner=$!
	wait_until test -s spinner.out
	rm app spinner.out
	cp "$FIXTURES/spin-rebuilt" app
	ok kperf top -p "$spinner" -d 0.3 --iterations 1
	has "$out" heavy_loop
	stop_spinner
	unshare -m true || skip 'cannot make a mount namespace'
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare -m sh -c 'mount --bind "$0" app && exec ./app 300000' "$FIXTURES/spin" >spinner.out 3>&- &
	spinner=$!
	wait_until test -s spinner.out
	ok kperf top -p "$spinner" -d 0.3 --iterations 1
	has "$out" heavy_loop
}

@test "a binary that is overwritten between runs gets its new symbols, and does no harm when cut short" {
	mkfifo orders
	exec 4<>orders
	sh -c 'while read -r _; do ./app 200; echo >>runs; done' <orders >/dev/null 3>&- &
	spinner=$!
	start_top
	wait_until has_printed PerfTop
	for build in spin:heavy_loop spin-rebuilt:impostor_loop; do
		cp "$FIXTURES/${build%:*}" app
		echo >&4
		wait_until has_printed "${build#*:}"
		wait_until test -s runs
		rm runs
	done
	: >app
	let_refresh 3
	kill -INT "$top"
	wait "$top"
}

@test "a hostile name of a thread or a binary stays text" {
	cp "$FIXTURES/spin" "$NASTY"
	"./$NASTY" 300000 >spinner.out 3>&- &
	spinner=$!
	wait_until test -s spinner.out
	ok kperf top -p "$spinner" -d 0.3 --iterations 1 -s comm,dso,sym
	has "$(rows "$out")" "$NASTY_SHOWN $NASTY_SHOWN [.] heavy_loop"
}

@test "mistakes are refused" {
	for mistake in '-d 0' '-d x' '-F x' '-s nonsense' extra; do
		# shellcheck disable=SC2086 # several words
		misused top -p $$ $mistake
	done
	refused top -p 4194304
	has "$err" 4194304
}
