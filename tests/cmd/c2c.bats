# SPDX-License-Identifier: GPL-2.0-or-later
# kperf c2c.

load ../lib/memory
load ../lib/cache

setup_file() {
	build_variables
	cd "$BATS_FILE_TMPDIR" || return
	# Two threads on two nodes write to their own words of one line.
	stage_memory known.data <<-END
		node 0 1
		node 2 3
		event loads chains phys
		$(process 10 app)
		6 reader+4,main+9 0x20000040 load,hit,l3,hitm weight=100 phys=0x1040
		2 writer+4,main+9 0x20000040 store,hit,l1 phys=0x1040
		task 10 11 3 helper
		2 reader+4,main+9 0x20000048 load,hit,cache1,hitm weight=400 phys=0x1048
		1 reader+4,writer+9,main+9 0x20000048 load,hit,l1 weight=30 phys=0x1048
		1 a_function_whose_name_is_too_long_for_c2c+4 0x30000080 load,hit,l3,hitm weight=90 phys=0x40000080
		1 reader 0x20000100 load,hit,l2
	END
}

setup() {
	enter_sandbox
	cp "$BATS_FILE_TMPDIR/known.data" perf.data
}

section() { rows "$(sed -n "/$1/,/${2:-the end}/p" <<<"$out" | grep -v "$1\\|${2:-the end}\\|^=\\|^  ---")"; }
total() { sed -nE "s/^  $1 *: *//p" <<<"$out" | head -n 1; }

# perf makes some columns narrower than their titles.
same_as_perf() {
	ok kperf c2c report --stdio "$@"
	squeezed() { sed -E '/^# \.\.\./d; /^$/d; s/ +/ /g; s/ $//'; }
	diff <(squeezed <<<"$out") <(perf c2c report --stdio "$@" | squeezed)
}

@test "false sharing is found, with each offset's code, latency and node" {
	ok kperf c2c report -g none
	same "$(total 'Total records') $(total 'Load Local HITM') $(total 'Load Remote HITM') $(total 'Total Shared Cache Lines')" '13 7 2 2'
	same "$(section 'Line Table' Pareto)" "$(lines \
		'0 0x20000040 0 2 88.89% 8 6 2 11 9 2 2 0 0 0 1 0 0 6 0 2 0 0' \
		'1 0x30000080 1 1 11.11% 1 1 0 1 1 0 0 0 0 0 0 0 0 1 0 0 0 0')"
	same "$(section Pareto | sed -E 's/ 0x1000[0-9a-f]+ / IP /; s/c:[0-9]+/c:N/')" "$(lines \
		'0 2 6 2 0 0 0x20000040' \
		'0.00% 100.00% 0.00% 0.00% 0.00% 0x0 0 1 IP 0 100 0 6 1 [.] reader app variables.c:N 0' \
		'0.00% 0.00% 100.00% 0.00% 0.00% 0x0 0 1 IP 0 0 0 2 1 [.] writer app variables.c:N 0' \
		'100.00% 0.00% 0.00% 0.00% 0.00% 0x8 0 1 IP 400 0 30 3 1 [.] reader app variables.c:N 1' \
		'1 0 1 0 0 0 0x30000080' \
		'0.00% 100.00% 0.00% 0.00% 0.00% 0x0 1 1 IP 0 90 0 1 1 [.] a_function_whose_name_is_t app variables.c:N 1')"
}

@test "the options choose the lines and the columns" {
	ok kperf c2c report -d rmt -c tid,pid -NN -g folded,caller
	same "$(section Pareto)" "$(lines '0 2 6 2 0 0 0x20000040' \
		'0.00% 100.00% 100.00% 0.00% 0.00% 0x0 0 1 10 10:app 0 100 0 8 1 0{0}' '54.55% main;reader' '18.18% main;writer' \
		'100.00% 0.00% 0.00% 0.00% 0.00% 0x8 0 1 10 11:helper 400 0 30 3 1 1{3}' '18.18% main;reader' '9.09% main;writer;reader')"
	ok kperf c2c report --full-symbols --no-source --show-all
	has "$out" 'too_long_for_c2c  app'
	lacks "$out" variables.c
	has "$out" 0x20000100
	ok kperf c2c report --stats
	has "$out" 'Cacheline data grouping           : offset,iaddr'
	lacks "$out" Pareto
	for mistake in '-c comm' '-d all' '-g branch' --no-stdio; do
		# shellcheck disable=SC2086 # an option and its value
		try kperf c2c report $mistake
		same "$status" 129
	done
}

