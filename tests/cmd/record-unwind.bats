# SPDX-License-Identifier: GPL-2.0-or-later
# record --call-graph unwind, on programs without frame pointers.

load ../lib/reporting

setup() {
	needs_sampling
	enter_sandbox
}

teardown() { stop_spinner; }

UNWIND=(-e page-faults:u -c 1 --call-graph unwind)
BY_RECURSION='^20 touch(;by_recursion){10};main;.*;_start$'

# Each page fault has a sample of either kind. All fit in one ring buffer.
record_both() { # [OPTION]... COMMAND...
	ok kperf record -c 1 -m 32M -e page-faults/call-graph=dwarf,stack-size=16K,name=copied/ \
		-e page-faults/call-graph=unwind,stack-size=16K,name=unwound/ "$@"
	err_lacks lost
}

samples_of() { # EVENT: FIELDS
	kperf script -q -F "event,$2" | awk -v RS= -v name="$1" 'sub(" *" name, "") { gsub(/[ \t\n]+/, " "); print }' | sort
}

both_agree() { # [MORE_FIELDS]
	samples_of copied: "tid,ip,sym,dso${1:+,$1}" >copied
	samples_of unwound: "tid,ip,sym,dso${1:+,$1}" >unwound
	at_least "$(wc -l <copied)" 20
	diff copied unwound >wrong || fail 'dwarf (<) and unwind (>) differ:' "$(head -6 wrong)"
}

@test "the stacks are those of dwarf: through signals, the vdso, inlined code, fork and exec" {
	use faults-clang
	use faults-gcc
	record_both sh -c './faults-gcc signal & ./faults-clang inlines; wait; ./faults-gcc vdso; exec ./faults-clang recursion'
	both_agree srcline
	matches "$(<unwound)" 'touch [^'$'\n'']* handler [^'$'\n'']* by_signal [^'$'\n'']* _start '
	matches "$(<unwound)" 'inner [^'$'\n'']*\(inlined\)[^'$'\n'']* by_inlines '
	((EUID)) || has "$(<unwound)" '[kernel.kallsyms]'
}

@test "so are those of a 32-bit program" {
	use frames-32
	record_both "$program"
	both_agree
	matches "$(<unwound)" ' leaf [^'$'\n'']* caller [^'$'\n'']* main '
}

@test "the other fields of a sample are kept" {
	use faults-gcc
	record_both -d -W -R -I --code-page-size "$program" recursion
	both_agree
	kperf script -G -F event,ip,addr,weight,iregs,code_page_size >fields
	same "$(sed -n 's/ *unwound://p' fields)" "$(sed -n 's/ *copied://p' fields)"
	[[ $(uname -m) == x86_64 ]] || return 0
	ok kperf record "${UNWIND[@]}" --user-regs=ip -W "$program" recursion
	same "$(kperf script -G -S touch -F ip,uregs | grep -cE '^ *([0-9a-f]+) +ABI:2 +IP:0x\1 *$')" 20
}

@test "perf reads the chains, and the file is 20 times smaller than its own" {
	needs_perf
	use faults-gcc
	ok kperf record "${UNWIND[@]}" "$program" recursion
	ok kperf evlist -v
	matches "$out" 'sample_type: [A-Z|]*CALLCHAIN'
	lacks "$out" _USER
	lacks "$out" exclude_callchain_user
	perf_ok script -F ip,sym --no-inline -S touch
	same "$(count "$out" ' by_recursion$') $(count "$out" ' _start$')" '200 20'
	ok perf record --no-bpf-event -o theirs.data -e page-faults:u -c 1 -m 1024 --call-graph dwarf "$program" recursion
	at_least "$(stat -c %s theirs.data)" $((20 * $(stat -c %s perf.data)))
}

@test "a stack of 50 KB and 3,000 frames is whole" {
	lines 'static volatile char pages[20][4096];' \
		'static __attribute__((noipa)) void down(int n) { if (n) down(n - 1); else for (int i = 0; i < 20; i++) pages[i][4095] = 1; pages[0][0]; }' \
		'int main(void) { pages[0][0] = 1; down(3000); return 0; }' >deep.c
	gcc -O1 -o deep deep.c
	ok kperf record "${UNWIND[@]}" ./deep
	stacks | head -1 | tr ';' '\n' >frames
	same "$(grep -c 'down$' frames) $(tail -1 frames)" '3001 _start'
}

@test "stacks that are cut are counted by record, and in the report's note" {
	use faults-gcc
	ok kperf record -e page-faults:u -c 1 --call-graph unwind,1024 "$program" recursion
	matches "$err" 'Unwound [0-9]+ stacks, [0-9]+ of them cut: ([0-9]+) deeper than the stack copy'
	at_least "${BASH_REMATCH[1]}" 20
	ok kperf report
	has "$err" 'have a cut stack: the stack copy is too small'
	ok kperf record "${UNWIND[@]}" "$program" recursion
	err_lacks 'deeper than'
	ok kperf report
	err_lacks 'too small'
	err_lacks 'frame pointers'
}

