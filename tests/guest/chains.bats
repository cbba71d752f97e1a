# SPDX-License-Identifier: GPL-2.0-or-later
# Pointers in the memory of a 32-bit program, which a BPF program follows.
# shellcheck disable=SC2016 # $retval is kperf's

load ../lib/guest
load ../lib/probing
load ../lib/values

@test "values of every type are read behind 32-bit pointers" {
	local next='node->next' level
	for level in O0 O2; do
		use chains-$level chains
		trace "visit count $next->label:string $next->number $next->bits $next->wide $next->ratio $next->tag $next->list global=head->label:string" \
			'list words:string[3]' 'pick%return $retval->next->label:string' 'copied node->label:string'
		same "$status" 0
		same "$(arguments)" "$(lines \
			'count=1 label="heap" number=-2 bits=-3 wide=-5000000000 ratio=0.25 tag="sixsix" list={1,-2,3} global="literal"' \
			'count=2 label="(fault)" number=0 bits=0 wide=0 ratio=0 tag="(fault)" list={0,0,0} global="literal"' \
			'words={"one","(fault)","three"}' 'label="heap"' 'label="literal"' 'label="heap"')"
	done
}

@test "32-bit strings of any length are recorded, also from a page that is not in memory" {
	local length text wanted=('text="(fault)"')
	for length in 0 255 256 257 1000 4096; do
		printf -v text '%*s' $length ''
		wanted+=("text=\"${text// /x}\"")
	done
	use chains-O2 chains
	ok kperf record --call-graph dwarf -x chains --probe 'show text:string' --probe 'pick node->next->many' -- ./chains
	no_probes
	ok kperf script -G
	same "$(arguments | head -9)" "$(lines "${wanted[@]}" 'text="cold"' 'text="(fault)"')"
	matches "$(arguments | tail -1)" '^many=\{(0,){39}7\}$'
	same "$(stacks 2 | tail -1)" 'pick main'
	needs_perf
	ok "$PERF" script -G
	has "$out" 'text="cold"'
}

@test "each sample of a 32-bit program has the values of its own hit" {
	local period
	use chains-O2 chains
	for period in 1 7; do
		ok kperf record -c $period -x chains --probe 'work number again=node->next->number node->label:string' -- ./chains 700
		ok kperf script
		at_least "$(count "$out")" $((period == 1 ? 2800 : 380))
		empty "$(arguments | awk -F'[ ="]+' '$2 != $4 || $2 != $6')"
	done
}

@test "what rules out a program for 32-bit pointers is refused" {
	use chains-O2 chains
	refused record --overwrite -x chains --probe 'show text:string' -- ./chains
	has "$err" 'without --overwrite'
	refused record -k boottime -x chains --probe 'show text:string' -- ./chains
	has "$err" 'leave out -k'
	refused probe -x chains 'show text:string'
	has "$err" 'use --probe of kperf trace or kperf record'
	no_probes
}

@test "a variable called current hides the task, and a 32-bit program has both" {
	use own-current p
	reads 'visit current->next->pid $current->comm n=$current->group_leader->comm' 'pid=7 comm="p" n="p"'
}

@test "a filter sees a value that a BPF program reads" {
	use chains-O2 chains
	passes 'show text:string' 'text ~ "c?ld" && common_pid > 0' '"cold"'
}
