# SPDX-License-Identifier: GPL-2.0-or-later
# Record in two boots of the guest that share one cache; report on the host, which has neither that
# kernel nor its modules.

load ../lib/common
load ../lib/recording

boot_and_record() {
	rm -rf "${TAKEN:?}/$1"
	"$TOP/tests/guest/boot" -k "$KERNEL_SERIES" -w "$TAKEN" \
		"$(printf '%q ' "$TOP/tests/roundtrip/record-modules" "$TAKEN/$1")"
}

setup_file() {
	TAKEN=$(mktemp -d -p "$BATS_FILE_TMPDIR")
	boot_and_record first
	boot_and_record second
	# Once in some hundreds of boots, the kernel lands where it did before.
	! cmp -s "$TAKEN"/{first,second}/text || boot_and_record second
}

setup() {
	enter_sandbox
	cp -a "$TAKEN/.debug" .
}

reports_as_in_the_guest() { # NAME DSO FUNCTION
	for boot in first second; do
		ok kperf report --stdio -i "$TAKEN/$boot/$1.data" -F overhead,sample,comm,dso,sym
		same "$(rows "$out")" "100.00% 8 cat $2 [k] $3"
		same "$out" "$(<"$TAKEN/$boot/$1.report")"
	done
}

@test "the two boots put the kernel at different addresses" {
	differs "$(<"$TAKEN/first/text")" "$(<"$TAKEN/second/text")"
}

@test "a function of the kernel" {
	reports_as_in_the_guest kernel '[kernel.kallsyms]' version_proc_show
}

@test "an in-tree module" {
	reports_as_in_the_guest in-tree '[md_mod]' md_seq_open
}

@test "an out-of-tree module" {
	reports_as_in_the_guest out-of-tree '[kperf_dial]' dial_get
}

@test "an in-tree module loaded after the recording began" {
	reports_as_in_the_guest late-in-tree '[md_mod]' md_seq_open
}

@test "an out-of-tree module loaded after the recording began" {
	reports_as_in_the_guest late-out-of-tree '[kperf_dial]' dial_get
}

@test "without the cache, the host's kernel lends no symbols" {
	rm -r .debug
	ok kperf report --stdio -i "$TAKEN/first/kernel.data" -F sample,sym
	matches "$(rows "$out")" '^8 \[k\] (0x)?[0-9a-f]+$'
}

@test "script takes the event's format from the file" {
	ok kperf script -i "$TAKEN/second/out-of-tree.data"
	same "$(count "$out" '^ *cat .* probe:dial_get: \(ffffffff[0-9a-f]{8}\)')" 8
}

@test "perf reads the files too" {
	needs_perf
	for boot in first second; do
		perf_ok report --stdio -i "$TAKEN/$boot/kernel.data" -F sample,comm,dso,sym
		same "$(rows "$out")" '8 cat [kernel.kallsyms] [k] version_proc_show'
		for name in in-tree:md_mod out-of-tree:kperf_dial; do
			ok perf report --stdio -i "$TAKEN/$boot/${name%:*}.data" -F sample,comm,dso
			same "$(rows "$out")" "8 cat [${name#*:}]"
		done
	done
}
