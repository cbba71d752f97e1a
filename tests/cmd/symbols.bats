# SPDX-License-Identifier: GPL-2.0-or-later
# Where report and script find the names of code, when they are told.

load ../lib/reporting

TEXT=0xffffffff81000000

# The kernel ran 2 MB above the addresses that its files give.
stage_kernel() { # [LINE]...
	lines 'event 0 chains' 'task 10 10 0 chief' "define text $TEXT+0x200000" \
		'map text 0x100000 text [kernel.kallsyms]_text' 'samples 3 text+0x18' 'samples 1 text+0x28' "$@" | stage
}

names_are() { rows_are "$1" -F sample,sym --no-children -g none "${@:2}"; } # ROWS [OPTION]...

@test "--symfs finds binaries under another root" {
	use scene
	lines 'event 0' 'task 10 10 0 chief' "$(loaded scene /opt/app/scene)" 'samples 2 leaf' | stage
	mkdir -p root/opt/app
	mv scene root/opt/app
	ok kperf report
	lacks "$out" leaf
	names_are '2 [.] leaf' --symfs root
	rows_are "2 scene.c:$(line_of leaf scene.c)" -F sample,srcline --symfs root
	ok kperf script --symfs root
	has "$out" 'leaf+0x0 (/opt/app/scene)'
}

@test "--kallsyms names the kernel's code, wherever it was loaded" {
	stage_kernel
	lines 'ffffffff81000000 T _text' 'ffffffff81000010 T first' 'ffffffff81000020 t second' 'ffffffff81000030 T _etext' >list
	names_are '3 [k] first; 1 [k] second' --kallsyms list
	names_are '3 [k] 0xffffffff81200018; 1 [k] 0xffffffff81200028'
}

@test "the kernel's __init code has names, though it lies beyond the mapping" {
	stage_kernel 'samples 2 text+0x10 text+0x2000008'
	lines 'ffffffff81000000 T _text' 'ffffffff81000010 T first' 'ffffffff81000020 t second' 'ffffffff81000030 T _etext' \
		'ffffffff83000000 T start_kernel' 'ffffffff83000100 T _einittext' >list
	has_line "$(stacks --kallsyms list)" '2 first;start_kernel'
}

@test "a kernel function that is interrupted at its first instruction keeps its name" {
	stage_kernel 'samples 2 text+0x28 text+0x10 text+0x24'
	lines 'ffffffff81000000 T _text' 'ffffffff81000010 T first' 'ffffffff81000020 t second' 'ffffffff81000030 T _etext' >list
	has_line "$(stacks --kallsyms list --inline)" '2 second;first;second'
	ok kperf report --kallsyms list --format folded
	has "$out" 'second;first;second'
}

@test "-S takes a function without its version, but not for its stub" {
	use scene
	objcopy --redefine-sym leaf=imported@@V1 scene
	stub=$(llvm-objdump -d scene | sed -n 's/ <imported@plt>:$//p')
	lines 'event 0' 'task 10 10 0 chief' "$(loaded scene)" 'samples 3 imported@@V1' "samples 2 $BASE+0x$stub" | stage
	names_are '3 [.] imported@@V1' -S imported
	names_are '2 [.] imported@plt' -S imported@plt
}

@test "-k names the kernel's code and lines, wherever it was loaded" {
	[[ $(uname -m) == x86_64 ]] || skip 'the image is built for x86-64'
	printf 'void %s(void) {}\n' _text first second >kernel.c
	gcc -g -nostdlib -static -fno-PIE -mcmodel=kernel -O1 -falign-functions=16 -Wl,-Ttext=$TEXT,--entry=0 -o vmlinux kernel.c
	stage_kernel 'samples 5 text+0x10' 'samples 2 text+0x20'
	rows_are '5 [k] first kernel.c:2; 2 [k] second kernel.c:3' -F sample,sym,srcline --no-children -g none -k vmlinux -S first,second
	ok kperf report -k vmlinux --ignore-vmlinux
	lacks "$out" first
}

@test "the kernel's names may stay mangled, and its modules without symbols" {
	stage_kernel 'map 0xffffffffc0000000 0x1000 0 /lib/modules/1/extra.ko' 'samples 2 0xffffffffc0000004'
	lines 'ffffffff81200000 T _text' 'ffffffff81200010 T _ZN4core5firstEv' 'ffffffff81200020 t second' 'ffffffff81200030 T _etext' \
		$'ffffffffc0000000 t in_module\t[extra]' >list
	names_are '3 [k] core::first; 2 [k] in_module; 1 [k] second' --kallsyms list -m --demangle --demangle-kernel
	names_are '3 [k] _ZN4core5firstEv; 2 [k] 0xffffffffc0000004; 1 [k] second' --kallsyms list --no-modules --no-demangle-kernel
}

@test "a file or folder that is named but unusable is refused" {
	stage_kernel
	echo text >plain
	echo '0000000000000000 T _text' >hidden
	for command in report script; do
		for option in --symfs=plain --kallsyms=missing --vmlinux=missing --vmlinux=plain --kallsyms=plain --kallsyms=hidden --kallsyms=.; do
			refused $command $option
			has "$err" "${option#*=}"
		done
	done
}

@test "-k with another build than the recorded one is ignored, with a warning" {
	needs_sampling
	((EUID == 0)) || skip 'only root samples the kernel'
	use scene
	ok kperf record -e cpu-clock:k -c 100000 dd if=/dev/zero of=/dev/null count=50000
	ok kperf report -k scene
	has "$err" 'ignoring scene, which is not the recorded kernel'
	same "$out" "$(kperf report)"
}

@test "a BPF program has its name for as long as it is loaded" {
	stage_kernel 'define code 0xffffffffc0001000' \
		'ksymbol code 0x80 0 bpf_prog_6deef7357e7b4530_early' 'samples 7 code+8' \
		'ksymbol code 0x80 1 bpf_prog_6deef7357e7b4530_early' 'samples 6 code+8' \
		'ksymbol code 0x40 0 bpf_prog_a04f5eef06a7f555_late' 'samples 5 code+8'
	names_are '7 [k] bpf_prog_6deef7357e7b4530_early; 6 [k] 0xffffffffc0001008; 5 [k] bpf_prog_a04f5eef06a7f555_late' --time 1.005,
}

@test "a PLT stub is named after its target" {
	for build in faults-gcc faults-clang; do
		use $build
		stub=$(llvm-objdump -d $build | sed -n 's/ <abs@plt>:$//p')
		lines 'event 0' 'task 10 10 0 chief' "$(loaded $build)" "samples 2 $BASE+0x$stub" | stage
		names_are '2 [.] abs@plt'
	done
}

@test "the stub of a library's own IFUNC is named after it" {
	cat >picky.c <<-END
		static void plain(void) {}
		static void *choose(void) { return plain; }
		static void chosen(void) __attribute__((ifunc("choose")));
		void caller(void) { chosen(); }
	END
	gcc -shared -fPIC -o picky picky.c
	stub=$(objdump -d picky | sed -n 's/ <\*ABS\*.*@plt>:$//p')
	lines 'event 0' 'task 10 10 0 chief' "$(loaded picky)" "samples 2 $BASE+0x$stub" | stage
	names_are '2 [.] chosen@plt'
}
