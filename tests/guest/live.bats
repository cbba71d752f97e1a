# SPDX-License-Identifier: GPL-2.0-or-later
# top on the whole machine, and annotate on the kernel's and a module's code.

load ../lib/guest

@test "top -a sees a program and the kernel" {
	start_spinner
	ok kperf top -a -F 500 -d 1 --iterations 1 -E 1000 -s comm,dso,sym
	has "$(rows "$out")" 'spin spin [.] heavy_loop'
	matches "$out" '\[kernel.kallsyms\] +\[k\] [a-z_]'
}

@test "annotate reads a module from its file, and the kernel from the copy of kcore" {
	insmod "$DIAL_KO"
	ok kperf buildid-cache --add "$DIAL_KO"
	ok kperf record --probe kperf_dial:dial_get --probe vfs_read -- "${READ_8_TIMES[@]}" "$DIAL"
	ok kperf annotate -n dial_get
	matches "$out" $'\n +8 : +[0-9a-f]{1,4}: '
	matches "$out" '(call|jmp)q? +<scnprintf>'
	has "$out" 'return scnprintf(buffer'
	refused annotate vfs_read
	has "$err" 'buildid-cache --kcore'
	ok kperf buildid-cache --kcore /proc/kcore
	ok kperf annotate vfs_read
	has "$out" "$(kernel_addresses vfs_read) <vfs_read>:"
	matches "$out" $'\n +100.00 : +ffffffff'
	matches "$out" 'callq +ffffffff[0-9a-f]+ <(rw_verify_area|security_file_permission)>'
}
