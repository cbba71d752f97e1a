# SPDX-License-Identifier: GPL-2.0-or-later
# top, on the tests' own processes. guest/live.bats has the whole machine.
# A busy machine may give a refresh any number of samples, so tests wait for a table that has enough.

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
	rm -f "${map-}"
}

start_generated_code() {
	gcc -O1 -o jit "$TOP/tests/fixtures/jit.c"
	./jit forever &
	spinner=$! map=/tmp/perf-$!.map
	wait_until test -s "$map"
}

# Runs top in the background, on $spinner.
start_top() {
	: >top.out
	"$KPERF" top -p "$spinner" -d 0.2 "$@" >top.out 2>top.err &
	top=$!
}

stop_top() {
	kill -INT "$top"
	wait "$top"
	top=''
}

refreshes() { grep -c PerfTop top.out || true; }
has_refreshed() { (($(refreshes) >= $1)); }
let_refresh() { wait_until has_refreshed $(($(refreshes) + $1)); }
has_printed() { grep -qF -- "$1" top.out; }

# Finds the first complete table for which an awk condition on its 'number', 'rate' and 'samples'
# holds. Sets $table to its text, and $number and $samples.
find_table() { # CONDITION
	table=$(awk '/PerfTop/ {
			if (number && ('"$1"')) { printf "%d %d\n%s", number, samples, text; exit }
			number++; rate = $2; samples = 0; text = ""
		}
		/^# Samples: / { samples = $3 * ($3 ~ /K/ ? 1000 : 1) }
		{ text = text $0 "\n" }' top.out)
	[[ $table ]] && read -r number samples <<<"$table" && table=${table#*$'\n'}
}

# Runs top until it prints such a table.
top_until() { # CONDITION [OPTION]...
	start_top "${@:2}"
	wait_until find_table "$1"
	stop_top
	echo "$table"
}

# Of this many samples, heavy_loop's share is within 15 points of 75%, by six standard deviations.
ENOUGH='samples >= 300'

@test "--stdio prints a table for each refresh, until the tasks end" {
	start_spinner
	start_top --stdio -n -E 2
	wait_until find_table "number >= 2 && $ENOUGH"
	matches "$table" 'PerfTop: +[0-9]+ irqs/sec'
	matches "$table" '# Overhead +Samples +Shared Object +Symbol'
	matches "$(rows "$table" | tail -n +2)" '^[678][0-9]\.[0-9]+% [0-9]+ spin \[\.\] heavy_loop.[123][0-9]\.[0-9]+% [0-9]+ spin \[\.\] light_loop$'
	stop_spinner
	wait "$top"
	has "$(<top.err)" 'The tasks have ended'
}

@test "top has report's layouts and patterns, and filters of its own" {
	start_spinner
	top_until 'samples >= 20' --stdio --hierarchy -w 10 --hide heavy_loop -K -D >/dev/null
	matches "$table" $'Overhead +Shared Object / Symbol\n'
	matches "$table" $'% +spin\n +[0-9.]+% +\\[\\.\\] light_loop'
	lacks "$table" heavy_loop
	lacks "$table" '[k]'
	matches "$(<top.out)" $'\ndso: [^\n]*spin\n.* [0-9a-f]+-[0-9a-f]+ heavy_loop'
	for option in -U '--count-filter=1000000'; do
		top_until 'samples >= 20 && rate >= 10' --stdio "$option" >/dev/null
		lacks_loops "$table"
	done
	misused top -p "$spinner" --tui
	misused top -p "$spinner" --call-graph fp,branch
	refused top -p "$spinner" -s cgroup --iterations 1
	has "$err" 'the key cgroup'
}

@test "-f counts the samples of a row's callees, and of the rows below it" {
	start_spinner
	top_until 'samples >= 100' --stdio --call-graph fp,none -f 20 --ignore no_such >/dev/null
	has "$table" '[.] main'
	has "$(<top.err)" "--ignore 'no_such' matched no frame"
	top_until 'samples >= 100' --stdio --hierarchy -s comm,srcline -f 90 >/dev/null
	matches "$table" '100.00% +spin'
}

@test "--force reads a JIT map that another user owns" {
	((EUID == 0)) || skip 'it takes root'
	[[ $(uname -m) == x86_64 ]] || skip 'the generated code is for x86-64'
	start_generated_code
	chown 65534 "$map"
	top_until 'samples >= 20' -e cpu-clock:u -m 64
	lacks "$table" compiled_countdown
	top_until 'samples >= 20' -e cpu-clock:u --force
	has "$table" compiled_countdown
}

@test "--iterations ends it" {
	start_spinner
	for iterations in 1 3; do
		ok kperf top -p "$spinner" -d 0.1 --iterations $iterations
		same "$(count "$out" PerfTop)" $iterations
	done
}

@test "-e names the events, and -F sets their period" {
	start_spinner
	top_until 'samples >= 5' -e task-clock:u -F 250 -z --fields sample,period,dso
	has "$table" "of event 'task-clock:u'"
	read -r samples period _ < <(rows "$table" | grep ' spin$')
	same "$period" $((samples * 4000000))
	top_until "$ENOUGH" -e '{cpu-clock,task-clock}:u'
	matches "$(rows "$table")" '[0-9]% [0-9.]+% spin \[\.\] heavy_loop'
}

@test "-g adds the callers, by frame pointers or by DWARF" {
	start_spinner
	top_until "$ENOUGH" -g
	matches "$table" '# Children +Self'
	matches "$table" '(---|%--)heavy_loop'
	top_until 'number >= 3 && samples >= 50' --call-graph dwarf -F 500
	matches "$(rows "$table")" '(100|9[0-9])\.[0-9]+% 0\.00% spin \[\.\] main'
}

@test "--call-graph takes a method, a style, or both" {
	start_spinner
	top_until 'samples >= 20' --call-graph dwarf,4096,folded,1,callee -F 500 --no-children
	matches "$table" $'\n[0-9.]+% heavy_loop;(work;)?main'
	top_until 'samples >= 20' --call-graph unwind,folded,1,callee -F 500 --no-children
	matches "$table" $'\n[0-9.]+% heavy_loop;(work;)?main'
	top_until 'samples >= 20' --call-graph none
	matches "$table" '# Children +Self'
	lacks "$table" ---
	misused top -p "$spinner" --call-graph fp,sideways
}

@test "top's options for sampling reach the kernel" {
	((EUID == 0)) || skip 'it takes root'
	start_spinner
	top_until 'samples >= 20' -v -e cpu-clock:u,task-clock:u --group -i --overwrite --namespaces --all-cgroups \
		-r 1 --no-bpf-event --num-thread-synthesize 2 --proc-map-timeout 60000
	matches "$(rows "$table")" '[0-9]% [0-9.]+% spin \[\.\] heavy_loop'
	# The member of a group starts and stops with its leader.
	lacks "$(grep '^task-clock' top.err)" disabled
	matches "$(<top.err)" 'cpu-clock.*CGROUP.*write_backward.*namespaces'
	lacks "$(<top.err)" inherit
	top_until samples --all-cgroups -s cgroup
	matches "$(rows "$table")" '100.00% /'
	for option in -b '-j any_call'; do
		# shellcheck disable=SC2086 # it has two words
		refused top -p "$spinner" -v -e cpu-clock:u $option
		matches "$err" 'branch_sample_type: ANY.*no record of branches'
	done
}

@test "-s cpu has the CPU of a process's samples" {
	start_spinner
	top_until samples -s cpu
	matches "$(rows "$table" | tail -n 1)" '^[0-9.]+% [0-9]{3}$'
}

@test "a filter leaves a row its share, at every refresh" {
	start_spinner
	top_until 'number >= 2 && samples >= 50' --call-graph dwarf,1024 -F 500 -s sym --symbols main
	matches "$(rows "$table" | grep -F '[.]')" '^(100|9[0-9])\.[0-9]+% 0\.00% \[\.\] main$'
	top_until "number >= 15 && $ENOUGH" -s sym --symbols heavy_loop -d 0.1
	matches "$(rows "$table" | tail -n +2)" '^[678][0-9]\.[0-9]+% \[\.\] heavy_loop$'
	top_until "$ENOUGH" -s sym --symbols heavy_loop --percentage relative
	same "$(rows "$table" | tail -n +2)" '100.00% [.] heavy_loop'
}

@test "old samples fade, and with -z they are gone at once" {
	start_spinner
	for zero in --no-zero -z; do
		kill -CONT "$spinner"
		start_top $zero
		wait_until find_table 'samples >= 100'
		has "$table" heavy_loop
		kill -STOP "$spinner"
		wait_until find_table "number > $number && !rate"
		stop_top
		if [[ $zero == -z ]]; then
			lacks "$table" heavy_loop
		else
			has "$table" heavy_loop
			faded=$(awk '/^# Event count/ { count[++tables] = $5 } END { print int(100 * count[n] / count[n - 1]) }' n="$number" top.out)
			matches "$faded" '^8[678]$'
		fi
	done
}

spinner_ticks() { awk '{ print $14 + $15 }' "/proc/$spinner/stat"; }
has_spun() { (($(spinner_ticks) >= $1)); }

# The screen is the same after the spinner has run for several refreshes' worth of processor time.
screen_stands_still() {
	local before
	before=$(screen_text)
	wait_until has_spun $(($(spinner_ticks) + 60))
	[[ $(screen_text) == "$before" ]]
}

@test "the browser is live, keeps what is unfolded, annotates live, and can be frozen" {
	start_spinner 2
	open_terminal
	type_in "kperf top -p $spinner -g -d 0.1 -s comm,dso,sym"
	shows '[.] heavy_loop'
	eventually matches screen_text 'worker +spin +\[\.\] heavy_loop'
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
	wait_until screen_stands_still
	press f z
	shows 'no history'
	kill -STOP "$spinner"
	shows 'No rows'
	kill -CONT "$spinner"
	shows '- callers'
	press C-c
	ended_with 0
}

@test "--sym-annotate shows a function's instructions, as text and in the browser" {
	start_spinner
	start_top --sym-annotate 'heavy_*' --percent-type local-hits --asm-raw
	wait_until has_printed '<heavy_loop>:'
	stop_top
	has_printed 'percent: local hits'
	matches "$(<top.out)" ': +[0-9a-f]+: +[0-9a-f]{2}(  | [0-9a-f]{2} |[0-9a-f]{6} )'
	start_top --sym-annotate no_such
	wait_until has_printed "No sample is in a function 'no_such' yet"
	stop_top
	open_terminal
	type_in "kperf top -p $spinner -d 0.2 --sym-annotate heavy_loop --percent-type global-hits"
	shows 'heavy_loop in spin'
	shows 'percent: global hits'
	press q
	shows 'Overhead'
}

@test "memory stays flat while short-lived processes come and go" {
	mkfifo orders
	exec 4<>orders
	: >runs
	# Each copy is a binary that top has not seen before.
	# shellcheck disable=SC2016 # the inner shell expands them
	sh -c 'while read -r i; do cp "$1" p$i; ./p$i 1; rm p$i; echo >>runs; done' sh "$FIXTURES/spin" <orders >/dev/null &
	spinner=$!
	KPERF=$PLAIN_KPERF start_top -d 0.1 -g -z -s comm,pid,dso,sym
	has_run() { (($(wc -l <runs) >= $1)); }
	# Gives top's kilobytes after these runs. Its peak depends on how many fall into one refresh,
	# so they come in batches of one size.
	after() { # FIRST LAST
		for ((next = $1; next < $2; next += 20)); do
			seq $next $((next + 19)) >&4
			wait_until has_run $((next + 20))
			let_refresh 2
		done
		let_refresh 5
		awk '/^RssAnon/ { print $2 }' "/proc/$top/status"
	}
	wait_until has_printed PerfTop
	# The heap also grows by a step now and then, but a leak shows in every 400 runs.
	last=$(after 0 200)
	for start in 200 600 1000 1400; do
		first=$last last=$(after $start $((start + 400)))
		echo "$first kB, then $last kB"
		((last > first + 1000)) || break
	done
	at_least $((first + 1000)) "$last"
	grep -qE ' p[0-9]{3,} ' top.out
	has_unmapped_them() { (($(grep -c '/p[0-9]* (deleted)' "/proc/$top/maps") <= 2)); }
	wait_until has_unmapped_them
}

@test "symbols come from the file that runs: one that was replaced, or is in a container" {
	cp "$FIXTURES/spin" app
	./app 300000 >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	rm app spinner.out
	cp "$FIXTURES/spin-rebuilt" app
	top_until "$ENOUGH"
	has "$table" heavy_loop
	stop_spinner
	unshare -m true || skip 'cannot make a mount namespace'
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare -m sh -c 'mount --bind "$0" app && exec ./app 300000' "$FIXTURES/spin" >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	top_until "$ENOUGH"
	has "$table" heavy_loop
}

@test "a binary that is overwritten between runs gets its new symbols, and does no harm when cut short" {
	mkfifo orders
	exec 4<>orders
	sh -c 'while read -r _; do ./app 200; echo >>runs; done' <orders >/dev/null &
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
	stop_top
}

@test "a hostile name of a thread or a binary stays text" {
	cp "$FIXTURES/spin" "$NASTY"
	"./$NASTY" 300000 >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	top_until "$ENOUGH" -s comm,dso,sym
	has "$(rows "$table")" "$NASTY_SHOWN $NASTY_SHOWN [.] heavy_loop"
}

@test "mistakes are refused" {
	for mistake in '-d 0' '-d x' '-F x' '-s nonsense' extra; do
		# shellcheck disable=SC2086 # several words
		misused top -p $$ $mistake
	done
	refused top -p 4194304
	has "$err" 4194304
}
