# SPDX-License-Identifier: GPL-2.0-or-later
# What record keeps of the user's stack: enough to unwind it, and nothing else.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand their scripts; each test has its own $status

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
}

count_stacks() { # ENDING
	kperf script -F ip,sym --no-inline | awk -v RS= -v wanted="$1" '{
		stack = ""
		for (i = 2; i <= NF; i += 2) stack = ";" $i stack
		sub(/__memset[a-z0-9_]*/, "memset", stack)
		total += substr(stack, length(stack) - length(wanted)) == ";" wanted
	} END { print total + 0 }'
}

has_stack() { same "$(count_stacks "$2") in $2" "$1 in $2"; } # COUNT ENDING

# The highest address that any copy of a stack reaches.
end_of_copies() {
	perf report -D 2>/dev/null | awk '$2 == "SP" { sp = $3 } $2 == "ustack:" && $4 + 0 { print sp, $4 + 0 }' | sort -u |
		while read -r sp size; do echo $((sp + size)); done | sort -n | tail -n 1
}

largest_copy_in_thread() {
	perf report -D 2>/dev/null | awk '/PERF_RECORD_SAMPLE/ { match($0, /[0-9]+\/[0-9]+:/); split(substr($0, RSTART, RLENGTH - 1), task, "/") }
		$2 == "ustack:" && task[1] != task[2] { print $4 + 0 }' | sort -n | tail -n 1
}

@test "a DWARF stack passes a local buffer of 20 KB, and only what is used is stored" {
	use frames
	ok kperf record "${FAULTS[@]}" --call-graph dwarf ./frames
	has_stack 50 'main;with_buffer;leaf'
	ok kperf record "${FAULTS[@]}" --call-graph dwarf ./frames 0
	(($(stat -c %s perf.data) < 1500 * $(recorded_samples)))
}

@test "perf unwinds the stored copies" {
	needs_perf
	use frames
	ok kperf record "${FAULTS[@]}" --call-graph dwarf ./frames
	perf_ok script -F ip,sym --no-inline
	same "$(awk -v RS= '$2 == "leaf" && $4 == "with_buffer" && $6 == "main" && $NF == "_start"' <<<"$out" | grep -c leaf)" 50
}

@test "no copy reaches above the initial stack pointer, wherever it ends" {
	needs_perf
	for fixture in frames frames-static frames-32; do
		use $fixture
		for depth in 0 {1500..1950..50}; do
			ok env -i HOME="$HOME" TOKEN=hunter2-hunter2 "$KPERF" record -q "${FAULTS[@]}" \
				--call-graph "dwarf,$((depth ? 2048 : 65528))" "$program" "$depth" argument-text
			at_least "$out" "$(end_of_copies)"
			same "$(grep -ac 'TOKEN=' perf.data)" 0
		done
	done
}

@test "the environment stays out for short processes, in streams, and during an exec" {
	((EUID == 0)) || skip 'sampling the kernel needs root'
	local script='for i in $(seq 150); do MORE=$TOKEN$TOKEN$(printf "%${i}00s" | tr " " x) /bin/true; done'
	export TOKEN=hunter2-hunter2
	kperf record -q -e cpu-clock -F 20000 --call-graph dwarf -o - setarch -R sh -c "$script" >stream
	at_least "$(records kperf SAMPLE -i stream)" 100
	same "$(grep -ac hunter2- stream)" 0
}

@test "a thread's copy ends at its first frame, and has no text of its local variables" {
	needs_perf
	for fixture in buffers buffers-32; do
		use $fixture
		TOKEN=$'hunter2-hunter2-\a\xfc-hunter2' ok kperf record "${FAULTS[@]}" --call-graph dwarf "$program" thread
		same "$(kperf script -F ip,sym | awk -v RS= '$2 == "leaf" && $4 == "with_token" && NF == 8' | grep -c leaf)" 50
		same "$(grep -acE 'hunt|ter2' perf.data)" 0
		at_least 8000 "$(largest_copy_in_thread)"
	done
}

@test "a buffer that was never touched cuts only the first stacks" {
	for fixture in buffers buffers-32; do
		use $fixture
		ok kperf record "${FAULTS[@]}" --call-graph dwarf "$program" untouched
		at_least "$(kperf script -F ip,sym | awk -v RS= '$2 == "leaf" && $6 == "main"' | grep -c leaf)" 50
	done
}

@test "a false frame pointer brings no text into a chain" {
	[[ $(uname -m) == x86_64 ]] || skip 'the assembly is for x86-64'
	cat >astray.s <<-'ASM'
		.globl _start
		_start:	mov 16(%rsp), %rbp
			movb $1, -8192(%rsp)
			mov $60, %eax
			xor %edi, %edi
			syscall
	ASM
	gcc -nostdlib -static -o astray astray.s
	ok kperf record "${FAULTS[@]}" -g ./astray 01234567hunter2-
	has "$(kperf script -F ip)" 2d00000000000000
}

@test "-g has the caller of a leaf that has no frame" {
	for fixture in frames frames-static frames-32 frames-clang; do
		use $fixture
		ok kperf record "${FAULTS[@]}" -g "$program"
		has_stack 50 'main;caller;leaf'
		has_stack 50 'main;with_buffer;leaf'
	done
	use frames
	ok kperf record "${FAULTS[@]}" -g ./frames
	# The pages of memset's own code and data may fault too.
	matches "$(count_stacks 'main;library_caller;memset')" '^5[0-3]$'
}

@test "-g stores nothing of the stack but return addresses, and perf reads the file" {
	needs_perf
	use frames
	ok kperf record "${FAULTS[@]}" -g ./frames
	same "$(grep -ac local-secret perf.data)" 0
	perf_ok report --stdio --no-children -g none -F sample,sym
	has_line "$(rows "$out")" '100 [.] leaf'
}

@test "a busy probe with DWARF stacks loses no hit" {
	needs_uprobes
	use hits
	ok kperf record -x ./hits --probe hit --call-graph dwarf ./hits 100000
	same "$(samples_in hit)" 100000
}

# A virtual machine may be paused for longer than a ring lasts.
@test "with more tasks than processors, the recorder keeps up and each hit is accounted for" {
	needs_uprobes
	use hits
	ok kperf record --inexact -x ./hits --probe hit --call-graph dwarf \
		sh -c 'for _ in $(seq 16); do ./hits 25000 & done; wait'
	local lost=0
	[[ ! $err =~ lost\ ([0-9]+)\ records ]] || lost=${BASH_REMATCH[1]}
	# A few of the lost records may be those of tasks and mappings.
	at_least "$(($(samples_in hit) + lost))" 400000
	at_least $((lost ? 400300 : 400000)) "$(($(samples_in hit) + lost))"
	at_least 20000 "$lost"
}
