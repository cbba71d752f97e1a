# SPDX-License-Identifier: GPL-2.0-or-later
# SDT markers and the probe cache, on the programs of fixtures/markers.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

BUILDS=({gcc,clang}-O{0,2})

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_shop gcc-O0 gcc -O0 -g -fPIE -pie
	build_shop gcc-O2 gcc -O2 -fPIE -pie
	build_shop clang-O0 clang -O0 -fno-PIE -no-pie
	build_shop clang-O2 clang -O2 -fPIE -pie -fuse-ld=lld -Wl,-z,separate-loadable-segments
}

setup() {
	enter_sandbox
	use_shop gcc-O0
	group=cached_$$
}

teardown() {
	local definition rest
	[[ -w /sys/kernel/tracing/uprobe_events ]] || return 0
	while read -r definition rest; do
		[[ $rest != "$PWD"/* ]] || echo "-:${definition#*:}" >>/sys/kernel/tracing/uprobe_events || true
	done <<<"$(</sys/kernel/tracing/uprobe_events)"
}

use_shop() {
	echo "using $1"
	cp --remove-destination "$BATS_FILE_TMPDIR/$1" shop
	id=$(build_id shop)
}

# Traces the markers in one step, and holds their hits against the program's own account.
markers_agree() { # PROVIDER:NAME...
	local marker
	needs_uprobes
	ok kperf trace "${@/#/-esdt_}" -- ./shop
	grep -v sdt_ <<<"$out" >truth
	for marker; do agrees "${marker#*:}"; done
	no_uprobes_here
}

@test "a filter and the -x before it apply to a marker that is placed for the run" {
	needs_uprobes
	cp shop other
	ok kperf trace -x ./other -e sdt_shop:sale -x ./shop -e sdt_shop:sale --filter 'arg1 == 12345' \
		-- sh -c './shop >truth; ./other >truth'
	count_agrees sale
}

@test "--add records the markers, and --cache --list shows them" {
	ok kperf buildid-cache -a shop
	has_line "$(<"$(cache_link "$id")/probes")" %sdt_shop:sale=sale
	ok kperf probe --cache --list
	same "${out%%$'\n'*}" "$PWD/shop ($id):"
	same "$(tail -n +2 <<<"$out" | sort)" "$(lines sdt_gate:guarded=guarded sdt_shop:{bare=bare,constants=constants} \
		sdt_shop:{globals=globals,indexed=indexed,sale=sale,widths=widths})"
}

@test "both spellings give each site of a marker, with no cache step" {
	for build in "${BUILDS[@]}"; do
		use_shop "$build"
		ok kperf probe -x ./shop -D %sdt_shop:sale
		same "$(count "$out" "^p:sdt_shop/sale $PWD/shop:0x")" "$(readelf -n shop | grep -c 'Name: sale')"
		same "$(kperf probe -x ./shop -D sdt_shop:sale=sale)" "$out"
	done
}

@test "a marker that does not exist is refused by name" {
	refused probe -x ./shop -D %sdt_shop:refund
	has "$err" refund
	needs_uprobes
	refused record -e sdt_shop:refund -- ./shop
	has "$err" refund
}

@test "every site fires with the right arguments, from each compiler and level" {
	for build in "${BUILDS[@]}"; do
		use_shop "$build"
		markers_agree shop:{bare,widths,sale,constants,globals}
	done
}

@test "a guarded marker gets its semaphore" {
	for build in "${BUILDS[@]}"; do
		use_shop "$build"
		lacks "$(./shop)" guarded
		markers_agree gate:guarded
	done
}

# lld maps one page of the file into two writable segments, and the kernel counts in the first.
@test "a semaphore in a page that is mapped twice is raised, or warned of" {
	needs_uprobes
	build_shop shop clang -O2 -fPIE -pie -fuse-ld=lld
	ok kperf trace -e sdt_gate:guarded -- ./shop
	[[ $(count "$(hits guarded)") == 3 ]] || has "$err" semaphore
}

@test "an operand that the kernel cannot express is warned of, and the others keep their numbers" {
	markers_agree shop:indexed
	has "$err" arg2
}

@test "markers work in a stripped program" {
	use_shop gcc-O2
	strip shop
	markers_agree shop:{widths,sale} gate:guarded
}

@test "a marker is found in the command's library" {
	gcc -O2 -fPIC -shared -Wl,--build-id -o libgate.so "$MARKERS/gate.c"
	gcc -O2 -Wl,--build-id -o shop "$MARKERS/shop.c" -L. -lgate "-Wl,-rpath,\$ORIGIN"
	markers_agree gate:guarded
}

@test "record takes a marker of the command, and one that only the cache knows" {
	needs_uprobes
	ok kperf record -e sdt_shop:sale -- ./shop
	report_is sample,comm '9 shop'
	ok kperf buildid-cache -a shop
	ok kperf record -e sdt_shop:sale -- sh -c './shop; ./shop'
	report_is sample,comm '18 shop'
}

@test "a cached marker of an older build is not placed in the new one" {
	ok kperf buildid-cache -a shop
	use_shop clang-O2
	markers_agree shop:sale
}

@test "a marker is added for good, recorded and deleted" {
	needs_uprobes
	ok kperf probe -x ./shop -a sdt_gate:guarded=guarded
	ok kperf record -e sdt_gate:guarded -- ./shop
	report_is sample,comm '3 shop'
	ok kperf probe -d sdt_gate:guarded
	no_uprobes_here
}

@test "arm64 operands become arm64 registers" {
	headers=/usr/include/$(gcc -print-multiarch)
	for level in 0 2; do
		clang --target=aarch64-linux-gnu "-O$level" -idirafter "$headers" -nostdlib -fPIC -shared -fuse-ld=lld \
			-Wl,--build-id=sha1 -o "net$level.so" "$MARKERS/cross.c"
	done
	for file in net0.so net2.so; do
		ok kperf probe -x "./$file" -D %sdt_net:route
		# "-8@[x9] -4@[sp, 4] -4@9" becomes "arg1=+0(%x9):s64 arg2=+4(%sp):s32 arg3=\9:s32".
		wanted=$(readelf -n "$file" | sed -nE '/Arguments:/{
			s/\[(\w+)\]/[\1, 0]/g; s/\[(\w+), ([0-9]+)\]/+\2(%\1)/g; s/@[xw]/@%x/g
			s/.* -8@(\S+) -4@(\S+) -4@9$/arg1=\1:s64 arg2=\2:s32 arg3=\\9:s32/p }')
		has "$wanted" arg3
		same "${out#* * }" "$wanted"
	done
}

@test "a cached probe works on the stripped binary until it is dropped" {
	ok kperf probe -x ./shop --cache -D 'sell_twice price'
	definition=$out
	has_line "$(<"$(cache_link "$id")/probes")" '#sell_twice price'
	strip shop
	rm -f "$(cache_link "$id")"/{elf,debug}
	ok kperf probe -x ./shop -D 'sell_twice price'
	same "$out" "$definition"
	ok kperf probe --cache -d 'sell_twice*'
	ok kperf probe --cache --list
	lacks "$out" sell_twice
	has "$out" sdt_shop:sale
	refused probe -x ./shop -D 'sell_twice price'
}

@test "--cache -a adds a probe and stores it, and --cache -d leaves it in the kernel" {
	needs_uprobes
	ok kperf probe -x ./shop --cache -a "$group:sold=sell_twice price"
	ok kperf buildid-cache -a shop
	has "$(kperf probe --cache --list)" "$group:sold"
	ok kperf probe --cache -d "$group:*"
	lacks "$(kperf probe --cache --list)" "$group:sold"
	ok kperf record -e "$group:sold" ./shop
	report_is sample,sym '3 [.] sell_twice'
}

@test "perf lists and places the markers that kperf cached" {
	needs_perf
	needs_uprobes
	ok kperf buildid-cache -a shop
	perf_ok probe --cache --list
	same "$(sort <<<"$out")" "$(kperf probe --cache --list | sort)"
	perf_ok probe -x ./shop -a %sdt_gate:guarded
	ok kperf record -e sdt_gate:guarded ./shop
	report_is sample,comm '3 shop'
}

@test "perf uses a probe that kperf cached" {
	needs_perf
	ok kperf probe -x ./shop --cache -D 'sell_twice price'
	definition=$out
	strip shop
	rm -f "$(cache_link "$id")"/{elf,debug}
	perf_ok probe -x ./shop -D 'sell_twice price'
	same "$out" "$definition"
}

@test "kperf uses the markers and probes that perf cached" {
	needs_perf
	needs_uprobes
	perf_ok buildid-cache -a shop
	perf_ok probe -x ./shop --cache -a "$group:sold=sell_twice price"
	definition=$(grep "^p:$group/" "$(cache_link "$id")/probes")
	ok kperf probe -d "$group:sold"
	ok kperf probe --cache --list
	same "$(sort <<<"$out")" "$(perf probe --cache --list | sort)"
	ok kperf record -e sdt_shop:sale -- sh -c './shop; true'
	report_is sample,comm '9 shop'
	rm -f "$(cache_link "$id")"/{elf,debug}
	strip shop
	ok kperf probe -x ./shop -D "$group:sold=sell_twice price"
	same "$out" "$definition"
}
