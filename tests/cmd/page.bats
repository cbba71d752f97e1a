# SPDX-License-Identifier: GPL-2.0-or-later
# The page of report --format html, used with the mouse and the keyboard in Chromium and Firefox.
# The recordings are forged, so that every figure is known.

load ../lib/common
load ../lib/browsing
load ../lib/forging
load ../lib/recording

page() { ok kperf report --format html -o "$@"; } # FILE [OPTION]...
unpacked() { grep -oE 'H4sI[A-Za-z0-9+/=]+' "$1" | base64 -d | zcat | tr -d '\0'; }

@test "the page zooms, searches and filters, says what shares are of, and keeps it all in the URL" {
	forge_shop
	page out.html
	step 'text #summary, #base' '100 samples of cpu-clock · 100 µs · recorded over 5.00 ms' 'Shares are of all 100 µs in 100 samples.'
	step 'text #rows tr:nth-child(-n+2)' '60.00%|60.00%|lex|app' '20.00%|20.00%|swap|app'
	step drawn all 'shop|worker' 'main|run' 'parse|sort|[app]|lex' 'lex|sort' sort swap
	step 'hover 3 10' 'parse|app · program|50.00% of all · 50.0 µs in 50 samples|10.00% self'
	step 'click th:nth-child(2) button'
	step 'text #rows tr:first-child' '0.00%|70.00%|main|app'

	step 'click 3 60'
	step 'text #zoomed, #rows tr' '0.00%|20.00%|main|app' '0.00%|20.00%|sort|app' '20.00%|20.00%|swap|app' '20.00% in sort'
	step 'select #thread = tid:100'
	step 'text #base, #zoomed' 'Shares are of the filtered 70.0 µs in 70 samples, which is 70.00% of all.' '28.57% in sort'
	step 'click #search'
	step 'type SWA'
	step 'text #matched, #rows td.name' 'Matched 28.57% of what is filtered' swap
	step 'click #of-all'
	step reload
	step 'text #matched, #base, #zoomed' 'Matched 20.00% of all' \
		'Shares are of all 100 µs in 100 samples; the filters leave 70.00%.' '20.00% in sort'
	step 'value [search.value, thread.value]' '["SWA","tid:100"]'
	step 'colour 6 50' purple
	# Typing a word is one step of the history.
	step back
	step back
	step 'text #matched, #zoomed' '' '28.57% in sort'
	step back
	step back
	step 'text #zoomed' 'Callees are below. Click a frame to zoom.'
	step forward
	step 'text #zoomed' '20.00% in sort'
	step 'click #reset'

	step 'press /'
	step 'type worker'
	step 'text #matched' 'No match'
	step 'press Escape /'
	step 'type /^(lex|parse)$/'
	step 'text #matched' 'Matched 70.00% of all'
	step 'type (/'
	step 'text #matched' 'Not a regular expression'
	step 'press Escape'
	step 'click #invert'
	step 'hover 1 50' 'lex|app · program|60.00% of all · 60.0 µs in 60 samples'
	step 'name 2 10' parse
	step 'text #thread option' 'All threads' 'worker (2 threads) · 30.00%' 'shop 100 · 70.00%' 'worker 101 · 20.00%' \
		'worker 102 · 10.00%'
	step 'open #thread=name:worker&threads=off'
	step 'hover 2 15' '[app]|app · program · no symbol|33.33% of what is filtered · 10.0 µs in 10 samples|33.33% self'
	step 'open #event=page-faults&zoom=junk&do=hide:junk,x&time=a,b&fn=junk&view=junk&window=10000000,10000000.00000001'
	step 'hover 3 90' 'grow|app · program|100.00% of all · 5,000 events in 5 samples|100.00% self'

	step 'colour 0 50' pale
	step 'prefer dark'
	step 'colour 0 50' dim
	step 'click #theme'
	step 'colour 0 50' pale
	step 'size 380 700'
	step 'value document.documentElement.scrollWidth <= innerWidth' true
	step 'name 3 50' grow
	play out.html
}

