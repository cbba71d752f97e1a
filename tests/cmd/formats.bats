# SPDX-License-Identifier: GPL-2.0-or-later
# report --format. Most recordings here are forged, so that every figure is known.

load ../lib/common
load ../lib/recording
load ../lib/forging

FORMATS=(html svg folded json pprof)

pprof() { needs go && ok go tool pprof -symbolize=none "$@"; }
query() { needs jq && ok jq -r "$@"; }
xpath() { needs xmllint && ok xmllint --xpath "$@"; }
prints() { same "$out" "$(lines "$@")"; }
export_as() { ok kperf report --format "$1" -o "out.$1" "${@:2}"; }

@test "folded has a sorted line for each stack, of one event" {
	forge_shop
	ok kperf report --format folded
	prints 'shop;main;parse 10000' 'shop;main;parse;lex 40000' 'shop;main;sort;sort;sort;swap 20000' \
		'worker;run;[app] 10000' 'worker;run;lex 20000'
	has "$err" "only 'cpu-clock"
	ok kperf report --format folded --event "$(kperf evlist | grep page-faults)"
	prints 'shop;main;grow 5000'
	err_lacks --event
	refused report --format folded --event cycles
	has "$err" 'page-faults'
	ok kperf report --format folded --max-stack 1
	has_line "$out" 'shop;swap 20000'
}

@test "folded tidies names as FlameGraph does" {
	forge perf.data <<-'END'
		cpu-clock|100|Web Content|1|??|f(int)|(anonymous namespace)::g(char)|http.(*Client).Do
		cpu-clock|100|Web Content|2|??|f(long)|(anonymous namespace)::g(char)|http.(*Client).Do
		cpu-clock|101|java|1|Ljava/io/File;.open(I)V|Loop
		cpu-clock|102|x|1|a|b
		cpu-clock|102|x|1|a.c
		cpu-clock|102|x|1|a
	END
	ok kperf report --format folded
	prints 'Web_Content;[unknown];f;(anonymous namespace)::g;http.(*Client).Do 3000' \
		'java;java/io/File:.open;Loop 1000' 'x;a 1000' 'x;a.c 1000' 'x;a;b 1000'
}

@test "json has the documented tables" {
	forge_shop
	export_as json
	query '.schema, .version, .duration_ns, (.events[] | "\(.unit) \(.samples) \(.period)"),
		(.threads[] | "\(.pid) \(.tid) \(.name)"), (.binaries[] | .path, .build_id, .kernel)' out.json
	prints kperf-profile 1 5000000 'nanoseconds 100 100000' 'count 5 5000' '100 100 shop' '100 101 worker' \
		'100 102 worker' "$PWD/app" 0102030405060708090a0b0c0d0e0f1011121314 false
	# shellcheck disable=SC2016 # jq's variable
	query '. as $p | .stacks[] | "\(.event) \(.thread) \(.samples) \([$p.frames[.frames[]] | .function // .address] | join(" "))"' out.json
	prints '0 0 40 lex parse main' '0 0 10 parse main' '0 0 20 swap sort sort sort main' '0 1 20 lex run' \
		'0 2 10 0x1074 run' '1 0 5 grow main'
	for key in $(jq -r '[paths | last | strings] | unique[]' out.json); do
		has "$(<"$TOP/Documentation/exports.md")" "\`$key\`"
	done
}

@test "pprof reads the weights, events, threads and mappings" {
	forge_shop
	export_as pprof
	pprof -top -unit=us out.pprof
	has "$out" 'Build ID: 0102030405060708090a0b0c0d0e0f1011121314'
	has_line "$(rows "$out")" '60us 60.00% 60.00% 60us 60.00% lex'
	matches "$(rows "$out")" '0 0% [0-9.]+% 20us 20.00% sort'
	pprof -top -unit=us -tagfocus=comm=worker -tagignore=tid=102 out.pprof
	matches "$(rows "$out")" 'accounting for 20us.*20us 20.00% lex'
	pprof -top -sample_index=2 out.pprof
	has_line "$(rows "$out")" '5 100% 100% 5 100% grow'
}

