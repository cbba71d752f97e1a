# SPDX-License-Identifier: GPL-2.0-or-later
# The rarer fields, records and options of script, and data convert.

load ../lib/samples

KERNEL=0xffffffff81000000
FIELDS='addr branches uregs=0x103 iregs=0x800004 weights data_src phys_addr data_page_size code_page_size'

# The tests only read these, so they share one folder.
setup_file() {
	enter_sandbox
	[[ -f $FIXTURES/scene ]] || return 0
	use scene
	export STAGED=$PWD
	lines "${KERNEL#0x} T _text" 'ffffffff81000008 T in_kernel' 'ffffffff81000100 T _etext' >kallsyms
	local start
	start=$(
		lines 'clock 1700000000123456789 1000000000' "map $KERNEL 0x1000 $KERNEL [kernel.kallsyms]_text" \
			'task 10 10 3 chief' "$(loaded scene)" "define back $(after_call scene parse)" 'data 0x20000000 0x1000 0 //anon'
	)
	stage_fields fields.data <<-END
		event cycles 0 0 $FIELDS
		event r1 4 1 $FIELDS
		event page-faults 1 2 addr chain
		event bpf-output 1 10 raw
		event mem/load/ 9 1
		$start
		use cycles
		sample leaf addr=0x20000010 branches=parse+4/leaf/0x400031,walk+4/parse/0x60000e,$KERNEL+0x10/0x50/0 uregs=1,2,3 iregs=4,5
		use r1
		sample parse addr=0x20000020 weights=0x500070000002a data_src=0x68100142 phys_addr=0xabc000 data_page_size=4096 code_page_size=0x200000
		use page-faults
		sample leaf addr=render+1 chain=leaf,back,walk+9,main+9
		use bpf-output
		sample $KERNEL+0x10 raw=104,105,0,0
		sample leaf raw=104,105,0,0,1,2,3,4,5,6,7,8
		use mem/load/
		sample main
	END
	stage_fields records.data <<-END
		event cycles 0 0
		$start
		record 16 0 I:10 I:10 7 $(printf '4 0xf000000%d ' {1..7})
		record 68 0
		sample leaf
		time 1003000000
		sample parse
		record 17 0 0xffffffffc0000000 I:64 H:1 H:0 16s:bpf_prog_x
		record 18 0 H:1 H:0 I:42 0x1122334455667788
		record 19 0 77 16s:/user.slice
		record 20 0 $KERNEL+0x10 H:2 H:20 H:0x9066 Q:0x0807060504030201 Q:0x0807060504030201 I:0x12345678
		record 68 0
		time 1002000000
		sample walk
	END
}

setup() {
	enter_sandbox
	use scene
	cp "$STAGED/fields.data" perf.data
	cp "$STAGED"/{records.data,kallsyms} .
	export TZ=UTC
}

address_of() { printf %x $((BASE + $(offset_of scene "$1") + ${2:-0})); } # FUNCTION [OFFSET]

@test "-F takes a type, a later list replaces an earlier, and an empty one hides the events" {
	prints 'cycles:; 10; 1.003000:; 1.004000:; 1.005000:; 10' -F tid -F hw:event -F sw:cpu -F sw:time
	prints '10 [003]; 10' -F tid -F hw:+cpu -F sw: -F raw:-tid
	prints '1.001000:; 1.002000:; 1.003000:; 1.004000:; 1.005000:; 1.006000:' -F sw: -F tid -F time
	misused script -F ''
	misused script -F pmu:tid
	has "$err" "unknown type of event 'pmu'"
	misused script -F sw:trace
}

@test "the values of a sample are printed" {
	ok kperf script -F event,addr,data_src,weight,ins_lat,retire_lat,phys_addr,data_page_size,code_page_size
	has_line "$(rows "$out")" 'r1: 20000020 68100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK N/A 42 7 5 abc000 4K 2M'
	ok kperf script -F iregs,uregs
	same "$(rows "$out")" 'ABI:2 CX:0x4 R15:0x5 ABI:2 AX:0x1 BX:0x2 IP:0x3'
	ok kperf script -F addr,sym,symoff
	has_line "$(rows "$out")" "$(address_of render 1) render+0x1"
	ok kperf script -F tod --ns
	has "$out" '2023-11-14 22:13:20.124456789'
	ok kperf script -F bpf-output
	same "$(rows "$out")" "$(lines 'BPF output: 0000: 68 69 00 00 hi..' 'BPF string: "hi"' \
		'BPF output: 0000: 68 69 00 00 01 02 03 04 hi......' '0008: 05 06 07 08 ....')"
	ok kperf script -F ip,dsoff -S main
	has "$out" "($STAGED/scene+$(offset_of scene main))"
}