@test "everything works without a mouse" {
	forge_shop
	page out.html
	step 'press Tab Tab Tab Tab Tab Tab'
	step focused '#thread'
	step 'press Escape'
	step focused '#scroller'
	step 'press ArrowDown ArrowDown ArrowDown ArrowRight'
	step 'text #tip b' sort
	step 'press Enter'
	step 'text #zoomed' '20.00% in sort'
	step 'press Backspace'
	step 'text #zoomed' '70.00% in main'
	step 'press Escape ArrowDown ArrowDown ArrowDown c'
	step 'text #function-text, #callers td.name' 'parse|Self 10.00% · Total 50.00% · Self is 10.0 µs in 10 samples' main lex
	step 'press Tab Enter'
	step 'text #caller-rows tr' '40.00%|parse|app' '20.00%|run|app'
	step 'press f g'
	step drawn all lex
	step 'text #base' 'Shares are of the filtered 60.0 µs in 60 samples, which is 60.00% of all.'
	step 'focus #chips button'
	step 'press Enter'
	step focused '#thread'
	step 'press Escape l ArrowDown h'
	step 'text #chips button, #rows tr:nth-child(2)' 'hide swap ✕' '20.00%|20.00%|sort|app'
	step 'press / s o Enter Escape'
	step focused '#scroller'

	# The samples are at 0 to 4 ms, and the cursor moves by 0.1 ms.
	step 'press t Shift+ArrowRight Shift+ArrowRight Enter'
	step 'text #base' 'Shares are of the filtered 40.0 µs in 40 samples, which is 40.00% of all.'
	step 'press z'
	step 'text #zoom-time' 'Show all time'
	step 'press z Enter ArrowDown ArrowDown Space'
	step 'text #chips button' 'thread 101 ✕' 'hide swap ✕'
	step 'press ?'
	step 'value keys.open' true
	step 'press Escape'
	step 'value keys.open' false
	play out.html
}

@test "start-up frames are folded, siblings' long names stay apart, and a search brings its match into view" {
	local vector='std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >'
	lines 'cpu-clock|100|app|'{'60|_start|__libc_start_main|start|main|work','40|_start|__libc_start_main|start|main|rest'} |
		forge perf.data
	page folded.html
	echo 'cpu-clock|100|app|9|clone3|start_thread|worker|flush_log|usleep' | forge perf.data
	page thread.html
	lines "cpu-clock|100|app|10|$vector::"{push_back,pop_back} "cpu-clock|100|app|5|${vector//long/char}::pop_back" | forge perf.data
	page names.html
	{
		lines 'cpu-clock|100|big|1|main|a'{0..39}'|b'{0..39}'|c'{0..39}
		echo "cpu-clock|100|big|16000|main$(printf '|r%d' {1..100})"
	} | forge perf.data
	page many.html
	at_least 400000 "$(wc -c <many.html)"

	step drawn all app '▸ _start › __libc_start_main › start' main 'rest|work'
	step 'click 2 50'
	step drawn all app _start __libc_start_main start main 'rest|work'
	step 'open folded.html#q=libc'
	step 'name 3 50' __libc_start_main
	step 'open thread.html'
	step drawn all app '▸ clone3 › start_thread' worker flush_log usleep
	step 'open names.html'
	step 'size 380 700'
	step 'value [...document.querySelectorAll("#rows .name")].map(cell => cell.textContent.replace(/.*vector/, ""))' \
		'["<long…>::pop_back","<…>::push_back","<char…>::pop_back"]'
	step 'size 1280 800'
	step 'open many.html'
	step 'press /'
	step 'type /^c7$/'
	step 'text #matched, #zoomed' 'Matched 2.00% of all' '0.00% in c7'
	step 'press Enter ArrowDown ArrowUp'
	step 'text #tip b' b1
	step 'press Escape /'
	step 'type r90'
	step 'value scroller.scrollTop > 60 * 20' true
	step 'press ArrowDown'
	step 'text #tip b' r90
	BROWSERS=chromium play folded.html
}

