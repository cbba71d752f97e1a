# SPDX-License-Identifier: GPL-2.0-or-later
# The ways of writing a probe that perf's users know. Each gives the probe of its plain form.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	cat >'a+b=c@d.c' <<-'C'
		int total;
		int scale(short by, int *list)
		{
			total = list[0] * by;
			if (total > 9 && by != 2)
				total += scale(1, list + 1);
			total++;
			return total;
		}
	C
	echo 'ONE { global: scale; };' >versions
	gcc -g -shared -fPIC -Wl,--version-script=versions -o lib.so 'a+b=c@d.c'
}

# A definition without its event's name.
probe() { kperf probe "$@" | cut -d' ' -f2-; }

means() { # SPEC PLAIN_SPEC
	local plain
	plain=$(probe -x ./lib.so -D "$2")
	has "$plain" lib.so:0x
	same "$1: $(probe -x ./lib.so -D "$1")" "$1: $plain"
}

@test "a backslash protects the signs in a file's name, and may precede a version" {
	means 'a\+b\=c\@d.c:5' scale:3
	means 'named=a\+b\=c\@d.c:5 by' 'scale:3 by'
	means 'scale@a\+b\=c\@d.c:3' scale:3
	means 'scale@a\+b\=c\@d.c+4' scale+4
	means 'scale\@ONE' scale
	means 'scale\@\@ONE' scale
	means 'scale\@ONE%return' scale%return
	ok kperf probe -x ./lib.so -L 'a\+b\=c\@d.c:4+2'
	same "$(count "$out" total)" 2
	refused probe -x ./lib.so -D 'scale\@TWO'
	has "$err" 'it has ONE'
}

@test "a pattern may have spaces, and arguments may follow it" {
	means 'scale;total=*' scale:2
	means 'scale;total = list*' scale:2
	means 'scale;total\ =\ list* by' 'scale:2 by'
	means 'scale;"total = list*" by' 'scale:2 by'
	means 'scale;if (total > 9 && by != 2) by n = list[1]' 'scale:3 by n=list[1]'
	means 'scale;total += scale(1, list + 1); by' 'scale:4 by'
	means 'scale;total\+\+\; r=%ax' 'scale:5 r=%ax'
	means 'scale;return total;' scale:6
	means 'a\+b\=c\@d.c;return tot*' scale:6
	refused probe -x ./lib.so -D 'scale;total -= *'
	has "$err" "matches 'total -= *'"
}

@test "a type without a size keeps the value's own" {
	means 'scale a=by:u b=by:x c=list[0]:s' 'scale a=by:u16 b=by:x16 c=list[0]:s32'
}

@test "an absolute path before the spec is the target" {
	plain=$(probe -x ./lib.so -D 'scale by')
	same "$(probe "$PWD/lib.so" -D 'scale by')" "$plain"
	same "$(probe --target-ns $$ "$PWD/lib.so" -D 'scale by')" "/proc/$$/root$plain"
	same "$(kperf probe "$PWD/lib.so" -F)" "$(kperf probe -x ./lib.so -F)"
	refused probe "$PWD/absent" scale
	has "$err" "$PWD/absent"
	misused probe "$PWD/lib.so"
	needs_uprobes
	ok kperf probe -n "$PWD/lib.so" scale by
	has "$out$err" "probe_lib:scale"
}
