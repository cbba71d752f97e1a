# SPDX-License-Identifier: GPL-2.0-or-later
# The parts of record that need the whole machine, another user or a kernel with kcore.

load ../lib/guest
load ../lib/records

setup() {
	needs_perf
	enter_sandbox
}

@test "an offline CPU is passed over, and refused by name" {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	try kperf record -N -F 200 -a -o all -- "$FIXTURES/spin" 100
	statuses=$status
	try kperf record -F 200 -e cpu-clock:u -- "$FIXTURES/spin" 100
	statuses+=" $status"
	try kperf record -C 1 -o none true
	echo 1 >/sys/devices/system/cpu/cpu1/online
	same "$statuses" '0 0'
	differs "$status" 0
	matches "$err" 'CPU 1|offline'
	has_sampled heavy_loop
	has_sampled heavy_loop all
}

@test "-G keeps to the tasks of a cgroup" {
	[[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
	# The kernel gives new cgroups the perf_event controller only once some other has been enabled.
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/box
	ok kperf record -F 200 -e cpu-clock:u -a -G box -- sh -c \
		"$FIXTURES/spin-rebuilt 100; echo 0 >/sys/fs/cgroup/box/cgroup.procs; $FIXTURES/spin 200"
	ok kperf trace --no-bpf -a -G box -e getppid -- sh -c \
		"$FIXTURES/activity phases; echo 0 >/sys/fs/cgroup/box/cgroup.procs; exec $FIXTURES/activity phases"
	same "$(count "$err" 'activity/[0-9]+ getppid')" 1
	start_spinner
	ok kperf top -F 100 -e cpu-clock:u -G box -d 0.2 --iterations 1
	lacks_loops "$out"
	echo "$spinner" >/sys/fs/cgroup/box/cgroup.procs
	ok kperf top -F 100 -e cpu-clock:u -G box -d 0.5 --iterations 1
	has "$out" heavy_loop
	stop_spinner
	rmdir /sys/fs/cgroup/box
	ok perf report --stdio -i perf.data -s sym
	has "$out" heavy_loop
	lacks "$out" impostor_loop
	refused record -a -G box true
	has "$err" "'box'"
	refused record -a -G ../.. true
	has "$err" 'perf_event controller'
}

@test "-s never gives a parent the counts of its children, whatever the kernel reports" {
	ok kperf record -B -s -n -e syscalls:sys_enter_write sh -c 'echo; (echo; echo); :'
	[[ $err == *'has not reported'* ]] && expected='' || expected='1 2'
	same "counts: $(kperf report -T -q | awk '$1 ~ /^[0-9]+$/ { print $3 }' | sort | xargs)" "counts: $expected"
}

@test "-u keeps to the processes of a user" {
	cp "$FIXTURES/spin" .
	chmod 755 .
	setpriv --reuid 4321 ./spin 300000 >spinner.out &
	# shellcheck disable=SC2034 # for stop_spinner
	spinner=$!
	wait_until test -s spinner.out
	start_recorder -F 200 -e cpu-clock:u -u 4321 -- "$FIXTURES/spin-rebuilt" 100000
	wait_until has_sampled heavy_loop
	finish_recorder TERM
	matches "$(samples_by kperf comm)" '^spin [0-9]+$'
	ok kperf top -F 100 -e cpu-clock:u -u 4321 -d 0.5 --iterations 1 -s comm
	same "$(rows "$out" | tail -n +2)" '100.00% spin'
	refused record -u 4322 true
	has "$err" 'no processes'
}

@test "--kcore writes a folder that both tools read" {
	ok kperf record -N --kcore -e kmem:kmalloc -- cat /proc/self/maps
	exists perf.data/kcore_dir/kcore
	same "$(stat -c %a perf.data perf.data/data)" "$(lines 700 600)"
	ok kperf report -F sym
	matches "$out" '\[k\] [a-z_]*kmalloc'
	ok perf report --stdio -i perf.data -s sym
	matches "$out" '\[k\] [a-z_]*kmalloc'
	rm -r perf.data
}

@test "perf's --kcore folder is read" {
	ok perf_record -N --kcore -e kmem:kmalloc -- cat /proc/self/maps
	ok kperf report -F sym
	matches "$out" '\[k\] [a-z_]*kmalloc'
	rm -r perf.data
}

@test "a breakpoint counts each call" {
	symbols=$(nm "$FIXTURES/calls-fixed")
	[[ $symbols =~ ([0-9a-f]+)\ T\ step_add ]]
	ok kperf record -e "mem:0x${BASH_REMATCH[1]}:x" -- "$FIXTURES/calls-fixed" 7
	report_is sample,sym '7 [.] step_add'
	same "$(records perf SAMPLE -i perf.data)" 7
}

@test "a killed recorder's probe hits keep their fields, for perf too after inject" {
	ok kperf probe -x "$FIXTURES/calls" 'add=step_add a=%di:s64'
	start_recorder -e probe_calls:add -- sh -c "echo \$\$ >pid; $FIXTURES/calls 3; exec sleep 120"
	has_all() { [[ $(records kperf SAMPLE) == 3 ]]; }
	wait_until has_all
	finish_recorder KILL
	kill "$(<pid)" 2>/dev/null || true
	ok kperf probe -d probe_calls:add
	ok kperf script
	same "$(count "$out" 'probe_calls:add: .* a=[123]$') $(count "$err")" '3 1'
	ok kperf inject -i perf.data -o mended
	ok perf script -i mended
	same "$(count "$out" 'probe_calls:add: .* a=[123]$')" 3
}

@test "a user who may lock no memory of their own still records" {
	set_paranoid 2
	cp "$FIXTURES/spin" .
	ok as_user prlimit --memlock=0 "$KPERF" record -F 500 ./spin 100
	ok kperf report -f -s sym
	has "$out" heavy_loop
	ok as_user prlimit --memlock=0 "$KPERF" record -N -m 512K true
	try as_user prlimit --memlock=0 "$KPERF" record -m 64M ./spin 1
	same "$status" 1
	matches "$err" 'perf_event_mlock_kb|ulimit -l'
}

@test "a hard limit on descriptors is enough for the counters alone, or is named" {
	set_paranoid 2
	cp "$FIXTURES/crowd" .
	chown 65534 .
	setpriv --reuid 65534 --regid 65534 --clear-groups ./crowd 40 >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	try as_user prlimit --nofile=40 "$KPERF" record -e page-faults:u -p "$spinner" true
	same "$status" 1
	has "$err" 'ulimit -n'
	ok as_user prlimit --nofile=110 "$KPERF" record -e page-faults:u -c 1 -p "$spinner" -- \
		sh -c "kill -USR1 $spinner && exec sleep 120"
	chown 0 perf.data
	each_struck_once 40
}

@test "list shows a probe, and no hardware events where there are no counters" {
	ok kperf probe vfs_read
	ok kperf list 'probe:*' hw cache
	same "$(rows "$out")" 'probe:vfs_read [Tracepoint event]'
}
