# SPDX-License-Identifier: GPL-2.0-or-later
# What record asks of the kernel, against what perf asks. The kernel need not grant it.

load ../lib/common
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
}

# Takes "FIELD VALUE" lines, and leaves out where the tools differ by design: the size, the field
# that tells events apart, the records about BPF, frames in a kernel that is not sampled,
# the data addresses that perf adds to DWARF stacks, and the top of the stack
# that kperf adds to frame pointers.
comparable() {
	sed -E 's/^\{ [^}]*(config[12]|sample_freq) \}/\1/; s/ +/ /; s/\|(ID|IDENTIFIER)(\||$)/\2/
		/REGS_USER/s/\|(ADDR|DATA_SRC)//g; /REGS_USER/!s/\|STACK_USER//
		/^sample_stack_user 512$/d; /^(size|bpf_event|exclude_callchain_kernel) /d'
}

# Both tools print the attributes before they find that the machine lacks an event.
our_attrs() {
	may_fail kperf record -N -v "$@" true 2>&1 | sed -nE '/ sample_type: /s/^[^ ]+: //p' |
		sed -E 's/(\{ [a-z_]+), /\1 /g; s/, /\n/g; s/: / /g' | comparable
}

perf_attrs() {
	may_fail perf record -B -N --no-buildid-mmap --no-bpf-event --synth=no -vv -o /dev/null "$@" true 2>&1 |
		awk '/^perf_event_attr:/ { on = 1; next } /^---/ { on = 0 } /open failed/ { exit }
			on { print substr($0, 3) }' | sed -E '/^(type|config) /s/ \(.*\)$//; /^(type|config) +0$/d' | comparable
}

# Each argument is a list of options.
like_perf() {
	local options ours theirs faults='' version
	version=$(perf_version)
	for options; do
		read -ra options <<<"$options"
		ours=$(our_attrs "${options[@]}" | sort)
		theirs=$(perf_attrs "${options[@]}" | sort)
		has "$ours" sample_type
		# perf 7 no longer leaves out guests unasked.
		((version < 7)) || [[ ${options[*]} == *:uH* ]] || ours=$(grep -vx 'exclude_guest 1' <<<"$ours")
		[[ $ours == "$theirs" ]] ||
			faults+="${options[*]}"$'\n'$(diff <(echo "$ours") <(echo "$theirs") || true)$'\n'
	done
	[[ ! $faults ]] || fail 'kperf (<) and perf (>) differ:' "$faults"
}

@test "rates, stacks and the contents of a sample" {
	like_perf '-e cpu-clock:u '{'-F 99','-c 50000',-g,'--call-graph '{fp,fp\,16,dwarf\,1001},-d,-R}
	has_line "$(our_attrs -e cpu-clock:u --call-graph dwarf)" 'sample_stack_user 32768'
}

@test "more fields, levels, counts and side records" {
	like_perf '-e cpu-clock '{'-c 9999 -P --no-timestamp --all-user --sample-cpu -W -I','--no-period --all-kernel -s -n'} \
		'-e cpu-clock --phys-data --data-page-size --code-page-size --namespaces --all-cgroups' \
		'-e cpu-clock:u --all-kernel --user-regs=SP,r8 --intr-regs=flags --running-time -g --kernel-callchains' \
		'-e {cpu-clock:u,page-faults:u} -T'
	# perf 7 has only the braces.
	same "$(our_attrs -e cpu-clock:u,page-faults:u --group -T)" "$(our_attrs -e '{cpu-clock:u,page-faults:u}' -T)"
}

@test "the terms that override options for one event" {
	like_perf '-e cpu-clock/call-graph=dwarf,stack-size=1024,time=0,no-inherit/u' \
		'-i --no-timestamp -e cpu-clock/max-stack=5,time,inherit/u' '-e r1a8/branch_type=any_call/u'
}

@test "clocks, inheritance and side records" {
	like_perf '-e cpu-clock:u '{'-k '{monotonic,CLOCK_MONOTONIC_RAW,boottime},--no-inherit,--switch-events,--buildid-mmap}
}

@test "hardware, cache and raw events, and their modifiers" {
	like_perf '-e '{instructions:u,branch-misses:upp,L1-dcache-load-misses:u,r1a8:u,r1a8:u{H,I,D}}
}

@test "branch records" {
	like_perf '-e r1a8:u '{-b,'-j any_call,u','-j ind_call,cond,u','-j ANY_RET,call,ind_jmp,abort_tx,in_tx,no_tx,stack,save_type,priv,k','--call-graph lbr'}
}

@test "the terms and named events of a PMU" {
	make_pmu
	like_perf '-e abacus/'{event=0x1c2\,umask=3\,edge,rod=0xbeef\,frame=9,beads,beads\,period=777,config=0x1234}/u
}

@test "breakpoints" {
	like_perf '-e mem:0x10000'{:x:u,:w:u,/8:rw:u,/2:w:u}
}

@test "groups" {
	like_perf '-e {cpu-clock,page-faults}:u' '-e {cpu-clock:u,page-faults:u},task-clock:u'
}

@test "a term that the PMU lacks, or that overflows, is refused" {
	make_pmu
	refused record -e abacus/colour=1/ true
	matches "$err" 'colour.*umask'
	refused record -e abacus/umask=0x100/ true
	has "$err" '8 bits'
}
