# SPDX-License-Identifier: GPL-2.0-or-later
# tests/run and the shared helpers: what must make a test fail.
# shellcheck disable=SC2016 # the inner tests and scripts expand their own words

load ../lib/common

# A tree with the real runner and helpers. Its make builds nothing, its guest is the host, and its
# kperf and perf print their second argument and end with the status in their first, or else crash.
setup() {
	enter_sandbox
	mkdir -p scripts tests/{cmd,unit,guest,roundtrip,threads} build/{,tsan/}tests/unit bin
	cp -r "$TOP"/tests/{run,tap,lib} tests
	lines '%:' $'\t@:' >Makefile
	script scripts/install-compilers 'echo "$HOME/bin"'
	script tests/guest/kernel true
	script tests/guest/boot 'shift $(($# - 1)); exec bash -c "$1"'
	script bin/qemu-system-x86_64 true
	script bin/uname 'echo x86_64'
	script kperf 'case $1 in [0-9]*) printf %s "$2"; exit $1 ;; *) exit 139 ;; esac'
}

script() { lines '#!/bin/sh' "$2" >"$1" && chmod +x "$1"; } # FILE COMMAND

# Writes a file with a test for each body, named by its number.
write_tests() { # FILE BODY...
	local body number=0
	{
		lines 'load ../lib/'{common,recording,records} 'PERF=$KPERF'
		for body in "${@:2}"; do lines "@test \"$((++number))\" {" "$body" '}'; done
	} >"tests/$1"
}

run_tests() { # [NAME=VALUE]... tests/run ARGUMENT...
	try env -i HOME="$HOME" PATH="$PATH" "$@"
}

totals_are() { # STATUS PASSED FAILED SKIPPED
	same "$status: ${out##*$'\n'}" "$1: $2 passed, $3 failed, $4 skipped"
}

each_ends() { # ok|'not ok' BODY...
	local total=$(($# - 1))
	write_tests cmd/a.bats "${@:2}"
	run_tests tests/run tests/cmd/a.bats
	same "$(count "$out" "^[^ ]*: $1 [0-9]")" $total
	if [[ $1 == ok ]]; then totals_are 0 $total 0 0; else totals_are 1 0 $total 0; fi
}

@test "with CI=true a skip fails the run, in every kind of test" {
	touch tests/unit/a.c
	gcc -xc - -o build/tests/unit/a -iquote "$TOP/tests/unit" -iquote "$TOP/util" -lcmocka <<-'END'
		#include "unit.h"
		TEST(passes) {}
		TEST(skips) { skip(); }
		RUN_TESTS(T(passes), T(skips))
	END
	for kind in unit cmd threads guest roundtrip; do
		[[ $kind == unit ]] || write_tests $kind/a.bats true 'skip why'
		run_tests tests/run -k 6.1 tests/$kind
		totals_are 0 1 0 1
		run_tests CI=true tests/run -k 6.1 tests/$kind
		totals_are 1 1 1 0
	done
}

@test "with CI=true a guest that cannot run fails the run" {
	script tests/guest/kernel false
	write_tests guest/a.bats true
	run_tests tests/run -k 6.1 tests/guest
	totals_are 0 0 0 1
	run_tests CI=true tests/run -k 6.1 tests/guest
	totals_are 1 0 1 0
}

@test "the corpus is selected only where there is one" {
	write_tests cmd/a.bats true
	write_tests cmd/corpus.bats true true
	run_tests CI=true tests/run tests/cmd
	totals_are 0 1 0 0
	run_tests CI=true KPERF_CORPUS=somewhere tests/run tests/cmd
	totals_are 0 3 0 0
}

@test "tests that never ran count as failed" {
	script tests/guest/boot 'printf "1..3\nok 1 a\n"; exit 125'
	write_tests guest/a.bats true true true
	run_tests tests/run -k 6.1 tests/guest
	totals_are 1 1 2 0
}

@test "the end of the output names each failure, and says why" {
	script tests/guest/boot 'printf "1..3\nok 1 a\nnot ok 2 b\n# why\n"'
	write_tests guest/a.bats true true true
	write_tests cmd/a.bats true
	run_tests tests/run -k 6.1 tests/guest tests/cmd
	same "$(tail -n 4 <<<"$out")" "$(lines 'FAILED guest-6.1: '{'not ok 2 b','# why','1 tests did not run'} '2 passed, 2 failed, 0 skipped')"
}

@test "tap reports passes, failures and skips" {
	shopt -s extglob
	test=@test
	lines 'teardown() { echo cleaned; }' "$test \"a\" {" true '}' "$test \"b\" {" false true '}' \
		"$test \"c\" {" 'skip why' false '}' >some.bats
	ok tests/tap some.bats
	same "${out// in +([0-9])ms/}" "$(lines 1..3 'ok 1 some.bats: a' 'not ok 2 some.bats: b' '# at some.bats:6' '# cleaned' \
		'ok 3 some.bats: c # skip why')"
}

@test "a failure of kperf or perf is not lost in a pipeline or a substitution, nor a crash anywhere" {
	each_ends 'not ok' 'kperf 1 | cat' 'same "$(kperf 1 text)" text' 'cat <(perf 1)' 'ok eval "kperf 1 | cat"' \
		'same "$(records kperf SAMPLE)" 0' 'kperf 139 || true' 'try "$KPERF" 134' 'may_fail kperf 139 | cat'
	has "$out" "status 1 from: $PWD/kperf 1 text"
}

@test "a failure that the test looks at is allowed, and so is SIGPIPE" {
	each_ends ok 'kperf 1 || true' '(try kperf 129 && same $status 129)' 'may_fail kperf 1 | cat' 'kperf 141 | cat'
}

@test "a comparison with nothing fails, unless it says so" {
	touch empty
	each_ends 'not ok' 'same "$(kperf 0)" "$(perf 0)"' 'has text ""' 'has_line "" ""' 'matches text ""' \
		'lacks "" text' 'same_file "$TOP/empty" "$TOP/empty"' 'same_file <(echo a) <(echo b)' 'empty text'
	each_ends ok 'empty "$(kperf 0)"' 'same_file <(echo a) <(echo a)'
}

@test "a race fails the run, even where the test ignores the status" {
	gcc -xc - -fsanitize=thread -static-libtsan -o build/tsan/kperf <<-'END'
		#include <pthread.h>
		/* ThreadSanitizer keeps a few accesses for each 8 bytes: the wait must not displace the write. */
		long shared, done;
		void *run(void *unused) { shared++; __atomic_store_n(&done, 1, __ATOMIC_RELAXED); return 0; }
		int main(void) {
			pthread_t thread;
			pthread_create(&thread, 0, run, 0);
			while (!__atomic_load_n(&done, __ATOMIC_RELAXED));
			shared++;
			return pthread_join(thread, 0);
		}
	END
	write_tests threads/a.bats '"$KPERF" || true'
	touch tests/unit/{pool,resolve,other}.c
	for name in pool resolve; do script build/tsan/tests/unit/$name 'printf "1..1\nok 1\n"'; done
	run_tests tests/run tests/threads
	totals_are 1 3 1 0
	has "$out" 'ThreadSanitizer: data race'
}
