# SPDX-License-Identifier: GPL-2.0-or-later
# kperf and perf 7 read each other's recordings. Deferred call chains need Linux 6.19 on x86-64.
# shellcheck disable=SC2086 # a variable may hold several options

load ../lib/reporting

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
	at_least "$(perf_version)" 7
	gcc -O0 -g -Wl,--build-id -o clocks "$TOP/tests/fixtures/clocks.c"
	cp "$FIXTURES/spin" .
}

VDSO_STACK='__vdso_clock_gettime;[^;]*clock_gettime[^;]*;read_clock;main;'

# The addresses of each sample's frames, without those of execve, whose caller perf gets wrong.
user_chains() { # TOOL [SCRIPT_OPTION]...
	"$1" script -F tid,time,ip,sym --ns --no-inline "${@:2}" 2>/dev/null |
		awk -v RS= -F '\n' '/ main(\n|$)/ { gsub(/ +/, " ", $1); line = $1
			for (i = 2; i <= NF; i++) { split($i, words, " "); line = line " " substr(words[1], length(words[1]) - 2) }
			print line }' | sed 's/^ //' | sort
}

same_chains_as_perf() { # [SCRIPT_OPTION]...
	user_chains kperf "$@" >ours
	user_chains perf "$@" >theirs
	# Now and then perf leaves a sample of a pipe unjoined.
	empty "$(comm -13 ours theirs)"
	at_least $((100 * $(wc -l <theirs) / $(wc -l <ours))) 95
}

@test "kperf reads perf's files, compressed records, directories and pipes" {
	for option in '' -z --threads '--threads -z'; do
		rm -rf perf.data
		ok perf record --no-bpf-event $option -g ./spin 100 2
		agrees_with_perf --no-children
		same "$(kperf evlist)" "$(perf evlist)"
		lacks "$(kperf report --stats)" UNKNOWN
	done
	for option in '' -z; do
		perf record --no-bpf-event $option -o - ./spin 100 | tee stream | kperf report -i - >live
		has "$(<live)" heavy_loop
		agrees_with_perf -i stream
	done
}

@test "perf reads kperf's files and live pipes without a word" {
	for option in '' -z -g; do
		ok kperf record $option ./spin 100
		agrees_with_perf --no-children
		for command in 'report --stdio' 'report --header -I --stdio' script; do
			ok perf $command -i - < <(kperf record -q $option -o - ./spin 50 2>/dev/null)
			has "$out" heavy_loop
			empty "$err"
		done
	done
}

@test "perf reads its own recording after kperf inject" {
	ok perf record --no-bpf-event -z ./spin 100
	ok kperf inject -b -o file.data
	agrees_with_perf -i file.data
	perf_ok report --stdio -i - < <(kperf inject)
	has "$out" heavy_loop
}

@test "each reads the other's counts" {
	faults() { awk -F , '$3 ~ /^page-faults/ { print $1 }'; }
	for tool in perf kperf; do
		ok $tool stat -x , record -e page-faults,task-clock,duration_time ./spin 20
		counted=$(faults <<<"$err")
		at_least "$counted" 10
		same "$(kperf stat -x , report 2>&1 | faults)" "$counted"
		# perf 7.3 cannot open a file of its own.
		[[ $tool == perf ]] || same "$(perf stat -x , report 2>&1 | faults)" "$counted"
	done
	ok kperf stat report -i - < <(perf stat record -e task-clock,duration_time -o - true 2>/dev/null)
	has "$out$err" duration_time
	ok perf stat record ./spin 20
	ok kperf stat report
	same "$(count "$out$err" ' page-faults')" 1
}

@test "the vdso is named and unwound in both directions, and is archived once it has a build-id" {
	for option in '' -z '-e cpu-clock:u'; do
		ok perf record --no-bpf-event $option --call-graph dwarf ./clocks 30
		matches "$(stacks --no-inline)" "$VDSO_STACK"
	done
	refused archive
	has "$err" '[vdso]: the recording has no build-id for it; see kperf inject -b'
	ok kperf inject -b -o named.data
	ok kperf archive -i named.data -o named.tar
	has "$(tar tf named.tar)" /vdso
	ok kperf record --call-graph dwarf ./clocks 30
	id=$(kperf buildid-list | awk '$2 == "[vdso]" { print $1 }')
	exists ".debug/[vdso]/$id/vdso"
	has_line "$(perf buildid-list)" "$id [vdso]"
	matches "$(perf script -F ip,sym --no-inline | awk '{ printf "%s;", $2 }')" "$VDSO_STACK"
}

@test "perf's deferred call chains are joined as it joins them" {
	for option in '' -z '-e context-switches -c 1'; do
		ok perf record --no-bpf-event $option --call-graph fp,defer ./clocks 30
		has "$(kperf report --stats)" CALLCHAIN_DEFERRED
		[[ $option == -e* ]] || same_chains_as_perf
		matches "$(stacks)" '(vfs_read|nanosleep);.*;(main|__libc_start_call_main)'
	done
	perf record --no-bpf-event -o - --call-graph fp,defer ./clocks 30 | tee stream | stacks -i - >live
	same "$(<live)" "$(stacks -i stream)"
	same_chains_as_perf -i stream
	ok kperf inject -i stream -o whole.data
	same "$(user_chains perf -i whole.data)" "$(<ours)"
	lacks "$(kperf evlist -v -i whole.data)" defer
}

@test "kperf records deferred call chains, and caches the binaries that only they name" {
	ok kperf record --call-graph fp,defer -e cpu-clock:k ./clocks 30
	has "$(perf evlist -v)" 'defer_callchain: 1, defer_output: 1'
	has "$(kperf report --stats)" CALLCHAIN_DEFERRED
	same_chains_as_perf
	rm clocks
	matches "$(stacks)" 'vfs_read;.*;main;'
}
