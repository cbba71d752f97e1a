# SPDX-License-Identifier: GPL-2.0-or-later
# Files that are not what they should be: FIFOs, devices, and what another user has planted.

load ../lib/common
load ../lib/limits
load ../lib/probing
load ../lib/recording
load ../lib/records

STRANGER=65534

# ./tmp stands for /tmp.
share() {
	((EUID == 0)) || skip 'files of other users need root'
	mkdir -m 1777 tmp
}

give_away() { chown -hR $STRANGER "$@"; }

teardown() { [[ ! ${map-} ]] || rm -f "$map"; }

@test "a binary that is a FIFO, a device or a file of the kernel's is never opened" {
	needs_tool strace
	mkfifo fifo
	for path in "$PWD/fifo" /dev/full /proc/version /sys/kernel/notes; do
		extreme mapping 100 "$path" 0
		report_is sample,dso "1 ${path##*/}"
		ok kperf inject -b -o copy.data
		ASAN_OPTIONS=detect_leaks=0 ok strace -e trace=open,openat "$KPERF" script
		err_lacks "\"$path\""
	done
}

@test "a FIFO in place of a debug file, a .dwo, a JIT map or kallsyms" {
	gcc -D_GNU_SOURCE -g -gsplit-dwarf -c -o spin.o "$TOP/tests/fixtures/spin.c"
	gcc -pthread -o split spin.o
	objcopy --strip-debug --add-gnu-debuglink=spin.dwo split linked
	rm spin.dwo
	mkdir tmp
	mkfifo spin.dwo tmp/perf-100.map
	for file in split linked; do
		sample_in $file main
		ok kperf script --inline -F ip,sym,srcline
		has "$out" main
		refused probe -x ./$file -V main
		has "$err" spin.dwo
	done
	refused report --kallsyms spin.dwo
	has "$err" 'not a regular file'
	extreme mapping 100 //anon 0
	ok kperf report --symfs .
	has "$err" 'perf-100.map is not a regular file'
}

@test "a unit of an unknown kind is stepped over" {
	gcc -g -gdwarf-5 -o calls "$TOP"/tests/fixtures/{calls-twin,calls}.c -pthread
	objcopy --dump-section .debug_info=info calls
	printf '\x7f' | dd of=info bs=1 seek=6 conv=notrunc status=none
	objcopy --update-section .debug_info=info calls
	sample_in calls main
	ok kperf script -F ip,srcline
	has "$out" calls.c:
	ok kperf probe -x ./calls -V main
}

@test "another user's recording, archive or FIFO is read only with -f" {
	share
	"$FIXTURES/forge" >perf.data
	tar cf all.tar perf.data
	mkdir folder
	cp perf.data folder/data
	touch folder/data.0
	mkfifo fifo
	give_away perf.data all.tar fifo folder/data.0
	for input in perf.data all.tar folder fifo; do
		refused report -i $input
		has "$err" 'is owned by neither you nor root; use -f'
		[[ $input == fifo ]] || ok kperf report -f -i $input
	done
}

@test "a JIT map is used only if it is a file of ours" {
	share
	extreme mapping 100 //anon 0
	echo '10000000 10 planted' | tee secret >tmp/perf-100.map
	ok kperf report --symfs .
	has "$out" planted
	give_away tmp/perf-100.map
	ok kperf report --symfs .
	lacks "$out" planted
	has "$err" "perf-100.map is another user's"
	ok kperf report --symfs . -f
	has "$out" planted
	for link in -sf -f; do
		ln $link "$PWD/secret" tmp/perf-100.map
		ok kperf report --symfs .
		lacks "$out" planted
		matches "$err" 'is a (hard )?link'
	done
}

@test "record saves a JIT map only if its owner is the process's user" {
	share
	needs_sampling
	[[ $(uname -m) == x86_64 ]] || skip 'the generated code is for x86-64'
	gcc -O1 -o jit "$TOP/tests/fixtures/jit.c"
	ok kperf record -e cpu-clock:u sh -c "kill -STOP \$PPID; ./jit >name && chown $STRANGER \$(cat name); kill -CONT \$PPID"
	map=$(<name)
	has "$err" "$map is another user's"
	ok kperf report
	lacks "$out" compiled_countdown
	rm "$map"
	ok kperf record -e cpu-clock:u setpriv --reuid $STRANGER /proc/self/fd/9 9<jit
	map=$out
	ok kperf report
	has "$out" compiled_countdown
}

@test "root uses no cache that another user can change" {
	share
	cp "$FIXTURES/calls" .
	mkdir theirs tmp/theirs ours
	mkdir -m 777 open
	ln -s ../ours tmp/link
	give_away theirs tmp/theirs tmp/link
	for cache in theirs open tmp/link tmp/theirs/new; do
		PERF_BUILDID_DIR=$cache refused buildid-cache -a calls
		has "$err" "root does not use the cache $cache"
		empty "$(find theirs open ours tmp/theirs -mindepth 1)"
	done
	PERF_BUILDID_DIR=tmp/new ok kperf buildid-cache -a calls
}

@test "a debug file that a stranger has put beside a binary is passed over" {
	share
	gcc -D_GNU_SOURCE -g -pthread -Wl,--build-id -o tmp/spin "$TOP/tests/fixtures/spin.c"
	objcopy --only-keep-debug tmp/spin tmp/spin.debug
	objcopy --strip-debug --add-gnu-debuglink=tmp/spin.debug tmp/spin
	give_away tmp/spin.debug
	refused probe -x tmp/spin -V main
	has "$err" "spin.debug: another user's, in a shared folder"
	give_away tmp/spin
	ok kperf probe -x tmp/spin -V main
}

@test "no output goes through a planted link or FIFO" {
	share
	"$FIXTURES/forge" >perf.data
	echo precious >victim
	ln -s ../victim tmp/link
	mkfifo tmp/fifo
	give_away tmp/link tmp/fifo
	for output in tmp/link tmp/fifo; do
		refused report --format folded -o $output
		has "$err" "refusing to write to $output"
		refused stat -o $output -e task-clock true
		has "$err" "refusing to write to $output"
		refused inject -o $output
		has "$err" "refusing to write to $output"
	done
	same "$(<victim)" precious
}

@test "replacing an old recording follows no link in it" {
	"$FIXTURES/forge" | tee in.data >out.data
	mkdir out.data.old etc
	cp in.data out.data.old/data
	ln -s ../etc out.data.old/kcore_dir
	touch etc/modules
	try kperf inject -i in.data -o out.data
	exists etc/modules
}
