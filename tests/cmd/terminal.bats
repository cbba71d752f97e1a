# SPDX-License-Identifier: GPL-2.0-or-later
# The pager, colour, the progress bar, a closed pipe, and names that could steer a terminal.

load ../lib/reporting

RED=$'\e[31m' GREEN=$'\e[32m'

setup() {
	enter_sandbox
	stage_scene
	unset NO_COLOR PERF_PAGER LESS
	export TERM=xterm PAGER=cat SHELL=/bin/sh KPERF
}

# Runs kperf with these words, which a shell reads, on a terminal whose text becomes $out.
on_terminal() {
	try script -qec "${UNDER-} \"\$KPERF\" $*" /dev/null </dev/null
	out=${out//$'\r\n'/$'\n'}
	out=${out%$'\r'}
}

@test "a terminal gets the text through the pager" {
	PAGER='sed s/^/paged:/'
	for command in 'report --stdio' 'report -D' script; do
		on_terminal "$command"
		same "$status" 0
		matches "$out" 'paged:.*chief'
		same "$(grep -vc ^paged: <<<"$out")" 0
	done
	PERF_PAGER='sed s/^/preferred:/' on_terminal script
	has "$out" preferred:chief
}

@test "less is the default, and leaves a short text on the screen" {
	unset PAGER
	# shellcheck disable=SC2016 # the pager expands it
	printf '#!/bin/sh\necho "less $LESS"; wc -l\n' >less
	chmod +x less
	PATH=$PWD:$PATH on_terminal script -F tid
	same "$out" "$(lines 'less FRSX' 100)"
}

@test "--no-pager, an empty PERF_PAGER or a pipe leaves the pager out" {
	PAGER='echo paged'
	on_terminal --no-pager script -F comm --time ,1.0015
	same "$out" '           chief '
	PERF_PAGER='' on_terminal script -F comm --time ,1.0015
	same "$out" '           chief '
	on_terminal 'script -F comm --time ,1.0015 | cat'
	same "$out" '           chief '
}

@test "a pager that cannot be run does not swallow the text" {
	PAGER=no-such-pager
	on_terminal report --stdio
	has "$out" no-such-pager
	has "$out" '[.] leaf'
}

@test "shares are coloured on a terminal, unless NO_COLOR says otherwise" {
	on_terminal report --stdio --no-children -g none -s sym
	matches "$out" "${RED/[/\\[} *73.00%"
	matches "$out" "${GREEN/[/\\[} *3.00%"
	for setting in NO_COLOR=1 TERM=dumb; do
		(export "${setting?}" && on_terminal report --stdio && has "$out" 60.00% && lacks "$out" $'\e')
	done
	on_terminal report --stdio --stdio-color never
	lacks "$out" $'\e'
	ok kperf report
	lacks "$out" $'\e'
	NO_COLOR=1 ok kperf report --stdio-color always
	has "$out" "$RED"
}

@test "a reader that leaves ends the command without a word" {
	lines 'event 0' 'task 10 10 0 chief' "$(loaded scene)" 'samples 20000 leaf' | stage
	for signal in --default-signal=PIPE --ignore-signal=PIPE; do
		for command in script 'report -D'; do
			# shellcheck disable=SC2086 # it may be two words
			env $signal "$KPERF" $command 2>errors | head -1 >/dev/null
			same "${PIPESTATUS[0]} $(<errors)" '141 '
		done
	done
	PAGER='head -1' on_terminal script -F comm
	same "$out" '           chief '
}

@test "a saved recording in a pipe shows how much has come" {
	python3 - >piped.data <<-'END'
		import struct, sys
		attr = struct.pack("IIQQQQQ", 1, 64, 0, 1000, 7, 0, 1 << 18).ljust(64, b"\0")
		out = [b"PERFILE2", struct.pack("Q", 16), struct.pack("IHH", 64, 0, 72), attr]
		for second in range(1, 21):
		    out += [struct.pack("IHHQIIQ", 9, 2, 32, 4096, 10, 10, second * 10**12) * 32768, struct.pack("IHH", 68, 0, 8)]
		sys.stdout.buffer.writelines(out)
	END
	UNDER='{ head -c 12M; sleep 0.7; cat; } <piped.data |' on_terminal report --stdio -i -
	matches "$out" $'Reading \\[ *### *\\] [0-9.]+ MiB\e\\[K\r'
	has "$out" $'\e[K#\n# Total Lost'
}

# strace holds kperf up for longer than its patience, however fast the machine is.
@test "long work shows a bar on a terminal, and wipes it" {
	export KPERF=$PLAIN_KPERF # LeakSanitizer cannot run under strace
	needs_tool strace
	UNDER="strace -f -o /dev/null -P $PWD/scene -e inject=openat:delay_exit=600ms:when=1"
	on_terminal report --stdio
	matches "$out" $'\\[[# ]{30}\\] +[0-9]+%\e\\[K\r\e\\[K#\n# Total Lost'
	on_terminal report --stdio -q
	has "$out" '[.] leaf'
	lacks "$out" $'\e[K'
	ok sh -c "$UNDER \"\$KPERF\" report"
	empty "$err"
}

@test "hostile names stay text" {
	raw=$'\e[2J"a;b\'\n\xff\xc2\x9b\xc3\xa9' shown=$'\\x1b[2J"a;b\'\\x0a\\xff\\xc2\\x9b\xc3\xa9'
	staged='%1b[2J"a;b%27%0a%ff%c2%9b%c3%a9'
	printf 'void leaf(void) {}\n' >"source$raw.c"
	gcc -g -shared -nostdlib -o plain "source$raw.c"
	objcopy --redefine-sym "leaf=function$raw" plain "binary$raw"
	lines 'event 0 chains' "task 10 10 0 thread$staged" "$(loaded plain "$PWD/binary$staged")" 'samples 2 leaf leaf+1' \
		"ksymbol 0xffffffffc0001000 8 0 program$staged" 'samples 1 0xffffffffc0001000' \
		"map 0x5000 0x1000 0 /gone$staged" 'samples 1 0x5000' | stage
	for command in 'report -v -s comm,pid,dso,sym,srcline -g graph,address' 'report -D' \
		'script -v -F +srcline --show-mmap-events --show-task-events'; do
		# shellcheck disable=SC2086 # it is several words
		ok kperf $command
		names=(thread binary program gone)
		[[ $command == *-D ]] || names+=(function source)
		for name in "${names[@]}"; do has "$out" "$name$shown"; done
		empty "$(tr -d '\t\n -~' <<<"${out//$'\xc3\xa9'/}${err//$'\xc3\xa9'/}")"
	done
	rows_are "2 [.] function$shown; 2 function${shown/;/.};function${shown/;/.}" \
		--no-children -F sample,sym -g folded,count -S "function$raw" -c "thread$raw"
}
