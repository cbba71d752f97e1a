# SPDX-License-Identifier: GPL-2.0-or-later
# annotate as text. browser.bats has its page in the browser.

load ../lib/common
load ../lib/recording
load ../lib/forging

needs_x86() { [[ $(uname -m) == x86_64 ]] || skip 'the test knows x86-64 code'; }

make_mill() { # [FLAG]...
	needs_x86
	build_mill mill.c gcc -fcf-protection=none "$@"
	forge_mill 1
}

# Leaves the output in $out with one space between words.
annotate() {
	ok kperf annotate "$@"
	out=$(awk 'NF { $1 = $1; print }' <<<"$out")
}

# "FIGURE... : ADDRESS:" for each instruction that has samples.
figures() { sed -nE 's/^ *(([0-9.]+ +)+: +[0-9a-f]+:) .*/\1/p' <<<"$out" | tr -s ' ' | grep -E '^[^:]*[1-9]'; }

same_figures_as_perf() {
	perf_ok annotate --stdio "$@"
	theirs=$(figures)
	at_least "$(count "$theirs")" 1
	ok kperf annotate --stdio "$@"
	same "$(figures)" "$theirs"
}

at() { printf %x "$(address_of mill "$@")"; }

@test "percentages, samples and periods equal perf's, also for a group" {
	needs_sampling
	needs_perf
	ok kperf record -e cpu-clock:u -- "$FIXTURES/spin" 200
	same_figures_as_perf heavy_loop
	same_figures_as_perf -n light_loop
	same_figures_as_perf --show-total-period -s heavy_loop
	ok kperf record -e '{cpu-clock,task-clock}:u' -- "$FIXTURES/spin" 200
	same_figures_as_perf --group heavy_loop
	matches "$(figures)" '^[0-9.]+ [0-9.]+ : '
	ok kperf annotate --no-group heavy_loop
	same "$(count "$out" '<heavy_loop>:')" 2
}

@test "source lines lie between the instructions, and inlined functions are named" {
	make_mill
	annotate grind
	has "$out" "$(lines ': 5 long grind(long n) {' "75.00 : $(at grind): pushq %rbp" "25.00 : $(at grind 1): movq %rsp, %rbp")"
	has "$out" $': square():\n: 3 static inline'
	has "$out" $': grind():\n: 7 total += leaf(square(i)); /* the hot line */'
	annotate --no-source grind
	lacks "$out" 'long grind'
	mkdir tree
	mv mill.c tree
	annotate grind
	has_line "$out" ': 7 mill.c:7'
	annotate --prefix tree grind
	has "$out" 'the hot line'
}

@test "the summary has the hottest lines first, and the hottest function comes first" {
	make_mill
	call=0x$(objdump -d mill | awk '/call.*<leaf>/ { print $1 }' | tr -d :)
	lines 'cpu-clock|1|mill|'{"700|$call","200|$(address_of mill grind)","100|$(address_of mill grind 1)","2000|$(address_of mill leaf)"} |
		forge perf.data mill
	annotate -l
	same "$(grep -E '^Hottest|^[0-9.]+ mill' <<<"$out")" \
		"$(lines 'Hottest lines of leaf' '100.00 mill.c:4' 'Hottest lines of grind' '70.00 mill.c:7' '30.00 mill.c:5')"
	has "$out" '<leaf> // mill.c:7'
	annotate --percent-limit 50
	lacks "$out" '<grind>:'
	refused annotate --percent-limit 90
}

@test "calls, jumps and data are named, through the PLT and through a slot" {
	make_mill
	annotate grind
	has "$out" "callq $(at leaf) <leaf>"
	matches "$out" 'callq [0-9a-f]+ <outside@plt>'
	[[ $out =~ jmp\ ([0-9a-f]+)\ \<grind\+(0x[0-9a-f]+)\> ]]
	same "${BASH_REMATCH[1]}" "$(at grind "${BASH_REMATCH[2]}")"
	has "$out" "# $(at total) <total>"
	make_mill -fno-plt
	annotate grind
	matches "$out" 'callq \*0x[0-9a-f]+\(%rip\) # <outside>'
}

