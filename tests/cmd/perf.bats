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
	ok perf record --no-bpf-event -z -e cpu-clock -c 50000 dd if=/dev/zero of=/dev/null count=50000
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
	[[ $(perf --version) == 'perf version 6.1.'* ]] || skip 'the count is for perf 6.1'
	ours=$(kperf help --dump) had=0 all=0 unknown=''
	for command in annotate buildid-cache buildid-list diff evlist inject list probe record report script stat top trace; do
		for option in $(may_fail perf $command -h 2>&1 | sed -nE 's/^ +(-[^ ], )?(--[a-zA-Z][a-zA-Z0-9_-]*).*/\2/p' | sort -u); do
			all=$((all + 1))
			case $ours$'\n' in
			*"kperf $command"$'\toption\t'"$option"$'\n'*) had=$((had + 1)) ;;
			*"kperf $command"$'\trefused\t'"$option"$'\n'*) ;;
			*) unknown+=" $command $option" ;;
			esac
		done
	done
	empty "$unknown"
	has "$(<"$TOP/Documentation/from-perf.md")" "$had of the $all long options ($((100 * had / all))%)"
	has "$(<"$TOP/README.md")" "$((100 * had / all))% of perf 6.1's options ($had of $all)"
}