@test "the address of a page fault is named by its variable" {
	read -r _ offset start _ < <(readelf -lW scene | grep 'LOAD.* RW ')
	stage_fields <<-END
		event page-faults 1 2 addr
		task 10 10 0 chief
		data $((BASE + start)) 0x1000 $offset $PWD/scene
		data 0x20000000 0x1000 0 //anon
		sample 0x50 addr=$BASE+0x$(nm scene | awk '$3 == "counter" { print $1 }')+4
		sample 0x50 addr=0x20000010
		sample 0x50 addr=0x60
	END
	ok kperf script -F addr,sym,symoff,dso
	same "$(rows "$out" | cut -d' ' -f2-)" "$(lines "counter+0x4 ($PWD/scene)" '[unknown] (//anon)' '[unknown] ([unknown])')"
}

@test "branches are printed by name, and by their offsets" {
	prints 'parse+0x4/leaf+0x0/M/-/-/3/CALL walk+0x4/parse+0x0/P/X/A/0/RET in_kernel+0x8/[unknown]/-/-/-/0/' -F brstacksym --kallsyms kallsyms
	ok kperf script -F brstackoff
	matches "$out" "/0x$(printf %x "$(offset_of scene leaf)")/M/.* 0x10/0x50/"
}

@test "a field that was not recorded is refused, or for one type left out with a warning" {
	refused script -i records.data -F +weight
	has "$err" "cannot print 'weight': no event of records.data recorded it. Record with -W."
	refused script -i records.data -F +brstackinsn
	for fields in hw:tid,weight tid,brstack; do
		prints '10; 10; 10' -i records.data -F $fields
		has "$err" "warning: cannot print '${fields#*,}'"
	done
	ok kperf script -i records.data -F trace
	empty "$out"
	has "$err" "warning: cannot print 'trace'"
	lines 'event 0' 'task 10 10 0' 'samples 1 0x50' | stage
	refused script -F tod
	has "$err" 'Record with -k'
}

@test "each field is printed as perf prints it" {
	needs_perf
	all=comm,pid,tid,cpu,misc,tod,time,period,event,flags,callindent,synth,ipc,ip,sym,symoff,dso
	for options in '' -L '--stop-bt walk' -F-ip "-F $all -F hw:+addr,+iregs,+uregs,+brstack,+weight" \
		'-F tid -F hw:brstacksym,dso -F raw:data_src,ins_lat,phys_addr -F sw:' -Fip,insn,insnlen,srccode; do
		# shellcheck disable=SC2086 # it may be several options
		same_script_as_perf --kallsyms kallsyms $options
	done
}

@test "the instructions between true branches are those that ran, and perf's" {
	needs_perf
	[[ $(uname -m) == x86_64 ]] || skip 'perf prints the instructions of x86 only'
	use branchy
	stage_true_branches
	ok kperf script -F brstackinsn
	./branchy steps | xargs printf '%16s\n' | tr ' ' 0 >ran
	second=$(awk -v RS= 'NR == 2' <<<"$out" | grep -oE '^.[0-9a-f]{16}' | tr -d '\t')
	at_least "$(count "$second")" 32
	has "$(<ran)" "$second"
	if (($(perf_version) < 7)); then
		same_script_as_perf -F ip,brstackinsnlen,srccode,srcline
	else
		# perf 7 lays out the source between instructions in another way.
		same_script_as_perf -F ip,brstackinsnlen
	fi
	same_script_as_perf -F brstackinsn --max-blocks 2
	same "$(awk -v RS= 'NR == 1' kperf.out | grep -c '#')" 3
	rm branchy
	ok kperf script -F brstackinsn,insn
	same "$(count "$err" 'instructions are left out')" 1
}