@test "shared memory is the same wherever it is attached, and variables are named" {
	stage_memory <<-END
		event loads
		$(process 10 one)
		map 0x40000000 0x2000 0 rw-s '/SYSV00000000 (deleted)'
		4 reader 0x40001040 load,hit,l3,hitm
		3 reader many_zeroes+0x4008 load,hit,l3,hitm
		$(process 20 two)
		map 0x50001000 0x1000 0x1000 rw-s '/SYSV00000000 (deleted)'
		4 reader 0x50001048 load,hit,l3,hitm
		2 reader 0x50001000 load,hit,l3,hitm
		1 reader counters+8 load,hit,l3,hitm
	END
	ok kperf c2c report --variables -c pid
	same "$(section Pareto | awk '/%/ { print $6, $9, $10 }')" \
		"$(lines '0x0 N/A 10' '0x8 N/A 20' '0x8 many_zeroes+0x4008 10' '0x0 N/A 20' '0x8 counters+0x8 20')"
	ok kperf c2c report --double-cl
	has "$out" Double-Cacheline
	same "$(total 'Total Shared Cache Lines')" 3
}

@test "filters choose the samples" {
	for case in '--tid 11:5' '-C 0:8' '-S writer:2' '--focus writer:3' '--ignore writer:10' '--hide reader -S main:8'; do
		# shellcheck disable=SC2086 # options and their values
		ok kperf c2c report ${case%:*}
		same "$(total 'Total records')" "${case#*:}"
	done
	ok kperf c2c report --pid 99
	has "$err" 'has no samples of loads that match'
}

@test "random samples of Intel, AMD and Arm are reported as perf reports them" {
	needs_perf
	random_accesses 200 "${INTEL_SOURCES[@]}" | stage_memory
	same_as_perf -g none --no-source
	same_as_perf -d rmt -c dso,iaddr -NN --full-symbols --no-source -g folded
	random_accesses 100 'hit,'{'l1,=l1','l2,=l2','ram,=ram',=cxl} 'hit,l3,=l3,hitm' 'hit,cache1,=any,remote,hops1,hitm' 'hit,ram1,=ram,remote,hops1' | stage_memory
	same_as_perf -d lcl -c tid -N -g none
	random_accesses 100 'hit,'{l2,l3,cache1}',peer' 'hit,l1' | stage_memory
	same_as_perf -d peer -c pid -N -g none
}

@test "a load counts once, however its level is encoded" {
	stage_memory <<-END
		event loads
		$(process 10 app)
		1 reader counters load,hit,=any,remote,hitm
		2 reader counters load,hit,=any,remote,forward
		4 reader counters load,hit,=ram,remote,snoop-hit
		8 reader counters load,hit,=l3,hitm
		16 reader 0 op-na
	END
	ok kperf c2c report --stats
	same "$(total 'Load Remote HITM') $(total 'Load Remote HIT') $(total 'Load Remote DRAM') $(total 'Load Local HITM')" '1 2 4 8'
	same "$(total 'Load LLC Misses') $(total 'Unable to parse data source')" '7 16'
}

@test "a recording without data sources is refused" {
	lines 'event cycles -source' 'task 1 1 0 a' '1 0x10 0x20 0' | stage_memory
	try kperf c2c report
	has "$status $err" '1 kperf c2c report: the samples of perf.data have no data source'
}

@test "record takes the CPU, the physical address and its node, and record's options after --" {
	needs_namespaces
	intel_pmu cpu
	ok kperf c2c record -u -l 50 -- -k monotonic -c 1 "$BATS_FILE_TMPDIR/app"
	matches "$(kperf evlist -v)" '^cpu/mem-loads,ldlat=50/P: .*ADDR\|CPU.*PHYS_ADDR.*exclude_kernel: 1.*use_clockid: 1'
	ok kperf c2c report
	has "$err" 'has no samples of loads'
	needs_perf
	[[ ! -e /sys/devices/system/memory/block_size_bytes ]] || has "$(perf report --header-only -I)" '# memory nodes (nr '
	ok kperf c2c record -k -e ldlat-stores true
	matches "$(kperf evlist -v)" '^cpu/mem-stores/P: .*exclude_user: 1'
}
