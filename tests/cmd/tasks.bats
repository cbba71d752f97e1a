# SPDX-License-Identifier: GPL-2.0-or-later
# Names that come late or change, and numbers that are used again.

load ../lib/reporting

setup() {
	enter_sandbox
	use scene
}

play() { lines 'event 0' "$@" | stage; }
by() { rows_are "$2" -F "sample,$1" -s "sample,$1" -q "${@:3}"; } # KEYS ROWS [OPTION]...
printed() { rows "$(kperf script -q -F comm,sym "$@")" | uniq -c | xargs; }
first_life() { lines 'task 10 10 0 old' "$(loaded scene)" 'samples 5 leaf'; }

@test "--comms goes by the name that a thread gets after its first samples" {
	play 'task 10 10 0 chief' "$(loaded scene)" 'samples 1 main' 'task 10 11 0' 'samples 4 leaf' \
		'task 10 11 0 late' 'samples 3 parse' 'task 10 11 0 last' 'samples 2 walk'
	by comm '7 late; 2 last; 1 chief'
	by comm '7 late; 2 last' -c late,last
	no_rows -F sample,comm -s sample,comm -q -c :11
	same "$(printed -c late)" '4 late leaf 3 late parse'
	ok kperf report --format folded -c late
	same "$out" "$(lines 'late;leaf 4000' 'late;parse 3000')"
	by tid '9 11:last; 1 10:chief'
	by tid '9 11:last' -c last
	no_rows -F sample,tid -s sample,tid -q -c late
}

@test "a later name goes to no other task of that number" {
	for between in exit 'task 1 1 0 init|fork 10 10'; do
		play 'task 10 10 0' 'samples 5 0x1000' "${between//|/$'\n'}" 'task 10 10 0 new' 'samples 2 0x1000'
		by comm '5 :10; 2 new'
		by comm '2 new' -c new,absent
	done
}

@test "a reused pid has its own name, rows and mappings" {
	for between in exit 'exit|task 1 1 0 init|fork 10 10' 'task 1 1 0 init|fork 10 10'; do
		play "$(first_life)" "${between//|/$'\n'}" 'task 10 10 0 new' 'samples 2 leaf'
		by pid,dso '5 10:old scene; 2 10:new [unknown]'
		by tgid '5 10:old; 2 10:new'
		same "$(printed)" '5 old leaf 2 new [unknown]'
	done
}

@test "so has one that only its exec, its samples or its process tells of" {
	play "$(first_life)" 'exec new' 'samples 2 leaf'
	by comm,dso '5 old scene; 2 new [unknown]'
	play "$(first_life)" exit 'samples 2 leaf'
	by pid,dso '5 10:old scene; 2 10::10 [unknown]'
	play "$(first_life)" 'task 20 10 0' 'samples 2 leaf'
	by comm,dso '5 old scene; 2 :10 [unknown]'
	play "$(first_life)" 'fork 10 11' 'exec new' 'task 10 11 0' 'samples 2 leaf'
	by comm,dso '5 old scene; 2 :11 [unknown]'
}

@test "a task keeps its name while it exits, and its mappings while any thread lives" {
	play "$(first_life)" exit 'samples 2 0xffffffff81000010'
	by comm '7 old'
	play "$(first_life)" 'fork 10 11' exit 'task 10 10 0 dead' 'task 10 11 0' 'samples 2 leaf'
	by comm,dso '7 old scene'
}

@test "the caller of execve is still named inside that call" {
	lines 'event 0 chains' "$(first_life)" 'exec new' 'samples 1 0xffffffff81000010 main' | stage
	has_line "$(stacks)" '1 [unknown];main'
}

# Runs COMMAND in a pid namespace, beside a shell that gives pid 500 to "first" and then to "second".
# The shell's pid is added to the command.
with_reuse() { # COMMAND...
	unshare -pf --mount-proc true || skip 'cannot make a pid namespace'
	cp "$FIXTURES/spin" first
	cp "$FIXTURES/spin-rebuilt" second
	cat >reuse <<-'END'
		until grep -qs perf_event <(ls -l /proc/[0-9]*/fd); do sleep 0.05; done
		sleep 0.3
		for program in first second; do
			echo 499 >/proc/sys/kernel/ns_last_pid
			./$program 150 >/dev/null
		done
		sleep 0.3
	END
	# shellcheck disable=SC2016 # the inner shell expands them
	ok unshare -pf --mount-proc bash -c 'bash reuse & "$@" $!' - "$@"
}

@test "top and trace tell apart two processes that really had one pid" {
	needs_sampling
	with_reuse "$KPERF" top -d 100 -s pid,dso,sym -p
	matches "$(rows "$out")" '500:first first \[\.\] heavy_loop'
	matches "$(rows "$out")" '500:second second \[\.\] impostor_loop'
	with_reuse "$KPERF" trace -e cpu-clock:u --fields comm,pid,cpu,dso -p
	same "$(awk '$2 == 500 && $NF ~ /(first|second)\)/ { print $1, $NF }' <<<"$out" | uniq)" \
		"$(lines "first ($PWD/first)" "second ($PWD/second)")"
}
