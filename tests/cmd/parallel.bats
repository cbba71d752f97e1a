# SPDX-License-Identifier: GPL-2.0-or-later
# Recordings that are large enough for their samples to be shared among threads.

load ../lib/reporting
load ../lib/records

# Three tasks take turns. Each round renames them, and maps another file over their code.
stage_rounds() {
	use scene
	cp scene even && cp scene odd
	local files=("$(loaded even)" "$(loaded odd)") round pid
	{
		echo 'event 0 chains'
		for round in 0 1 2 3 4 5; do
			for pid in 10 20 30; do
				lines "task $pid $pid $((pid / 10)) task-$round" "${files[round % 2]}" "samples $((pid * 50)) leaf main+1"
				random_stacks 150 "$round$pid"
			done
		done
	} | stage
}

same_on_any_cpus() { # ARGUMENT...
	local cpus
	for cpus in 1 2 7; do on_cpus $cpus kperf "$@" >"$cpus.out" 2>"$cpus.err"; done
	at_least "$(wc -c <1.out)" 100
	same_file 2.out 1.out
	same_file 7.out 1.out
	same "$(cat 2.err 7.err && echo end)" "$(cat 1.err 1.err && echo end)"
}

@test "no output depends on the number of CPUs" {
	stage_rounds
	same_on_any_cpus report --stdio -g graph,0
	same_on_any_cpus report --stdio -g fractal,2,callee -s pid,srcline
	same_on_any_cpus report --stdio --no-children -g none -n
	same_on_any_cpus report --stdio -c task-1,task-4 --focus parse --hide render -d odd
	same_on_any_cpus diff perf.data perf.data
	same_on_any_cpus script -F +srcline
	for format in json pprof folded; do same_on_any_cpus report --format $format; done
	same_on_any_cpus script --format jsonl
}

@test "each sample has the name and the mappings of its own time" {
	needs_perf
	stage_rounds
	on_cpus 7 prints_as_perf report --stdio --no-children -g none -n -s comm,dso,sym
	on_cpus 7 prints_as_perf report --stdio --no-children -g none -n -s pid,dso
	on_cpus 7 prints_as_perf script -G -F comm,tid,time,ip,sym,symoff,dso
}

@test "call graphs of many recursive stacks are perf's" {
	needs_perf
	use scene
	lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" "$(random_stacks 6000 1)" | stage
	# Branches of the same weight may come in another order.
	for options in '--children -g folded,0,caller' '--children -g folded,0,callee' '--no-children -g folded,0,caller'; do
		read -ra words <<<"$options,count -s sym"
		on_cpus 7 ok kperf report --stdio "${words[@]}"
		ours=$(body "$out" | awk '/\[\.\]/ { row = $0; next } { print row, $0 }' | sort)
		perf_ok report --stdio "${words[@]}"
		same_file <(echo "$ours") <(body "$out" | awk '/\[\.\]/ { row = $0; next } { print row, $0 }' | sort)
	done
}

@test "script writes the same to a pipe, to a file and after other text, and fails on a full disk" {
	stage_rounds
	on_cpus 7 kperf script | cat >piped
	at_least "$(wc -c <piped)" 2000000
	echo first >appended
	on_cpus 7 kperf script >>appended
	same_file appended <(echo first && cat piped)
	# Other records are printed by one thread, and there are none of these.
	same_file piped <(kperf script --show-lost-events)
	# shellcheck disable=SC2016 # the inner shell expands it
	on_cpus 7 try sh -c '"$0" script >/dev/full' "$KPERF"
	same "$status" 1
	has "$err" 'cannot write the output: No space left on device'
}

@test "chunks whose text is too long to keep are written in their turn" {
	lines 'event 0 chains' 'task 10 10 0 chief' "map 0x1000 0x1000 0 /$(printf %03000d 0)" "samples 700 $(seq -s ' ' 4096 4125)" | stage
	on_cpus 7 kperf script -q -F time,ip,dso >shared
	at_least "$(wc -c <shared)" 60000000
	cmp shared <(kperf script -q -F time,ip,dso --show-lost-events)
}

@test "script prints exactly the samples before the first damaged one" {
	stage_rounds
	kperf script -F time >whole
	python3 - <<-'END'
		import struct
		data = bytearray(open("perf.data", "rb").read())
		at, size = struct.unpack_from("QQ", data, 40)
		end, samples = at + size, 0
		while at < end:
		    kind, _, size = struct.unpack_from("IHH", data, at)
		    samples += kind == 9
		    if kind == 9 and samples in (9001, 10500):
		        chain = data.index(struct.pack("q", -512), at)
		        struct.pack_into("Q", data, chain - 8, 1000)
		    at += size
		open("perf.data", "wb").write(data)
	END
	for cpus in 1 7; do
		on_cpus $cpus refused script -F time
		same_file <(echo "$out") <(head -n 9000 whole)
		has "$err" 'is too short for its fields'
		errors[cpus]=$err
	done
	same "${errors[7]}" "${errors[1]}"
}

@test "a file of several windows is scanned in parts" {
	use scene
	lines 'event 0 chains' 'task 10 10 0 chief' "$(loaded scene)" 'samples 200000 leaf walk+1 main+1' 'lost 5' 'samples 200000 parse main+1' | stage
	on_cpus 7 rows_are '50.00% 200000 [.] leaf; 50.00% 200000 [.] parse' --no-children -g none -n -s sym
	has "$out" 'Total Lost Samples: 5'
}

@test "a jitdump names only the samples that follow its mapping" {
	jitdump 0x7000000 late_function >jit-4242.dump
	lines 'event 0 chains' 'task 4242 4242 0 vm' 'map 0x7000000 0x1000 0 //anon' 'samples 9000 0x7000000' \
		"map 0x9000000 0x1000 0 $PWD/jit-4242.dump" 'samples 6000 0x7000000' | stage
	for cpus in 1 7; do
		on_cpus $cpus rows_are '60.00% 9000 [.] 0x0000000007000000; 40.00% 6000 [.] late_function' --no-children -g none -n -s sym
		same "$(on_cpus $cpus stacks)" "$(lines '9000 [unknown]' '6000 late_function')"
	done
}

@test "inside execve, a frame is in the old program until the new one is mapped there" {
	lines 'event 0 chains' 'task 5 5 0 old' 'map 0x400000 0x1000 0 /old' 'exec new' 'samples 3 0xffffffff81000000 0x400010' \
		'map 0x400000 0x1000 0 /new' 'samples 5000 0xffffffff81000000 0x400010' | stage
	for cpus in 1 7; do
		same "$(on_cpus $cpus kperf script -q -F ip,dso | grep -o '(/.*' | uniq -c | xargs)" '3 (/old) 5000 (/new)'
	done
}

@test "samples with large stack dumps are all found, in any number of parts" {
	lines 'event 0 copies=0' 'task 5 5 0 app' "stack $(seq -s ' ' 1024)" 'samples 900 0x1000' 'lost 3' 'samples 700 0x2000' | stage
	at_least "$(wc -c <perf.data)" 13000000
	for cpus in 1 5; do
		on_cpus $cpus ok kperf report --stats
		matches "$out" 'SAMPLE events: +1600 '
		same "$(on_cpus $cpus kperf script -q -G -F ip | uniq -c | xargs)" '900 1000 700 2000'
	done
}
