# SPDX-License-Identifier: GPL-2.0-or-later
# Recordings whose tracepoint formats are damaged. unit/print-format.c tries many more mutations.

load ../lib/common

tracepoints() { python3 "$TOP/tests/fixtures/tracepoints.py" "$@" >perf.data; }

@test "a damaged field list gives a warning, and the other tracepoints are printed" {
	local damage
	for damage in 'offset:4/offset:' 'size:2/size:99999999999' 'int n;/;' 'ID: 1/ID: one'; do
		tracepoints replace "${damage%/*}" "${damage#*/}"
		ok kperf script -F trace
		has "$err" '1 tracepoint format cannot be read'
		same "$(count "$out" 'it is five')" 1
	done
}

@test "a field that lies outside the sample is reported" {
	tracepoints replace offset:4 offset:4000
	ok kperf script -F trace
	same "$(rows "$out")" "$(lines '[too short for its format]' 'it is five')"
}

@test "a damaged print fmt gives a warning, and the fields are listed by name" {
	local damage
	for damage in '})/}' 'fmt: "/fmt: ' 'is %s/is %s %s' 'is %s/is %y'; do
		tracepoints replace "${damage%/*}" "${damage#*/}"
		ok kperf script -F trace
		same "$(rows "$out")" "$(lines 'n=5 text=it' 'it is five')"
		has "$err" 'cannot be understood'
	done
}

@test "formats that are cut or mutated at random give a warning and lose no sample" {
	tracepoints mutate 2000
	ok kperf script -F tid,trace
	matches "$err" '[0-9]+ tracepoint formats cannot be read'
	same "$(count "$out")" 2001
	has "${out##*$'\n'}" 'it is five'
	lacks "$out" $'\e'
	ok kperf report --stdio --sort trace
	has "$out" 'it is five'
}