@test "a call through a slot to the program's own function is named, and one through a variable is not" {
	needs_x86
	lines .text '.type near, @function' 'near: ret' '.size near, 1' '.type far, @function' \
		'far: call *.Lslot(%rip)' 'call *hook(%rip)' '.size far, . - far' \
		.data '.type hook, @object' 'hook: .quad near' '.size hook, 8' '.Lslot: .quad near' >slots.s
	gcc -shared -nostdlib -o mill slots.s
	forge perf.data mill <<<"cpu-clock|1|mill|1|$(address_of mill far)"
	annotate far
	has "$out" "# $(at near) <near>"
	has "$out" "# $(at hook) <hook>"
}

@test "instructions that capstone may not know keep their own samples, and the next is read right" {
	needs_x86
	# shellcheck disable=SC2016 # immediates
	lines '.type wide, @function' 'wide:' 'vpcmpeqb 0x1234(%rdi,%rsi,2), %ymm16, %k0' 'kmovd %k0, %eax' \
		'vptestnmb (%rsp), %ymm17, %k1' 'vpternlogd $1, 64(%rdi), %ymm17, %ymm18' 'vpshufd $1, wide(%rip), %ymm20{%k1}' \
		'kortestq %k0, %k1' 'kshiftrq $3, %k0, %k1' rdpkru 'rdsspq %rax' 'movdiri %eax, (%rdi)' \
		'vaddph %zmm1, %zmm2, %zmm3' 'gf2p8affineqb $1, %xmm1, %xmm2' ret '.size wide, . - wide' >wide.s
	gcc -shared -nostdlib -o mill wide.s
	starts=$(objdump -d --no-show-raw-insn mill | awk '$1 ~ /^[0-9a-f]+:$/ { print $1 }')
	for start in $starts; do echo "cpu-clock|1|mill|1|0x${start%:}"; done | forge perf.data mill
	annotate -n wide
	same "$(figures)" "$(awk '{ print "1 :", $1 }' <<<"$starts")"
	matches "$out" ': retq?$'
}

@test "arm64 code is read on any machine" {
	needs ld.lld
	build_mill mill.c clang --target=aarch64-linux-gnu -fuse-ld=lld
	forge_mill 4
	annotate grind
	has "$out" "75.00 : $(at grind): sub sp, sp, #"
	has "$out" "25.00 : $(at grind 4): stp x29, x30"
	has "$out" "bl $(at leaf) <leaf>"
	matches "$out" 'bl [0-9a-f]+ <outside@plt>'
	matches "$out" 'b(\.[a-z]+|nz w8, #0,)? [0-9a-f]+ <grind\+0x'
	has "$out" '7 total += leaf(square(i));'
	annotate --stdio2 --asm-raw -M intel grind
	has_line "$out" '← d65f03c0 ret'
	matches "$out" '→ 9[47][0-9a-f]{6} bl leaf'
}

@test "each event has its own listing, or with --group its own column" {
	make_mill
	annotate grind
	matches "$out" 'for cpu-clock[:a-zA-Z]* \(8 samples.*for page-faults[:a-zA-Z]* \(3 samples'
	annotate --group grind
	same "$(figures)" "$(lines "75.00 0.00 : $(at grind):" "25.00 100.00 : $(at grind 1):")"
}

@test "a binary that is only in the cache is used, not the one that took its place" {
	needs_sampling
	cp "$FIXTURES/spin" .
	ok kperf record -e cpu-clock:u -- ./spin 100
	annotate heavy_loop
	before=$out
	has "$out" '<heavy_loop+0x'
	rm spin
	cp "$FIXTURES/calls" spin
	annotate heavy_loop
	same "$out" "$before"
	rm -r .debug spin
	refused annotate heavy_loop
	has "$err" 'the binary is not here (most in spin)'
}

@test "what cannot be annotated is refused with the cause" {
	make_mill
	refused annotate grnid
	has "$err" "did you mean 'grind'"
	refused annotate -d other grind
	refused annotate -i nowhere.data
	misused annotate grind leaf
	misused annotate -n --show-total-period
	forge perf.data <<<'cpu-clock|1|app|1|??'
	refused annotate
	has "$err" 'in a function that has a symbol'
}

