#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Text that people type or save means the same however their editor has dressed it.

load ../lib/common
load ../lib/limits

DRESSES=('' 's/\n/\r\n/g' 's/\n/\r/g' 's/^/\xef\xbb\xbf/' 's/\n/\n\n \t\n/g; s/^/\n/' 's/\n/ \t\n  /g; s/^/ /' 's/\n$//'
	's/^/\xef\xbb\xbf /; s/\n/ \r\n\r\n/g')

# Saves TEXT as FILE in each way. The command must print ROWS each time, and no warning.
in_each_dress() { # FILE TEXT ROWS COMMAND...
	local dress
	for dress in "${DRESSES[@]}"; do
		sed -z "$dress" <<<"$2" >"$1"
		echo "dressed by: $dress"
		ok "${@:4}"
		same "$(rows "$out")$err" "$3"
	done
}

KALLSYMS=$(lines '10000000 T _text' '10000010 t middle' '10000020 T last')
COUNTS=(kperf report -q -F 'sample,sym')

@test "a copy of kallsyms" {
	extreme kernel 0 0x10 0x11 0x20 0x21 0x22
	in_each_dress kallsyms "$KALLSYMS" "$(lines '3 [k] last' '2 [k] middle' '1 [k] _text')" \
		"${COUNTS[@]}" --kallsyms kallsyms
}

@test "a JIT map" {
	extreme mapping 100 //anon 0 0x10 0x11
	mkdir tmp
	in_each_dress tmp/perf-100.map "$(lines '10000000 10 first one' '0x10000010 0x10 Lazy:*café a.js:1')" \
		"$(lines '2 [.] Lazy:*café a.js:1' '1 [.] first one')" "${COUNTS[@]}" --symfs .
}

@test "a list of names" {
	extreme kernel 0 0x10 0x11 0x20
	echo "$KALLSYMS" >kallsyms
	in_each_dress names "$(lines middle last)" "$(lines '2 [k] middle' '1 [k] last')" \
		"${COUNTS[@]}" --kallsyms kallsyms --symbols file://names
}

cache_settings() { kperf buildid-cache --stats | grep -oE 'my cache$|2\.0 GiB$'; }

@test "the settings" {
	in_each_dress .perfconfig "$(lines '[buildid]' 'dir = my cache' 'max-size=2G')" "$(lines 'my cache' '2.0 GiB')" cache_settings
}

define() { kperf probe -x ./app -D "$(<spec)"; }

@test "a probe" {
	gcc -g -o app -x c - <<<'int f(int a, int b) { return a + b; } int main(void) { return f(1, 2); }'
	echo 'group:event=f a y=b:x32' >spec
	wanted=$(define)
	matches "$wanted" '^p:group/event .* a=.* y=.*:x32$'
	for spec in "$(<spec)" $'group:event = f \t a  y = b:x32' $'group:event=f\xc2\xa0a\ny=b:x32'; do
		in_each_dress spec "$spec" "$wanted" define
	done
}

@test "UTF-16, and a copy of kallsyms that is of no use, are refused with the cause" {
	extreme kernel 0
	iconv -t UTF-16 <<<"$KALLSYMS" >wide
	refused report --kallsyms wide
	has "$err" 'saved as UTF-16'
	refused report --symbols file://wide
	has "$err" 'saved as UTF-16'
	PERF_CONFIG=wide refused report
	has "$err" 'saved as UTF-16'
	echo '0000000000000000 T _text' >hidden
	refused report --kallsyms hidden
	has "$err" 'every address in hidden is 0'
}
