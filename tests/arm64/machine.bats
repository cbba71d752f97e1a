# SPDX-License-Identifier: GPL-2.0-or-later
# The arm64 guest is what the other files take it for.
# guest: 6.1-arm64
# guest: 6.12-arm64-16k max,pauth-impdef=on

load ../lib/guest

@test "the kernel is arm64's, and its PMU counts cycles" {
	same "$(uname -m)" aarch64
	ok kperf stat -x, -e cycles -- "$FIXTURES/calls"
	matches "$err" '^[1-9][0-9]*,,cycles,'
}
