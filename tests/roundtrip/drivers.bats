# SPDX-License-Identifier: GPL-2.0-or-later
# The driver walk-through, as written. A build takes minutes under emulation, so the host runs the
# page's edits and its make steps first, against the guest's headers.

load ../lib/common
load ../lib/pages

PAGE=$TOP/Documentation/kperf-drivers.md

# HOME stays, since the guest's kernel is kept there.
setup() { HOME=$HOME enter_sandbox; }

# Keeps what each make was given and what it made in built/1, built/2 and so on.
build_all() {
	local line builds=0 kernel
	kernel=$("$TOP/tests/guest/kernel" "$KERNEL_SERIES")
	while IFS= read -r line <&4; do
		[[ $line == '    $ '@(make|sed)* ]] || continue
		ok env -i PATH="$PATH" KDIR="$kernel/build" bash -c "${line#*$ }"
		[[ $line == *make ]] || continue
		builds=$((builds + 1))
		mkdir -p ../built/$builds
		cp Makefile tank.c tank.ko ../built/$builds
	done 4<"$PAGE"
	same $builds 2
}

@test "the driver walk-through prints what it says" {
	mkdir driver
	cd driver
	save_files "$PAGE"
	build_all
	"$TOP/tests/guest/boot" -k "$KERNEL_SERIES" -r ../built \
		"$(printf '%q ' "$TOP/tests/roundtrip/follow-drivers" "$PAGE" "$PWD" "$(realpath ../built)")"
}