@test "the path to a sample passes a branch that is not taken, and says where the stack does not fit" {
	[[ $(uname -m) == x86_64 ]] || skip 'the program is in x86 assembly'
	lines '.type f,@function' 'f: jmp 1f' '1: je f' 'nop' 'ret' 'nop' '.size f,7' >f.s
	gcc -shared -nostdlib -o f.so f.s
	stage_fields <<-END
		event cycles 0 0 branches
		task 10 10 0 chief
		$(loaded f.so)
		sample f+4 branches=f/f+2/0
		sample f+6 branches=f/f+2/0
		sample f branches=f+3/f/0,f/f+2/0
	END
	ok kperf script -F brstackinsn
	same "$(sed -E 's/.*insn: (..).*/\1/' <<<"$out" | xargs)" \
		'f: eb 74 90 f: eb 74 90 c3 ... not reaching sample ... f: eb 74 mismatch of LBR data and executable eb'
}

@test "metrics come from the counts of one sample" {
	stage_fields <<-END
		event cycles 0 0 read
		event instructions 0 1 read
		event branches 0 4 read
		event branch-misses 0 5 read
		group
		use cycles
		task 10 10 0 chief
		sample 0x50 read=1000,2500,400,10
		sample 0x50 read=3000,3500,500,10
	END
	ok kperf script -F time,metric
	same "$(rows "$out" | grep metric)" "$(lines '1.001000: metric: 2.50 insn per cycle' \
		'1.001000: metric: 2.50% of all branches' '1.002000: metric: 0.50 insn per cycle')"
	has_line "$out" $'    1.001000: \tmetric:    2.50  insn per cycle'
	lines 'event cycles 0 0 read' 'event cpu-clock 1 0 read' 'event page-faults 1 2 read' group 'use cycles' \
		'sample 0x50 read=3000,2000,3' | stage_fields
	prints 'metric: 1.500 GHz; metric: 1.500 M/sec' -F metric
}

@test "a merged guest's samples have its pid and vCPU" {
	lines 'event cycles 0 0' 'event instructions 0 1' 'task 10 10 0 chief' 'record 69 0 2 70 0 0 10 71 1 0 10 0 0 1234 2' \
		'sample 0x50 misc=5' 'use cycles' 'sample 0x50' | stage_fields
	prints 'VM: 1234 VCPU:002 10; 10' -F tid,machine_pid,vcpu
}

