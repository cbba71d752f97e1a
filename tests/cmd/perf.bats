# SPDX-License-Identifier: GPL-2.0-or-later
# kperf and perf read each other's recordings and caches.

load ../lib/common
load ../lib/elf
load ../lib/recording

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
	cp "$FIXTURES/spin" .
}

@test "samples per symbol agree on kperf's recording" {
	ok kperf record -e cpu-clock:u -g ./spin 200 2
	agrees_with_perf
}

@test "samples per symbol agree on perf's recording" {
	ok perf record --no-bpf-event -e cpu-clock:u -g ./spin 200 2
	agrees_with_perf
}

@test "perf reads the header, the events and the build-ids" {
	ok kperf record -e cpu-clock:u -e page-faults:u ./spin 100
	perf_ok report --header-only
	has_line "$out" "# os release : $(uname -r)"
	perf_ok evlist
	same "$(rows "$out")" "$(lines cpu-clock:u page-faults:u)"
	perf_ok buildid-list
	has_line "$out" "$(build_id spin) $PWD/spin"
}

@test "script agrees with perf's" {
	ok kperf record -e cpu-clock:u ./spin 100
	ours=$(kperf script | grep _loop)
	same "$(rows "$ours")" "$(rows "$(perf script | grep _loop)")"
}

@test "without build-ids, perf's recording has the running kernel's symbols only if it is of this boot" {
	((EUID == 0)) || skip 'sampling the kernel needs root'
	kernel_names() { kperf script -q -F sym,dso "$@" | awk '/kernel.kallsyms/ { print $1 }' | sort -u; }
	ok perf record --no-bpf-event --no-buildid-mmap -z -e cpu-clock -c 50000 dd if=/dev/zero of=/dev/null count=50000
	names=$(kernel_names)
	at_least "$(wc -l <<<"$names")" 3
	same "$names" "$(kernel_names --kallsyms /proc/kallsyms)"
	same "$names" "$(kernel_names -i - < <(cat perf.data))"
	# The kernel's MMAP record is not compressed. Its start and its offset enclose its size.
	python3 -S -c 'if True:
		data = bytearray(open("perf.data", "rb").read())
		data[data.index(b"[kernel.kallsyms]_") - 16] ^= 1
		open("other.data", "wb").write(data)'
	same "$(kernel_names -i other.data)" '[unknown]'
	touch -d 2001-01-01 perf.data
	same "$(kernel_names)" '[unknown]'
}

@test "the vdso has symbols where only the kernel's build-id, or the host, tells which it is" {
	gcc -O1 -Wl,--build-id -o clocks "$TOP/tests/fixtures/clocks.c"
	for event in cpu-clock cpu-clock:u; do
		ok perf record --no-bpf-event --buildid-mmap -e $event ./clocks 10
		matches "$(kperf report -q -d '[vdso]' -F sym)" '__(vdso|kernel)_clock_gettime'
	done
	# Another release and another build-id make it another machine's.
	python3 -S -c 'if True:
		import os, sys
		data = open("perf.data", "rb").read()
		for mark in os.uname().release.encode(), bytes.fromhex(sys.argv[1]):
			data = data.replace(mark, mark[::-1])
		open("perf.data", "wb").write(data)' "$(kperf buildid-list -k)"
	lacks "$(kperf report -q -d '[vdso]' -F sym)" clock_gettime
}

@test "a pipe's features end in a way that old and new perf accept" {
	kperf record -q -e cpu-clock:u,task-clock:u -o - ./spin 20 >stream
	perf_ok report -i - --stdio < <(cat stream)
	# Feature 32 has two words, and a number and a count of domains for each CPU.
	python3 -S -c 'if True:
		import os, struct
		cpus = os.sysconf("SC_NPROCESSORS_ONLN")
		assert struct.pack("<IHHQ", 80, 0, 24 + 8 * cpus, 32) in open("stream", "rb").read()'
}

@test "perf finds a binary in kperf's cache" {
	ok kperf record -e cpu-clock:u ./spin 100
	rm spin
	has "$(samples_per_symbol perf)" 'spin heavy_loop '
}

@test "kperf finds a binary in perf's cache" {
	ok perf record --no-bpf-event -e cpu-clock:u ./spin 100
	rm spin
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}

@test "each long option of perf 6.1 is there or refused by name, and the docs give the count" {
	needs_perf
	ours=$(kperf help --dump) had=0 all=0 unknown=''
	for command in annotate buildid-cache buildid-list diff evlist inject list probe record report script stat top trace; do
		for option in $(may_fail perf $command -h 2>&1 | sed -nE 's/^ +(-[^ ], )?(--[a-zA-Z][a-zA-Z0-9_-]*).*/\2/p' | sort -u); do
			all=$((all + 1))
			case $ours$'\n' in
			*"kperf $command"$'\toption\t'"$option"$'\n'*) had=$((had + 1)) ;;
			*"kperf $command"$'\trefused\t'"$option"$'\n'*) ;;
			*) unknown+="$command $option"$'\n' ;;
			esac
		done
	done
	if [[ $(perf --version) != 'perf version 6.1.'* ]]; then
		# A later option must not pass for the abbreviation of another.
		while read -r command option; do
			[[ $command ]] || continue
			misused "$command" "$option" --no-such-option
			has "$err" "$option"
		done <<<"$unknown"
		return
	fi
	empty "$unknown"
	has "$(<"$TOP/Documentation/from-perf.md")" "$had of the $all long options ($((100 * had / all))%)"
	has "$(<"$TOP/README.md")" "$((100 * had / all))% of perf 6.1's options ($had of $all)"
}
