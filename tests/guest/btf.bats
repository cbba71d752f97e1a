# SPDX-License-Identifier: GPL-2.0-or-later
# Arguments by name on a stock kernel, which has BTF and no debug package.

load ../lib/guest
load ../lib/probing
load ../lib/kernel-values

@test "arguments and members are right" {
	vfs_read_agrees
}

@test "\$params and a typed \$retval" {
	ok kperf probe -D "vfs_read \$params"
	matches "$out" " file=$ARG1:x64 buf=$ARG2:x64 count=$ARG3:[ux]64 pos=$ARG4:x64\$"
	trace_reads --probe "vfs_read%return got=\$retval"
	same "$(count "$out" ' got=37$')" 3
}

@test "a string in user space is read" {
	ok kperf trace --probe 'do_sys_openat2 dfd filename:ustring' -- sh -c ': >first; : >second'
	same "$(hits do_sys_openat2 | tail -n 2)" "$(lines '> dfd=-100 filename="'{first,second}'"')"
}

@test "-V lists the parameters" {
	ok kperf probe -V vfs_read
	matches "$(rows "$out")" 'struct file ?\* ?file'
	has_line "$(rows "$out")" 'size_t count'
}

@test "a module's own BTF is used" {
	modprobe md-mod
	md_seq_open_agrees md_mod
	ok kperf probe -m md_mod -D 'md_run mddev->raid_disks'
	matches "$out" " raid_disks=\+[0-9]+\($ARG1\):s32\$"
}

@test "so is that of a module which is not loaded" {
	ok kperf probe -m "$(modinfo -n md-mod)" 'md_seq_open name=file->f_path.dentry->d_name.name:string'
	modprobe md-mod
	ok kperf trace -e probe:md_seq_open -- cat /proc/mdstat
	same "$(hits md_seq_open)" '> name="mdstat"'
}

@test "what BTF cannot tell is refused, with the package that can" {
	for spec in vfs_read:5 'vfs_read+20 count'; do
		refused probe -D "$spec"
		has "$err" "linux-image-$(uname -r)-dbg"
	done
	refused probe -D 'vfs_read file->f_pth'
	has "$err" f_path
}
