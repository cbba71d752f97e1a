# SPDX-License-Identifier: GPL-2.0-or-later
# kvm on staged recordings, with the formats of real kernels. guest/kvm.bats runs a real machine.

load ../lib/reporting

TEXT=0xffffffff81000000
MOVED=0xffffffff85000000
MODULE=0xffffffffc0000000

stage_tracepoints() { python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data.guest; }

stage_exits() { # ARCH
	cat "$TOP/tests/fixtures/kvm/$1" - | stage_tracepoints
}

# An exit of Intel's at TIME on CPU 0, and the entry at END.
intel_exit() { # TIME END REASON [TASK [VCPU]]
	lines "$1 0 ${4:-10/11} kvm_exit isa=1 exit_reason=$3 vcpu_id=${5:-0}" "$2 0 ${4:-10/11} kvm_entry vcpu_id=${5:-0}"
}

totals_are() { # 'OPTIONS' 'NAME SAMPLES MICROSECONDS'...
	local options
	read -ra options <<<"$1"
	ok kperf kvm stat report --format json "${options[@]}"
	same "$(jq -r '.rows[] | "\(.name) \(.samples) \(.total_ns / 1000)"' <<<"$out")" "$(lines "${@:2}")"
}

refused_by_report() { # MESSAGE OPTION...
	try kperf kvm stat report "${@:2}"
	same "$status" 1
	has "$err" "$1"
}

write_kallsyms() { # TEXT_ADDRESS MODULE_ADDRESS [SIZE]
	printf '%x T %s\n' $(($1)) _text $(($1 + 0x100)) guest_read $(($1 + 0x200)) guest_write $(($1 + ${3:-0x300})) _etext
	printf '%x t gadget_poll\t[gadget]\n' $(($2))
}

# Ten samples of the process 10: 4 and 3 in a guest's kernel and module, 2 in its programs, 1 in the host.
stage_samples() { # [LINE]...
	{
		lines 'event 0' 'task 10 11 0 vcpu' 'samples 1 0x1000' 'guest 1' "$@"
		lines "samples 4 $MOVED+0x110" "samples 3 $MODULE+8" 'samples 2 0x400000'
	} | stage
	mv perf.data perf.data.guest
	write_kallsyms $MOVED $MODULE >kallsyms
	echo "gadget 4096 0 - Live $MODULE" >modules
}

RECORDED_MAPS=("map $MODULE 4096 0 [gadget]" "map $MOVED 0x300 $MOVED [guest.kernel.kallsyms]_text")

guest_report() { # KVM_OPTION...
	ok kperf kvm "$@" report --stdio -F sample,dso,sym
	out=$(rows "$out")
}

@test "the table has perf's layout, and Intel's reasons with their flags" {
	{ intel_exit 1 1.01 30 && intel_exit 2 2.03 30 && intel_exit 3 3.06 0x80000021 && intel_exit 4 4.1 999; } | stage_exits x86_64
	ok kperf kvm stat report
	empty "$err"
	same "$out" "$(lines '' '' 'Analyze events for all VMs, all VCPUs:' '' \
		'                     VM-EXIT    Samples  Samples%     Time%    Min Time    Max Time         Avg time ' '' \
		'              IO_INSTRUCTION          2    50.00%    20.00%     10.00us     30.00us     20.00us ( +-  50.00% )' \
		'                       0x3e7          1    25.00%    50.00%    100.00us    100.00us    100.00us ( +-   0.00% )' \
		'INVALID_STATE FAILED_VMENTRY          1    25.00%    30.00%     60.00us     60.00us     60.00us ( +-   0.00% )' \
		'' 'Total Samples:4, Total events handled time:200.00us.')"
}

