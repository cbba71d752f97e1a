# SPDX-License-Identifier: GPL-2.0-or-later
# lock on staged recordings: spinlocks, nesting, losses and lockdep. guest/lock.bats has a real kernel's.

load ../lib/common
load ../lib/analysis

SPIN=1 READ=2 MUTEX=32
STATIC=0xffffffff82000040 HEAP=0xffff888000001000

stage_contention() {
	{
		lines 'format lock:contention_begin lock_addr:u8 flags:u4' 'format lock:contention_end lock_addr:u8 ret:s4' \
			'comm 10 ten' 'comm 20 twenty' "$kernel"
		cat
	} | stage_tracepoints
}

begin() { echo "$1 $2 $3 contention_begin lock_addr=$4 flags=$5 @$(addresses_in "${@:6}")"; } # TIME CPU TID LOCK FLAGS FUNCTION...
end() { echo "$1 $2 $3 contention_end lock_addr=$4 ret=${5:-0}"; }

setup() {
	enter_sandbox
	kernel=$(stage_kernel __mutex_lock.constprop.0 mutex_lock native_queued_spin_lock_slowpath _raw_spin_lock \
		rwsem_down_read_slowpath down_read open_file wake_task handle_fault entry)
	lines '0 A fixed_percpu_data' 'ffffffff82000000 D __start_things' 'ffffffff82000000 d big_table' \
		'ffffffff82001000 B _end' >>kallsyms
}

# A mutex wait of 10 ms that begins twice and has a spinlock inside, and two waits of readers.
mixed_waits() {
	{
		begin 1000 0 10 $STATIC $((MUTEX | SPIN)) __mutex_lock.constprop.0 mutex_lock open_file entry
		begin 1001 0 10 0xffff888000002000 $SPIN native_queued_spin_lock_slowpath _raw_spin_lock wake_task
		end 1001.5 0 10 0xffff888000002000
		begin 1002 0 10 $STATIC $MUTEX __mutex_lock.constprop.0 mutex_lock open_file entry
		begin 1003 1 20 $HEAP $READ rwsem_down_read_slowpath down_read handle_fault entry
		end 1005 1 20 $HEAP
		end 1010 1 10 $STATIC
		begin 1020 1 20 $HEAP $READ rwsem_down_read_slowpath down_read handle_fault open_file
		end 1024 1 20 $HEAP -4
	} | stage_contention
}

@test "contention names the first caller outside the lock's functions, and a static lock" {
	mixed_waits
	ok kperf lock --kallsyms kallsyms contention
	empty "$err"
	same "$(rows "$out")" "$(lines 'contended total wait max wait avg wait type caller' \
		'1 10.00 ms 10.00 ms 10.00 ms mutex open_file+0x10 (lock big_table+0x40)' \
		'2 6.00 ms 4.00 ms 3.00 ms rwsem:R handle_fault+0x10' \
		'1 500.00 us 500.00 us 500.00 us spinlock wake_task+0x10')"
}

@test "rows may be threads, locks or stacks" {
	mixed_waits
	ok kperf lock contention -tq
	same "$(rows "$out")" "$(lines '2 10.50 ms 10.00 ms 5.25 ms 10 ten' '2 6.00 ms 4.00 ms 3.00 ms 20 twenty')"
	ok kperf lock contention --kallsyms kallsyms -l -x, -E 2 -F contended -k wait_max
	same "$out" "$(lines '# output: contended, max wait, address, symbol, type' \
		'1, 10000000, ffffffff82000040, big_table+0x40, mutex' '2, 4000000, ffff888000001000, , rwsem')"
	query '[.rows[].stack]' lock contention --kallsyms kallsyms -v -Y rwsem
	same "$out" '[["handle_fault+0x10","open_file+0x10"],["handle_fault+0x10","entry+0x10"]]'
}

@test "waits are chosen by type, lock and stack" {
	mixed_waits
	totals() { query '[.rows[].wait_total_ns / 1e6]' lock contention --kallsyms kallsyms "${@:2}" && same "$out" "$1"; }
	totals '[10,0.5]' -Y mutex,spinlock
	totals '[]' -Y rwsem:W
	totals '[10,6]' -L big_table,ffff888000001000
	totals '[10,4]' -S open_
	query '.rows[0].caller' lock contention --kallsyms kallsyms --stack-skip 3
	same "$out" entry+0x10
}

@test "report and info have each lock and thread, and an interrupted wait acquires nothing" {
	mixed_waits
	ok kperf lock report --kallsyms kallsyms -k contended,wait_max -E 2
	same "$(rows "$out")" "$(lines 'Name acquired contended avg wait total wait max wait min wait' \
		'0xffff888000001000 1 2 3.00 ms 6.00 ms 4.00 ms 2.00 ms' 'big_table+0x40 1 1 10.00 ms 10.00 ms 10.00 ms 10.00 ms')"
	ok kperf lock info -t
	same "$(rows "$out")" "$(lines 'Thread ID: comm' '10: ten' '20: twenty')"
	ok kperf lock info -m --kallsyms kallsyms
	has_line "$out" " $STATIC: big_table+0x40"
}

