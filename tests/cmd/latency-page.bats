# SPDX-License-Identifier: GPL-2.0-or-later
# kperf latency --format html, from probe records. guest/latency.bats has BPF.

load ../lib/common
load ../lib/probing
load ../lib/latency-cases
load ../lib/browsing

setup() {
	enter_sandbox
	lines '[latency]' 'use-bpf = false' >.perfconfig
}

page_of() { needs_uprobes && kperf latency --format html -o out.html "$@"; }

@test "each figure of the page equals the text's, and it keeps the slowest calls and says so" {
	# Halves to round, changes of unit, and more calls than are ever held at one time.
	{
		lines '0 1 '{1,999,1125,1375,9995,99950,999499,999500,2500000000} '0 2 0' '0 3 '{700,800,0}
		awk 'BEGIN { for (i = 0; i < 25000; i++) print 1, 8, 1000000 + i * 7919 % 25000 * 1000 }'
	} >calls
	ok "$FIXTURES/stage-latency" out.html <calls
	local text=$out
	browse out.html 'text #functions tr, .histogram h2, .histogram tr' 'value "END"' 'text #limit' \
		'value [...document.querySelectorAll(".histogram b")].map(one => one.textContent).filter(Boolean).join()' \
		'click #calls .more' 'value document.querySelectorAll("#calls tbody tr").length'
	same "$(rows "$(sed '/^END/,$d; s/|[^|]*\(p[59][09]\|max\)$//; s/|/ /g; s/,//g; s/µ/u/g; s/–/../' <<<"$out")")" \
		"$(rows "${text//#/}")"
	has "$out" 'keeps the 10,000 slowest of 25,011 slow calls, down to 16.0 ms.'
	has "$out" $'\np50,p90 p99 max,p50,p90 p99 max,p50 p90 p99 max\n400'
	same "$(page_data out.html | jq '.slowest[].call.duration_ns')" "$(cut -d ' ' -f 3 calls | sort -rn | sed -n 1,10000p)"
}

@test "the page of a run is used by keys and by mouse, keeps its state in the URL, and shows names as text" {
	needs_uprobes
	cat >prog.c <<-'C'
		#include <sys/prctl.h>
		#include <sys/time.h>
		#include <unistd.h>
		#define KEEP __attribute__((noipa))
		char hostile[] = "</script><img src=x>&amp;\033", fast[] = "fast";
		long delay = 1000;
		KEEP int serve(const char *path, int id) { usleep(delay); return id * 10; }
		KEEP int odd(void) __asm__("\"<i>odd\"");
		int odd(void) { return usleep(1000); }
		long now(void) { struct timeval t; gettimeofday(&t, 0); return t.tv_sec * 1000000 + t.tv_usec; }
		int main(void)
		{
			long start = now();
			prctl(PR_SET_NAME, "<b>main");
			odd(), serve(fast, 1), serve(fast, 2);
			delay = 300000 + 2 * (now() - start);
			return serve(hostile, 3) - 23;
		}
	C
	ok gcc -O1 -g -fno-omit-frame-pointer prog.c -o prog
	umask 0
	try page_of -x ./prog 'serve path:string id' '*odd' --slower-than 1ms --call-graph dwarf --max-stack 2 -- ./prog secret
	same "$status $(stat -c %a out.html)" '7 600'
	local hostile='path=</script><img src=x>&amp;\x1b' all='4 calls of at least 1.00 ms'
	local ids='value [...document.querySelectorAll("#calls td.result")].map(cell => cell.textContent.slice(7)).join()'
	local cell='document.querySelector("#calls td.number").textContent'

	step 'text #title, #notes li, #call-count' 'Latency of serve, <i>odd' 'The command ended with status 7.' "$all"
	step 'value command.textContent.split(" -- ")[1]' './prog ...'
	step "value $cell === document.querySelector('#functions td:last-child').textContent" true
	step 'press /'
	step 'type id=3'
	step 'text #call-count, #calls td.arguments' "1 of $all" "$hostile id=3"
	step 'press Tab Tab Tab Tab Enter'
	step focused 'button Time'
	step 'press Tab Tab Tab Tab Tab Tab Enter'
	step fragment '#search=id%3D3&sort=time&call=0'
	step reload
	step 'value [search.value, ...details.innerText.split(/\n+/).slice(2).map(line => line.replace(/[ +]\d.*/, ""))].join("|")' \
		"id=3|<b>main|Arguments|$hostile|id=3|Result|retval=30|Stack|serve|main"
	step 'value document.querySelectorAll("img, td b:not(:last-child), td i:not(:empty)").length' 0
	step 'press Escape'
	step "$ids" 0,10,20,30
	step back
	step "$ids" 30
	step forward

	step 'click #functions tbody tr'
	step 'text .histogram h2, #call-count' serve "3 of $all · only serve"
	step 'press Tab End Enter'
	step 'value calls.querySelector("tbody").lastChild.lastChild.textContent + location.hash.includes("bucket=")' retval=30true
	step 'click #reset'
	step 'drag #axis @ 2 50% to @ 99.5% 50%'
	step 'value from.value * 1 + " " + (to.value > 0.3)' '0 true'
	step 'open #sort=-result&from=0.3'
	step 'value calls.querySelector("td.result").textContent' retval=30
	step 'open #to=0&row=99&call=x&sort=none&filter=/(/'
	step 'text #row-count, #call-count' 'Not a regular expression' "0 of $all"
	step 'open #filter=ODD'
	step 'text #row-count, .histogram h2' '1 of 2 rows' '<i>odd'

	step 'pixel body @ 2 2' '#f3f2ef'
	step 'prefer dark'
	step 'pixel body @ 2 2' '#121418'
	step 'size 400 800'
	step 'value [document.documentElement, functions, calls].every(one => one.scrollWidth <= one.clientWidth)' true
	browse_both out.html "${steps[@]}"
	same "$out" "$(lines "${expected[@]}")"
}

@test "each slow call is under its own row" {
	needs_uprobes
	page_has_the_slow_calls_of_each_row records
}

@test "a page tells of missing calls, also when they fail the run or warnings are off" {
	needs_uprobes
	use timed-gcc-O2 prog
	try page_of -x ./prog forwards_by_pointer -- ./prog jumps
	same "$status" 1
	has "$(page_data out.html | jq -r '.notes[]')" '6 calls went untimed'
	umask 0
	kperf latency --format html -q --inexact --no-histogram -x ./prog forwards_by_pointer \
		-- sh -c './prog jumps; echo noise' >quiet.html 2>messages
	same "$(<messages) $(stat -c %a quiet.html) $(head -n 1 quiet.html)" 'noise 600 <!DOCTYPE html>'
	browse quiet.html 'text #notes li, #functions tr, .histogram, #call-count'
	matches "$out" '^6 calls went untimed.*\|Untimed.forwards_by_pointer\|0\|-\|-\|-\|-\|-\|6.None were asked for'
}
