# SPDX-License-Identifier: GPL-2.0-or-later
# The text of tracepoints is the kernel's own: the same hits are read from script and from tracefs.

load ../lib/guest

# The kernel's lines, as "EVENT: TEXT". Its option hash-ptr stays on: without it, 6.1 drops strings.
start_ftrace() {
	echo 0 >"$TRACING/tracing_on"
	echo 8192 >"$TRACING/buffer_size_kb"
	echo 0 >"$TRACING/options/context-info"
	: >"$TRACING/trace"
	printf '%s\n' "$@" >"$TRACING/set_event"
}

stop_ftrace() {
	cat "$TRACING/trace" >theirs
	: >"$TRACING/set_event"
}

our_lines() { kperf script -F event,trace | sed 's/^ *[^:]*://'; }

@test "each kind of conversion, operator and helper" {
	insmod "$MODULES/kperf-texts.ko"
	start_ftrace 'kperf_texts:*'
	echo 1 >"$TRACING/tracing_on"
	ok kperf record -e 'kperf_texts:*' -- taskset 1 cat /sys/module/kperf_texts/parameters/fire
	stop_ftrace
	at_least "$(grep -vc '^#' theirs)" 900
	our_lines >ours
	grep -v '^#' theirs >lines
	same_file ours lines
}

# Files, memory, signals, timers and connections to itself. The calls of umask mark the stretch.
write_workload() {
	cat >workload <<-END
		PATH=/busybox
		echo 1 >$TRACING/tracing_on
		umask 0
		mount -o loop disk mnt
		mkdir mnt/folder
		head -c 200000 /dev/zero >mnt/folder/file
		sync mnt/folder/file
		ln -s file mnt/folder/link
		rm mnt/folder/file
		umount mnt
		nc -l -p 7000 </dev/null &
		until echo hello >/dev/tcp/127.0.0.1/7000; do sleep 0.05; done
		wait
		echo >/dev/tcp/::1/7000
		timeout 0.01 sleep 5
		umask 0
		echo 0 >$TRACING/tracing_on
	END
}

@test "the events of a busy machine" {
	modprobe -a loop ext4
	# There ext4 needs no module for its checksums.
	[[ $KERNEL_SERIES == 7 ]] || modprobe crc32c_generic
	/busybox/ip link set lo up
	mkdir mnt
	mkfs.ext4 -q disk 2M >/dev/null
	write_workload
	local systems=(block ext4 filelock filemap iomap irq jbd2 kmem napi net
		pagemap percpu power raw_syscalls sched signal skb sock task tcp timer tlb workqueue writeback)
	start_ftrace "${systems[@]/%/:*}"
	ok kperf record -N -a -m 4096 -e "$(printf '%s:*,' "${systems[@]}")syscalls:sys_enter_umask" -- /bin/bash workload
	stop_ftrace
	our_lines | awk '/^sys_enter_umask/ { inside = !inside; next } inside' >ours
	ok awk -f "$BATS_TEST_DIRNAME/../lib/same-texts.awk" theirs ours
	at_least "$(count "$out" '^same ')" 130
	has "$(grep -m1 ^mm_page_alloc: ours)" 'page=?(pfn=0x'
	# Two events call a function of the kernel, and one names a module's data.
	local excused='jbd2_(run|checkpoint)_stats: .*\?\(|iomap_iter: .* ops 0xffff'
	empty "$(grep -Ev "^same |^differs ($excused)" <<<"$out")"
}
