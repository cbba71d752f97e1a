# SPDX-License-Identifier: GPL-2.0-or-later
# Text files that users write: a byte order mark, CRLF and stray white space change nothing, and
# other encodings than UTF-8 are refused.

load ../lib/common
load ../lib/limits

VARIANTS=('' 's/\n/\r\n/g' 's/^/\xef\xbb\xbf/' 's/\n/\n\n \t\n/g; s/^/\n/' 's/\n/ \t\n  /g; s/^/ /' 's/\n$//'
	's/^/\xef\xbb\xbf /; s/\n/ \r\n\r\n/g')

# Saves each variant of TEXT as FILE. The command must print ROWS each time, and no warning.
in_each_variant() { # FILE TEXT ROWS COMMAND...
	local variant
	for variant in "${VARIANTS[@]}"; do
		sed -z "$variant" <<<"$2" >"$1"
		echo "variant: $variant"
		ok "${@:4}"
		same "$(rows "$out")$err" "$3"
	done
}

KALLSYMS=$(lines '10000000 T _text' '10000010 t middle' '10000020 T last')
COUNTS=(kperf report -q -F 'sample,sym')

@test "a copy of kallsyms" {
	extreme kernel 0 0x10 0x11 0x20 0x21 0x22
	in_each_variant kallsyms "$KALLSYMS" "$(lines '3 [k] last' '2 [k] middle' '1 [k] _text')" \
		"${COUNTS[@]}" --kallsyms kallsyms
}

@test "a JIT map" {
	extreme mapping 100 //anon 0 0x10 0x11
	mkdir tmp
	in_each_variant tmp/perf-100.map "$(lines '10000000 10 first one' '0x10000010 0x10 Lazy:*café a.js:1')" \
		"$(lines '2 [.] Lazy:*café a.js:1' '1 [.] first one')" "${COUNTS[@]}" --symfs .
}

@test "a JIT map that is not lines of UTF-8 is ignored with the cause" {
	extreme mapping 100 //anon 0 0x10
	mkdir tmp
	printf '10000000 10 first\r10000010 10 second\r' >tmp/perf-100.map
	ok kperf report --stdio --symfs .
	has "$err" 'perf-100.map ends its lines with CR alone'
	lacks "$out" first
	iconv -t UTF-16 <<<'10000000 10 first' >tmp/perf-100.map
	ok kperf report --stdio --symfs .
	has "$err" 'perf-100.map is not UTF-8 text'
}

@test "a list of names" {
	extreme kernel 0 0x10 0x11 0x20
	echo "$KALLSYMS" >kallsyms
	in_each_variant names "$(lines middle last)" "$(lines '2 [k] middle' '1 [k] last')" \
		"${COUNTS[@]}" --kallsyms kallsyms --symbols file://names
}

cache_settings() { kperf buildid-cache --stats | grep -oE 'my cache$|2\.0 GiB$'; }

@test "the settings" {
	in_each_variant .perfconfig "$(lines '[buildid]' 'dir = my cache' $'max-size\xc2\xa0=\xc2\xa02G')" "$(lines 'my cache' '2.0 GiB')" cache_settings
}

define() { kperf probe -x ./app -D "$(<spec)"; }

@test "a probe" {
	gcc -g -o app -x c - <<<'int f(int a, int b) { return a + b; } int main(void) { return f(1, 2); }'
	echo 'group:event=f a y=b:x32' >spec
	wanted=$(define)
	matches "$wanted" '^p:group/event .* a=.* y=.*:x32$'
	for spec in "$(<spec)" $'group:event = f \t a  y = b:x32' $'group:event=f\xc2\xa0a\ny=b:x32'; do
		in_each_variant spec "$spec" "$wanted" define
	done
}

@test "a file that is not UTF-8 is refused with the cause and the way to convert it" {
	extreme kernel 0
	iconv -t UTF-16LE <<<"$KALLSYMS" >wide
	wanted="wide is not UTF-8 text: line 1 has the byte 0x00. Convert it with 'iconv -f ENCODING -t UTF-8'."
	refused report --kallsyms wide
	has "$err" "$wanted"
	refused report --symbols file://wide
	has "$err" "$wanted"
	PERF_CONFIG=wide refused report
	has "$err" "$wanted"

	printf '[buildid]\ndir = caf\xe9\n' >latin1
	refused report --symbols file://latin1
	has "$err" 'latin1 is not UTF-8 text: line 2 has the byte 0xe9'
	# To perf a setting is bytes, as a path is.
	PERF_CONFIG=latin1 ok kperf config
	same "$out" 'buildid.dir=caf\xe9'
	iconv -f LATIN1 -t UTF-8 latin1 >converted
	PERF_CONFIG=converted ok kperf buildid-cache --stats
	has "$out" café
}

@test "lines that end in CR alone are refused" {
	extreme kernel 0
	tr '\n' '\r' <<<"$KALLSYMS" >mac
	refused report --kallsyms mac
	has "$err" 'mac ends its lines with CR alone'
	refused report --symbols file://mac
	has "$err" 'mac ends its lines with CR alone'
}

@test "a symbol name may hold any byte, and is escaped alike in every locale" {
	extreme kernel 0 0x10 0x11
	printf '10000000 T _text\n10000010 t caf\xe9_\xc3\xa9\n10000020 T last\n' >kallsyms
	printf '%s\n' 'caf\xe9_é' >names
	for locale in C C.UTF-8; do
		LC_ALL=$locale ok "${COUNTS[@]}" --kallsyms kallsyms --symbols file://names
		same "$(rows "$out")" '2 [k] caf\xe9_é'
	done
}

@test "a source file that is not UTF-8 is shown with its invalid bytes escaped" {
	printf '\xef\xbb\xbfint main(void)\r\n{\r\n\treturn 0; /* caf\xe9 */\r\n}\r\n' >app.c
	gcc -g -o app app.c
	ok kperf probe -x ./app -L main
	has "$out" $'return 0; /* caf\\xe9 */\n'
	matches "$out" ' 0  int main'
}

@test "a copy of kallsyms without addresses is refused" {
	extreme kernel 0
	echo '0000000000000000 T _text' >hidden
	refused report --kallsyms hidden
	has "$err" 'every address in hidden is 0'
}