@test "a name gives up its template arguments and namespaces first" {
	needs node
	cp "$TOP/util/export/page/common/names.js" names.mjs
	shortened() { node -e 'import("./names.mjs").then(({ shorten }) => console.log(shorten(process.argv[1], +process.argv[2])))' "$@"; }
	local vector='std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >::push_back'
	same "$(shortened "$vector" 99)" "$vector"
	same "$(shortened "$vector" 70)" 'std::vector<pair<int, long>, allocator<pair<int, long> > >::push_back'
	same "$(shortened "$vector" 50)" 'std::vector<pair<…>, allocator<…> >::push_back'
	same "$(shortened "$vector" 30)" 'std::vector<…>::push_back'
	same "$(shortened "$vector" 21)" '…vector<…>::push_back'
	same "$(shortened "$vector" 9)" push_back
	same "$(shortened '<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop' 20)" 'Vec<T>::drop'
	same "$(shortened 'tokio::runtime::task::poll::{{closure}}' 20)" '…poll::{{closure}}'
	same "$(shortened 'github.com/some/project/store.(*Table).Get' 20)" '…store.(*Table).Get'
	same "$(shortened 'very::long::name::Thing<int>::operator<<' 24)" '…Thing<…>::operator<<'
	same "$(shortened 'a_very_long_name_of_a_c_function.isra.0' 20)" 'a_very_long…function'
	same "$(shortened 'run_eval_code.lto_priv.0' 16)" 'run_eval_code…'
	same "$(shortened 'JS:*hot /some/long/path/to/app.js:2:13' 24)" 'JS:*hot app.js:2:13'
	same "$(shortened 'alloc::raw_vec::reserve::<alloc::alloc::Global>' 14)" '…reserve::<…>'
	same "$(shortened "f<$(printf 'std::vector<int>, %.0s' {1..5000})>::g" 20)" 'f<…>::g'
}

@test "a function or a binary is focused on, ignored, hidden and merged, and each kind of code has its colour" {
	needs cc
	local name
	for name in app libone.so; do
		echo "void ${name%.so}_outer(void) {} void ${name%.so}_inner(void) {}" | cc -shared -fPIC -xc -o $name -
	done
	at() { echo "$2+$(address_of "$1" "${1%.so}_$3")"; }
	"$FIXTURES/stage" >perf.data <<-END
		event 0 chains
		task 10 10 0 app
		map 0x100000 0x10000 0 $PWD/app
		map 0x200000 0x10000 0 $PWD/libone.so
		map 0x300000 0x10000 0 //anon
		map 0xffffffff81000000 0x10000 0xffffffff81000000 [kernel.kallsyms]_text
		samples 40 $(at app 0x100000 inner) $(at libone.so 0x200000 inner) $(at libone.so 0x200000 outer) $(at app 0x100000 outer)
		samples 30 $(at libone.so 0x200000 outer) $(at app 0x100000 outer)
		samples 20 0x300010 $(at app 0x100000 outer)
		samples 10 0xffffffff81000010 $(at app 0x100000 outer)
	END
	page out.html
	step 'text #legend span' '|program' '|library' '|kernel' '|JIT'
	step 'colour 2 50' red
	step 'colour 3 60' yellow
	step 'open #q='
	step 'pick libone_outer'
	step 'click #merge'
	step 'text #rows tr:first-child' '70.00%|70.00%|libone_outer|libone.so'
	step back
	step 'select #target = binary'
	step 'click #merge'
	step 'text #rows tr:nth-child(-n+2)' '40.00%|40.00%|app_inner|app' '30.00%|70.00%|libone.so (merged)|libone.so'
	step back
	step 'click #hide'
	step 'text #rows tr:nth-child(-n+2)' '40.00%|40.00%|app_inner|app' '30.00%|100.00%|app_outer|app'
	step back
	step 'click #focus'
	step drawn all libone_outer libone_inner app_inner
	step back
	step 'click #ignore'
	step 'text #chips button, #base' 'ignore libone.so ✕' 'Shares are of the filtered 30.0 µs in 30 samples, which is 30.00% of all.'
	step 'colour 3 10' green
	step 'colour 3 90' blue
	BROWSERS=chromium play out.html
}

@test "hostile names stay text in the page" {
	forge_hostile $'<img src=x>\e.data'
	page out.html -i $'<img src=x>\e.data' --embed all
	forge empty.data </dev/null
	page empty.html -i empty.data
	step 'text #title, #thread option:last-child' '<img src=x>\x1b.data' '<b>"; \x1b\x0a\xc3 100 · 100.00%'
	step 'press u'
	step 'name 2 50' "$HOSTILE"
	step 'click 2 50'
	step 'text #function-name, #zoomed' "$HOSTILE" "100.00% in $HOSTILE"
	step 'press c f H'
	step 'hover #tracks'
	step 'text #tip b' '<b>"; \x1b\x0a\xc3 100'
	step 'open #q=%3Cimg+src%3Dx%3E&thread=name:%3Cimg+src%3Dx%3E'
	step 'value document.querySelectorAll("img, option b").length' 0
	step 'open empty.html'
	step 'press t l g c s f i Enter n ArrowDown'
	step 'text #summary, #note-list li' 'No samples' 'empty.data has no samples to export'
	play out.html
}