@test "pipes, compression, threads and the other ways to write give the same stack" {
	use faults-gcc
	for option in -z --threads --per-thread --aio -B --buildid-mmap --tail-synthesize --mmap-flush=1M --synth=no; do
		ok kperf record "${UNWIND[@]}" $option "$program" recursion
		matches "$(stacks -S touch)" "$BY_RECURSION"
	done
	matches "$(kperf record -q "${UNWIND[@]}" -o - "$program" recursion | stacks -i - -S touch)" "$BY_RECURSION"
	ok kperf record -e '{page-faults,minor-faults}:uS' -c 1 -i --call-graph unwind "$program" recursion
	matches "$(stacks -S touch)" '^[0-9]+ touch(;by_recursion){10};main;.*;_start$'
}

@test "-p unwinds a running process, in each file of --switch-output" {
	start_spinner
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf record -e cpu-clock:u --call-graph unwind -p "$spinner" --switch-output=signal -- sh -c \
		'"$0" 30; kill -USR2 $PPID; until ls perf.data.2* 2>/dev/null; do sleep 0.01; done; "$0" 30' "$FIXTURES/spin"
	files=(perf.data.2*)
	same ${#files[@]} 2
	for file in "${files[@]}"; do
		matches "$(stacks -i "$file" --no-inline | head -1)" '^[0-9]+ [a-z]+_loop;.*main;.*;_start$'
	done
}

@test "a library that replaces another at its address is unwound by its own tables" {
	for size in 64 640; do
		lines "__attribute__((noipa)) void work_$size(volatile char *page) { *page = 1; }" \
			"void run(char *page) { volatile char room[$size]; room[0] = 1; work_$size(page); room[1] = 1; }" >plugin.c
		gcc -O1 -fPIC -shared -Wl,--build-id -o $size.so plugin.c
	done
	lines '#include <dlfcn.h>' 'static char pages[41][4096];' \
		'int main(void) { for (int i = 1; i <= 40; i++) { void *library = dlopen(i % 2 ? "./64.so" : "./640.so", RTLD_NOW);' \
		'((void (*)(char *))dlsym(library, "run"))(&pages[i][4000]); dlclose(library); } return 0; }' >host.c
	gcc -O1 -o host host.c -ldl
	ok kperf record "${UNWIND[@]}" ./host
	for size in 64 640; do
		matches "$(stacks -S work_$size)" "^(19|20) work_$size;run;main;.*;_start$"
	done
}

@test "a program that is overwritten after its run keeps its stacks" {
	use faults-gcc program
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf record "${UNWIND[@]}" sh -c './program recursion; sleep 0.3; cp "$0" program; sleep 0.1; ./program signal' "$FIXTURES/faults-clang"
	matches "$(stacks -S touch | grep by_recursion)" "$BY_RECURSION"
	matches "$(stacks -S touch | grep by_signal)" '^20 touch;handler;.*;by_signal;main;.*;_start$'
}

@test "stacks pass a trampoline of Python that is made after the map was first read" {
	[[ $(uname -m) == x86_64 ]] || skip 'the code is for x86-64'
	cat >p.c <<-'C'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static volatile char pages[41][4096];
		static int next;
		static void touch(void) { for (int i = 0; i < 20; i++) pages[++next][4095] = 1; }
		int main(void)
		{
			char map[40], *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			sprintf(map, "/tmp/perf-%d.map", getpid());
			FILE *file = fopen(map, "w");
			for (int i = 0; i < 2; i++, code += 16) {
				usleep(i * 600000);
				memcpy(code, "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3", 11);
				fprintf(file, "%lx b py::f%d\n", (unsigned long)code, i);
				fflush(file);
				((void (*)(void (*)(void)))code)(touch);
			}
			return puts(map) < 0;
		}
	C
	gcc -O1 -o p p.c
	ok kperf record "${UNWIND[@]}" ./p
	rm "$out"
	for i in 0 1; do
		matches "$(stacks -S touch | grep f$i)" "^(19|20) touch;py::f$i;main;.*_start$"
	done
}

@test "probes on an entry and a return have stacks, and a uretprobe is refused" {
	needs_uprobes
	use faults-gcc
	ok kperf record --call-graph unwind -x "$program" --probe touch --probe 'touch%return' "$program" recursion
	matches "$(stacks)" '^40 touch(;by_recursion){10};main;.*;_start$'
	misused record --call-graph unwind -x "$program" --uretprobe --probe 'touch%return' "$program" recursion
	has "$err" 'cannot be used with a uretprobe'
	no_uprobes_here
}

@test "it can be chosen in ~/.perfconfig" {
	use faults-gcc
	lines '[call-graph]' 'record-mode = unwind' >.perfconfig
	ok kperf record -g -e page-faults:u -c 1 "$program" recursion
	has "$err" Unwound
	matches "$(stacks -S touch)" "$BY_RECURSION"
}

@test "what cannot be unwound in time order is refused" {
	for option in --overwrite --no-timestamp; do
		misused record --call-graph unwind $option true
		has "$err" "cannot be used with $option: "
	done
	start_spinner
	misused record --call-graph unwind --synth=task -p "$spinner" true
	has "$err" 'needs the mappings of running processes'
	misused record --call-graph unwind,65529 true
	has "$err" 'from 1 to 65528'
	absent perf.data
}
