# SPDX-License-Identifier: GPL-2.0-or-later
# script --format jsonl. fleet.bats loads the rows into databases.

load ../lib/common
load ../lib/recording
load ../lib/forging
load ../lib/probing
load ../lib/values

# Python's parser is strict about UTF-8, and keeps all 64 bits.
rows_of() { # EXPRESSION [SCRIPT_OPTION]...
	needs python3
	kperf script -q --format jsonl "${@:2}" >rows
	ok python3 -c 'import json, sys
for row in map(json.loads, open("rows", "rb")): print(*eval(f"({sys.argv[1]},)"))' "$1"
}

prints() { same "$out" "$(lines "$@")"; }
stage_samples() { needs python3 && python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data; }
stage_tracepoints() { needs python3 && python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data; }
# The columns of a row's tracepoint.
own_columns() { sed -E 's/.*"stack":\[.*"\}\],//; s/\}$//' rows; }

@test "a row has the sample's task, code and stack, and the options that choose samples apply" {
	lines 'cpu-clock|100|shop|1|main|parse|lex' 'cpu-clock|101|worker|1|run|?' 'page-faults|100|shop|1|main|grow' | forge perf.data
	local columns='row["event"].split(":")[0], row["pid"], row["tid"], row["comm"], row["period"], row["symbol"], row["dso"],
		*(frame["symbol"] for frame in row.get("stack", []))'
	rows_of "$columns"
	prints 'cpu-clock 100 100 shop 1000 lex app lex parse main' 'cpu-clock 100 101 worker 1000 None app None run' \
		'page-faults 100 100 shop 1000 grow app grow main'
	rows_of "$columns" -S lex --max-stack 2
	prints 'cpu-clock 100 100 shop 1000 lex app lex parse'
	rows_of "$columns" --hide lex --tid 100 -G
	prints 'cpu-clock 100 100 shop 1000 parse app' 'page-faults 100 100 shop 1000 grow app'
	rows_of 'row["stack"], row["build_id"]' --max-stack 0 -c worker
	prints '[] 0102030405060708090a0b0c0d0e0f1011121314'
}

@test "a row has just what its event recorded, to 64 bits, and the manual has each column" {
	stage_samples <<-'END'
		event loads 4 0 addr weight data_src phys_addr
		clock 1700000000000000001 1000000000
		task 10 11 3 app
		sample 0xffffffff81000010 addr=0xffff888000000008 weight=0xffffffffffffffff data_src=0x42 phys_addr=0x1008
	END
	rows_of 'row["cpu"], row["unix_ns"] - row["time_ns"], row["weight"], row["ip"], row["addr"], row["phys_addr"], row["data_src"], row["labels"]'
	prints '3 1699999999000000001 18446744073709551615 0xffffffff81000010 0xffff888000000008 0x1008 0x42 {}'
	mv rows staged
	needs_sampling
	cp "$FIXTURES/inlined" .
	ok kperf record --call-graph dwarf,2048 -e cpu-clock:u --all-cgroups --label zone=a --label "host=\"$NASTY" ./inlined
	rows_of 'row["host"], row["labels"], "unix_ns" in row, "weight" in row,
		*("%s:%d:%s" % (frame["symbol"], frame["line"], frame.get("inlined")) for frame in row["stack"] if frame.get("file") == "inlined.c")' -F +srcline
	has_line "$out" "\"$NASTY_SHOWN {'zone': 'a'} False False inner:7:True outer:13:None main:18:None"
	matches "$(head -n 1 rows)" '"recorded_at":"2[0-9]{3}-[0-9-]{5}T[0-9:]{8}Z"'
	for key in $(cat staged rows | grep -oE '"[a-z_]+":' | sort -u | tr -d '":'); do
		[[ $key == zone ]] || has "$(<"$TOP/Documentation/kperf-fleet.md")" "\`$key\`"
	done
}

