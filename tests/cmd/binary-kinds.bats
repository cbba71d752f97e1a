# SPDX-License-Identifier: GPL-2.0-or-later
# Programs from other linkers and compilers, and with their symbols or DWARF elsewhere or gone.

load ../lib/common
load ../lib/elf
load ../lib/probing

# The frames of each sample in perf.data, innermost first, on one line.
frames() { kperf script -F ip,sym "$@" | awk 'NF { printf "%s ", $2 } END { print "" }' | xargs; }

# The offsets of the probes that a spec makes.
places() { kperf probe -x "$1" -D "$2" | sed -E 's/^[^ ]* [^ ]*:(0x[0-9a-f]+).*/\1/' | xargs; } # FILE SPEC

write_library_user() {
	cat >user.c <<-'C'
		#include <stdlib.h>
		#include <unistd.h>
		volatile int sink;
		__attribute__((noipa)) void inner(int n) { sink += n + getppid(); }
		__attribute__((noipa)) void outer(int n) { inner(n); sink++; }
		int main(void) { void *volatile taken = getuid; outer(4); outer(5); return getuid() + !taken < 0; }
	C
}

@test "the lines of code that the linker dropped are not given to live code" {
	needs_uprobes
	{
		lines 'volatile int sink;' 'void unused(void) {'
		for i in {1..1500}; do echo "sink ^= $i;"; done
		lines '}' '__attribute__((noipa)) void used(void) { sink = 1; sink = 2; sink = 3; sink = 4; }'
		lines 'int main(void) { used(); }'
	} >dropped.c
	for build in '2 bfd' '4 gold' '5 lld' '5 mold'; do
		gcc -O1 -gdwarf-"${build% *}" -fuse-ld="${build#* }" -ffunction-sections -Wl,--gc-sections -o dropped dropped.c
		probes=()
		for offset in 0 10 20 30; do probes+=(--probe "at_$offset=used+$offset"); done
		ok kperf record -x ./dropped "${probes[@]}" -- ./dropped
		ok kperf script -F ip,srcline
		same "$(count "$out" 'dropped.c:1504$')" 4
		for line in 450 500 550 600; do refused probe -x ./dropped -D "dropped.c:$line"; done
	done
}

