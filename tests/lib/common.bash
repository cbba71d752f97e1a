# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What every shell test uses. Starting a program costs 50 ms in the guest, so this keeps to builtins.

TOP=${BASH_SOURCE[0]%/tests/*}
: "${KPERF:=$TOP/kperf}" "${FIXTURES:=$TOP/build/tests/fixtures}"
[[ ! ${KPERF_IN_GUEST-} ]] || KPERF=/usr/local/bin/kperf
# For the tests that a sanitizer would spoil, such as those that cap or measure memory.
: "${PLAIN_KPERF:=$KPERF}"
STOP_PARENT=$TOP/tests/lib/stop-parent.bash
export LC_ALL=C STOP_PARENT
test_shell=$BASHPID

kperf() { checked "$KPERF" "$@"; }

# Bash drops the status of a pipeline's inner commands, of <(...) and of $(...) in an argument. All
# of those run in a subshell, so a command that fails in a subshell ends the test, and so does one
# that crashes anywhere. SIGPIPE only means that the reader had enough.
checked() { # COMMAND...
	local code=0
	"$@" || code=$?
	if is_crash "$code" || ((code && code != 141 && !${polling:-0} && BASHPID != ${status_reader:-$test_shell})); then
		abort_test "status $code from: $*"
	fi
	return "$code"
}

# For a subshell that reads the status itself, or has no use for it.
may_fail() { # COMMAND...
	local status_reader=$BASHPID
	"$@"
}

# SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, and the status that tests/run gives the sanitizers.
# kperf ends with its workload's status, so a test whose workload crashes sets $workload_crashes.
is_crash() { [[ ! ${workload_crashes-} && $1 =~ ^(132|134|135|136|139|86)$ ]]; }

# Fails the test from any subshell or condition, where 'set -e' would not. The caller's standard
# error may be redirected, so the message goes straight to the test's log.
abort_test() { # MESSAGE
	echo "$1" >>"${BATS_OUT:-/dev/stderr}"
	kill -USR2 "$test_shell"
}

# Moves into the test's own directory, which is also its HOME. Every setup must call this.
enter_sandbox() {
	cd "${BATS_TEST_TMPDIR:-$(mktemp -d -p "$BATS_FILE_TMPDIR")}" || return
	export HOME=$PWD
	test_shell=$BASHPID
	trap 'exit 1' USR2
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
	may_fail "$@" >"$file.stdout" 2>"$file.stderr" || status=$?
	out=$(<"$file.stdout")
	err=$(<"$file.stderr")
	echo "\$ $* -> $status"
	[[ ! $out ]] || echo "${out:0:3000}"
	[[ ! $err ]] || echo "${err:0:3000}"
	! is_crash "$status" || fail 'it crashed'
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

# A text may be the output of a command that did nothing, so only 'empty' and 'err_lacks' accept none.
expects_text() { [[ $1 == *[![:space:]]* ]] || fail "there is no text to compare; if that is meant, use 'empty'"; }

empty() { [[ ! $1 ]] || fail 'expected nothing, got:' "$1"; }
same() { expects_text "$2" && { [[ $1 == "$2" ]] || fail 'expected:' "$2" 'got:' "$1"; }; }
differs() { [[ $1 != "$2" ]] || fail "expected anything but: $2"; }
has() { expects_text "$2" && { [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: ${1:0:1000}"; }; }
lacks() { expects_text "$1" && { [[ $1 != *"$2"* ]] || fail "expected not to find: $2"; }; }
err_lacks() { [[ ! $err ]] || lacks "$err" "$1"; }
matches() { expects_text "$2" && { [[ $1 =~ $2 ]] || fail "expected a match for: $2" "in: ${1:0:1000}"; }; }
has_line() { has $'\n'"$1"$'\n' $'\n'"$2"$'\n'; }
at_least() { (($1 >= $2)) || fail "expected at least $2, got $1"; }
exists() { [[ -e $1 ]] || fail "expected the file $1"; }
absent() { [[ ! -e $1 ]] || fail "expected no file $1"; }

# The two hold the same bytes, and some. Either may be a pipe.
same_file() { # FILE FILE
	local ours theirs
	ours=$(cksum <"$1") && theirs=$(cksum <"$2") || return
	[[ $theirs != *' 0' ]] || fail "$2 is empty" || return
	[[ $ours == "$theirs" ]] || fail "$1 and $2 differ" "$([[ ! -f $1 || ! -f $2 ]] || diff "$1" "$2" | head -n 20)"
}

needs() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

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

# The command of an LLVM tool that Debian installs only with its version, such as llvm-bolt-16.
versioned_tool() { compgen -c "$1-" | grep -E "^$1-[0-9]+$" | sort -V | tail -n 1 | grep . || echo "$1"; }

# Waits for a condition. The limit only keeps a broken test from hanging. Until then kperf may fail,
# as on a recording that does not exist yet.
wait_until() {
	local deadline=$((SECONDS + 120)) polling=1
	until "$@"; do
		((SECONDS < deadline)) || { abort_test "gave up waiting for: $*"; return 1; }
		sleep 0.05
	done
}
