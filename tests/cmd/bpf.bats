# SPDX-License-Identifier: GPL-2.0-or-later
# BPF sources and objects that are refused before anything is loaded.

load ../lib/common
load ../lib/probing

# Writes prog.c, with one program in this section.
program_in() { # SECTION [LINE...]
	needs_tool clang
	lines '#include <linux/bpf.h>' '#include <bpf/bpf_helpers.h>' "${@:2}" \
		"SEC(\"$1\") int f(void *ctx) { return 1; }" >prog.c
}

@test "an unknown key is pointed at, with the valid ones" {
	program_in 'force=no;inline=no;func=vfs_write'
	for command in record trace; do
		refused "$command" -e prog.c -- touch ran
		has "$err" "unknown key 'inline'; the valid ones are exec, module, inlines and force"
		has "$err" "$(lines '  force=no;inline=no;func=vfs_write' '           ^')"
	done
	absent ran
	absent perf.data
}

@test "so is a bad value" {
	program_in 'inlines=maybe;func=vfs_write'
	refused record -e prog.c -- true
	has "$err" 'yes, no, true, false, on, off, 1 and 0'
	has "$err" "$(lines '  inlines=maybe;func=vfs_write' '          ^')"
}

@test "a section of another kind gets the forms that work" {
	program_in fentry/vfs_write
	refused record -e prog.c -- true
	matches "$err" "prog.c: section 'fentry/vfs_write': expected .*kprobe/FUNC"
}

@test "a place that is not there is reported as probe reports it" {
	use calls
	program_in 'exec=./calls;func=step_dad'
	refused record -e prog.c -- true
	has "$err" "did you mean 'step_add'"
	program_in 'exec=./gone;func=main'
	refused record -e prog.c -- true
	matches "$err" 'gone.*No such file'
}

@test "an object without programs says where they go" {
	needs_tool clang
	lines 'int lonely = 1;' >data.c
	refused record -e data.c -- true
	has "$err" 'no programs'
	lines 'int f(void *ctx) { return 1; }' >bare.c
	refused record -e bare.c -- true
	has "$err" 'SEC("func=vfs_write")'
}

@test "clang's diagnostics reach the user" {
	program_in func=vfs_write 'int broken = undeclared;'
	refused record -e prog.c -- true
	matches "$err" "prog.c:3:[0-9]+: error: .*'undeclared'.*prog.c does not compile"
}

@test "a missing clang is named, with the ways out" {
	: >prog.c
	refused record --clang-path ./no-clang -e prog.c -- true
	matches "$err" "'./no-clang' was not found.*package clang.*--clang-path.*\.o file"
	try env PATH=/nowhere "$KPERF" record -e prog.c -- /bin/true
	same "$status" 1
	has "$err" "'clang' was not found"
}

@test "the compiler gets flags and the file's name as they are, with no shell" {
	# shellcheck disable=SC2016 # nothing may expand them
	local name='-a, $(touch b).c' flag='-DC=$HOME;*'
	: >"./$name"
	lines '#!/bin/sh' 'printf "%s\n" "$@" >arguments' 'exit 1' >'my clang'
	chmod +x 'my clang'
	refused record --clang-path './my clang' -e "$name" --clang-opt "-DA '-DB=two words'" \
		--clang-opt "$flag" -- true
	has "$(<arguments)" "$(lines -DA '-DB=two words' "$flag")"
	has_line "$(<arguments)" "./$name"
	absent b
}

@test "clang's options need a program" {
	misused record --clang-opt -DA -e cpu-clock -- true
	has "$err" '-e FILE.c'
}

@test "a file that is no BPF object is refused" {
	lines 'some text' >text.o
	: >empty.o
	cp "$FIXTURES/calls" native.o
	for file in text.o empty.o native.o; do
		refused record -e "$file" -- true
		has "$err" "$file is not a BPF object"
	done
	for file in gone.o gone.c; do
		refused record -e "$file" -- true
		matches "$err" "$file.*No such file"
	done
}

@test "old-style maps are refused with a rewrite that compiles" {
	program_in 'wrong=1;func=vfs_write' 'struct old { unsigned type, key, value, entries, flags; };' \
		'struct old SEC("maps") flip = { BPF_MAP_TYPE_ARRAY, 4, 8, 1 };' \
		'struct old SEC("maps") seen = { BPF_MAP_TYPE_HASH, 8, 16, 99, BPF_F_NO_PREALLOC };'
	refused record -e prog.c -- true
	has "$(rows "$err")" "$(lines 'struct {' '__uint(type, BPF_MAP_TYPE_HASH);' '__uint(key_size, 8);' \
		'__uint(value_size, 16);' '__uint(max_entries, 99);' '__uint(map_flags, 1);' '} seen SEC(".maps");')"
	has "$err" '} flip SEC(".maps");'
	program_in 'wrong=1;func=vfs_write' "${err#*like this:}"
	refused record -e prog.c -- true
	has "$err" "unknown key 'wrong'"
}

@test "maps that were compiled without -g are refused with the flag" {
	program_in 'wrong=1;func=vfs_write' 'struct { __uint(type, BPF_MAP_TYPE_ARRAY); } flip SEC(".maps");'
	refused record --clang-opt -g0 -e prog.c -- true
	has "$err" 'compile it with -g'
}