@test "the idle tasks of two CPUs wait apart" {
	{
		begin 1000 0 0 $HEAP $SPIN _raw_spin_lock wake_task
		begin 1001 1 0 $HEAP $SPIN _raw_spin_lock wake_task
		end 1002 0 0 $HEAP
		end 1005 1 0 $HEAP
	} | stage_contention
	query '.rows[0] | [.wait_min_ns, .wait_max_ns]' lock contention -l
	same "$out" '[2000000,4000000]'
}

@test "a wait that a loss may have split is left out, and a spin on another CPU is not" {
	{
		begin 1000 0 10 $STATIC $MUTEX mutex_lock open_file
		end 1001 1 20 $HEAP
		begin 1002 2 20 $HEAP $SPIN _raw_spin_lock wake_task
		end 1003 2 20 $HEAP
		end 1500 0 10 $STATIC
		echo '1600 1 lost 2'
	} | stage_contention
	query '[.rows[].type, .lost_records, .broken_pairs]' lock contention --kallsyms kallsyms
	same "$out" '["spinlock",2,1]'
	has "$err" '2 records were lost'
}

@test "a wait without an end gets a warning, and missing symbols do not make a caller" {
	{
		begin 1000 0 10 $STATIC $MUTEX mutex_lock open_file
		begin 3000 1 20 $HEAP $SPIN _raw_spin_lock wake_task
		end 3001 1 20 $HEAP
	} | stage_contention
	ok kperf lock contention
	has "$out" 'spinlock   Unknown'
	has "$err" "ten (10) still waited for the lock at $STATIC at the end, after 2.001 s"
	has "$err" 'a caller is Unknown'
}

@test "lockdep's events give acquisitions, classes and holders" {
	stage_tracepoints <<-'EOF'
		format lock:lock_acquire flags:u4 name:string lockdep_addr:u8
		format lock:lock_contended name:string lockdep_addr:u8
		format lock:lock_acquired name:string lockdep_addr:u8
		format lock:lock_release name:string lockdep_addr:u8
		comm 10 ten
		comm 20 twenty
		1000 0 10 lock_acquire name=&inode->lock lockdep_addr=0x100
		1000 0 10 lock_acquired name=&inode->lock lockdep_addr=0x100
		1001 1 20 lock_acquire name=&inode->lock lockdep_addr=0x100
		1002 1 20 lock_contended name=&inode->lock lockdep_addr=0x100
		1008 0 10 lock_release name=&inode->lock lockdep_addr=0x100
		1009 1 20 lock_acquired name=&inode->lock lockdep_addr=0x100
		1010 1 20 lock_release name=&inode->lock lockdep_addr=0x100
		1011 0 10 lock_acquire name=&inode->lock lockdep_addr=0x200 flags=1
		1012 0 10 lock_release name=&inode->lock lockdep_addr=0x200
		1013 0 10 lock_acquire name=rcu_read_lock lockdep_addr=0x300 flags=2
		1014 0 10 lock_release name=rcu_read_lock lockdep_addr=0x300
	EOF
	query '[.rows[] | [.lock, .acquired, .contended, .wait_total_ns]]' lock report
	same "$out" '[["&inode->lock",2,1,7000000],["&inode->lock",1,0,0],["rcu_read_lock",1,0,0]]'
	query '[.rows[].acquired]' lock report -c
	same "$out" '[3,1]'
	ok kperf lock contention -oq
	same "$(rows "$out")" '1 7.00 ms 7.00 ms 7.00 ms 10 ten'
	ok kperf lock contention -t
	has "$out" 'twenty  (held by ten:10 for 100%)'
	try kperf lock contention
	has "$status $err" '1 kperf lock contention: perf.data has no stacks for lock:lock_contended'
}

@test "what a recording cannot answer is refused, with the way out" {
	mixed_waits
	try kperf lock contention -o
	has "$status $err" '1 kperf lock contention: perf.data does not tell who held a lock'
	for arguments in 'contention -Y mutx' 'contention -a' 'contention -lt' 'contention -b -i x' 'report -k size' 'report -ct' info; do
		# shellcheck disable=SC2086 # they are several words
		try kperf lock $arguments
		same "$status" 129
	done
	lines 'format a:b n:s4' '1 0 1 b' | stage_tracepoints
	try kperf lock report
	same "$status $err" "1 kperf lock report: perf.data has no event lock:contention_begin. Record with 'kperf lock record'."
}