@test "a line's Total has what it calls or has inlined, and no unrelated function is embedded" {
	needs_sampling
	{
		echo 'static inline __attribute__((always_inline)) long square(long x) { volatile long y = x; return y * y; }'
		printf '\n%.0s' {2..9}
		echo 'const char *unrelated(void) { return "SECRET"; }'
		printf '\n%.0s' {11..19}
		lines '__attribute__((noinline)) void spin(void) { for (volatile long i = 0; i < 30000000; i++); }' '' '' '' '' '' \
			'int main(void) {' 'for (long i = 0; i < 30000000; i++) square(i);' 'spin();' 'return 0; }'
	} >prog.c
	cc -g -O1 -o prog prog.c
	ok kperf record --call-graph dwarf,1024 -e cpu-clock:u -c 200000 ./prog
	page out.html --embed source
	lacks "$(unpacked out.html)" SECRET
	cc -g -O0 -o framed prog.c
	ok kperf record -g -e cpu-clock:u -c 200000 -o framed.data ./framed
	page framed.html -i framed.data --embed source
	browse 'out.html#view=source' 'functions rows' 'pick main' 'text #code-rows tr' 'pick square (inlined)' 'text #code-rows tr' \
		'open framed.html#view=source' 'functions framed.rows' 'pick main' 'text #code-rows tr'
	has_line "$out" "|$(awk -F '|' '$4 == "spin" { print $2 }' framed.rows)|28|spin();"
	has_line "$out" "|$(awk -F '|' '$4 == "spin" { print $2 }' rows)|28|spin();"
	has "$out" "|$(awk -F '|' '$4 == "main" { print $1 }' rows)|27|for"
	has "$out" $'\n'"|$(awk -F '|' '$4 == "square (inlined)" { print $2 }' rows)|1|static inline"
}

@test "a page has source, instructions and the command line only when asked" {
	build_mill mill.c cc
	forge_mill 1
	page plain.html
	lacks "$(unpacked plain.html)" 'the hot line'
	lacks "$(unpacked plain.html)" mill.c
	page source.html --embed source
	has "$(unpacked source.html)" 'the hot line'
	lacks "$(unpacked source.html)" '%rbp'
	page asm.html --embed asm -M intel
	lacks "$(unpacked asm.html)" 'the hot line'
	page all.html --embed source,asm
	mkdir tree && mv mill.c tree
	page missing.html --embed source
	has "$err" 'cannot find 1 source file'
	chmod 644 perf.data && chmod 600 tree/mill.c
	page moved.html --embed source --prefix tree
	same "$(stat -c %a moved.html)" 600
	has "$(unpacked moved.html)" 'the hot line'

	step 'press s'
	step 'text #source-note' 'This page was made without code. Add --embed source, or --embed source,asm for instructions too.'
	step 'open all.html#view=source'
	step 'text #code-rows tr:nth-child(4)' '88.89%|88.89%|5|long grind(long n) {'
	step 'click #instructions'
	step 'text #code-rows tr:nth-child(-n+3) :is(.number, [colspan])' 'mill.c:5  long grind(long n) {' 66.67% 22.22%
	step 'drag #tracks @ 30% 25 to @ 50% 25'
	step 'text #code-rows tr:nth-child(-n+3) .number' '' 100.00%
	step 'open asm.html#view=source'
	step 'value document.querySelector("#code-rows .code").textContent.split(/ +/)' '["push","rbp"]'
	step 'open missing.html#view=source'
	step 'text #code-rows tr' "$PWD/mill.c was not found" '88.89%|88.89%|5|'
	BROWSERS=chromium play plain.html

	misused report --embed source
	misused report --format json --embed source
	misused report --format html --embed sauce
	has "$err" "not 'sauce'"
	misused report --format html -M intel
}
