# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Kernel probes whose values are known, whether DWARF or BTF describes them.

# Three reads of 37 bytes from the file 'marked'.
READ_MARKED=(dd if=marked of=/dev/null bs=37 count=3 status=none)

trace_reads() { # KPERF_OPTION...
	printf '%200s' '' >marked
	ok kperf trace "$@" -- "${READ_MARKED[@]}"
}

vfs_read_agrees() {
	trace_reads --probe 'vfs_read count name=file->f_path.dentry->d_name.name:string size=file->f_inode->i_size'
	same "$(hits vfs_read | grep marked)" "$(lines '> count=37 name="marked" size=200'{,,})"
	no_probes
}

md_seq_open_agrees() { # MODULE
	ok kperf trace --module "$1" --probe 'md_seq_open name=file->f_path.dentry->d_name.name:string' \
		-- cat /proc/mdstat /proc/mdstat
	same "$(hits md_seq_open)" "$(lines '> name="mdstat"'{,})"
}
