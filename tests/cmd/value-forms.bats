# SPDX-License-Identifier: GPL-2.0-or-later
# Structs, enums, errors, casts, addresses, the running task and strings that have a length.
# shellcheck disable=SC2016 # $params and $retval are kperf's

load ../lib/common
load ../lib/probing
load ../lib/values

FIRST='{id=1,at={x=2,y=-3},color=GREEN,sign=-2,level=HIGH,code=258,low=2,name="first",ratio=0.5,ends={{x=4,y=5},{x=6,y=7}}}'
SECOND='{id=2,at={x=0,y=9},color=77,sign=3,level=LOW,code=-1,low=-1,name="second",ratio=-1,ends={{x=0,y=0},{x=0,y=0}}}'
C_BUILDS=(kinds-{gcc,clang}-O{0,2})

setup() {
	enter_sandbox
	needs_uprobes
	group=forms_$BASHPID
}

teardown() { kperf probe -q -d "$group:*" 2>/dev/null || true; }

@test "structs are shown whole and enums by name, wherever they are passed or returned" {
	for build in "${C_BUILDS[@]}"; do
		use "$build" kinds
		trace 'paint $params' 'by_value $params' 'on_stack job' 'submit *job' 'get_*%return $retval'
		same "$status" 0
		shows paint color={RED,BLUE,NO_COLOR,77}' size=HUGE_SIZE'
		shows by_value 'point={x=1,y=-2} span={from=-5,step=6,tag="ab"}'
		shows on_stack "job=$FIRST"
		shows submit "job=$FIRST" "job=$SECOND"
		shows get_point 'retval={x=1,y=-2}'
		shows get_span 'retval={from=-5,step=6,tag="ab"}'
		shows get_mixed 'retval={weight=?,count=7}'
		shows get_job "retval=$FIRST"
		shows get_color retval=BLUE
	done
	refused probe -x kinds -D 'main wide'
	has "$err" 'too many members to be shown whole'
}

@test "an error has its name beside its number, and a count that is returned has none" {
	use kinds-gcc-O2 kinds
	trace 'fail error:errno raw=%di:errno' 'attempt%return $retval a=$retval:errno b=$retval:+errno'
	shows fail 'error=16 (EBUSY) raw=16 (EBUSY)' 'error=-2 (ENOENT) raw=-2 (ENOENT)' 'error=0 raw=0'
	same "$(shown attempt | sort)" "$(lines 'retval=-11 a=-11 (EAGAIN) b=-11 (EAGAIN)' \
		'retval=-5000 a=-5000 b=-5000' 'retval=2 a=2 b=2 (ENOENT)')"
}

@test "casts give a type to a pointer, a register or a number" {
	for build in kinds-gcc-O0 kinds-clang-O2; do
		use "$build" kinds
		reads 'opaque ((struct job *)data)->at (const job_t *) data->color n=(struct job*)%di->name c=(enum color)*(int *)data u=(unsigned char)((job_t *)data)->code' \
			'at={x=2,y=-3} color=GREEN n="first" c=1 u=0x2' 'at={x=0,y=9} color=77 n="second" c=2 u=0xff'
		reads 'submit y=((struct point *)&job->at)->y z=((struct point *)job)->y' 'y=-3 z=2' 'y=9 z=0'
	done
	strip kinds -K opaque
	reads 'opaque id=*(int *)%di y=((int32_t *)%di)[2]' 'id=1 y=-3' 'id=2 y=9'
}

