# SPDX-License-Identifier: GPL-2.0-or-later
# diff as a CI job uses it: the gate, several runs, code that was renamed, JSON and Markdown.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/forging
load ../lib/staging

# Each recording has a directory for its binary, whose functions differ.
profile() { # FILE LINE...
	mkdir -p "$(dirname "$1")" "binaries/$1"
	lines "${@:2}" | sed "s/^/${EVENT:-cpu-clock}|100|${BINARY:-app}|/" | forge "$1" "binaries/$1/${BINARY:-app}"
}

# A run for each percentage of the usual speed, with so many samples in hot and in rest.
runs() { # DIRECTORY HOT REST PERCENT...
	local percent n=0
	for percent in "${@:4}"; do
		profile "$1/$((n++)).data" "$(($2 * percent / 100))|hot" "$(($3 * percent / 100))|rest"
	done
}

undecided() { # MESSAGE ARGUMENT...
	refused diff --fail-above 5 "${@:2}"
	has "$err" "$1"
	empty "$out"
}

@test "a program that slowed evenly fails, unless only shares are judged" {
	profile old '500|f' '500|g' && profile new '1500|f' '1500|g'
	exits_with 2 diff --fail-above 5 old new
	matches "$err" '\+200.00% +all of cpu-clock'
	ok kperf diff --fail-above 5 --fail-on share old new
	ok kperf diff --fail-above 200 old new
	ok kperf diff --fail-above 5 new old
}

@test "a speed-up elsewhere fails by share, and not by cost" {
	profile old '500|f' '500|g' && profile new '500|f' '100|g'
	exits_with 2 diff --fail-above 5 old new
	ok kperf diff --fail-above 5 --fail-on cost old new
}

@test "between single runs, a time must grow by a quarter and an exact count need not" {
	profile old '10000|f' && profile new '11500|f' && profile worse '13000|f'
	ok kperf diff --fail-above 5 old new
	has "$err" 'grew by 15.0%, but noise explains up to 25.5%'
	exits_with 2 diff --fail-above 5 old worse
	EVENT=page-faults profile old '10000|f' && EVENT=page-faults profile new '11500|f'
	exits_with 2 diff --fail-above 5 old new
}

@test "several runs tell a tenth from noise, and name the function" {
	runs old 4500 500 100 102 98 101 99 100
	runs slow 5000 500 99 101 100 102 98 100
	runs wild 5000 500 70 130 85 115 100 100
	exits_with 2 diff --fail-above 5 old slow
	has "$out" '# Runs: 6 and 6. Cost: +10.00%'
	same "$(grep '\[\.\]' <<<"$err" | xargs)" '+10.00% +0.91% app [.] hot'
	ok kperf diff --fail-above 5 old wild
	has "$err" 'noise explains'
	ok kperf diff -s sym -c ratio -p old slow
	same "$(rows "$out")" "$(lines '90.00% 4500000 1.111111 5000000 [.] hot' '10.00% 500000 1.000000 500000 [.] rest ~')"
}

