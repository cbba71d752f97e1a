# SPDX-License-Identifier: GPL-2.0-or-later
# kperf mem, and the memory sort keys of report.

load ../lib/memory

setup_file() {
	build_variables
	cd "$BATS_FILE_TMPDIR" || return
	random_accesses 150 "${INTEL_SOURCES[@]}" | stage_memory random.data
	stage_memory known.data <<-END
		event loads phys pages latencies
		event stores phys pages latencies
		$(process 10 app)
		use loads
		3 reader counters+8 load,hit,l3,=l3,hitm,tlb-hit,tlb-l1,tlb-l2 weight=200 weight2=7 weight3=2 phys=0x5048 data_page=4096
		1 reader+4 constants load,hit,=ram,remote,snoop-miss,tlb-miss,locked,blocked-data weight=300 data_page=0x200000
		task 10 10 1
		2 0x777 0x20000048 load,hit,l1,=na,snoop-none weight=50
		use stores
		3 writer zeroes+8 store,hit,l1
		1 writer 0x30000088 store,miss,l1
	END
}

setup() {
	enter_sandbox
	cp "$BATS_FILE_TMPDIR/known.data" perf.data
	cp "$BATS_FILE_TMPDIR/app" .
}

mem_rows_are() { # 'ROW; ROW...' ARGUMENT...
	ok kperf mem "${@:2}"
	same "$(rows "$out")" "${1//; /$'\n'}"
}

same_rows_as_perf() { # ARGUMENT...
	ok kperf "$@"
	same "$(rows "$out" | sort)" "$(rows "$(perf "$@" 2>/dev/null | sed 's/-  *- *$//')" | sort)"
}

events() { kperf evlist | grep -v dummy | paste -sd ' '; }

@test "a memory profile shares out latency, and names variables" {
	ok kperf report --mem-mode
	same "$(rows "$out")" "$(lines \
		'60.00% 200 L3 hit [.] reader app [.] counters+0x8 app HitM L1 or L2 hit No N/A 7' \
		'30.00% 300 Remote RAM hit [.] reader app [.] constants+0x0 app Miss N/A miss Yes Data 0' \
		'10.00% 50 L1 hit [.] 0x0000000000000777 [unknown] [.] 0x0000000020000048 [heap] None N/A No N/A 0' \
		'75.00% 0 L1 hit [.] writer app [.] zeroes+0x8 app N/A N/A No N/A 0' \
		'25.00% 0 L1 miss [.] writer app [.] 0x0000000030000088 ring N/A N/A No N/A 0')"
	has_line "$out" '# Total weight : 1000'
	has_line "$out" '# Sort order   : local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat'
	rows_are '50.00% L3 hit; 33.33% L1 hit; 16.67% Remote RAM hit; 75.00% L1 hit; 25.00% L1 miss' -s mem
}

@test "the keys for sums of latencies, and for cache lines" {
	mem_rows_are '60.00% 3 600 21 6 2; 30.00% 1 300 0 0 0; 10.00% 2 100 0 0 0' -t load report -s weight,ins_lat,p_stage_cyc,local_p_stage_cyc
	stage_memory <<-END
		event loads
		$(process 10 one)
		$(process 20 two)
		4 reader counters+8 load
		1 reader 0x20000048 load
		1 reader 0x30000088 load
		task 10 10 0
		1 reader counters+56 load
		4 reader counters+64 load
		3 reader 0x20000040 load
		1 reader 0x30000090 load
		1 reader 0x999001 load
	END
	ok kperf report -F sample,dcacheline -s sample
	same "$(rows "$out")" "$(lines '5 [.] counters+0x0' '4 [.] counters+0x40' '3 [.] 0x0000000020000040' '2 [s] 0x0000000000000080' \
		'1 [X] 0x0000000000999000' '1 [.] 0x0000000020000040')"
}

