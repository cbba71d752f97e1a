#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What depends on the kernel among values and stacks.

load ../lib/bpf
load ../lib/values
load ../lib/uretprobes

@test "stacks go on through uretprobes" {
	add_uretprobes stacks
	for mode in dwarf fp; do
		stacks_pass_uretprobes stacks $mode
		no_caller_is_made_up stacks $mode
	done
}

@test "a char array of the kernel is shown and filtered as text" {
	cp /bin/sh fifteen-letters
	ok kperf probe 'forked=wake_up_new_task p->comm'
	ok kperf record -e probe:forked --filter 'comm == "fifteen-letters"' -- \
		sh -c "./fifteen-letters -c '(:); :'; :"
	ok kperf script
	same "$(arguments)" 'comm="fifteen-letters"'
}

@test "a BPF program gets a signed bit field and a char array's address, but no float" {
	use values-gcc-O2 values
	filter tagged ./values
	same "$(arguments)" 'tag="tag" negative=-3 id=71'
	refused record -e "$OBJECTS/floating.o" -- ./values
	has "$err" "add :x64 to 'ratio'"
}