@test "svg draws each frame as wide as its share, on its caller" {
	forge_shop
	export_as svg
	box() { xpath "concat(/*/*[*='$1']/@x, ' ', /*/*[*='$1']/@y, ' ', /*/*[*='$1']/@width)" out.svg; }
	box 'all (100 samples, 100.00%)'
	prints '12.0 146 1175.5'
	box 'parse (50 samples, 50.00%)'
	prints '12.0 95 587.5'
	box 'swap (20 samples, 20.00%)'
	prints '600.0 44 234.7'
	box 'worker (30 samples, 30.00%)'
	prints '835.2 129 352.3'
	lacks "$(<out.svg)" grow
	lacks "$(<out.svg)" '<script'
}

@test "hostile names stay text in folded, json, pprof and svg" {
	forge_hostile perf.data
	local binary=${HOSTILE//\//}
	ok kperf report --format folded
	prints "<b>\":_\\x1b\\x0a\\xc3;${HOSTILE//;/:};abc:d"$'\xef\xbf\xbf'";[${binary//;/:}] 3000"
	export_as json
	query '.threads[0].name, .binaries[0].path, .frames[2].function' out.json
	prints '<b>"; \x1b\x0a\xc3' "$PWD/$binary" "$HOSTILE"
	export_as pprof
	pprof -raw out.pprof
	has "$out" "M=1 $HOSTILE"
	has "$out" "$PWD/$binary"
	has "$out" 'comm:[<b>"; \x1b\x0a\xc3]'
	export_as svg
	xpath 'concat(//*[local-name()="text"][3], " ", //*[local-name()="text"][4])' out.svg
	prints "a\"b'c;d\\xef\\xbf\\xbf $HOSTILE"
}

@test "a real recording keeps its inlined frames, lines and build-id" {
	needs_sampling
	cp "$FIXTURES/inlined" .
	ok kperf record --call-graph dwarf,2048 -e cpu-clock:u -c 500000 ./inlined
	local samples
	samples=$(recorded_samples)
	ok kperf report --format folded
	matches "$out" 'inlined;[^ ]*main;outer;inner [0-9]+'
	same "$(awk '{ sum += $NF } END { print sum / 500000 }' <<<"$out")" "$samples"
	export_as json
	query '.frames[] | "\(.function) \(.inlined) \(.file // "" | sub(".*/"; "")):\(.line)"' out.json
	has_line "$out" 'inner true inlined.c:7'
	has_line "$out" 'outer false inlined.c:13'
	has_line "$out" 'main false inlined.c:18'
	export_as pprof
	pprof -top -lines -sample_index=samples out.pprof
	has "$out" "Build ID: $(readelf -n inlined | awk '/Build ID/ { print $3 }')"
	has "$out" "Total samples = $samples "
	matches "$out" 'inner [^ ]*inlined.c:7 \(inline\)'
	matches "$out" 'outer [^ ]*inlined.c:13'
	ok kperf record -g -e cpu-clock:u -c 500000 ./inlined
	export_as pprof
	pprof -traces -lines out.pprof
	matches "$(rows "$out")" 'inner /[^ ]*inlined.c:7 \(inline\).outer /[^ ]*inlined.c:13.main /[^ ]*inlined.c:18'
	# An inlined frame has a location of its own if its function is hidden or cut off.
	export_as pprof --hide '^outer$'
	pprof -traces -lines out.pprof
	matches "$(rows "$out")" 'inner /[^ ]*inlined.c:7.main /[^ ]*inlined.c:18'
	export_as pprof --max-stack 1
	pprof -traces -lines out.pprof
	matches "$(rows "$out")" 'inner /[^ ]*inlined.c:7.-----'
}

@test "a recording without stacks has one frame for each sample" {
	needs_sampling
	cp "$FIXTURES/spin" .
	ok kperf record -e cpu-clock:u -c 500000 ./spin 100
	for format in "${FORMATS[@]}"; do export_as "$format"; done
	has_line "$(cut -d ' ' -f 1 out.folded)" 'spin;heavy_loop'
	has "$(<out.svg)" '<title>heavy_loop ('
	query '(.frames | map(.function) | indices("heavy_loop")) - [.stacks[].frames | select(length == 1)[0]]' -c out.json
	prints '[]'
	has "$(<out.json)" '"heavy_loop"'
	pprof -top out.pprof
	matches "$out" 'Type: cpu.*heavy_loop'
}

@test "a recording without samples gives valid, empty exports" {
	forge perf.data </dev/null
	for format in "${FORMATS[@]}"; do
		export_as "$format"
		has "$err" 'no samples'
	done
	empty "$(<out.folded)"
	query '.stacks | length' out.json
	prints 0
	xpath 'string(//*[local-name()="text"])' out.svg
	prints '0 samples'
	pprof -raw out.pprof
}

@test "options that do not fit are refused" {
	forge_shop
	for option in --stdio --sort=sym --fields=sym -n --call-graph=flat -t: --stats --header; do
		misused report --format html "$option"
		has "$err" 'not for --format html'
	done
	misused report --format html --no-children
	misused report --format jsno
	has "$err" "'json'"
	misused report -o out
	misused report --event cpu-clock
	misused report --format json -o ''
}

@test "pprof is not written to a terminal" {
	forge_shop
	for output in '' '-o -' '-o /dev/tty'; do
		try script -qec "'$KPERF' report --format pprof $output" /dev/null </dev/null
		same "$status" 129
		has "$out" 'binary format'
	done
	kperf report --format pprof | gzip -t
}

@test "-o writes a whole file or nothing" {
	forge_shop
	mkdir to
	echo old >to/page
	# shellcheck disable=SC2016 # the inner shell expands it
	try bash -c 'ulimit -c 0 -f 4 && exec "$@"' - "$KPERF" report --format html -o to/page
	differs "$status" 0
	refused report --format html -o to/page -i app
	same "$(ls to) $(<to/page)" 'page old'
	refused report --format html -o missing/page
	refused report --format html -o to
	refused report --format html -o ./perf.data
	has "$err" 'the recording itself'
	ok kperf report --format html -o to/page
	same "$(<to/page)" "$(kperf report --format html)"
}

@test "-o follows a link, and writes into a pipe" {
	forge_shop
	touch target
	ln -s target link
	ok kperf report --format json -o link
	same "$(readlink link)" target
	same "$(<target)" "$(kperf report --format json)"
	mkfifo pipe
	cat pipe >piped &
	ok kperf report --format json -o pipe
	wait $!
	test -p pipe
	same_file piped target
}

@test "a format of one event takes the first that was named, whichever fired first" {
	lines 'event 0' 'event 2' 'task 10 10 0 early' 'samples 1 0x10' 'use 0' 'task 10 10 0 late' 'samples 2 0x10' |
		"$FIXTURES/stage" >perf.data
	ok kperf report --format folded
	prints 'late;[unknown] 2000'
	has "$err" "only 'cpu-clock"
	ok kperf report --format svg
	has "$out" '2 samples of cpu-clock'
	ok kperf report --format folded -c early
	empty "$out"
}

@test "an export that may hold what the kernel hides is no more readable than its recording" {
	umask 022
	lines 'event 0' 'samples 1 0xffffffff81000010' | "$FIXTURES/stage" >perf.data
	for mode in 600 640 644; do
		chmod $mode perf.data
		for format in "${FORMATS[@]}"; do
			install -m 666 /dev/null "out.$format"
			export_as "$format"
			same "$(stat -c %a "out.$format")" $mode
			for option in '' -o- -o/dev/stdout; do
				install -m 666 /dev/null redirected
				kperf report --format "$format" $option >redirected
				same "$(stat -c %a redirected)" $mode
			done
		done
	done
	install -m 600 perf.data private.data
	ok kperf diff --format html --output new.html perf.data private.data
	ok kperf report -i - --format json -o piped.json < <(cat perf.data)
	kperf diff --format html perf.data private.data >redirected.html
	same "$(stat -c %a new.html piped.json redirected.html)" "$(lines 600 600 600)"
}

@test "an export of a program's own functions has the usual mode" {
	needs_sampling
	umask 022
	ok kperf record -c 1 -e page-faults:u true
	export_as svg
	kperf report --format svg >redirected.svg
	ok kperf record -R -c 1 -e page-faults:u true
	export_as html
	same "$(stat -c %a out.svg redirected.svg out.html)" "$(lines 644 644 600)"
}

@test "a redirected recording is private, and redirected text is not" {
	needs_sampling
	umask 022
	kperf record -q -c 1 -e page-faults -o - true >stream
	kperf inject -i stream >copy
	kperf inject -i stream -o /dev/stdout >named
	kperf report -i stream >table
	kperf script -i stream >samples
	same "$(stat -c %a stream copy named table samples | xargs)" '600 600 600 644 644'
}
