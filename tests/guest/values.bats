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
		--probe "chown_common ((struct path *)$ARG1)->dentry->d_name.name:string *current->cred->user_ns->ns.ops->name current->cred->euid" \
		--filter 'euid.val == 0 && euid < 1' --probe "path_openat%return \$retval" --filter 'retval == -ENOTDIR' -- \
		sh -c ': >file; cat file/below; chown 0 file; :'
	same "$(hits chown_common)" '> name="file" name_1=117 euid={val=0}'
	same "$(arguments | grep retval)" 'retval=0xffffffffffffffec (ENOTDIR)'
	has_line "$(arguments)" type=PIDTYPE_PID
}

@test "a uprobe reads the running task, and a string at the end of its mapping" {
	use strings-libcxx-O2 strings
	reads 'view text current->comm' 'text="'{key,,end,'(fault)'}'" comm="strings"'
	use strings-gcc-O0 strings
	reads 'edge%return text' 'text="'{'(fault)','(fault)','ta\x00','\x00ab\x00c\x00'}'"'
	# BPF reads these in whole pieces, so it loses one that merely ends near such a page.
	use strings-32 strings
	reads 'edge text' 'text="'{'(fault)','(fault)','(fault)','\x00ab\x00c\x00'}'"'
}

# shellcheck disable=SC2016 # $retval is kperf's
@test "current is the task that hits a uprobe" {
	use kinds-gcc-O2 kinds
	trace 'addresses current->pid parent=current->real_parent->tgid' \
		'get_color%return $current->comm $retval exe=current->mm->exe_file->f_path.dentry->d_name.name:string'
	same "task $(shown addresses)" "$(grep ^task truth)"
	shows get_color 'comm="kinds" retval=BLUE exe="kinds"'
	passes 'submit job->id current->pid current->comm' 'pid > 1 && (comm == "kinds" || id == 7) && !(id <= 1)' 2
	passes 'submit job->id current->comm' 'comm != "kinds"' ''
	refused trace -x kinds --probe 'submit current->pid' --filter 'pid > 1 &&' -- ./kinds
	has "$err" 'cannot filter the probe on submit'
	refused stat --exec kinds --probe 'submit current->pid' --filter 'pid > 1' -- ./kinds
	has "$err" "the kernel's filter cannot see"
}

@test "a return probe has the parameters of its own call, as they were at the entry" {
	for build in clang-O0 gcc-O1 gcc-O0; do
		use "parameters-$build" prog
		reads "walk%return depth name:string at \$retval" 'depth=0 name="c!" at={x=1,y=-1} retval=0' \
			'depth=1 name="b!" at={x=-1,y=1} retval=10' 'depth=2 name="a!" at={x=1,y=-1} retval=20'
	done
	reads 'mark%return n' n=1 n=5
	ok kperf record -x ./prog --probe "walk%return \$retval \$params" --filter 'depth > 0 && retval < 20' -- ./prog
	matches "$(kperf script -F event,trace)" '^probe_prog:walk__return: \([0-9a-f]+\) retval=10 depth=1 name=0x[0-9a-f]+ at=\{x=-1,y=1\}$'
	ok kperf report --stdio
	lacks "$out$err" __entry
}
