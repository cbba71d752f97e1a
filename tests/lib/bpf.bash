# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Running the objects of fixtures/bpf/objects.c in the guest.

load ../lib/guest
load ../lib/probing

OBJECTS=$FIXTURES/bpf

needs_objects() { [[ -f $OBJECTS/dups.o ]] || skip 'clang is not installed'; }

# A file's tests share one cache: the kernel's symbols and index take long to store under emulation.
setup() {
	enter_sandbox
	needs_objects
	mkdir -p "$BATS_FILE_TMPDIR/cache"
	ln -s "$BATS_FILE_TMPDIR/cache" .debug
}

# Records a command, by default fixtures/writes.c, through an object, and leaves the samples in $out.
filter() { # OBJECT [COMMAND...]
	(($# > 1)) || set -- "$1" "$FIXTURES/writes"
	ok kperf record -e "$OBJECTS/$1.o" -- "${@:2}"
	no_probes
	ok kperf script
}

kept() { # EVENT=SAMPLES...
	local pair got=()
	for pair; do got+=("${pair%=*}=$(count "$out" "[ :]${pair%=*}: ")"); done
	same "${got[*]}" "$*"
}

# The kernel frees a program's maps a little after the program.
holds_no_bpf() { [[ $("$FIXTURES/bpf-census") == '0 programs, 0 maps' ]]; }

nothing_is_left() {
	no_probes
	wait_until holds_no_bpf
}