@test "the rows of several recordings have each one's host and labels" {
	needs_sampling
	for name in a b; do ok kperf record -c 1 -e page-faults:u --label host=$name --label "zone=$name$name" -o $name.data true; done
	rows_of 'row["host"], row["labels"]["zone"]' -i a.data -i b.data
	same "$(uniq <<<"$out")" "$(lines 'a aa' 'b bb')"
}

@test "hostile names stay text" {
	forge perf.data 'a"p\p' <<<'cpu-clock|100|"\x5c\x1b\x0a\xc3|1|x"},{\xff|?'
	rows_of 'row["comm"], row["dso"], row["stack"][1]["symbol"], len(row["stack"])'
	prints '"\\x1b\x0a\xc3 a"p\p x"},{\xff 2'
}

@test "a tracepoint's fields clash neither with the fixed columns, nor with each other, nor with another event's" {
	stage_tracepoints <<-'END'
		format a:first pid:s4 comm:c16 period:u8 low:s1 N:u2 n:u2
		format b-c:second pid:string
		1 0 10 first pid=-5 comm=sixteen-letters! period=18446744073709551615 low=-128 N=1 n=2
		2 0 10 second 'pid=a"b'
	END
	rows_of 'row["pid"], row["period"]'
	prints '10 1' '10 1'
	same "$(own_columns)" "$(lines '"a__first__pid":-5,"a__first__comm":"sixteen-letters!","a__first__period":18446744073709551615,"a__first__low":-128,"a__first__N":1,"a__first__n_2":2' \
		'"b_c__second__pid":"a\"b"')"
}

@test "the kernel's pointers, strings and arrays keep their types" {
	needs_uprobes
	ok kperf record -e raw_syscalls:sys_enter,kmem:kmalloc,sched:sched_process_exec -- "$(type -P dd)" bs=4097 count=1 if=/dev/zero of=/dev/null
	rows_of 'row.get("raw_syscalls__sys_enter__args", [])[2:3], row.get("kmem__kmalloc__ptr", "-")[:6], row.get("sched__sched_process_exec__filename")'
	has_line "$out" '[4097] - None'
	has_line "$out" '[] 0xffff None'
	has_line "$out" "[] - $(type -P dd)"
}

@test "a probe's values have their types, under the same names in each run" {
	needs_uprobes
	build gcc -O0 <<-'C'
		struct item { int step : 9; float ratio; double path[3]; char name[4]; struct { short x; } at; } items[] = {
			{ -256, 0.1f, { 100, 1e300, 1.0 / 0 }, "a\"\xff!", { -3 } } };
		void look(struct item *it, const char *text, char **words) {}
		int main(void) { look(items, "hi\n", (char *[]){ "a", 0 }); look(0, 0, 0); }
	C
	ok kperf record -x ./p --probe 'look it->step it->ratio it->path it->name it->at text:string where=&it->ratio words:string[2]' ./p
	rows_of 'int(row["probe_p__look__where"], 16) % 4'
	prints 0 0
	out=$(own_columns | sed -E 's/probe_p__look__//g; s/^"__probe_ip":[0-9]+,//; s/"where":"0x[0-9a-f]+",//')
	prints '"step":-256,"ratio":0.1,"path":[100.0,1e+300,null],"name":"a\"\\xff!","at__x":-3,"text":"hi\\x0a","words":["a",null]' \
		'"step":0,"ratio":0.0,"path":[0.0,0.0,0.0],"name":null,"at__x":0,"text":null,"words":[null,null]'
}

@test "options for text are refused" {
	forge_shop
	for option in --header --header-only --ns --reltime -D -d --show-task-events --stop-bt=main; do
		misused script --format jsonl $option
		has "$err" 'not for --format jsonl'
	done
	for fields in comm -comm +pid trace: sw:+srcline; do
		misused script --format jsonl -F "$fields"
		has "$err" 'fixed columns'
	done
}
