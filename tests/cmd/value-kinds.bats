# SPDX-License-Identifier: GPL-2.0-or-later
# Values that the kernel cannot show by itself: signed bit fields, floats and char arrays.
# shellcheck disable=SC2016 # $params is kperf's

load ../lib/common
load ../lib/probing
load ../lib/values

setup() {
	enter_sandbox
	needs_uprobes
	group=kinds_$BASHPID
	cat >p.c <<-'C'
		#include <math.h>
		#include <string.h>
		struct item {
			unsigned kind : 3;
			int one : 1, step : 9;
			long far : 41;
			float ratio;
			double mass, path[3];
			char code[3], name[16], rows[2][4], wide[1000], secret[8], lone[1], after[8];
			long double huge;
			_Complex float wave;
		} items[] = {
			{ 7, -1, -256, -1099511627776, 0.1f, 0.1 + 0.2, { 100, -0.0, 1e300 }, "abc",
			  "ann\0stale", { "r0r0", "r1" }, .secret = "hunter2", "L", "hunter2" },
			{ 1, 0, 255, 5, -16777216, -1e-7, { INFINITY, NAN, 5e-324 }, "x", "annabel-the-16th" },
			{ 2, 0, -1, 0, 0, 2.5, .name = "bob" },
		};
		struct note { int size; char text[]; } note = { 5, "hello" };
		union { struct old { int size; char text[1]; } old; char room[16]; } old = { .room = "....world" };
		struct pair { short left, right; char tag[3]; };
		struct mixed { int id; float part; };
		#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
		#define CALLED __attribute__((noinline))
		CALLED void look(struct item *it) { KEEP(it); }
		CALLED void maybe(struct item *it) { KEEP(it); }
		CALLED void notes(struct note *new, struct old *old) { KEEP(new); KEEP(old); }
		CALLED void small(struct pair pair, struct mixed mixed) { KEEP(pair.left + pair.right + mixed.id); }
		CALLED double scale(double by, int times, float bias) { KEEP(times); return by * times + bias; }
		struct pair pair = { -3, -300, "xyz" };
		struct mixed mixed = { 1, -2.75f };
		int main(void)
		{
			memset(items[0].wide, 'w', sizeof(items[0].wide));
			for (int i = 0; i < 3; i++)
				look(&items[i]);
			maybe(items), maybe(0);
			notes(&note, &old.old);
			small(pair, mixed);
			return scale(mixed.id * 1.5, 2 * mixed.id, mixed.part) > 1;
		}
	C
}

teardown() { kperf probe -q -d "$group:*" 2>/dev/null || true; }

@test "signed bit fields, floats and full char arrays are as the program sees them" {
	for flags in 'gcc -O0' 'gcc -O2 -gdwarf-2' 'clang -O2'; do
		# shellcheck disable=SC2086
		build $flags
		reads 'look it->kind it->one it->step it->far it->ratio it->mass it->path it->code it->name' \
			'kind=7 one=-1 step=-256 far=-1099511627776 ratio=0.1 mass=0.30000000000000004 path={100,-0,1e+300} code="abc" name="ann"' \
			'kind=1 one=0 step=255 far=5 ratio=-16777216 mass=-1e-07 path={inf,nan,5e-324} code="x" name="annabel-the-16th"' \
			'kind=2 one=0 step=-1 far=0 ratio=0 mass=2.5 path={0,0,0} code="" name="bob"'
	done
}

@test "a type that is given decides between the number and its bits" {
	build gcc -O2
	trace 'look a=it->step:s32 b=it->step:u32 c=it->kind:s8 d=it->ratio:x32'
	same "$(arguments | head -1)" 'a=-256 b=256 c=7 d=0x3dcccccd'
	for member in huge wave; do
		refused probe -x p -D "look it->$member"
		has "$err" 'only float and double'
	done
}

@test "the parts of a register keep their signs and their kinds" {
	build gcc -O2
	reads 'small pair.left pair.right pair.tag mixed.part' 'left=-3 right=-300 tag="xyz" part=-2.75'
}

