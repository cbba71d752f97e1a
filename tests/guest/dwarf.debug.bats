# SPDX-License-Identifier: GPL-2.0-or-later
# Lines, inlines and variables of the kernel and its modules, from Debian's debug package.

load ../lib/guest
load ../lib/probing
load ../lib/kernel-values

# The tests share one cache, since the kernel's index takes long to make under emulation.
setup() {
	enter_sandbox
	mkdir -p "$BATS_FILE_TMPDIR/cache"
	ln -s "$BATS_FILE_TMPDIR/cache" .debug
}

@test "arguments and members are right" {
	vfs_read_agrees
}

@test "-l shows the file and the line, and both spellings of a line agree" {
	ok kperf probe vfs_read
	ok kperf probe -l
	matches "$out" 'on vfs_read@fs/read_write\.c\)'
	ok kperf probe -D 'vfs_read:6'
	relative=${out#* }
	ok kperf probe second=vfs_read:6
	ok kperf probe -l second
	has "$out" 'on vfs_read:6@fs/read_write.c'
	ok kperf probe -L vfs_read -s "$(numbered_source)"
	matches "$out" $'\n +6 +line ([0-9]+)'
	ok kperf probe -D "fs/read_write.c:${BASH_REMATCH[1]}"
	same "${out#* }" "$relative"
}

@test "annotate reads the kernel from vmlinux, with its lines" {
	ok kperf record -N --probe vfs_read -- "${READ_8_TIMES[@]}" /proc/version
	ok kperf annotate --prefix "$(numbered_source)" vfs_read
	matches "$out" '100.00 read_write\.c:[0-9]+'
	matches "$out" ': [0-9]+ +line [0-9]+'
	matches "$out" 'callq +ffffffff81[0-9a-f]+ <__fentry__>'
	matches "$out" 'j[a-z]+ +ffffffff81[0-9a-f]+ <vfs_read\+0x'
}

# The debug package has no sources, so this makes a tree whose lines give their own numbers.
numbered_source() {
	mkdir -p tree/fs
	printf 'line %d\n' {1..2000} >tree/fs/read_write.c
	echo "$PWD/tree"
}

@test "a line inside a function has its values" {
	trace_reads --probe 'line=vfs_read:6 count name=file->f_path.dentry->d_name.name:string'
	same "$(hits line | grep marked)" "$(lines '> count=37 name="marked"'{,,})"
}

@test "a function that is always inlined is hit, with its argument" {
	empty "$(kernel_addresses add_rchar)"
	trace_reads --probe 'add_rchar amt'
	same "$(count "$(hits add_rchar)" '^> amt=37$')" 3
}

@test "a global variable is read" {
	ok kperf trace --probe 'dup_fd sysctl_nr_open' -- sh -c '(:); :'
	same "$(hits dup_fd | sort -u)" "> sysctl_nr_open=$(</proc/sys/fs/nr_open)"
}

@test "-V lists variables, and --externs the globals" {
	ok kperf probe -V vfs_read
	has_line "$(rows "$out")" 'size_t count'
	lacks "$out" generic_ro_fops
	ok kperf probe -V vfs_read --externs
	has "$out" generic_ro_fops
}

@test "FUNC@FILE picks one of many functions of a name" {
	at_least "$(count "$(kernel_addresses name_show)")" 2
	ok kperf trace --probe name_show@drivers/rtc/sysfs.c -- cat /sys/class/rtc/rtc0/name
	same "$(count "$(hits name_show)")" 1
	ok kperf probe -D name_show@drivers/rtc/sysfs.c
	same "$(count "$out")" 1
}

@test "a module's debug file is found, loaded or not" {
	ok kperf probe -m "$(modinfo -n md-mod)" -D 'md_seq_open:2 file'
	unloaded=$out
	modprobe md-mod
	ok kperf probe -m md_mod -D 'md_seq_open:2 file'
	same "$out" "$unloaded"
	md_seq_open_agrees md_mod
	ok kperf probe -m md_mod md_seq_open
	ok kperf probe -l
	has "$out" 'md_seq_open@drivers/md/md.c in md_mod'
}

@test "an event that the kernel takes only in part is refused, left out of a glob, or taken knowingly" {
	refused probe cond_local_irq_enable
	has "$err" 'notrace function'
	has "$err" --inexact
	empty "$(probe_events)"
	ok kperf probe --max-probes 999 'schedule_[tw]*'
	matches "$err" "'schedule_work'[^;]*; the function is left out"
	same "$(count "$(probe_events)" '/schedule_work$')" 0
	ok kperf probe --inexact cond_local_irq_enable
	has "$err" skipped
	has_line "$(probe_events)" probe/cond_local_irq_enable
}