@test "a .dwp file gives the answers that its .dwo files gave" {
	line=$(line_of filled)
	answers() {
		rm -rf .debug
		kperf probe -x ./values -D 'members a->b.c[2] a->name:string' -D scale -D "values.c:$line doubled" \
			-D 'globals total' -D 'route port packet->id'
		kperf probe -x ./values -L members
		kperf probe -x ./values -V "values.c:$line"
	}
	for build in 'dwp gcc -gdwarf-4' 'llvm-dwp gcc -gdwarf-5' 'llvm-dwp clang -gdwarf-4' 'llvm-dwp clang -gdwarf-5'; do
		rm -f ./*.o values.dwp
		${build#* } -O2 -gsplit-dwarf -c "$SOURCES"/{cross,values,values-twin}.c
		gcc -o values ./*.o
		expected=$(answers)
		at_least "$(count "$expected" ^p:)" 7
		${build%% *} -o values.dwp ./*.dwo
		rm ./*.dwo
		ok answers
		same "$out" "$expected"
	done
}

@test "a report has inlined frames from a .dwp file, but not from that of another build" {
	needs_uprobes
	cat >packed.c <<-'C'
		volatile int sink;
		__attribute__((noipa)) void leaf(void) { sink = VALUE; }
		static inline __attribute__((always_inline)) void NAME(void) { leaf(); sink++; }
		int main(void) { NAME(); }
	C
	gcc -O1 -gdwarf-4 -gsplit-dwarf -DVALUE=2 -DNAME=other -c packed.c
	dwp -o other.dwp packed.dwo
	gcc -O1 -gdwarf-4 -gsplit-dwarf -DVALUE=1 -DNAME=middle -c packed.c
	gcc -o packed packed.o
	dwp -e packed
	rm packed.dwo
	objcopy --compress-debug-sections packed.dwp
	ok kperf record --call-graph dwarf -x ./packed --probe leaf -- ./packed
	matches "$(frames)" '^leaf middle main '
	mv other.dwp packed.dwp
	matches "$(frames)" '^leaf main '
	rm -r .debug
	refused probe -x ./packed -D middle
	has "$err" packed.dwo
}

@test "a debug file alone names samples, whatever linked and whatever stripped the program" {
	needs_uprobes
	write_library_user
	for build in bfd gold lld mold 'lld -no-pie' 'mold -no-pie' 'lld -Wl,-z,max-page-size=65536' 'bfd -Wl,-z,noseparate-code'; do
		# shellcheck disable=SC2086 # a linker and its flags
		gcc -g -O1 -fuse-ld=$build -Wl,--build-id -o full user.c
		cp full user
		ok kperf record -x ./user --probe outer --probe inner -- ./user
		rm user
		objcopy --only-keep-debug full gnu.debug
		llvm-objcopy --only-keep-debug full llvm.debug
		eu-strip -f elfutils.debug full
		for file in gnu llvm elfutils; do
			rm -rf .debug
			kperf buildid-cache --add $file.debug
			same "$build, $file: $(frames)" "$build, $file: outer inner outer inner"
		done
		has "$(kperf script -F ip,srcline)" user.c:4
	done
}

@test "a program without section headers is probed by name, and its stacks are named" {
	needs_uprobes
	write_library_user
	for build in bfd 'gold -Wl,--hash-style=sysv' 'lld -no-pie' mold; do
		# shellcheck disable=SC2086 # a linker and its flags
		gcc -O1 -fomit-frame-pointer -rdynamic -fuse-ld=$build -Wl,--build-id -o full user.c
		llvm-objcopy --strip-sections full bare
		has "$(readelf -S bare)" 'no sections'
		same "$(places ./bare inner)" "$(file_offsets full inner)"
		ok kperf record --call-graph dwarf -x ./bare --probe getppid@plt -- ./bare
		matches "$(frames)" '^getppid@plt inner outer main .* getppid@plt inner outer main '
		cmp bare "$(cache_link "$(build_id full)")/elf"
	done
}

@test "a library without section headers keeps its versions, in 32 bits too" {
	echo 'int puts(const char *); int greet(void) { return puts("hello") + 1; }' >greet.c
	echo 'FIRST { global: greet; local: *; };' >versions
	for bits in 32 64; do
		gcc -m$bits -O1 -shared -fPIC -Wl,--version-script=versions -o full.so greet.c
		llvm-objcopy --strip-sections full.so bare.so
		same "$(places ./bare.so greet@@FIRST)" "$(offset_of full.so greet)"
		same "$(places ./bare.so puts@plt)" "$(file_offsets full.so puts@plt)"
	done
}

@test "mold's stubs are named like any other linker's" {
	needs_uprobes
	write_library_user
	for bits in 32 64; do
		gcc -m$bits -g -O1 -fuse-ld=mold -Wl,--build-id -o user user.c
		strip -o stripped user
		for file in ./user ./stripped; do
			same "$(places $file getppid@plt)" "$(offset_of user "getppid\$plt")"
			same "$(places $file getuid@plt)" "$(offset_of user "getuid\$pltgot")"
		done
	done
	lacks "$(kperf probe -x ./user -F)" '$'
	ok kperf record -x ./user --probe getppid@plt --probe getuid@plt -- ./user
	same "$(frames)" 'getppid@plt getppid@plt getuid@plt'
	objcopy --only-keep-debug user user.debug
	rm -r user .debug
	kperf buildid-cache --add user.debug
	same "$(frames)" 'getppid@plt getppid@plt getuid@plt'
}

@test "OCaml's functions go by the names in their source" {
	needs_uprobes
	needs_tool ocamlopt
	cat >shop.ml <<-'ML'
		let[@inline never] price n =
		  n * 3
		let[@inline never] ( +! ) a b = a + b
		let () = for i = 1 to 4 do print_int (price i +! 1) done
	ML
	ocamlopt -g -o shop shop.ml
	ok kperf record -x ./shop --probe Shop.price -- ./shop
	matches "$(frames)" '^(Shop\.price_[0-9]+ ?){4}$'
	matches "$(frames --no-demangle)" '^camlShop(__|\.)price_'
	has "$(kperf probe -x ./shop -F)" 'Shop.+!_'
	program=./shop listed_names_are_probed '^Shop\.[pe]' 2
	same "$(places ./shop '"Shop.+!"')" "$(places ./shop "$(nm shop | grep -o 'camlShop.*21_[0-9]*$')")"
}

@test "a stripped cgo program has the places of the whole one" {
	needs_tool go-recent
	cat >mixed.go <<-'GO'
		package main

		// int half(int n) { return n / 2; }
		import "C"

		//go:noinline
		func reduce(n int) int { return int(C.half(C.int(n))) }

		func main() { println(reduce(8)) }
	GO
	GOCACHE=$FIXTURES/../go-cache CC=gcc CGO_ENABLED=1 go-recent build -ldflags=-linkmode=external -o full mixed.go
	strip -o stripped full
	llvm-objcopy --strip-sections full bare
	for spec in main.reduce runtime.mallocgc main.reduce%return; do
		expected=$(places ./full $spec)
		matches "$expected" ^0x
		same "$(places ./stripped $spec)" "$expected"
		same "$(places ./bare $spec)" "$expected"
	done
}

@test "Zig's own back end: functions, lines, variables and inlined frames" {
	needs_uprobes
	needs_tool zig
	echo 'pub var sum: i64 = 77;' >other.zig
	cat >shop.zig <<-'ZIG'
		const other = @import("other.zig");
		var sum: i64 = 0;
		fn add(comptime T: type, n: T) void {
		    sum += n;
		}
		inline fn charge(n: i64) void {
		    add(i64, n);
		}
		fn sell(n: i64) void {
		    if (n > 3) {
		        charge(n * 10);
		    }
		}
		pub fn main() void {
		    other.sum += 1;
		    for (2..6) |n| sell(@intCast(n));
		    add(i32, 1);
		}
	ZIG
	ZIG_GLOBAL_CACHE_DIR=$FIXTURES/../zig-cache zig build-exe -fno-llvm shop.zig
	ok kperf probe -x ./shop -L shop.add
	same "$(rows "$out" | tail -n +2)" "$(lines '0 fn add(comptime T: type, n: T) void {' '1 sum += n;' '}')"
	matches "$(kperf probe -x ./shop -V shop.zig:11)" $'i64\tn'
	ok kperf trace -x ./shop --probe 'sold=shop.zig:11 n sum' --probe 'added=shop.add' --probe charge -- ./shop
	same "$(hits sold)" "$(lines '> n=4 sum=0' '> n=5 sum=40')"
	same "$(count "$(hits added)") $(count "$(hits charge)")" '3 2'
	ok kperf record --call-graph dwarf -x ./shop --probe add@shop.zig:1 -- ./shop
	matches "$(kperf script -F ip,sym,srcline | xargs)" 'shop.zig:4 [0-9a-f]+ charge shop.zig:7 \(inlined\) [0-9a-f]+ shop.sell shop.zig:11 '
}

@test "Zig: code that only inherits a line is not counted as that line, with either back end" {
	needs_uprobes
	needs_tool zig
	cat >paths.zig <<-'ZIG'
		var sum: i64 = 0;
		inline fn fee() i64 {
		    sum += 1;
		    return 2;
		}
		fn sort(n: usize) void {
		    switch (n) {
		        1 => sum += fee(),
		        2, 3 => sum += 5,
		        else => {},
		    }
		    if (n > 4) {
		        sum += 7;
		    }
		}
		pub fn main() void {
		    for (0..9) |n| sort(n);
		}
	ZIG
	for back_end in -fno-llvm -fllvm; do
		ZIG_GLOBAL_CACHE_DIR=$FIXTURES/../zig-cache zig build-exe $back_end paths.zig
		ok kperf trace -x ./paths --probe fee=paths.zig:3 --probe one=paths.zig:8 --probe two=paths.zig:9 \
			--probe late=paths.zig:13 -- ./paths
		same "$(for event in fee one two late; do count "$(hits $event)"; done | xargs)" '1 1 2 4'
	done
}