@test "AMD's reasons are named, and so is one that only a new kernel knows" {
	lines '1 0 10 kvm_exit isa=2 exit_reason=0x7b' '2 0 10 kvm_entry' '3 0 10 kvm_exit isa=2 exit_reason=0x400' '5 0 10 kvm_entry' | stage_exits x86_64
	totals_are '' 'io 1 1000' 'npf 1 2000'
	sed -i 's/"npf"/"new"/' perf.data.guest
	totals_are '' 'io 1 1000' 'new 1 2000'
}

@test "arm64 names a trap by its class, has MMIO, and has no ports or vCPU numbers" {
	stage_exits aarch64 <<-END
		1 0 10 kvm_exit ret=0
		2 0 10 kvm_entry
		3 0 10 kvm_exit ret=2 esr_ec=0
		5 0 10 kvm_entry
		6 0 10 kvm_exit ret=2 esr_ec=0x24
		7 0 10 kvm_mmio type=2 gpa=0x9000000
		10 0 10 kvm_entry
		11 0 10 kvm_exit ret=2 esr_ec=1
		20 0 10 kvm_entry
	END
	totals_are '--duration 3000' 'DABT_LOW 1 4000' 'IRQ 1 1000' 'UNKNOWN 1 2000' 'WFx 1 9000'
	same "$(jq -c '.slow | .[].time += 0' <<<"$out")" '[{"time":0.01,"pid":10,"name":"DABT_LOW","duration_ns":4000000}]'
	totals_are '--event mmio' '0x9000000:W 1 3000'
	refused_by_report 'no I/O ports' --event ioport
	refused_by_report 'has no vCPU number' --vcpu 0
}

@test "each access is timed, also where one exit makes several" {
	stage_exits x86_64 <<-END
		1 0 10 kvm_exit isa=1 exit_reason=49
		2 0 10 kvm_mmio type=0 gpa=0x1000
		4 0 10 kvm_mmio type=1 gpa=0x1000
		5 0 10 kvm_mmio type=2 gpa=0x1000
		10 0 10 kvm_mmio type=2 gpa=0x2000
		17 1 10 kvm_entry
		20 1 10 kvm_exit isa=1 exit_reason=30
		21 1 10 kvm_pio rw=1 port=0x3f8
		22 1 10 kvm_pio rw=1 port=0x3f8
		24 1 10 kvm_entry
		30 1 10 kvm_exit isa=1 exit_reason=30
		31 1 10 kvm_pio rw=0 port=0x3f8
		35 1 10 kvm_entry
		# The recorder has turned off entries and exits, but not yet these.
		40 1 10 kvm_pio rw=1 port=0x3f8
		50 1 10 kvm_pio rw=1 port=0x3f8
	END
	totals_are '--event mmio' '0x1000:R 1 3000' '0x1000:W 1 5000' '0x2000:W 1 7000'
	totals_are '--event ioport' '0x3f8:POUT 2 3000' '0x3f8:PIN 1 4000'
}

@test "guests and vCPUs are told apart, and rows are sorted by each key" {
	{
		intel_exit 1 10 12 10/11 0 && intel_exit 2 3 10 10/12 1 && intel_exit 4 10 10 10/12 1
		intel_exit 2 3 10 20/21 0 && intel_exit 11 16 1 20/21 0 && intel_exit 17 22 1 20/21 0
	} | sort -n | stage_exits x86_64
	cpuid='CPUID 3 8000' hlt='HLT 1 9000' interrupt='EXTERNAL_INTERRUPT 2 10000'
	totals_are '' "$cpuid" "$interrupt" "$hlt"
	totals_are '-k time' "$hlt" "$interrupt" "$cpuid"
	totals_are '-k percent_time' "$interrupt" "$hlt" "$cpuid"
	totals_are '-k max_t' "$hlt" "$cpuid" "$interrupt"
	totals_are '--vcpu 1' 'CPUID 2 7000'
	totals_are '-p 10 --vcpu 0' "$hlt"
	ok kperf kvm stat report -p 10 --duration 5000
	has "$out" 'Analyze events for pid(s) 10, all VCPUs:'
	same "$(grep took <<<"$out")" '10000000 VM 10, vcpu 1: CPUID event took 6000usec'
	ok kperf kvm stat report -p 99
	has "$err" 'has no event of those processes'
}

