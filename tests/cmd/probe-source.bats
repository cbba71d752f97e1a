# SPDX-License-Identifier: GPL-2.0-or-later
# -L, -V, refusals and arm64: what probe reads from DWARF. No probe is placed.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	use values-gcc-O0 values
}

# The variables that -V printed, as "TYPE NAME".
variables() { rows "$out" | grep -v '^Available\|^@'; }

@test "-L numbers a function's lines from its start, where they can be probed" {
	ok kperf probe -x ./values -L locals
	matches "$out" '^<locals@.*/values\.c:0>'
	start=$(($(line_of opening) - 1))
	has_line "$(rows "$out")" "$(($(line_of filled) - start)) puts(\"filled\"); /* at: filled */"
	has_line "$(rows "$out")" '/* at: comment */'
	lacks "$out" 'void globals'
}

@test "-L takes a range of a file's lines" {
	line=$(line_of filled)
	for range in "$line-$((line + 1))" "$line+2"; do
		ok kperf probe -x ./values -L "values.c:$range"
		has_line "$(rows "$out")" "$line puts(\"filled\"); /* at: filled */"
		has "$out" 'printf("locals'
		same "$(count "$out")" 3
	done
}

@test "-L shows an inline function from its header" {
	ok kperf probe -x ./values -L scale
	has "$out" scale.h
	has_line "$(rows "$out")" '3 puts("scaled"); /* at: scaled */'
}

@test "the lines that -L numbers are those that can be probed" {
	for build in gcc-O0 gcc-O2 clang-O2; do
		use "values-$build" values
		ok kperf probe -x ./values -L locals
		numbered=$(rows "$out" | grep -oE '^[0-9]+')
		at_least "$(count "$numbered")" 8
		probed=$(for line in {0..21}; do
			if may_fail kperf probe -x ./values -D "locals:$line" &>/dev/null; then echo "$line"; fi
		done)
		same "$probed" "$numbered"
	done
}

@test "-s finds a source tree that has moved" {
	mkdir -p 'old/src'
	cp "$SOURCES/cross.c" old/src
	(cd old && gcc -g -shared -fPIC -o ../moved.so src/cross.c)
	mv old 'new tree'
	refused probe -x ./moved.so -L route
	has "$err" cross.c
	matches "$err" ' -s|--source'
	ok kperf probe -x ./moved.so -s 'new tree' -L route
	has_line "$(rows "$out")" '2 sink = packet->id;'
}

@test "a line without code is refused with the nearest that have some" {
	line=$(line_of comment)
	refused probe -x ./values -D "values.c:$line"
	has "$err" "$((line + 1))"
	refused probe -x ./values -D values.c:9999
	refused probe -x ./values -D locals:200
}

@test "an unknown file, a pattern that matches nothing and a misspelt inline are refused" {
	refused probe -x ./values -D nowhere.c:10
	has "$err" nowhere.c
	refused probe -x ./values -D 'locals;no_such_text'
	has "$err" no_such_text
	refused probe -x ./values -D locals@values-twin.c
	has "$err" locals
	use shapes-clang
	refused probe -x "$program" -D geo::Shape::nudeg
	has "$err" geo::Shape::nudge
}

@test "FUNC@FILE picks one of two static functions" {
	ok kperf probe -x ./values -D loop
	both=$(cut -d' ' -f2 <<<"$out" | sort)
	same "$(count "$both")" 2
	same "$(for file in values.c probing/values-twin.c; do
		kperf probe -x ./values -D "loop@$file" | cut -d' ' -f2
	done | sort)" "$both"
}

@test "-V lists parameters with their types" {
	for build in gcc-O0 gcc-O2 gcc-lto clang-O0 clang-O2; do
		use "values-$build" values
		ok kperf probe -x ./values -V members
		has "$out" 'Available variables at members'
		for variable in 'node_t ?\* ?a' 'int ?\* ?list' 'char ?\*\* ?words'; do
			same "$(count "$(variables)" "$variable\$")" 1
		done
	done
}

@test "-V follows the scopes of a line" {
	ok kperf probe -x ./values -V "values.c:$(line_of filled)"
	has_line "$(variables)" 'struct point corner'
	has_line "$(variables)" 'int seed'
	lacks "$out" inner
	ok kperf probe -x ./values -V "values.c:$(line_of nested)"
	same "$(count "$(variables)" 'int inner$')" 1
}

@test "--externs adds the globals" {
	ok kperf probe -x ./values -V descend
	lacks "$out" total
	ok kperf probe -x ./values -V descend --externs
	same "$(count "$(variables)" ' (total|origin|depth)$')" 3
}

@test "a variable that is optimised away is said to be, and -V does not offer it" {
	use values-gcc-O2 values
	place=values.c:$(line_of faded)
	refused probe -x ./values -D "$place early"
	matches "$err" 'early.*optimi[sz]ed'
	ok kperf probe -x ./values -V "$place"
	has_line "$(variables)" 'int late'
	same "$(count "$(variables)" '^int early$')" 0
}

@test "a signed bit field and a floating-point value are tagged unless a type is named" {
	ok kperf probe -x ./values -D 'members a->negative a->ratio'
	matches "$out" ' negative__s[0-9]+=.* ratio__f64=.*:x64$'
	ok kperf probe -x ./values -D 'members a->negative:u8 a->ratio:x64'
	matches "$out" ' negative=.* ratio=.*:x64$'
}

@test "an argument that does not fit the program's types is refused by name" {
	for pair in 'nothing nothing' 'a->nmae name' 'a->id->x id' 'a->id[1] id' 'a->b.c[x] x'; do
		try kperf probe -x ./values -D "members ${pair% *}"
		matches "$status" '^(1|129)$'
		has "$err" "${pair#* }"
		empty "$out"
	done
}

@test "\$retval has the function's type, and needs %return" {
	ok kperf probe -x ./values -D "descend%return \$retval"
	matches "$out" '^p:probe_values/descend__return .* retval=%ax:s32$'
	try kperf probe -x ./values -D "descend \$retval"
	differs "$status" 0
	has "$err" %return
}

@test "a function that is only ever inlined has returns, but no result to read" {
	use shapes-clang
	ok kperf probe -x "$program" -D 'geo::Shape::nudge%return'
	refused probe -x "$program" -D "geo::Shape::nudge%return \$retval"
	has "$err" inline
}

@test "arm64: arguments are in that machine's registers" {
	use arm64-O2 cross
	ok kperf probe -x ./cross -D 'route port packet->sizes[2] packet->label:string'
	same "$out" "p:probe_cross/route $PWD/cross:$(offset_of cross route) port=%x1:s32 sizes=+16(%x0):s32 label=+0(+24(%x0)):string"
	ok kperf probe -x ./cross -D 'nine h i'
	same "${out#* }" "$PWD/cross:$(offset_of cross nine) h=%x7:s64 i=+0(%sp):s64"
	ok kperf probe -x ./cross -D "route%return \$retval"
	matches "$out" '^p:probe_cross/route__return .* retval=%x0:s32$'
}

@test "arm64: at -O0, a parameter is in its register at the entry or on the stack later" {
	use arm64-O0 cross
	entry=$(offset_of cross route)
	ok kperf probe -x ./cross -D 'route:2 port'
	matches "$out" ':(0x[0-9a-f]+) port=\+4\(%sp\):s32$'
	same $((BASH_REMATCH[1] - entry)) 12
	later=${out#*cross:}
	ok kperf probe -x ./cross -D 'route port'
	[[ ${out#*cross:} == "$later" ]] || same "${out#*cross:}" "$entry port=%x1:s32"
}
