# SPDX-License-Identifier: GPL-2.0-or-later
# Local functions that share a name.

load ../lib/guest

# This file's name_show is the real-time clock's.
RTC_NAME=/sys/class/rtc/rtc0/name

setup_file() {
	text=$(kernel_addresses _text)
	sites=$(for address in $(kernel_addresses name_show); do echo "_text+$((0x$address - 0x$text))"; done)
	total=$(count "$sites")
}

hinted_events() { [[ $err =~ record\ -e\ \'?([^\' ]+) ]] && echo "${BASH_REMATCH[1]}"; }

@test "each kernel function gets an event, placed relative to _text" {
	at_least "$total" 2
	ok kperf probe -a name_show
	has_line "$err" 'Added new events:'
	same "$(kprobes | cut -d' ' -f2 | sort)" "$(sort <<<"$sites")"
	same "$(probe_events)" "$(lines probe/name_show && seq -f probe/name_show_%g $((total - 1)))"
	ok kperf probe -l
	same "$(count "$out" '\(on name_show\)')" "$total"
}

@test "the hint's -e covers them all" {
	ok kperf probe -a name_show
	ok kperf record -e "$(hinted_events)" -- "${READ_8_TIMES[@]}" $RTC_NAME
	same "$(recorded_samples)" 8
	ok kperf evlist
	same "$(count "$out" '^probe:name_show')" "$total"
}

@test "--merge makes one event of all the sites" {
	ok kperf probe --merge -a name_show
	same "$(count "$(probe_events)" '^probe/name_show$')" "$total"
	ok kperf record -e probe:name_show -- cat $RTC_NAME /sys/class/regulator/regulator.0/name
	same "$(recorded_samples)" 2
	ok kperf probe -d name_show
	no_probes
}

@test "return probes reach each function too" {
	ok kperf probe -a 'name_show%return'
	same "$(count "$(probe_events)")" "$total"
	ok kperf record -e 'probe:name_show*' -- cat $RTC_NAME
	same "$(recorded_samples)" 1
}

@test "if no site can be probed, that is the error" {
	refused probe -a t_show
	has "$err" notrace
	no_probes
}

@test "a site that cannot be probed is skipped with the reason" {
	# The glob takes in the notrace t_show functions, and others that are fine.
	ok kperf probe -a '[st]_show'
	matches "$err" 't_show.*notrace'
	has_line "$(probe_events)" probe/s_show
	lacks "$(probe_events)" t_show
}

@test "--max-probes refuses too many sites" {
	refused probe --max-probes 2 -a name_show
	no_probes
}

@test "each static function of a program gets an event" {
	cp "$FIXTURES/calls" .
	ok kperf probe -x ./calls -a twin
	same "$(probe_events)" "$(lines probe_calls/twin probe_calls/twin_1)"
	ok kperf record -e "$(hinted_events)" -- ./calls 3
	ok kperf script
	same "$(count "$out" 'probe_calls:twin:') $(count "$out" 'probe_calls:twin_1:')" '3 6'
}

@test "--merge counts a program's functions together" {
	cp "$FIXTURES/calls" .
	ok kperf probe -x ./calls --merge -a twin
	ok kperf record -e probe_calls:twin -- ./calls 3
	same "$(recorded_samples)" 9
}