@test "a side is a directory, a glob or a list" {
	runs old 100 100 100 100 100
	runs new 300 100 100 100
	echo log >old/notes && cp new/0.data old/0.data.old
	for side in old 'old/*.data' old/0.data,old/1.data,old/2.data; do
		ok kperf diff "$side" new/
		has "$out" '# Runs: 3 and 2. Cost: +100.00%'
	done
	misused diff --fail-above 5 old/*.data new
	misused diff old,old/1.data new
	misused diff --stream old new
	mkdir none
	refused diff none new
	refused diff 'none/*' new
	for name in killed.data perf.data.3 cut.data.zst; do
		zstd <new/0.data | head -c 40 >new/$name
		exits_with 3 diff old new
		has "$err" $name
		rm new/$name
	done
}

@test "a filter that matches nothing, or a renamed function, is no pass" {
	profile old '500|f' '500|g' '0|cold' && profile new '500|f' '500|g2' '0|cold'
	for filter in '-S h' '-S g' '-S f,g' '-d other' '-d app,other' '-C other'; do
		# shellcheck disable=SC2086 # an option and its value
		undecided 'which the new side does not have' $filter old new
	done
	for filter in '-S g2' '-S cold' '--tid 7'; do
		# shellcheck disable=SC2086 # an option and its value
		undecided 'matches no sample' $filter old new
	done
	ok kperf diff --fail-above 5 -S f,cold old new
	ok kperf diff -S h old new
}

@test "too few samples, or symbols on one side only, are no pass" {
	profile old '3|f' && profile new '9|f'
	undecided 'noise explains' old new
	profile old '500|f' '500|g' && profile new '500|f' '500|g'
	rm binaries/new/app
	undecided 'app has no symbols in new' old new
	refused diff --fail-above 5 --format json old new
	same "$(jq -c '[.gate.passed, .gate.undecided[:18]]' <<<"$out")" '[false,"app has no symbols"]'
	refused diff --fail-above 5 --format markdown old new
	has "$out" 'cannot be judged'
	rm binaries/old/app
	undecided 'whose symbols are not here' old new
	ok kperf diff --fail-above 5 -s dso old new
}

@test "a recording that was cut, killed or lost samples is no pass, on either side" {
	needs_sampling
	build_pages app
	record_faults -o whole.data ./app 2000 2000
	head -c "$(($(stat -c %s whole.data) / 2))" whole.data >cut.data
	kperf record -q -e page-faults:u -c 1 -m 512 -o - ./app 2000 2000 >stream.data
	ok kperf diff --fail-above 5 whole.data stream.data
	# shellcheck disable=SC2016 # the inner shell expands it
	may_fail kperf record -q -e page-faults:u -c 1 -m 512 -o - sh -c \
		'./app 2000 1; until [ "$(stat -c %s killed.data)" -gt 50000 ]; do sleep 0.1; done; kill -9 $PPID' >killed.data || true
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf record -q -e page-faults:u -c 1 -m 1 -o lost.data sh -c '. "$STOP_PARENT"; ./app 2000 2000; kill -CONT $PPID; ./app 9 9'
	for file in cut killed lost; do
		undecided "cannot judge: $file.data" whole.data $file.data
		undecided "cannot judge: $file.data" $file.data whole.data
		ok kperf diff whole.data $file.data
	done
}

@test "a command that was interrupted or killed is no pass, unless only shares are judged" {
	needs_sampling
	build_pages app
	record_faults -o whole.data ./app 2000 2000
	# shellcheck disable=SC2016 # the inner shell expands them
	for ending in 'kill $PPID; exec sleep 100' 'kill -9 $$'; do
		try kperf record -q -e page-faults:u -c 1 -m 512 -o part.data sh -c "./app 2000 2000; $ending"
		undecided 'did not run to its end' whole.data part.data
		ok kperf diff --fail-above 5 --fail-on share whole.data part.data
	done
}

@test "an event that only the new side has samples of is no pass" {
	forge old <<<'cpu-clock|100|app|500|f'
	lines 'cpu-clock|100|app|500|f' 'page-faults|100|app|3|f' | forge few
	lines 'cpu-clock|100|app|500|f' 'page-faults|100|app|3000|f' | forge many
	ok kperf diff --fail-above 5 old few
	undecided 'page-faults has samples only on the new side' old many
}

@test "a library of another version and a renamed program are the same code" {
	for names in 'libv.so.1.2 libv.so.2.0' 'libv-1.2.so libv-1.3.so' 'baseline candidate'; do
		BINARY=${names% *} profile old '600|parse.lto_priv.0' '400|lex@@V_1'
		BINARY=${names#* } profile new '500|parse.llvm.77' '100|parse.cold' '400|lex@@V_2'
		ok kperf diff --fail-above 1 -s comm,dso,sym old new
		has "$out" "# ${names#* } was ${names% *}"
		same "$(rows "$out")" "$(lines "60.00% +0.00% ${names#* } ${names#* } [.] parse ~" "40.00% +0.00% ${names#* } ${names#* } [.] lex ~")"
		ok kperf diff --fail-above 1 -d "${names/ /,}" old new
		undecided 'which the new side does not have' -d "${names/ /,},${names:0:3}" old new
	done
	BINARY=libv.so.1 profile old '600|parse' && BINARY=libv.so.2 profile new '600|parse'
	ok kperf diff --fail-above 1 -d libv.so old new
	BINARY=gzip profile old '600|deflate' && BINARY=sorter profile new '600|merge'
	ok kperf diff old new
	lacks "$out" ' was '
}

@test "real builds pair up: with LTO, under other names, and stripped" {
	needs_sampling
	build_pages plain && build_pages optimised -O2 -flto -fipa-cp-clone
	strip -o bare1 plain && strip -o bare2 optimised
	for name in plain optimised bare1 bare2; do record_faults -N -o $name.data ./$name 2000 2000; done
	ok kperf diff --fail-above 2 plain.data optimised.data
	has "$out" '# optimised was plain'
	rm plain optimised
	ok kperf diff --fail-above 2 bare1.data bare2.data
	matches "$out" '9[0-9.]+% +[-+]0\.[0-9]+% +bare2 +\[\.\] \[bare2\] +~'
}

@test "JSON has the figures and the verdict" {
	needs jq
	BINARY=app-1 profile old '500|f' '500|g' && BINARY=app-2 profile new '1500|f' '500|g'
	exits_with 2 diff --fail-above 5 --format json --output out.json old new
	empty "$out"
	same "$(jq -c '[.old, (.gate | .limit += 0), .renamed]' out.json)" '[["old"],{"limit":5,"on":"both","passed":false,"undecided":null},[{"old":"app-1","new":"app-2"}]]'
	same "$(jq -c '.events[] | [.name, .total.cost.change + 0, [.causes[].key]]' out.json)" '["cpu-clock",100,[{"dso":"app-2","symbol":"f"}]]'
	same "$(jq -c '.events[].rows[] | select(.key.symbol == "g") | [.old, .new.percent, .share.change, .cost.noise, .failed] | (.. | numbers) += 0' out.json)" \
		'[{"samples":500,"period":500000,"percent":50},25,-25,true,false]'
	ok kperf diff --format json -s sym old new
	same "$(jq -c '[.gate, .events[].causes]' <<<"$out")" '[null,[]]'
}

@test "Markdown has the verdict and the cause first, and names stay text" {
	needs lowdown
	# shellcheck disable=SC2016 # those are backticks
	names=('operator\x7c' 'a`b`<i>' '<script>*x*' "$NASTY_SHOWN")
	profile old "${names[@]/#/100|}" '500|f' 1\|small{1..20} && profile new "${names[@]/#/100|}" '1500|f'
	exits_with 2 diff --fail-above 5 --format markdown -s sym old new
	has_line "$out" '### Performance: failed, with growth above 5%'
	# shellcheck disable=SC2016 # those are backticks
	same "$(grep -m 1 '^| `' <<<"$out")" '| `f` | 54.35% | 78.95% | **+24.60%** | **+108.70%** |'
	has_line "$out" 'Rows left out: 10.'
	lacks "$out" $'\e'
	ok kperf diff --fail-above 5 --format markdown -s sym --output out.md new new
	html=$(lowdown --parse-no-metadata --html-no-skiphtml --html-no-escapehtml out.md)
	has "$html" passed
	same "$(count "$html" '<td')" 25
	lacks "$html" '<script>'
	lacks "$html" '<i>'
}
