# SPDX-License-Identifier: GPL-2.0-or-later
# The two scripts of kperf-packaging(1), as they are written.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/staging

# Each script is named by the first word of its second line.
setup() {
	needs_sampling
	enter_sandbox
	mkdir bin
	ln -s "$KPERF" bin/kperf
	awk '/^```sh$/ { getline first; getline; file = "bin/" $2; print first >file }
		/^```$/ { file = "" } file { print >file }' "$TOP/Documentation/kperf-packaging.md"
	chmod +x bin/{package-symbols,perf-gate}
	PATH=$PWD/bin:$PATH
}

@test "the script for a package build leaves a cache and a profile, and fails for a broken package" {
	needs_tool dwz
	install_pages stage
	ok package-symbols "$PWD/stage" out stage/usr/bin/app 20000 20000
	cp stage/usr/bin/app .
	mv stage broken
	ok kperf --buildid-dir out/symbols probe -x app -D 'scan pages'
	ok kperf --buildid-dir out/symbols buildid-cache --list
	has_line "$out" "$(build_id app) /usr/bin/app"
	empty "$(find out/symbols/usr ! -perm -o+r)"
	has "$(source_report -i out/profile.tar.zst)" pages.h
	rm -r broken/usr/lib/debug/.dwz
	try package-symbols "$PWD/broken" out2 broken/usr/bin/app 20000 20000
	same "$status" 2
}

@test "the script for CI passes an equal build, and fails a slower one and one that crashes" {
	cat >work.c <<-'END'
		#include <time.h>
		#define SPIN(until) while (clock() < (until) * 1000) for (volatile int i = 0; i < 100000; i++)
		void steady(void) { SPIN(20); }
		void added(void) { SPIN(20 + MORE); }
		int main(void) { steady(), added(); return MORE < 0; }
	END
	gcc -DMORE=0 -o main work.c && gcc -g -DMORE=0 -o same work.c
	gcc -DMORE=20 -o slow work.c && gcc -DMORE=-1 -o broken work.c
	export GITHUB_STEP_SUMMARY=$PWD/summary
	ok perf-gate ./main ./same
	has "$(<summary)" passed
	try perf-gate ./main ./slow
	same "$status" 2
	# shellcheck disable=SC2016 # those are backticks
	matches "$(<summary)" '`slow` \| `added` .* \*\*\+'
	try perf-gate ./main ./broken
	same "$status" 1
}