@test "a floating-point argument is read once it is stored, and refused in its register" {
	for compiler in gcc clang; do
		build $compiler -O0
		reads 'scale $params' 'by=1.5 times=2 bias=-2.75'
	done
	build gcc -O2
	refused probe -x p -D 'scale by'
	has "$err" 'floating-point or vector register'
}

@test "nothing after a char array is stored, however it is asked for" {
	build gcc -O2
	ok kperf record -x p --probe 'look it->wide text=it->wide:string row=it->rows[0] it->lone %ip' -- ./p
	same "$(grep -ac hunter2 perf.data)" 0
	ok kperf script
	wide=$(printf 'w%.0s' {1..1000})
	has "$(arguments | head -1)" "wide=\"$wide\" text=\"$wide\" row=\"r0r0\" lone=\"L\" arg5=0x"
	refused probe -x p -D 'look it->wide it->wide it->wide it->wide'
	has "$err" 'limit of 3072 bytes'
}

@test "a flexible array is a string, and an array behind a null pointer is a fault" {
	build gcc -O2
	reads 'notes new->text old->text' 'text="hello" text_1="world"'
	reads 'maybe it->name' 'name="ann"' 'name="(fault)"'
}

@test "an added event keeps the meaning of its fields for every reader" {
	build gcc -O2
	ok kperf probe -x p "$group:look=look it->step it->mass it->name it->path"
	ok kperf probe -l "$group:*"
	has "$out" 'with step mass name path)'
	ok kperf record -e "$group:look" -- ./p
	ok kperf probe -d "$group:look"
	rm -r p .debug
	ok kperf evlist --trace-fields
	has "$out" 'step,mass,name,path'
	ok kperf report --stdio -s step,mass,name,path
	has_line "$(rows "$out")" '33.33% -256 0.30000000000000004 ann {100,-0,1e+300}'
	has_line "$(rows "$out")" '33.33% 255 -1e-07 annabel-the-16th {inf,nan,5e-324}'
}

@test "perf shows the right value or marked bits, and kperf reads what perf recorded" {
	needs_tool perf
	build gcc -O2
	ok kperf probe -x p "$group:maybe=maybe it->step it->ratio it->code"
	ok kperf record -e "$group:maybe" -- ./p
	ok perf script
	same "$(arguments)" "$(lines 'step=-256 ratio__f32=0x3dcccccd code="abc"' \
		'step=0 ratio__f32=0x0 code="(fault)"')"
	ok perf record -N -e "$group:maybe" -o perfs.data -- ./p
	ok kperf script -i perfs.data
	same "$(arguments | head -1)" 'step=-256 ratio=0.1 code="abc"'
}

@test "a filter compares the values and not their bits" {
	build gcc -O2
	ok kperf probe -x p "$group:look=look it->kind it->step it->ratio it->mass it->name it->code it->path"
	while read -r kinds filter; do
		ok kperf record -e "$group:look" --filter "$filter" -- ./p
		same "$filter: $(kperf script -i perf.data | sed -E 's/.* kind=(.).*/\1/' | tr -d '\n')" "$filter: ${kinds#-}"
	done <<-'END'
		72 step < 0
		12 step >= -1
		71 step != -1
		- step == 511
		7 ratio == 0.1
		12 ratio <= 0
		71 mass > -1 && mass < 1 && kind != 7 || step == -256
		7 name == "ann"
		12 name != "ann"
		71 name ~ "ann*"
		1 name == "annabel-the-16th"
		7 code == "abc"
		- code == "abcd"
	END
	for filter in 'name ~ "*b*"' 'step & 1' 'path > 1'; do
		refused record -e "$group:look" --filter "$filter" -- ./p
		has "$err" "cannot filter $group:look by"
	done
}

@test "a variable whose name looks tagged is a plain number" {
	rm p.c
	build gcc -O0 <<<'int f(int a__f32, int b__c1) { return 0; } int main(void) { return f(-1, 2); }'
	reads 'f $params' 'a__f32_1=-1 b__c1_1=2'
}
