# SPDX-License-Identifier: GPL-2.0-or-later
# Sort keys, filters and groups, on a recording whose 100 samples are known.

load ../lib/reporting

setup() {
	enter_sandbox
	stage_scene
}

by() { rows_are "$2" --no-children -g none -s "$1" "${@:3}"; } # KEYS ROWS [OPTION]...

@test "samples are sorted by task, CPU and binary" {
	by comm '60.00% chief; 27.00% aide; 13.00% other'
	by pid '60.00% 10:chief; 27.00% 11:aide; 13.00% 20:other'
	by tid '60.00% 10:chief; 27.00% 11:aide; 13.00% 20:other'
	by tgid '87.00% 10:chief; 13.00% 20:other'
	by cpu '60.00% 000; 40.00% 001'
	by dso '100.00% scene'
	by cpu,sym '60.00% 000 [.] leaf; 15.00% 001 [.] parse; 13.00% 001 [.] leaf; 9.00% 001 [.] render; 3.00% 001 [.] main'
}

@test "samples are sorted by source line and file" {
	by srcline "73.00% scene.c:$(line_of leaf scene.c)" -S leaf
	by srcfile '100.00% scene.c'
	ok kperf report --no-children -g none -s srcfile --full-source-path
	same "$(realpath "$(rows "$out" | cut -d' ' -f2)")" "$(realpath "$SOURCES/scene.c")"
}

@test "samples are sorted by time, in order" {
	by time '99.00% 1.000000; 1.00% 1.100000'
	by time,overhead '39.00% 1.000000; 40.00% 1.040000; 21.00% 1.080000' --time-quantum 40ms
	misused report --time-quantum 40ms
	misused report -s time --time-quantum 0
}

@test "samples are sorted by a tracepoint's text or field" {
	needs_uprobes
	use faults-gcc
	ok kperf record -x "$program" --probe 'by_recursion depth:s32' "$program" recursion
	ok kperf report -F sample,depth
	same "$(rows "$out")" "$(lines '20 '{0..9})"
	ok kperf report -F sample,trace
	same "$(count "$(rows "$out")" '^20 \([0-9a-f]+\) depth=[0-9]$')" 10
}

@test "filters by task, binary and function leave shares of the whole" {
	by comm '27.00% aide; 13.00% other' --comms aide,other
	by comm '60.00% chief; 27.00% aide' --pid 10
	by comm '27.00% aide; 13.00% other' --tid 11,20
	by comm '60.00% chief; 12.00% aide; 1.00% other' --symbols leaf
	by comm '15.00% aide' -S parse,render --pid 10
	by cpu '60.00% 000; 40.00% 001' --dsos scene
	by cpu '60.00% 000; 40.00% 001' --dsos "$PWD/scene"
	lines parse render >names
	by comm '15.00% aide; 9.00% other' -S file://names
}

@test "a filter that leaves nothing says so" {
	for filter in --comms=nobody --dsos=libnone.so --symbols=nothing --pid=11 --tid=12 --cpu=2 '--time=2,'; do
		no_rows --no-children -g none -s comm "$filter"
		has "$err" 'no samples that match'
	done
}

@test "--percentage relative takes shares of what is left" {
	by sym '55.56% [.] parse; 44.44% [.] leaf' -c aide --percentage relative
	by sym '15.00% [.] parse; 12.00% [.] leaf' -c aide --percentage absolute
}

@test "filters by CPU and time leave shares of the rest" {
	by comm '67.50% aide; 32.50% other' -C 1
	by comm '50.00% aide; 50.00% chief' --time 1.051,1.0701
	by comm '100.00% other' --time 1.088,
	by comm '75.00% chief; 25.00% other' --time ',1.0031 1.1,'
	by comm '100.00% other' --time 10%/10
	by comm '100.00% chief' --time 0%-50%
}

@test "--percent-limit hides the smaller rows" {
	by sym '73.00% [.] leaf; 15.00% [.] parse' --percent-limit 15
	rows_are '100.00% 3.00% [.] main; 87.00% 0.00% [.] walk' -g none -s sym --percent-limit 80
}

@test "a column that a filter leaves one value in moves above the table" {
	by comm,sym '15.00% [.] parse; 12.00% [.] leaf' -c aide
	has_line "$out" '# comm: aide'
}

@test "a bad filter is refused" {
	for filter in --pid=ten --tid= '--comms=,' --time=2,1 --time=soon --time=60%/2 --percentage=some --percent-limit=101; do
		misused report "$filter"
		has "$err" "${filter%=*}"
	done
	refused report -S file://missing
	has "$err" missing
}

@test "the CPU is neither a key nor a filter if it was not recorded" {
	"$FIXTURES/forge" >perf.data
	for option in --sort=cpu --fields=cpu --cpu=0; do
		refused report $option
		has "$err" 'have no CPU'
	done
}

@test "keys and filters give what perf gives" {
	needs_perf
	for key in pid cpu srcline srcfile time sym,comm; do
		prints_as_perf report --stdio --no-children -g none -s $key
	done
	for filter in --comms=aide --dsos=scene --pid=10 --tid=11 --time=1.010,1.070 --percent-limit=10; do
		prints_as_perf report --stdio "$filter"
	done
}

@test "--group puts events side by side" {
	stage <<-END
		event 0
		event 2
		task 10 10 0 chief
		$(loaded scene)
		samples 1 leaf
		samples 4 main
		use 0
		samples 3 leaf
		samples 1 parse
	END
	by sym '75.00% [.] leaf; 25.00% [.] parse; 80.00% [.] main; 20.00% [.] leaf'
	by sym '75.00% 20.00% 3 1 [.] leaf; 25.00% 0.00% 1 0 [.] parse; 0.00% 80.00% 0 4 [.] main' --group -n
	has "$out" "of events 'cpu-clock, page-faults'"
}

@test "events that were recorded as a group are side by side, unless --no-group" {
	needs_sampling
	use faults-gcc
	ok kperf record -e '{page-faults,minor-faults}:u' -c 1 "$program" signal
	rows_are '20 20 [.] touch' -F sample,sym -S touch
	rows_are '20 [.] touch; 20 [.] touch' -F sample,sym -S touch --no-group
}

@test "a task that was not recorded is no key, filter or field" {
	lines 'event 0' 'samples 1 0x1000' | stage
	# The sample's words keep their places: its task is now read as its time, and its time as an address.
	printf '\x8d' | dd of=perf.data bs=1 seek=$((112 + 24)) conv=notrunc status=none
	for option in --sort=pid --sort=tgid --sort=comm --tid=1 --comms=a; do
		refused report $option
		has "$err" 'have no task'
	done
	refused script -F tid
	for command in report script; do
		ok kperf $command
		lacks "$out" -1
	done
}