@test "the registers of other machines have their names" {
	for pair in 'aarch64 x0 x29 lr' 'armv7l r0 unknown unknown' 'ppc64le r0 r29 r30' 's390x R0 FP13 FP14' 'riscv64 pc t4 t5'; do
		lines 'event cycles 0 0 uregs=0x60000001' "arch ${pair%% *}" 'sample 0x50 uregs=0,0,0' | stage_fields
		ok kperf script -F uregs
		same "$(rows "${out//:0x0/}")" "ABI:2 ${pair#* }"
	done
}

@test "each --show option adds its own records" {
	for pair in namespace:NAMESPACES cgroup:CGROUP 'bpf:KSYMBOL BPF_EVENT' 'text-poke:KSYMBOL TEXT_POKE' 'round:FINISHED_ROUND FINISHED_ROUND'; do
		ok kperf script -i records.data "--show-${pair%:*}-events"
		same "$(grep -oP '(?<=PERF_RECORD_)\w+' <<<"$out" | xargs)" "${pair#*:}"
	done
	prints 'leaf; walk; parse' -i records.data -F sym
	prints 'PERF_RECORD_FINISHED_ROUND; leaf; parse; PERF_RECORD_FINISHED_ROUND; walk' -i records.data -F sym --show-round-events
	needs_perf
	same_script_as_perf -i records.data --kallsyms kallsyms --show-{namespace,cgroup,bpf,text-poke}-events --deltatime
	same_script_as_perf -i records.data --show-round-events
}

@test "the rounds of pipes and compressed recordings are printed too" {
	"$FIXTURES/forge" >perf.data
	kperf script -q -F tid --show-round-events >plain
	at_least "$(grep -c FINISHED_ROUND plain)" 1
	for traits in pipe zstd 'zstd big-endian'; do
		# shellcheck disable=SC2086 # it may be several traits
		"$FIXTURES/forge" $traits | kperf script -q -i - -F tid --show-round-events >other
		same_file plain other
	done
}

@test "-D prints each record before its line, in time order or in that of the file" {
	order() { grep -oE '^ +(leaf|parse|walk)|PERF_RECORD_(SAMPLE|FINISHED_ROUND)' <<<"$out" | sed s/PERF_RECORD_// | xargs; }
	ok kperf script -i records.data -F sym -D
	same "$(order)" 'SAMPLE leaf SAMPLE walk SAMPLE parse'
	ok kperf script -i records.data -F sym --dump-unsorted-raw-trace
	same "$(order)" 'FINISHED_ROUND SAMPLE leaf SAMPLE parse FINISHED_ROUND SAMPLE walk'
	ok kperf script -D
	has_line "$out" '.... R15   0x0000000000000005'
	has_line "$out" '... branch stack: nr:3'
	has_line "$out" ' . data_src: 0x68100142'
}

@test "-d counts the samples that are out of order" {
	ok kperf script -i records.data -d
	empty "$out"
	has_line "$err" 'Misordered timestamps: 0'
	ok kperf script -i records.data -d --show-round-events
	has "$err" "$(lines 'A sample of 1003000000 ns follows one of 1004000000 ns' 'Misordered timestamps: 1')"
	ok kperf script -i records.data -d --header
	has_line "$out" '# arch : x86_64'
	misused script -d --per-event-dump
	misused script -d -D
}

@test "times count from the first line, or from the one before" {
	prints '0.000000:; 0.002000:; 0.003000:' -i records.data -F time --reltime
	prints '0.000000:; 0.002000:; 0.001000:' -i records.data -F time --deltatime
	prints '0.000000: walk; 0.001000: parse' -i records.data -F time,sym --reltime --time 0.0015,
	ok kperf script -i records.data -F time --deltatime --show-round-events
	has "$out" ' -0.001000:'
	misused script --reltime --deltatime
	lines 'event cycles 0 0' 'time 20001000000000' 'sample 0x50' 'time 1000000000' 'sample 0x50' | stage_fields
	prints '0.000000:; -20000.000000:' -F time --deltatime --show-round-events
}

@test "-S takes addresses, and --addr-range gives them a size" {
	prints 'parse' -i records.data -F sym -S "0x$(address_of parse)"
	prints 'leaf; walk' -i records.data -F sym -S "$(address_of leaf),walk"
	size=$(($(offset_of scene parse) - $(offset_of scene leaf)))
	prints 'leaf' -i records.data -F sym -S "$(address_of leaf)" --addr-range $size
	prints 'leaf; parse' -i records.data -F sym -S "$(address_of leaf)" --addr-range $((size + 1))
	misused script -S leaf --addr-range 4
}

@test "--stop-bt ends stacks, -L narrows the line, and --header-only prints no samples" {
	prints 'leaf; parse' -F sw:sym --stop-bt parse,main --time 1.003,1.0035
	ok kperf script -L -F comm,cpu -S main
	same "$out" '   chief   3 '
	ok kperf script --header-only
	has_line "$out" '# arch : x86_64'
	empty "$(rows "$out")"
}

@test "--stop-bt takes names as -S does, and says if it stopped nothing" {
	objcopy --redefine-sym parse=parse@@V1 --redefine-sym walk='walk<a, b>' scene
	lines 'event cycles 0 0 chain' 'task 10 10 0 chief' "$(loaded scene)" \
		"sample leaf chain=leaf,parse@@V1+9,0x$(printf %x $((BASE + $(offset_of "$STAGED/scene" walk) + 9))),main+9" | stage_fields
	echo parse >names
	prints 'leaf; parse@@V1' -F sym --stop-bt file://names
	err_lacks 'matched no frame'
	prints 'leaf; parse@@V1; walk<a, b>' -F sym --stop-bt 'walk<a, b>'
	prints 'leaf; parse@@V1; walk<a, b>; main' -F sym --stop-bt pars
	has "$err" "--stop-bt 'pars' matched no frame"
	misused script --stop-bt ''
}

@test "a sample that --hide gives to its caller has the caller's address, and its own instruction" {
	only=(-G --time '1.003,1.0035')
	back=$(($(after_call scene parse) - BASE))
	prints "$(printf %x $back) parse" "${only[@]}" -F ip,sym --hide leaf
	prints "$(address_of leaf) leaf" "${only[@]}" -F ip,sym --hide parse
	prints "$(rows "$(kperf script "${only[@]}" -F insn,insnlen)")" "${only[@]}" -F insn,insnlen --hide leaf
	ok kperf script "${only[@]}" -F srccode --hide leaf
	has "$out" 'leaf('
}

@test "memory does not grow with the samples when events differ in their fields" {
	{
		lines 'event cycles 0 0 chain' 'event faults 1 2 chain' 'task 10 10 0 chief' "map 0x1000 0x1000 0 /$(printf %03000d 0)"
		chain=$(seq -s, 4096 4195)
		for _ in {1..150}; do lines 'use cycles' "sample 4096 chain=$chain" 'use faults' "sample 4096 chain=$chain"; done
	} | stage_fields
	peak() { # prints kilobytes
		python3 -S -c 'if True:
			import resource, subprocess, sys
			subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
			print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$PLAIN_KPERF" script -q -F ip,dso "$@"
	}
	at_least $(($(peak) + 20000)) "$(peak -F sw:dso)"
}

@test "-I adds the machine's topology to the header" {
	needs_sampling
	ok kperf record -e page-faults:u true
	ok kperf script --header-only
	lacks "$out" 'Core ID'
	ok kperf script -I
	has "$out" '# CPU 0: Core ID'
}

@test "--show-kernel-path names the file that the kernel's symbols come from" {
	lines '.globl _text' '.type _text,@function' '_text: .skip 0x100' '.size _text,0x100' >kernel.s
	gcc -nostdlib -static -Wl,-Ttext=$KERNEL,--entry=0 -o vmlinux kernel.s
	prints '_text ([kernel.kallsyms])' -k vmlinux -F sym,dso -S _text
	ok kperf script -k vmlinux -F sym,dso -S _text --show-kernel-path
	matches "$out" '_text \(.*vmlinux\)'
}

@test "--per-event-dump writes a file for each event" {
	chmod 600 perf.data
	ok kperf script -F event,time --per-event-dump
	empty "$out"
	has "$err" 'perf.data.bpf-output.dump (2 samples)'
	same "$(rows "$(<perf.data.mem_load_.dump)")" '1.006000: mem/load/:'
	same "$(stat -c %a perf.data.r1.dump)" 600
	same "$(sort perf.data.*.dump)" "$(kperf script -q -F event,time)"
	mkdir folder
	cp records.data folder/data
	ok kperf script -i folder/ --per-event-dump
	ok kperf script -i - --per-event-dump <records.data
	same_file folder.cycles.dump perf.data.cycles.dump
}

@test "--per-event-dump keeps an old file as private as the recording, and never writes to that" {
	chmod 600 perf.data
	install -m 644 /dev/null perf.data.cycles.dump
	ok kperf script --per-event-dump
	same "$(stat -c %a perf.data.cycles.dump)" 600
	cp perf.data.cycles.dump before
	for link in 'ln -f' 'ln -sf'; do
		rm perf.data.r1.dump
		$link perf.data perf.data.r1.dump
		refused script --per-event-dump -F tid
		has "$err" 'perf.data.r1.dump is the recording itself'
		same_file perf.data "$STAGED/fields.data"
		same_file perf.data.cycles.dump before
	done
}

@test "data convert writes perf's JSON" {
	needs_perf
	needs_sampling
	use faults-gcc
	ok kperf record -k monotonic -e page-faults:u -c 1 -g "$program" signal
	ok kperf data convert --to-json kperf.json
	ok perf data convert --to-json perf.json
	at_least "$(jq '.samples | length' kperf.json)" 10
	# perf names some PLT entries "@plt".
	sed -i 's/"[^"]*@plt"//' kperf.json perf.json
	same_file kperf.json perf.json
}

@test "data convert adds records and the time of day, and replaces a file only with -f" {
	fails() { # STATUS MESSAGE OPTION...
		try kperf data convert "${@:3}"
		same "$status" "$1"
		has "$err" "$2"
	}
	needs_tool jq
	ok kperf data convert --to-json -
	same "$(jq -c '.samples[2] | [.timestamp, .pid, .cpu, .comm, [.callchain[].symbol]]' <<<"$out")" \
		'[1003000000,10,3,"chief",["leaf","parse","walk","main"]]'
	ok kperf data convert --all --tod --to-json out.json
	has "$(<out.json)" '"timestamp": 1700000000124456789'
	same "$(jq -c '[.records[] | .comm // .filename]' out.json)" "[\"[kernel.kallsyms]_text\",\"chief\",\"$STAGED/scene\",\"//anon\"]"
	fails 1 'out.json exists' --to-json out.json
	ok kperf data convert -f --to-json out.json
	same "$(jq .records out.json)" null
	fails 1 'the recording itself' -f --to-json perf.data
	same_file perf.data "$STAGED/fields.data"
	fails 129 'with --to-json'
	lines 'event 0' 'task 10 10 0' 'samples 1 0x50' | stage
	fails 1 'Record with -k' --tod --to-json new.json
	absent new.json
}
