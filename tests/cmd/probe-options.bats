# SPDX-License-Identifier: GPL-2.0-or-later
# kperf probe's --range, --bootconfig and --demangle. Nothing is added, so they need no root.
# shellcheck disable=SC2016 # $retval is the probe's

load ../lib/common

# A file that passes for a kernel, with a C++ name and a function that is inlined twice.
build_kernel() {
	cat >kernel.cc <<-END
		int total;
		namespace net { __attribute__((noipa)) int send(int size) { return total += size; } }
		extern "C" {
		static inline __attribute__((always_inline)) void add(int n) { *(volatile int *)&total += n; }
		__attribute__((noipa)) int first(int n) { add(n); return 1; }
		__attribute__((noipa)) int second(int n) { add(n); return 2; }
		}
	END
	g++ -g -O1 -static -no-pie -nostdlib -Wl,--defsym=_text='ADDR(.text)',-e,first -o vmlinux kernel.cc
}

@test "--range gives the offsets at which each variable has a location" {
	[[ $(uname -m) == x86_64 ]] || skip 'the offsets are those of x86-64 code'
	cat >app.c <<-END
		int total;
		__attribute__((noipa)) int next(void) { return total++; }
		__attribute__((noipa)) int work(int early) { total = early; int late = next(); next(); return late; }
		int main(void) { return work(1); }
	END
	gcc -g -O1 -fcf-protection=none -o app app.c
	# The parameter's register holds until the first call, and the local is known once that returns.
	read -r start returned < <(objdump -d --no-show-raw-insn --disassemble=work app |
		awk '/^ +[0-9a-f]+:/ { sub(":", "", $1); if (!first) first = $1; if (called) { print first, $1; exit } called = $2 == "call" }')
	offset=$((0x$returned - 0x$start))
	ok kperf probe -x ./app -V work --range --externs
	has_line "$out" $'\t\t[EXT]\tint\ttotal'
	has_line "$out" $'\t\t[VAL]\tint\tearly\t'"@<work+[0-$((offset - 1))]>"
	matches "$out" $'\\[INV\\]\tint\tlate\t@<work\\+\\[([0-9]+)-[0-9]+\\]>'
	at_least "${BASH_REMATCH[1]}" "$offset"
	lacks "$(kperf probe -x ./app -V work)" late
	misused probe -x ./app --range -F
}

@test "--bootconfig has one key for an event, with the places that -D gives" {
	build_kernel
	mapfile -t places < <(kperf probe -k vmlinux -D 'add n' | cut -d' ' -f2-)
	same "${#places[@]}" 2
	ok kperf probe -k vmlinux --bootconfig -D 'add n' -D 'done=first%return $retval'
	has "$out" "ftrace.event.kprobes.add.probes = '${places[0]}',"$'\n\t'"'${places[1]}'"$'\n'
	matches "$out" $'\n'"ftrace.event.kprobes.done__return.probes = '[^ ]+%return retval=[^']+'$"
	refused probe -x ./vmlinux --bootconfig -D first
	has "$err" 'only probes in the kernel'
	refused probe -k vmlinux --bootconfig -D "first $(echo copy_number_{1..20}=n)"
	has "$err" 'boot-time tracing takes 255'
	misused probe -k vmlinux --bootconfig -F
}

@test "--no-demangle is for programs, and --no-demangle-kernel for the kernel" {
	build_kernel
	same "$(kperf probe -x ./vmlinux --no-demangle-kernel --demangle -F '*send*')" 'net::send(int)'
	same "$(kperf probe -x ./vmlinux --no-demangle -F '*send*')" _ZN3net4sendEi
	same "$(kperf probe -k vmlinux --no-demangle --demangle-kernel -F '*send*')" 'net::send(int)'
	same "$(kperf probe -k vmlinux --no-demangle-kernel -F '*send*')" _ZN3net4sendEi
	has "$(kperf probe -x ./vmlinux --no-demangle -V _ZN3net4sendEi)" '@<_ZN3net4sendEi+0>'
	ok kperf probe -x ./vmlinux -D net::send
	refused probe -x ./vmlinux --no-demangle -D net::send
}