@test "no time is made across lost records, even on another CPU, or from a missing entry" {
	stage_exits x86_64 <<-END
		$(intel_exit 1 2 10)
		3 1 20 kvm_entry
		4 0 10/11 kvm_exit isa=1 exit_reason=12
		9 0 10/11 kvm_entry
		10 1 lost 2
		11 0 10/11 kvm_exit isa=1 exit_reason=12
		$(intel_exit 12 14 10)
		15 0 10/11 kvm_exit isa=1 exit_reason=1
		16 0 10/11 kvm_exit isa=1 exit_reason=1
	END
	totals_are '' 'CPUID 2 3000'
	same "$(jq -c '[.lost_records, .broken_pairs]' <<<"$out")" '[2,2]'
	has "$err" '2 records were lost'
}

@test "a recording of something else names the command to use" {
	lines 'format sched:sched_switch prev_pid:s4' '1 0 10 sched_switch' | stage_tracepoints
	refused_by_report "has no event kvm:kvm_entry. Record with 'kperf kvm stat record'."
	lines 'format kvm:kvm_entry pc:u8' 'format kvm:kvm_exit exit_nr:u4' '1 0 10 kvm_exit' | stage_tracepoints
	refused_by_report 'neither that of x86 nor that of arm64'
}

@test "a guest's files name its kernel and modules, whether or not record had them" {
	for maps in 0 2; do
		stage_samples "${RECORDED_MAPS[@]:0:maps}"
		guest_report --guestkallsyms kallsyms --guestmodules modules
		same "$out" "$(lines '4 [guest.kernel.kallsyms] [g] guest_read' '3 [gadget] [g] gadget_poll' '2 [unknown] [u] 0x0000000000400000')"
		has "$err" 'the programs of a KVM guest'
		guest_report
		has "$err" '--guestkallsyms and --guestmodules'
	done
}

@test "another boot's kallsyms names only the kernel, and another kernel's names nothing" {
	stage_samples "${RECORDED_MAPS[@]}"
	write_kallsyms $TEXT $MODULE >rebooted
	guest_report --guestkallsyms rebooted
	has "$out" guest_read
	lacks "$out" gadget_poll
	write_kallsyms $MOVED $MODULE 0x400 >other
	guest_report --guestkallsyms other
	lacks "$out" guest_read
	lacks "$out" gadget_poll
	has "$err" "ignoring other, which is not of the recorded guest's kernel"
}

@test "vmlinux is moved to the address that the recording or kallsyms gives, and else a warning says so" {
	lines '.globl _text, _etext' '_text: .skip 0x100' '.type in_image,@function' 'in_image: .skip 0x200' '.size in_image,0x200' '_etext:' >kernel.s
	gcc -nostdlib -static -Wl,-Ttext=$TEXT,--entry=0,--build-id -o vmlinux kernel.s
	stage_samples "${RECORDED_MAPS[@]}"
	guest_report --guestvmlinux vmlinux
	has_line "$out" '4 [guest.kernel.kallsyms] [g] in_image'
	ok kperf kvm --guestvmlinux vmlinux buildid-list
	has_line "$out" "$(kperf buildid-list -i vmlinux) [guest.kernel.kallsyms]"
	stage_samples "samples 5 $TEXT+0x110"
	guest_report --guestvmlinux vmlinux --guestkallsyms kallsyms
	has_line "$out" '4 [guest.kernel.kallsyms] [g] in_image'
	err_lacks nokaslr
	guest_report --guestvmlinux vmlinux
	has_line "$out" '5 [guest.kernel.kallsyms] [g] in_image'
	has "$err" nokaslr
	ok kperf script -i perf.data.guest -F sym --guestvmlinux vmlinux
	same "$(count "$out" in_image)" 5
}