@test "hostile symbols, paths and source lines stay text" {
	needs_x86
	build_mill "$NASTY.c" gcc -fcf-protection=none
	forge_mill 1
	grind=$(address_of mill grind)
	objcopy --redefine-sym "leaf=$NASTY" mill "$NASTY"
	sed -i $'s/the hot line/\e]0;x\a\xff/' "$NASTY.c"
	forge perf.data "$NASTY_SHOWN" <<<"cpu-clock|1|mill|1|$grind"
	annotate -l --full-source-path
	has "$out" "Disassembly of $NASTY_SHOWN for"
	has "$out" "100.00 $PWD/$NASTY_SHOWN.c:5"
	has "$out" "<$NASTY_SHOWN>"
	has "$out" '/* \x1b]0;x\x07\xff */'
	empty "$(tr -d '[:print:]\n' <<<"$out")"
}

@test "-M intel reads the same instructions and names, and --asm-raw has objdump's bytes" {
	make_mill
	annotate -M intel grind
	has "$out" "25.00 : $(at grind 1): mov rbp, rsp"
	has "$out" "call $(at leaf) <leaf>"
	matches "$out" "lea r.., \[rip \+ 0x[0-9a-f]+\] # $(at total) <total>"
	annotate --asm-raw --no-source grind
	same "$(sed -nE '/page-faults/q; s/^[0-9.]+ : ([0-9a-f]+:( [0-9a-f]{2})+) .*/\1/p' <<<"$out")" \
		"$(objdump -d --insn-width=16 --disassemble=grind mill | awk -F'\t' 'NF == 3 { print $1, $2 }' | awk '{ $1 = $1; print }')"
	misused annotate -M masm
	lines '[annotate]' 'disassembler_style = intel' >.perfconfig
	annotate grind
	has "$out" 'mov rbp, rsp'
	annotate -M att grind
	has "$out" 'movq %rsp, %rbp'
}

@test "a constant that is stored in a variable is not taken for its address, in either syntax" {
	needs_x86
	# shellcheck disable=SC2016 # an immediate
	lines '.type set, @function' 'set: movl $7, flag(%rip)' '.size set, . - set' \
		.data '.type flag, @object' 'flag: .long 0' '.size flag, 4' >set.s
	gcc -shared -nostdlib -o mill set.s
	forge perf.data mill <<<"cpu-clock|1|mill|1|$(address_of mill set)"
	for style in att intel; do
		annotate -M $style
		has "$out" "# $(at flag) <flag>"
	done
}

@test "--percent-type takes shares of the function or the event, and of periods or samples" {
	make_mill
	annotate --percent-type global-period --group grind
	has "$out" 'percent: global period'
	same "$(figures)" "$(lines "66.67 0.00 : $(at grind):" "22.22 100.00 : $(at grind 1):")"
	# The last sample, one of four at the second instruction, gets a period of 5000.
	lines "cpu-clock|1|mill|"{"8|$(address_of mill leaf)","4|$(address_of mill grind)","4|$(address_of mill grind 1)"} | forge even.data mill
	python3 -c 'import sys; a, _, b = open("even.data", "rb").read().rpartition((1000).to_bytes(8, "little"))
sys.stdout.buffer.write(a + (5000).to_bytes(8, "little") + b)' >perf.data
	for row in 'local-period 33.33 66.67' 'local-hits 50.00 50.00' 'global-period 20.00 40.00' 'global-hits 25.00 25.00'; do
		read -r type first second <<<"$row"
		annotate --percent-type "$type" grind
		same "$(figures)" "$(lines "$first : $(at grind):" "$second : $(at grind 1):")"
	done
}

@test "--stdio2 has labels and arrows, and figures only where there are samples" {
	make_mill
	annotate --stdio2 --no-source grind
	matches "$out" "^Samples: 9 of event 'cpu-clock[:a-zA-Z]*', Event count \(approx.\): 9000, \[percent: local period\]"
	has "$out" "$(lines "grind() $PWD/mill" Percent "$(printf %016x "$(address_of mill grind)") <grind>:" \
		'75.00 pushq %rbp' '25.00 movq %rsp, %rbp')"
	has_line "$out" '→ callq leaf'
	has_line "$out" '← retq'
	for jump in '↓ jmp' '↑ jl'; do
		label=$(sed -n "s/^$jump //p" <<<"$out" | head -1)
		matches "$out" $'\n'"$label: mov"
		has "$(objdump -d mill)" "<grind+0x$label>"
	done
}

