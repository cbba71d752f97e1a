# SPDX-License-Identifier: GPL-2.0-or-later
# Wherever the DWARF is kept, and whatever state the name index is in, the answers are the same.
# probe-values.bats shows that they are right.

load ../lib/common
load ../lib/elf
load ../lib/probing

definitions() {
	kperf probe -x ./values -D 'members a->b.c[2] a->name:string' -D scale -D "values.c:$line doubled" \
		-D 'globals total'
}

setup() {
	enter_sandbox
	use values-gcc-O2 values
	line=$(line_of filled)
	expected=$(definitions)
	at_least "$(count "$expected")" 7
	rm -rf .debug
	index=$HOME/.debug/.kperf/index/$(build_id values)
}

answers_are_the_same() {
	ok definitions
	same "$out" "$expected"
}

split_off() {
	objcopy --only-keep-debug values values.debug
	strip values
}

@test "a debug link is followed, beside the program and in .debug" {
	split_off
	objcopy --add-gnu-debuglink=values.debug values
	answers_are_the_same
	rm -rf .debug
	mkdir .debug
	mv values.debug .debug
	answers_are_the_same
}

@test "the debug file of another build is not used" {
	split_off
	objcopy --add-gnu-debuglink=values.debug values
	objcopy --only-keep-debug "$FIXTURES/values-gcc-O0" values.debug
	refused probe -x ./values -D 'members a'
	matches "$err" 'values\.debug.*build'
}

@test "the build-id cache has the DWARF of a program that was stripped since" {
	ok kperf buildid-cache --add ./values
	strip values
	answers_are_the_same
}

@test "a failure lists the places that were tried" {
	id=$(build_id values)
	strip -g values
	for query in '-Dmembers a' "-Dvalues.c:$line" -Lmembers -Vmembers; do
		refused probe -x ./values "${query:0:2}" "${query:2}"
		has "$err" "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
		has "$err" "$HOME/.debug"
		matches "$err" 'package|-g'
	done
}

@test "sections compressed with zlib, in both formats" {
	for format in zlib-gabi zlib-gnu; do
		objcopy --compress-debug-sections=$format "$FIXTURES/values-gcc-O2" values
		matches "$(readelf -tW values)" 'ZLIB|\.zdebug_info'
		rm -rf .debug
		answers_are_the_same
	done
}

@test "sections compressed with zstd" {
	objcopy --compress-debug-sections=zstd values || skip 'this objcopy has no zstd'
	has "$(readelf -tW values)" ZSTD
	answers_are_the_same
}

share_with_dwz() {
	needs_tool dwz
	cp values sibling
	dwz -m common.debug -M "$1" values sibling
	has "$(readelf -SW values)" .gnu_debugaltlink
}

@test "a dwz file is found by a relative path" {
	share_with_dwz common.debug
	answers_are_the_same
}

@test "a dwz file is found by an absolute path, and named when it is gone" {
	share_with_dwz "$PWD/common.debug"
	answers_are_the_same
	rm -r common.debug .debug
	refused probe -x ./values -D 'members a->id'
	has "$err" common.debug
}

@test "a .dwo file is read, and named when it is gone" {
	needs_tool clang
	for compiler in 'gcc -gdwarf-4' 'clang -gdwarf-5'; do
		$compiler -O2 -gsplit-dwarf -fPIC -c "$SOURCES/cross.c"
		gcc -shared -Wl,--build-id -o split.so cross.o
		ok kperf probe -x ./split.so -D 'route port packet->id'
		same "${out#*.so:}" "$(offset_of split.so route) port=%si:s32 id=+0(%di):s64"
		rm cross.dwo
		refused probe -x ./split.so -D 'route port'
		has "$err" cross.dwo
	done
}

@test "MiniDebugInfo gives the functions of a stripped program" {
	offset=$(offset_of values descend)
	objcopy --only-keep-debug values mini
	strip -g mini
	xz mini
	strip values
	refused probe -x ./values -D descend
	objcopy --add-section .gnu_debugdata=mini.xz values
	ok kperf probe -x ./values -D descend
	same "$out" "p:probe_values/descend $PWD/values:$offset"
}

@test "the index is made once, and again when it is missing" {
	answers_are_the_same
	inode=$(stat -c %i "$index")
	answers_are_the_same
	same "$(stat -c %i "$index")" "$inode"
	rm "$index"
	answers_are_the_same
	exists "$index"
}

@test "an index that is empty, cut short or foreign is rebuilt" {
	answers_are_the_same
	cp "$index" good
	: >empty
	head -c $(($(stat -c %s good) / 2)) good >half
	cp "$FIXTURES/values-gcc-O0" other
	ok kperf probe -x ./other -D scale
	for bad in empty half other "${index%/*}/$(build_id other)"; do
		cp --remove-destination "$bad" "$index"
		answers_are_the_same
		same_file "$index" good
	done
}

@test "damage anywhere in the index does not change an answer" {
	answers_are_the_same
	cp "$index" good
	size=$(stat -c %s good)
	for ((at = 0; at < size; at += size / 40 + 1)); do
		cp --remove-destination good "$index"
		printf '\x55\xaa\x55\xaa\x55\xaa\x55\xaa' | dd of="$index" bs=1 seek=$at conv=notrunc status=none
		echo "damaged at $at of $size"
		answers_are_the_same
	done
}

@test "an index is stale once dwz has rewritten the same build" {
	answers_are_the_same
	share_with_dwz common.debug
	answers_are_the_same
}

@test "a cache that cannot be written is no obstacle" {
	touch .debug
	answers_are_the_same
}

@test "programs without a build-id do not share an index" {
	objcopy -R .note.gnu.build-id values
	objcopy -R .note.gnu.build-id "$FIXTURES/values-gcc-O0" other
	ok kperf probe -x ./other -D scale
	answers_are_the_same
}
