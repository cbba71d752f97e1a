# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What every shell test uses. Starting a program costs 50 ms in the guest, so this keeps to builtins.

TOP=${BASH_SOURCE[0]%/tests/*}
: "${KPERF:=$TOP/kperf}" "${FIXTURES:=$TOP/build/tests/fixtures}"
[[ ! ${KPERF_IN_GUEST-} ]] || KPERF=/usr/local/bin/kperf
# For the tests that a sanitizer would spoil, such as those that cap or measure memory.
: "${PLAIN_KPERF:=$KPERF}"
export LC_ALL=C

kperf() { "$KPERF" "$@"; }

# Moves into the test's own folder, which is also its HOME.
enter_sandbox() {
	cd "${BATS_TEST_TMPDIR:-$(mktemp -d -p "$BATS_RUN_TMPDIR")}" || return
	export HOME=$PWD
	unset PERF_BUILDID_DIR XDG_CACHE_HOME DEBUGINFOD_URLS
}

setup() { enter_sandbox; }

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# Runs a command and sets $status, $out and $err. The transcript is shown if the test fails.
try() {
	local file=${BATS_TEST_TMPDIR:-$PWD}
	status=0
	"$@" >"$file.stdout" 2>"$file.stderr" || status=$?
	out=$(<"$file.stdout")
	err=$(<"$file.stderr")
	echo "\$ $* -> $status"
	[[ ! $out ]] || echo "${out:0:3000}"
	[[ ! $err ]] || echo "${err:0:3000}"
}

ok() {
	try "$@"
	same "$status" 0
}

# kperf COMMAND... must end with this status, and say why on standard error in its own name.
exits_with() {
	try kperf "${@:2}"
	same "$status" "$1"
	has "$err" "kperf $2: "
}

refused() { exits_with 1 "$@"; }
misused() { exits_with 129 "$@"; }

same() { [[ $1 == "$2" ]] || fail 'expected:' "$2" 'got:' "$1"; }
differs() { [[ $1 != "$2" ]] || fail "expected anything but: $2"; }
has() { [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: ${1:0:1000}"; }
lacks() { [[ $1 != *"$2"* ]] || fail "expected not to find: $2"; }
matches() { [[ $1 =~ $2 ]] || fail "expected a match for: $2" "in: ${1:0:1000}"; }
has_line() { has $'\n'"$1"$'\n' $'\n'"$2"$'\n'; }
at_least() { (($1 >= $2)) || fail "expected at least $2, got $1"; }
exists() { [[ -e $1 ]] || fail "expected the file $1"; }
absent() { [[ ! -e $1 ]] || fail "expected no file $1"; }

lines() { printf '%s\n' "$@"; }

# The number of lines of TEXT that match REGEX, or that are not empty.
count() { # TEXT [REGEX]
	local line total=0
	while IFS= read -r line; do
		[[ ! $line =~ ${2:-.} ]] || total=$((total + 1))
	done <<<"$1"
	echo "$total"
}

# TEXT without comments and blank lines, and with one space between words.
rows() {
	local words
	while read -ra words; do
		[[ ${words[0]:-#} == '#'* ]] || echo "${words[*]}"
	done <<<"$1"
}

# Waits for a condition. The limit only keeps a broken test from hanging.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.05
	done
}
