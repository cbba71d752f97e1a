# SPDX-License-Identifier: GPL-2.0-or-later
# annotate on a staged jitdump. jit.bats has node's own.

load ../lib/reporting
load ../lib/records

# A function of four instructions at 0x50000000, which calls one at 0x50000100. Each argument is
# the "OFFSET LINE FILE" of an entry of its debug information.
stage_dump() { # PADDING NAME ENTRY...
	local entry offset line file
	for entry in "${@:3}"; do
		read -r offset line file <<<"$entry"
		little_endian 8 $((0x50000000 + offset))
		little_endian 4 "$line" 0
		printf '%b\0' "$file"
	done >entries
	{
		little_endian 4 0x4a695444 1 40 62 "$1" 10
		little_endian 8 0 0
		little_endian 4 2 $((32 + $(wc -c <entries)))
		little_endian 8 1 0x50000000 $(($# - 2))
		cat entries
		little_endian 4 0 $((56 + ${#2} + 1 + 11))
		little_endian 8 1 0 0x50000000 0x50000000 11 1
		printf '%s\0\x48\xff\xce\x75\xfb\xe8\xf6\0\0\0\xc3' "$2"
		little_endian 4 0 64
		little_endian 8 1 0 0x50000100 0x50000100 1 2
		printf 'helper\0\xc3'
	} >jit-10.dump
	lines one two three >code.js
	stage <<-END
		event 0
		task 10 10 0 runtime
		map 0x40000000 0x1000 0 $PWD/jit-10.dump
		map 0x50000000 0x1000 0 //anon
		samples 3 0x50000000
		samples 1 0x50000005
	END
}

listing_is() { # LINE...
	ok kperf annotate
	same "$(sed '1,/>:$/d' <<<"$out" | awk 'NF { $1 = $1; print }')" "$(lines "$@")"
}

@test "generated code has its addresses, its callees and its lines" {
	expected=(': 1 one' '75.00 : 50000000: decq %rsi' '0.00 : 50000003: jne 50000000 <spin>'
		': 3 three' '25.00 : 50000005: callq 50000100 <helper>' '0.00 : 5000000a: retq')
	stage_dump 0 spin '0 1 code.js' '5 3 \xff'
	listing_is "${expected[@]}"
	rows_are '75.00% code.js:1; 25.00% code.js:3' -s srcline
	# V8 marks its header, and adds 64 to each address.
	stage_dump 0xdeadbeef spin '64 1 code.js' '69 3 code.js'
	listing_is "${expected[@]}"
	# Node 20 overwrites the start of a script's name.
	stage_dump 0xdeadbeef "JS:*spin $PWD/code.js:1:1" "64 2 \\x07\\x00stray+pointers${PWD:16}/code.js"
	rows_are '100.00% code.js:2' -s srcline
	# Of a short name nothing is left, and what replaces it may start like a text.
	stage_dump 0xdeadbeef 'JS:*spin /app/code.js:1:1' '64 1 2A\0\0\0\0\0\0keys' '69 3 \x9d\x02\0\0\0\0\0\0keys'
	rows_are '75.00% code.js:1; 25.00% code.js:3' -s srcline
	# So it cannot be told from another script's of the same length.
	{
		little_endian 4 0 79
		little_endian 8 1 0 0x50000200 0x50000200 1 3
		printf 'JS:f /app/more.js:1:1\0\xc3'
	} >>jit-10.dump
	lacks "$(kperf report -s srcline)" .js:3
}

@test "lines that cannot be right are left out" {
	has_no_lines() {
		stage_dump "$@"
		ok kperf annotate
		has "$out" decq
		lacks "$out" code.js
	}
	has_no_lines 0 spin '0 1 code.js' '500 3 code.js'
	has_no_lines 0 spin '0 1 code.js' '5 3 \x07stray'
	has_no_lines 0xdeadbeef 'JS:^spin' '64 1 code.js'
}

@test "a report of several recordings keeps the names and lines of the code that was sampled" {
	stage_dump 0 spin '0 1 code.js' '5 3 code.js'
	cp perf.data again.data
	rows_are '6 [.] spin code.js:1; 2 [.] spin code.js:3' -F sample,sym,srcline -i perf.data again.data
}
