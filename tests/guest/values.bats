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

@test "a module's structs, enums, errors and addresses, and the running task" {
	insmod "$MODULES/kperf-parcel.ko"
	ok kperf trace --module "$MODULES/kperf-parcel.ko" --probe "parcel_pack%return \$retval current->comm" \
		--probe 'parcel_send parcel (struct parcel *)copy->state &parcel_last.size current->pid' \
		--probe "parcel_send%return \$retval" --probe "parcel_find%return \$retval" -- \
		sh -c 'echo pid=$$ >said; exec cat /sys/module/kperf_parcel/parameters/send >>said'
	{ read -r pid && read -r size; } <said
	sent='{weight=-5,state=PARCEL_SENT,size={width=3,height=-4}}'
	same "$(arguments)" "$(lines "retval=$sent comm=\"cat\"" \
		"parcel=$sent state=PARCEL_SENT $size $pid" 'retval=-517 (EPROBE_DEFER)' \
		"parcel={weight=1,state=9,size={width=0,height=0}} state=PARCEL_SENT $size $pid" retval=2 \
		'retval=0xfffffffffffffffe (ENOENT)')"
}

@test "BTF gives enums, structs and casts, and filters take them" {
	ok kperf trace --probe 'get_task_pid type' --filter 'type == PIDTYPE_PID' \
		--probe 'chown_common ((struct path *)%di)->dentry->d_name.name:string *current->cred->user_ns->ns.ops->name current->cred->euid' \
		--filter 'euid.val == 0 && euid < 1' --probe "do_filp_open%return \$retval" --filter 'retval == -ENOTDIR' -- \
		sh -c ': >file; cat file/below; chown 0 file; :'
	same "$(hits chown_common)" '> name="file" name_1=117 euid={val=0}'
	same "$(arguments | grep retval)" 'retval=0xffffffffffffffec (ENOTDIR)'
	has_line "$(arguments)" type=PIDTYPE_PID
}

@test "a uprobe reads the running task, and a string at the end of its mapping" {
	use strings-libcxx-O2 strings
	reads 'view text current->comm' 'text="'{key,,end,'(fault)'}'" comm="strings"'
}