@test "each mounted guest has its own symbols, and one file for two guests gets a warning" {
	stage_samples "samples 5 $MOVED+0x110" 'task 20 21 0'
	mkdir -p guests/{10,20}/proc
	cp kallsyms modules guests/20/proc
	sed s/guest_read/other_read/ kallsyms >guests/10/symbols
	ln -s /symbols guests/10/proc/kallsyms
	guest_report --guestmount guests
	has "$out" "$(lines '5 [guest.kernel.kallsyms.10] [g] other_read' '4 [guest.kernel.kallsyms.20] [g] guest_read' '3 [gadget] [g] gadget_poll')"
	guest_report --guestkallsyms kallsyms
	has "$err" 'several guests were sampled'
}

@test "--host and --no-guest choose the side and the file" {
	stage_samples
	cp perf.data.guest perf.data.kvm
	mv perf.data.guest perf.data.host
	guest_report --host
	same "$(count "$out")" 4
	guest_report --host --no-guest
	same "$out" '1 [unknown] [.] 0x0000000000001000'
	guest_report -i perf.data.host
	same "$(count "$out")" 3
}

@test "diff compares the usual file with the one before it, by guest symbols" {
	stage_samples "samples 10 $MOVED+0x210"
	mv perf.data.guest perf.data.guest.old
	stage_samples
	ok kperf kvm --guestkallsyms kallsyms diff
	matches "$out" '20.00% +\+20.00%[^[]+\[guest.kernel.kallsyms\] +\[g\] guest_read'
}

@test "record sets the sides of its events, and writes the guest's mappings" {
	needs_sampling
	stage_samples
	sides() { kperf evlist -v -i "$1" | grep -oE 'exclude_(host|guest)' | xargs; }
	ok kperf kvm --guestkallsyms kallsyms --guestmodules modules record -e cpu-clock true
	same "$(sides perf.data.guest)" exclude_host
	ok kperf report -D -i perf.data.guest
	has "$out" '[guest.kernel.kallsyms]_text'
	has "$out" '[gadget]'
	ok kperf kvm --host record -e cpu-clock true
	lacks "$(kperf evlist -v -i perf.data.kvm)" exclude_guest
	ok kperf kvm --host --no-guest record -e cpu-clock true
	same "$(sides perf.data.host)" exclude_guest
	ok kperf kvm -o named record -e cpu-clock:H true
	same "$(sides named)" exclude_guest
}

@test "stat with a command is kperf stat, for guests" {
	needs_sampling
	ok kperf kvm stat -v -e page-faults true
	has "$err" exclude_host
	matches "$err" '[0-9] +page-faults'
}

@test "options that would do nothing, and files of the wrong kind, are refused" {
	stage_samples
	sed 's/^[0-9a-f]*/0/' kallsyms >hidden
	while IFS='|' read -r wanted message words; do
		read -ra words <<<"$words"
		try kperf kvm "${words[@]}"
		same "$status" "$wanted"
		has "$err" "$message"
	done <<-END
		129|-o before it does not apply|-o x report
		129|-i does not apply|-i x record true
		129|files do not apply|--guestkallsyms kallsyms stat report
		129|--host does not apply|--host stat live
		129|needs --host|--no-guest report
		129|name a command|stat
		1|as root|--guestkallsyms hidden report
		1|not a copy of /proc/modules|--guestmodules kallsyms report
		1|not a kernel|--guestvmlinux $FIXTURES/spin report
		1|has no guest|--guestmount . report
	END
}

@test "script takes the guest's files too" {
	stage_samples
	names() { kperf script -q -i perf.data.guest -F sym "$@" | sort -u | xargs; }
	lacks "$(names)" guest_read
	has "$(names --guestkallsyms kallsyms --guestmodules modules)" 'gadget_poll guest_read'
	mkdir -p guests/10/proc
	cp kallsyms guests/10/proc
	has "$(names --guestmount guests)" guest_read
	refused script -i perf.data.guest --guestvmlinux kallsyms
}