@test "a variable has one row wherever it is loaded, in .bss too" {
	stage_memory <<-END
		event loads
		$(BASE=$((0x70000000)) process 10 one)
		4 reader counters+8 load
		3 reader many_zeroes+0x4008 load
		$(process 20 two)
		4 reader counters+8 load
		3 reader many_zeroes+0x4008 load
		1 reader many_zeroes+0x8008 load
		map 0x40000000 0x3000 0 r--p $BATS_FILE_TMPDIR/app
		map 0x40003000 0x20000 0x40003000 rw-p //anon
		2 reader 0x40004000 load
		2 reader 0x40012000 load
	END
	ok kperf report -F sample,symbol_daddr,dso_daddr -s sample
	same "$(rows "$out" | sed -E 's/0x0[0-9a-f]{15}/ADDRESS/')" "$(lines '8 [.] counters+0x8 app' '6 [.] many_zeroes+0x4008 anon' \
		'2 [.] ADDRESS anon' '2 [.] ADDRESS anon' '1 [.] ADDRESS anon')"
	has "$(kperf report -s dcacheline)" many_zeroes+0x4000
}

@test "-t leaves out instructions that neither load nor store" {
	lines 'event ibs_op' 'task 1 1 0 a' '1 0x10 0x20 load' '2 0x10 0x20 store' '4 0x10 0 op-na' | stage_memory
	for case in load:1 store:2 load,store:3; do
		mem_rows_are "100.00% ${case#*:} a" -t "${case%:*}" report -s comm
		same "$(kperf mem -D -t "${case%:*}" report | grep -vc '^#')" "${case#*:}"
	done
	mem_rows_are '100.00% 7 a' report -s comm
}

@test "a system call's access to its process, and the kernel's variables, are named" {
	lines 'ffffffff81000000 T _text' 'ffffffff81000100 T copy' 'ffffffff82000000 D jiffies' 'ffffffff82000040 B _end' >kallsyms
	stage_memory <<-END
		event loads
		map 0xffffffff81000000 0x1000 0xffffffff81000000 r-xp [kernel.kallsyms]_text
		$(process 10 app)
		3 0xffffffff81000100 counters load
		2 0xffffffff81000100 0xffffffff82000004 load
		1 0xffffffff81000100 0xffffffffc0000000 load
	END
	rows_are '3 [k] counters+0x0 app; 2 [k] jiffies+0x4 [kernel.kallsyms]; 1 [k] 0xffffffffc0000000 [unknown]' \
		--kallsyms kallsyms -F sample,symbol_daddr,dso_daddr
}

@test "random samples are reported as perf reports them" {
	needs_perf
	cp "$BATS_FILE_TMPDIR/random.data" perf.data
	same_rows_as_perf report --mem-mode --stdio -g none -s local_weight,mem,sym,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat
	same_rows_as_perf mem report --stdio -g none -s phys_daddr,data_page_size,code_page_size,transaction,addr
	same_rows_as_perf mem report --stdio -g none -s weight,ins_lat,symbol_iaddr
	if (($(perf_version) < 7)); then
		same_rows_as_perf mem -D -x , -p --data-page-size report
	else
		same_rows_as_perf mem report -D -x , -p --data-page-size
	fi
	prints_as_perf mem report --stdio -s sym -F sample -g folded,0,caller,count
}

@test "mem's options work before report and after it" {
	mv perf.data other
	for order in '-i other -t load -C 1 report' 'report -i other -t load -C 1'; do
		# shellcheck disable=SC2086 # several words
		mem_rows_are '100.00% 2 L1 hit' $order -s mem
	done
	mv other perf.data
	mem_rows_are '66.67% 3 L3 hit; 33.33% 1 Remote RAM hit' -U report -t LOAD -s mem
	mem_rows_are '75.00%,3,L1 hit; 25.00%,1,L1 miss' -x , report -t store -s mem
	ok kperf mem -t store -p report --data-page-size
	has_line "$out" '# Sort order   : mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked,phys_daddr,data_page_size'
	mem_rows_are '60.00% 3 app [.] 0x0000000000005048 4K' -p report --data-page-size -s comm -t load --percent-limit 50
	mem_rows_are '100.00% app' report -t load -s comm --no-show-nr-samples
	ok kperf mem report -D -t load -p --data-page-size
	has_line "$out" '# PID, TID, IP, ADDR, PHYS ADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL'
	has_line "$out" '10 10 0x777 0x20000048 0x0000000000000000 N/A 50 0x1e00100142 ???:???'
	same "$(count "$out" "^10 10 .* 0x0000000000005048 4K 200 .*/app:reader$") $(count "$out")" '3 7'
}

