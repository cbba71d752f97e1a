# SPDX-License-Identifier: GPL-2.0-or-later
# What other users can see of a cache.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

# The usual sandbox is in a folder that others cannot enter.
setup() {
	((EUID == 0)) || skip 'acting as another user needs root'
	enter_sandbox
	umask 022
	HOME=$(mktemp -d /tmp/kperf-test.XXXXXX)
	cd "$HOME" && chmod 755 .
	mkdir -m 700 secret-folder
	program public public_work
	program owner-only secret_work
	program secret-folder/secret-name secret_too
	chmod 700 owner-only
}

teardown() { [[ $HOME != /tmp/kperf-test.* ]] || rm -rf "$HOME"; }

program() { # FILE FUNCTION
	echo "void $2(void) {} int main(void) { $2(); }" | gcc -xc - -g -Wl,--build-id -o "$1"
}

stranger() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
use_cache() { export PERF_BUILDID_DIR=$PWD/$1; }

fill() {
	ok kperf buildid-cache -a public,owner-only,secret-folder/secret-name
	ok kperf probe --cache -x owner-only -D secret_work
	ok kperf probe --cache -x secret-folder/secret-name -D secret_too
}

keeps_secrets() { # CACHE
	has "$(grep -rla secret_ "$1")" /elf
	empty "$(stranger grep -rlas secret_ "$1")"
	lacks "$(stranger find "$1" -printf '%p %l\n' 2>/dev/null)" secret-name
}

shares() { ok stranger cmp "$2" "$1/.build-id/$(build_id "$2" | sed 's|..|&/|')/elf"; } # CACHE FILE

# As kperf 0.1.0 left it.
reopen() { # CACHE
	rm -f "$1/.kperf/modes-checked"
	chmod -R a+rX "$1"
}

@test "the cache in HOME is closed as a whole, by any name" {
	fill
	same "$(stat -c %a .debug)" 700
	chmod 755 .debug
	ok kperf buildid-cache --buildid-dir ./.debug --list
	keeps_secrets .debug
}

@test "a stored cache is closed when it is read" {
	tar -xzf "$TOP/tests/stored/0.1.0.tar.gz" --no-same-owner
	ok kperf report -i whole.data
	same "$(stat -c %a .debug)" 700
}

@test "a cache elsewhere shares what is public and nothing else" {
	use_cache shared
	fill
	keeps_secrets shared
	shares shared public
	reopen shared
	ok kperf buildid-cache --list
	keeps_secrets shared
	shares shared public
}

@test "a private debug file closes the entry of a public binary" {
	use_cache shared
	objcopy --only-keep-debug owner-only secret-folder/debug
	objcopy --strip-all owner-only stripped
	chmod 755 stripped
	ok kperf buildid-cache -a stripped
	shares shared stripped
	ok kperf buildid-cache -a secret-folder/debug
	ok kperf probe --cache -x stripped -D secret_work
	empty "$(stranger grep -rlas secret_ shared)"
	reopen shared
	ok kperf buildid-cache --list
	empty "$(stranger grep -rlas secret_ shared)"
}

@test "perf's hard links are hidden, and their originals keep their modes" {
	needs_perf
	for cache in .debug shared; do
		ok perf --buildid-dir "$PWD/$cache" buildid-cache -a public,owner-only,secret-folder/secret-name
		ok kperf --buildid-dir $cache buildid-cache --list
		keeps_secrets $cache
	done
	shares shared public
	same "$(stat -c %a:%h public secret-folder/secret-name)" "$(lines 755:3 755:3)"
}

@test "a staged cache that its owner has opened stays open" {
	use_cache stage
	cp secret-folder/secret-name copy
	ok kperf buildid-cache -a secret-folder/secret-name
	rm -r secret-folder
	chmod -R a+rX stage
	ok kperf buildid-cache -a public
	shares stage copy
}

@test "a linked cache, and one that root makes in another user's home, are shared" {
	mkdir elsewhere
	ln -s elsewhere .debug
	fill
	keeps_secrets elsewhere
	shares elsewhere public
	install -d -o 65534 theirs
	HOME=$PWD/theirs fill
	keeps_secrets theirs/.debug
	shares theirs/.debug public
}

@test "an output whose mode is not ours to change is written, with a warning" {
	cp "$KPERF" kperf
	lines 'event 0' 'samples 1 0xffffffff81000010' | "$FIXTURES/stage" >perf.data
	chmod 600 perf.data
	for command in 'report -q --format json' inject; do
		# shellcheck disable=SC2086 # a list of words
		stranger ./kperf $command -i - <perf.data >theirs 2>said
		has "$(<said)" 'cannot keep the output from other users; its mode stays 644'
		test -s theirs
	done
}

@test "archive does without a cache, and fails with one that cannot take a binary" {
	needs_sampling
	cp "$KPERF" "$FIXTURES/spin" .
	ok kperf record -N -e cpu-clock:u ./spin 50
	chmod 644 perf.data
	install -d -o 65534 theirs
	for cache in "$PWD/absent" /dev/null; do
		TMPDIR=theirs ok stranger ./kperf --buildid-dir "$cache" archive --all -o theirs/all.tar -i perf.data
		err_lacks warning
		has "$(tar xOf theirs/all.tar perf.symbols.tar.bz2 | tar tj)" "/spin/$(build_id spin)/elf"
		rm theirs/all.tar
	done
	mkdir read-only
	try stranger ./kperf --buildid-dir "$PWD/read-only" archive --all -o theirs/all.tar -i perf.data
	same "$status" 1
	matches "$err" 'cannot pack .*Permission denied'
	empty "$(ls theirs)"
}

@test "reading leaves a folder that is no cache as it is" {
	mkdir plain
	before=$(snapshot plain)
	ok kperf buildid-cache --buildid-dir plain --list
	same "$(snapshot plain)" "$before"
}