@test "a cast gives what it gives in C, or is refused" {
	build gcc -O0 <<-'C'
		struct bits { unsigned wide:12; int low:5; unsigned long big:40; unsigned tall:15; };
		enum color { RED = 1, NONE = -1, FAR = 258 } color;
		_Bool flag;
		void take(struct bits *b, unsigned char u, signed char s, int i) {}
		int main(void) {
			struct bits b = { 0xabc, -2, 0x1234567890, 0x7f80 };
			take(&b, 255, -1, 256);
			take(&b, 2, 1, 0);
		}
	C
	line='a=0xbc b=-68 c=878082192 d=-2 e=2748 f=-128'
	reads 'take a=(u8)b->wide b=(s8)b->wide c=(int)b->big d=(long)b->low e=(int)b->wide f=(s8)b->tall' "$line" "$line"
	reads 'take a=(enum color)u b=(enum color)s u:errno c=(u8)(long)s d=(int)u:s32' \
		'a=255 b=NONE u=255 c=0xff d=255' 'a=2 b=RED u=2 (ENOENT) c=0x1 d=2'
	for argument in '(unsigned)b->low' '(u8)b->low' '(_Bool)i' '(long)i:string' 'b->big:string'; do
		refused probe -x p -D "take $argument"
	done
}

@test "casts and * look through C++'s references, and casts move between a class and its bases" {
	needs_tool g++
	cat >p.cc <<-'C'
		struct First { int first = 1; };
		struct Second { int second = 2; char name[4] = "two"; };
		struct Middle : First, Second {};
		struct Pad { long pad = 0; };
		struct Last : Pad, Middle { int last = 3; };
		extern "C" void refer(void *&any, int *&number, int (&row)[2]) {}
		struct Shared : virtual First { long own; } shared;
		extern "C" void share(Shared *whole) {}
		extern "C" void derive(Last *whole, Second *part) {}
		int main() {
			Last last;
			int row[2] = { 4, 5 }, *number = row + 1;
			void *any = &last;
			refer(any, number, row);
			derive(&last, &last);
		}
	C
	g++ -g p.cc -o p
	program=./p
	reads 'refer ((Last *)any)->last *number *row' 'last=3 number=5 row=4'
	reads 'derive up=*(Second *)whole ((Last *)part)->last ((Middle *)part)->first' \
		'up={second=2,name="two"} last=3 first=1'
	refused probe -x ./p -D 'share ((First *)whole)->first'
	has "$err" 'cannot find a virtual base'
	refused trace -x ./p --probe 'refer all=row:s32[2]' --filter 'all == 4' -- ./p
	has "$err" 'it is an array'
	ok kperf trace -x ./p --probe 'derive name=+4(%si):string' --filter 'name == "two"' -- ./p
	has "$out" 'name="two"'
}

