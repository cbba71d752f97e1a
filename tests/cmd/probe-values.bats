# SPDX-License-Identifier: GPL-2.0-or-later
# Hits and values against the program's own account, for each way of building it in probing.mk.

load ../lib/common
load ../lib/probing

setup() {
	enter_sandbox
	needs_uprobes
}

arguments_agree() { # BUILD
	use "values-$1" values
	values_agree 'scalars=scalars small plain wide colour:u' \
		'cast=scalars u=plain:u32 s=wide:s64 x=plain:x8' \
		'members=members a->id c=a->b.c[2] next=a->next->id a->number a->corners[1].y item=list[3]' \
		'strings=members a->name:string a->tag:string word=words[1]:string user=a->next->name:ustring' \
		'bits=members a->low a->middle a->wide' \
		'crate=by_value crate.third after' \
		'descend=descend depth' \
		"result=descend%return below=\$retval" \
		"named=name_of%return name=\$retval:string"
	right_or_refused 'truth=scalars yes' 'yes.*optimi[sz]ed'
}

lines_agree() { # BUILD
	use "values-$1" values
	values_agree "locals=values.c:$(line_of filled) doubled corner.y text:string visits" \
		"shadow=values.c:$(line_of nested) doubled inner" \
		"odd=values.c:$(line_of odd)" \
		'nested=locals;puts("nested")*' \
		'globals=globals total rounds origin.y' \
		'twin=loop@values-twin.c times rounds'
	counts_agree "loop=values.c:$(line_of loop)"
}

inlines_agree() { # BUILD
	use "values-$1" values
	counts_agree scale=scale "scaled=scale.h:$(line_of scaled scale.h)"
	trace 'scale=scale factor'
	agrees_where_known scale 'factor.*optimi[sz]ed'
	trace 'outline=scale factor' -- --no-inlines
	agrees outline
}

@test "arguments and return values: gcc -O0" {
	arguments_agree gcc-O0
}

@test "arguments and return values: gcc -O2" {
	arguments_agree gcc-O2
}

@test "arguments and return values: gcc -flto" {
	arguments_agree gcc-lto
}

@test "arguments and return values: gcc -gsplit-dwarf" {
	arguments_agree gcc-dwo
}

@test "arguments and return values: clang -O0" {
	arguments_agree clang-O0
}

@test "arguments and return values: clang -O2" {
	arguments_agree clang-O2
}

@test "arguments and return values: clang -flto" {
	arguments_agree clang-lto
}

@test "lines, locals and globals: gcc -O0" {
	lines_agree gcc-O0
}

@test "lines, locals and globals: gcc -O2" {
	lines_agree gcc-O2
}

@test "lines, locals and globals: gcc -flto" {
	lines_agree gcc-lto
}

@test "lines, locals and globals: gcc -gsplit-dwarf" {
	lines_agree gcc-dwo
}

@test "lines, locals and globals: clang -O0" {
	lines_agree clang-O0
}

@test "lines, locals and globals: clang -O2" {
	lines_agree clang-O2
}

@test "lines, locals and globals: clang -flto" {
	lines_agree clang-lto
}

@test "inlined copies: gcc -O0" {
	inlines_agree gcc-O0
}

@test "inlined copies: gcc -O2" {
	inlines_agree gcc-O2
}

@test "inlined copies: gcc -flto" {
	inlines_agree gcc-lto
}

@test "inlined copies: gcc -gsplit-dwarf" {
	inlines_agree gcc-dwo
}

@test "inlined copies: clang -O0" {
	inlines_agree clang-O0
}

@test "inlined copies: clang -O2" {
	inlines_agree clang-O2
}

@test "inlined copies: clang -flto" {
	inlines_agree clang-lto
}

@test "at -O0, the parameter of every inlined copy is right" {
	for build in gcc-O0 clang-O0; do
		use "values-$build" values
		values_agree 'scale=scale factor'
	done
}

@test "FUNC:LINE counts from the line that names the function" {
	use values-gcc-O2 values
	values_agree "shadow=locals:$(($(line_of nested) - $(line_of opening) + 1)) doubled inner"
}

@test "a line in a loop gives the counter of each turn" {
	for build in gcc-O0 clang-O0; do
		use "values-$build" values
		values_agree "loop=values.c:$(line_of loop) i"
	done
}

@test "on every line, a parameter is right or said to be optimised away" {
	for build in gcc-O2 clang-O2; do
		use "values-$build" values
		for line in 2 3 4 5; do
			right_or_refused "early=fading:$line early" 'early.*optimi[sz]ed'
			right_or_refused "late=fading:$line late" 'late.*optimi[sz]ed'
		done
	done
}

@test "a structure that is passed in a register is right or refused" {
	for build in gcc-O0 gcc-O2 clang-O0 clang-O2; do
		use "values-$build" values
		right_or_refused 'point=by_value point.x point.y' 'point.*(register|pieces|optimi[sz]ed)'
	done
}

@test "an array is fetched whole" {
	use values-gcc-O2 values
	values_agree 'array=members c=a->b.c:s16[4]'
}

@test "a floating-point member is given as bits when a type is named" {
	use values-gcc-O2 values
	trace 'raw=members a->ratio:x64'
	same "$(hits raw)" "$(truth raw | sed 's/ negative=[0-9]*//')"
}

@test "\$vars has the parameters and the locals" {
	use values-gcc-O0 values
	trace "all=values.c:$(line_of nested) \$vars"
	same "$status" 0
	for value in seed=2 doubled=-2 inner=9; do has "$(hits all | sed -n 2p) " " $value "; done
}

@test "--merge makes one event of all inlined copies" {
	use values-gcc-O0 values
	trace 'scale factor' -- --merge
	agrees scale
	lacks "$out" scale_1
}

@test "a path may hold spaces" {
	mkdir 'my programs'
	use values-gcc-O2 'my programs/some values'
	values_agree 'descend=descend depth'
}

@test "a global that another file defines is found" {
	use values-gcc-O2 values
	trace 'elsewhere=scale_elsewhere total'
	same "$(hits elsewhere)" "$(truth globals | cut -d' ' -f1,2)"
}

@test "a signed char keeps its sign" {
	use values-gcc-O2 values
	values_agree 'tiny=scalars tiny'
}

@test "a function that starts with a loop is counted once at -O0" {
	for build in gcc-O0 clang-O0; do
		use "values-$build" values
		values_agree 'countdown=countdown left'
	done
}

@test "\$params includes those on the stack" {
	for build in gcc-O0 gcc-O2 gcc-lto clang-O0 clang-O2; do
		use "values-$build" values
		values_agree "many=many \$params"
	done
}