@test "--prefix-strip says which folders --prefix replaces, and -P shows whole paths" {
	mkdir -p lib/old tree/old
	needs_x86
	build_mill lib/old/mill.c gcc -fcf-protection=none
	forge_mill 1
	sed 's/hot line/near line/' lib/old/mill.c >tree/old/mill.c
	sed 's/hot line/far line/' lib/old/mill.c >tree/mill.c
	depth=$(tr -cd / <<<"$PWD" | wc -c)
	annotate --prefix tree --prefix-strip $((depth + 1)) grind
	has "$out" 'near line'
	annotate --prefix tree --prefix-strip $((depth + 2)) grind
	has "$out" 'far line'
	annotate --prefix tree --prefix-strip "$depth" grind
	has_line "$out" ': 7 mill.c:7'
	for command in annotate report; do misused $command --prefix-strip 1; done
	annotate -P grind
	has "$out" "Disassembly of $PWD/mill for"
	has_line "$out" "100.00 $PWD/lib/old/mill.c:5"
}

@test "names are matched as probe matches them" {
	needs_x86
	names=(_ZN4shop4Cart3addEi _ZN4shop4Cart3addEd _ZN4shop3sumIiEET_S1_ _ZN4mill5grain4sift17h0123456789abcdefE
		'main.(*Oven).bake' parse.isra.0 parse.cold parser)
	for name in "${names[@]}"; do lines ".type \"$name\", @function" "\"$name\": ret" ".size \"$name\", 1"; done >names.s
	gcc -shared -nostdlib -o mill names.s
	for name in "${names[@]}"; do echo "cpu-clock|1|mill|1|$(address_of mill "$name")"; done | forge perf.data mill
	finds() { # TYPED INDEX...
		annotate "$1"
		same "$(figures)" "$(for i in "${@:2}"; do echo "100.00 : $(at "${names[i]}"):"; done)"
	}
	finds shop::Cart::add 0 1
	finds add 0 1
	finds 'Cart::add(double)' 1
	finds _ZN4shop4Cart3addEi 0
	finds shop::sum 2
	finds 'sum<int>' 2
	finds 'shop::*' 0 1 2
	finds grain::sift 3
	finds 'main.(*Oven).bake' 4
	finds parse 5 6
	finds parse.cold 6
	finds 'pars*' 5 6 7
	refused annotate 'Cart::add(char)'
}

@test "--skip-missing drops the warning about code that cannot be read, and -D dumps the records" {
	needs_x86
	lines .text '.type whole, @function' 'whole: ret' '.size whole, 1' \
		'.type cut, @function' 'cut: ret' '.size cut, 0x100000' >cut.s
	gcc -shared -nostdlib -o mill cut.s
	lines "cpu-clock|1|mill|"{"2|$(address_of mill cut)","1|$(address_of mill whole)"} | forge perf.data mill
	annotate
	has "$out" '<whole>:'
	has "$err" 'does not hold the code of cut'
	annotate --skip-missing
	has "$out" '<whole>:'
	empty "$err"
	refused annotate --skip-missing cut
	ok kperf annotate -D
	same "$(count "$out" PERF_RECORD_SAMPLE)" 3
	same "$out" "$(kperf report -D)"
}

@test "annotate.demangle_kernel leaves the kernel's names as they are stored" {
	lines 'event 0' 'task 10 10 0 app' 'ksymbol 0xffffffffc0000000 16 0 _ZN4disk4readEv' 'samples 1 0xffffffffc0000000' |
		"$FIXTURES/stage" >perf.data
	refused annotate disk::raed
	has "$err" "did you mean 'disk::read'"
	lines '[annotate]' 'demangle_kernel = false' >.perfconfig
	refused annotate _ZN4disk4raedEv
	has "$err" "did you mean '_ZN4disk4readEv'"
}