@test "an expression that cannot be read is refused with the reason" {
	use kinds-gcc-O2 kinds
	while IFS='|' read -r spec reason; do
		refused probe -x kinds -D "$spec"
		has "$err" "$reason"
	done <<-'END'
		opaque ((struct jbo *)data)->id|names the type 'struct jbo', which is not in the debug information
		opaque ((struct job *)data->id|expected a closing parenthesis
		opaque ((struct job *)%dj)->id|a fetch such as %di
		opaque *data|is of type void
		opaque (double)data|only among integers and pointers
		opaque *|expected a name
		fail 12|a line is written as FUNC:LINE
		fail *error|not a pointer
		fail (struct job *)error|cannot widen
		fail &error|is not in memory
		submit &job->sign|a bit field has no address
		submit job->at:errno|cannot hold an error number
		submit current->pid|use --probe
		%sdt_kinds:job arg5:string|none of the marker's arguments
	END
}

@test "& gives the address that the program prints" {
	for build in "${C_BUILDS[@]}"; do
		use "$build" kinds
		trace "kinds.c:$(line_of addresses kinds.c) at=&job->at.y &local global=&jobs[1].color"
		same "addresses $(arguments)" "$(grep ^addresses truth)"
	done
}

@test "an SDT marker's arguments take names, types and casts" {
	for build in kinds-gcc-O0 kinds-clang-O2; do
		use "$build" kinds
		reads '%sdt_kinds:job path=arg1:string id=arg2:x8 state=arg3 arg4:errno ((struct job *)arg2)->at c=(enum color)arg3' \
			"path=\"first\" id=$(low_byte 0) state=5 arg4=-2 (ENOENT) at={x=2,y=-3} c=GREEN" \
			"path=\"second\" id=$(low_byte 1) state=77 arg4=-2 (ENOENT) at={x=0,y=9} c=77"
	done
}

low_byte() { # INDEX
	local address size
	read -r address size _ < <(nm -S kinds | grep ' jobs$')
	printf '0x%x' $(((0x$address + 0x$size * $1 / 2) & 255))
}

@test "C++'s strings end at their length, in each library" {
	long=$(printf 'x%.0s' {1..256})
	for build in gcc-O0 gcc-O2 old-abi clang-O2 libcxx-O0 libcxx-O2; do
		use "strings-$build" strings
		ok kperf record -x strings --probe 'by_reference text' --probe 'by_value $params' \
			--probe 'by_pointer text:string' --probe 'view text' --probe 'place *order' \
			--probe 'opaque (shop::Order *)data->item' --probe 'make%return $retval' \
			--probe 'head%return $retval' --probe 'edge text' --probe 'stray text:string' -- ./strings
		same "$(grep -ac 'hunter2\|and then' perf.data)" 0
		ok kperf script
		shows by_reference 'text=""' 'text="abc"' 'text="longer than the object,"' 'text="a\x00b"' "text=\"$long\"..."
		shows by_value 'text="made"'
		shows by_pointer 'text="abc"' 'text="(fault)"'
		shows view 'text="key"' 'text=""' 'text="end"' 'text="(fault)"'
		shows edge 'text="(fault)"' 'text="(fault)"' 'text="ta\x00"' 'text="\x00ab\x00c\x00"'
		[[ $build == libcxx* ]] || shows stray 'text="abc"' 'text="(fault)"'
		shows place 'order={id=7,item="tea",state=Closed}'
		shows opaque 'item="tea"'
		shows make 'retval="made"'
		shows head 'retval="key"'
	done
	trace 'by_reference text:char[300]'
	same "$(shown by_reference | tail -n 1)" "text=\"$long${long::44}\""
}

@test "Rust's strings, enums and tuples" {
	for level in O0 O3; do
		use "strings-rust-$level" strings
		trace 'borrowed text' 'owned text other bytes:string' 'place *order state' 'head=strings::head%return $retval'
		same "$status" 0
		shows borrowed 'text="key"' 'text=""' 'text="größe"'
		shows owned 'text="MADE!" other="" bytes="raw"'
		shows place 'order={item="tea",state=Closed,size={3,-4}} state=Open'
		shows head 'retval="key"'
	done
	# The optimiser has this private function write its result without returning the address.
	refused probe -x strings -D 'strings::make%return $retval'
	has "$err" 'may be optimised away'
	use strings-rust-O0 strings
	reads 'strings::make%return $retval' 'retval="MADE!"'
}

@test "Go's strings, constants and structs with padding" {
	for build in strings-go strings-go-N; do
		use $build strings
		trace 'show=main.show text bytes:string' 'place=main.place $params' \
			'head=main.head%return $retval' 'order=main.order%return $retval'
		same "$status" 0
		shows show 'text="key" bytes="raw"' 'text="" bytes=""'
		shows place 'order={id=-7,item="tea",state=Closed} wait=1000000000'
		shows head 'retval="key"'
		shows order 'retval={id=-7,item="tea",state=Closed}'
	done
}

@test "a filter takes members, the names of values and errors, and strings" {
	use kinds-gcc-O2 kinds
	passes 'paint color' 'color == BLUE || color == NO_COLOR' 'BLUE NO_COLOR'
	passes 'paint color' 'color > 5' 'BLUE 77'
	passes 'submit job->id *job' 'job.at.y < 0 && job.level == HIGH && job.name == "first" && job.ratio > 0.25' 1
	passes 'fail error:errno' 'error == -ENOENT || error == EBUSY' '16 (EBUSY) -2 (ENOENT)'
	refused trace -x kinds --probe 'paint color' --filter 'color == BLEU' -- ./kinds
	has "$err" "did you mean 'BLUE'"
	refused trace -x kinds --probe 'submit *job' --filter 'job == 1' -- ./kinds
	has "$err" 'compare a member, such as job.id'
	for build in gcc-O2 libcxx-O2; do
		use "strings-$build" strings
		passes 'by_reference text' 'text == "abc" || text == "" || text == "a"' '"" "abc"'
		passes 'by_reference text' 'text ~ "a*" || text == "longer than the object,"' '"abc" "longer than the object," "a\x00b"'
		passes 'view text' 'text ~ "key=*" || text == "end"' '"end"'
	done
}

@test "a recording of an added event has the names, for kperf and for perf" {
	needs_tool perf
	use strings-libcxx-O2 strings
	ok kperf probe -x strings -a "$group:place=place *order &order.state" -a "$group:text=by_reference text"
	ok kperf record -e "$group:*" -- ./strings
	ok perf record -N -e "$group:*" -o perfs.data -- ./strings
	ok kperf probe -d "$group:*"
	rm -r strings .debug
	ok kperf script
	matches "$(shown place)" '^order=\{id=7,item="tea",state=Closed\} state=0x[0-9a-f]+$'
	address=$(shown place | cut -d' ' -f2) texts=$(shown text)
	ok kperf report --stdio -s order,place.order.state
	has_line "$(rows "$out")" '100.00% {id=7,item="tea",state=Closed} Closed'
	ok perf script
	empty "$err"
	shows place "order_id=7 order_item=\"tea\" order_state=Closed $address"
	shows text "${texts/\\x00b/}"
	ok kperf script -i perfs.data
	has "$(shown place)" 'order_id=7 order_item="tea" order_state=250 state=0x'
	shows text "$texts"
}

@test "the sites of one event share only the names on which they agree" {
	build gcc -O0 <<-'C'
		enum a { ONE = 1 }; enum b { UNO = 1 };
		void take_a(enum a value) {} void take_b(enum b value) {}
		int main(void) { take_a(ONE); take_b(UNO); }
	C
	reads 'take_* value' value=ONE value=UNO
	trace 'both=take_* value' -- --merge
	shows both value=1 value=1
}

@test "\$params leaves out a struct that the copies of a function keep in different forms" {
	build gcc -O2 <<-'C'
		struct pair { int a, b; };
		volatile int sink;
		static inline __attribute__((always_inline)) void put(struct pair pair, int n) { sink = pair.a; sink = pair.b; sink = n; }
		void (*volatile indirect)(struct pair, int) = put;
		int main(void) { put((struct pair){ 1, 2 }, 3); indirect((struct pair){ 4, 5 }, 6); }
	C
	ok kperf probe -x p -D 'put $params'
	same "$(count "$out" ' n=')" 2
	has "$err" "leaves out 'pair'"
}

@test "a C++ object is read from where it is returned, or refused if gcc leaves that open" {
	needs_tool g++
	cat >p.cc <<-'C'
		#include <optional>
		#define CALLED __attribute__((noipa))
		struct Offset { int at; Offset(int at) : at(at) {} Offset(const Offset &from, int by) : at(from.at + by) {} };
		struct Virtual { virtual ~Virtual() {} int id = 4; };
		CALLED std::optional<int> maybe() { return 5; }
		CALLED Virtual dynamic() { return {}; }
		CALLED Offset offset() { return 9; }
		int main() { return *maybe() + dynamic().id != offset().at; }
	C
	g++ -std=c++17 -O2 -g p.cc -o p
	# shellcheck disable=SC2034 # trace reads it
	program=./p
	trace 'maybe%return $retval' 'dynamic%return $retval'
	matches "$(shown maybe)" '_M_value=5\},_M_engaged=1\}'
	shows dynamic 'retval={id=4}'
	refused probe -x p -D 'offset%return $retval'
	has "$err" 'not returned whole'
}
