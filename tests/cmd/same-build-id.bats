# SPDX-License-Identifier: GPL-2.0-or-later
# Different files that have one build-id.

load ../lib/common
load ../lib/probing

ID=5eed5eed5eed5eed5eed5eed5eed5eed5eed5eed

setup() {
	enter_sandbox
	needs_uprobes
	cat >farm.c <<-'C'
		volatile int crop;
		static inline __attribute__((always_inline)) void sow(int seeds) { crop += seeds; }
		#line LINE
		__attribute__((noipa)) static void NAME(int seeds) { __asm__(".fill " GAP ", 1, 0x90"); sow(seeds); }
		int main(void) { NAME(3); }
	C
}

build() { # FILE NAME [GAP [LINE [FLAG...]]]
	gcc -g -O1 -DNAME="$2" -DGAP="\"${3:-1}\"" -DLINE="${4:-10}" "-Wl,--build-id=0x$ID" farm.c -o "$1" "${@:5}"
}

separate() { objcopy --only-keep-debug "$1" "$1.debug" && objcopy -S --add-gnu-debuglink="$1.debug" "$1"; }
record() { ok kperf record -o "$2.data" -x "./$1" --probe "$2" "${@:3}" -- "./$1"; } # FILE FUNCTION OPTION...

named() { # FUNCTION: its recording has its name
	ok kperf script -i "$1.data" -F ip,sym
	matches "$out" "^ *[0-9a-f]+ $1$"
}

same_as_without_cache() { # FILE SPEC
	ok kperf probe -x "./$1" -D "$2"
	same "$out" "$(PERF_BUILDID_DIR=/dev/null kperf probe -x "./$1" -D "$2")"
}

@test "each has its own index, which is kept" {
	build a rye 1
	build b oat 2
	same_as_without_cache a sow
	same_as_without_cache b sow
	same_as_without_cache a sow
	ok kperf probe -v -x ./a -D sow
	err_lacks Indexing
}

@test "builds at one path keep their names and lines in their recordings, and in archives" {
	build app rye 1 10 && record app rye
	build app oat 1 20 && record app oat
	build app hop 40 30 && record app hop
	build app rye 1 40 && ok kperf record -o moved.data -x ./app --probe rye ./app
	rm app
	for name in rye oat hop; do named $name; done
	has "$(kperf script -i rye.data -F ip,srcline)" farm.c:10
	has "$(kperf script -i moved.data -F ip,srcline)" farm.c:40
	ok kperf buildid-cache --list
	same "$(count "$out" "^$ID $PWD/app$")" 4
	ok kperf archive -o oat.tar oat.data
	ok kperf buildid-cache --purge app
	empty "$(kperf buildid-cache --list)"
	tar -xf oat.tar -C .debug
	exists ".debug/.build-id/5e/${ID:2}/elf"
	named oat
	lacks "$(kperf script -i rye.data -F ip,sym)" oat
}

@test "what was not cached is not named after the file that has its path now" {
	build app rye && record app rye -N
	named rye
	build app oat
	lacks "$(kperf script -i rye.data -F ip,sym)" oat
}

@test "nor is a second build at one path in one recording" {
	build app rye 100000
	build next oat 100000
	ok kperf record -e page-faults -c 1 -- sh -c './app; sleep 0.3; mv next app; ./app'
	ok kperf script -F pid,ip,sym
	same "$(awk '$3 == "main" || $3 == "rye" { print $1 }' <<<"$out" | sort -u | wc -l)" 1
}

@test "stripped files pair up with their own debug files" {
	build a rye && separate a && record a rye
	build b oat && separate b && record b oat
	build c hop 40 && cp c c.full && strip c
	refused probe -x ./c -D rye
	ok kperf buildid-cache --add c.full
	record c hop
	rm a b c ./*.debug c.full
	for name in rye oat hop; do named $name; done
}

@test "a copy without its local symbols, or changed by patchelf, still pairs up" {
	needs_tool patchelf
	build full rye 1 10 -no-pie
	objcopy -g -x full few
	objcopy -S full patched
	patchelf --set-rpath "/$(printf '%05000d' 0)" patched
	ok kperf probe --cache -x ./full -D 'crop=rye'
	ok kperf probe -x ./few -D 'sow seeds'
	ok kperf probe -x ./patched -D rye
	differs "${out##*:}" "$(offset_of full rye)"
	refused probe -x ./patched -D %crop
	record patched rye
	rm patched
	named rye
}

@test "a cached probe serves a stripped copy, and no other file" {
	build a rye 1 && build b oat 40
	ok kperf probe --cache -x ./a -D 'seed=sow'
	ok kperf probe --cache -x ./b -D 'grain=sow'
	local wanted=${out##*:}
	strip b -o bare
	ok kperf probe -x ./bare -D %grain
	same "${out##*:}" "$wanted"
	refused probe -x ./bare -D %seed
	ok kperf probe --cache -x ./b --list
	lacks "$out" seed
	ok kperf buildid-cache --remove bare
	ok kperf probe -x ./a -D %seed
}