@test "what a recording lacks is refused, and so are options that conflict" {
	misused report --mem-mode -b
	misused report -s weight --hierarchy
	misused mem -D record true
	misused mem -t loads report
	for option in --format=json --no-mem-mode; do
		try kperf mem report $option
		same "$status" 129
	done
	lines 'event cycles -source -weight' 'task 1 1 0 a' '1 0x10 0x20 0' | stage_memory
	refused report --mem-mode
	has "$err" "have no data source. Record with 'kperf mem record'"
	for key in mem weight phys_daddr data_page_size transaction; do
		refused report -s $key
		has "$err" 'to sort by. Record with -'
	done
	lines 'format demo:scale weight:u4' '1 0 10 scale weight=7' | python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data
	rows_are '100.00% 7' -s weight
}

@test "real page faults have their variables" {
	needs_sampling
	needs_perf
	ok kperf mem --data-page-size record -U -e page-faults -c 1 ./app
	ok kperf mem report -S writer -F sample,symbol_daddr,dso_daddr
	same "$(rows "$out")" "$(lines '1 [.] untouched+0x3008 app' '1 [.] untouched+0x5008 app' \
		'1 [.] many_zeroes+0x3000 anon' '1 [.] many_zeroes+0x5000 anon')"
	has "$(kperf script -F addr,sym,symoff)" many_zeroes+0x3000
	same_rows_as_perf mem report --stdio -s dso_daddr,data_page_size
}

@test "top refuses a key that its events do not sample" {
	needs_sampling
	refused top --stdio -p $$ -e cpu-clock:u --iterations 1 -s mem
	has "$err" 'without what the key mem shows'
}

@test "record takes Intel's events from sysfs" {
	needs_sampling
	intel_pmu cpu
	ok kperf mem record -U -c 1 ./app
	same "$(events)" 'cpu/mem-loads,ldlat=30/P cpu/mem-stores/P'
	matches "$(kperf evlist -v)" 'ADDR.*DATA_SRC.*exclude_kernel: 1.*config1 }: 0x1e'
	has "$(kperf mem report -s symbol_daddr)" 'untouched+0x3008'
	ok kperf mem -t load record --ldlat 100 -- -T --all-user ./app
	same "$(events)" 'cpu/mem-loads,ldlat=100/P'
	ok kperf mem record -K -p -e ldlat-stores ./app
	matches "$(kperf evlist -v)" '^cpu/mem-stores/P: .*PHYS_ADDR.*exclude_user: 1'
	try kperf mem record -t store --ldlat 100 ./app
	has "$status $err" '1 kperf mem record: --ldlat applies to none'
	rm -r sys
	intel_pmu cpu_atom
	intel_pmu cpu_core events/mem-loads-aux=event=6
	ok kperf mem record -U -t load ./app
	same "$(kperf evlist -g | paste -sd ' ')" 'cpu_atom/mem-loads,ldlat=30/P {cpu_core/mem-loads-aux/,cpu_core/mem-loads,ldlat=30/}'
	ok kperf mem record -e list
	same "$out" "$(lines 'ldlat-loads  : available' 'ldlat-stores : available' 'mem-ldst     : not supported')"
}

@test "record takes AMD's IBS, and says why a machine has nothing" {
	needs_sampling
	fails_with() { try kperf mem record "${@:2}" touch ran && same "$status" 1 && has "$err" "$1" && absent ran; }
	software_pmu software
	fails_with 'no PMU has mem-loads or mem-stores'
	software_pmu arm_spe_0
	fails_with 'Arm SPE'
	software_pmu ibs_op
	ok kperf mem record ./app
	same "$(events)" ibs_op//
	fails_with 'loads and stores together' -t load
	fails_with 'only user space' -U
	fails_with '--ldlat applies to none' --ldlat 128
	software_pmu ibs_op format/ldlat=config1:0-11 format/swfilt=config2:0
	ok kperf mem record -U --ldlat 128 ./app
	same "$(events)" ibs_op/ldlat=128,swfilt=1/
}
