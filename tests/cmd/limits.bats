# SPDX-License-Identifier: GPL-2.0-or-later
# Documentation/limits.md, and input that is made to cost much. Each run has a cap on memory and time.

load ../lib/common
load ../lib/limits
load ../lib/probing
load ../lib/recording
load ../lib/records

program() { # FILE SOURCE [FLAG]...
	gcc -x c -w -Wl,--build-id -o "$1" "${@:3}" - <<<"$2"
}

past() { # MESSAGE ARGUMENT...
	try kperf "${@:2}"
	matches "$status" '^(1|129)$'
	has "$err" "$1"
}

@test "the events and the formats of a recording" {
	extreme events 65536
	ok kperf inject -o -
	extreme events 65537
	past 'more than the limit of 65536 events' report
	extreme formats 65537
	ok kperf evlist
	has "$err" 'more than the limit of 65536 tracepoint formats'
}

@test "the mappings of the processes that are alive" {
	extreme forks 5000 5000
	past 'more than the limit of 4000000 mappings' report
	extreme forks 2000 2100 exit
	report_is sample,dso '1 lib1999'
}

@test "the deepest stack that a record holds is printed in every form" {
	extreme stack 8186
	ok kperf script -F ip
	same "$(wc -w <<<"$out")" 8186
	ok kperf report --no-children -s dso
	for format in folded json svg html pprof; do ok kperf report --format $format -o export; done
}

@test "compressed records" {
	extreme zeroes 128
	past 'unpacks to more than the limit of 10000 times its size' report
}

@test "an endless input that is no recording" {
	ulimit -f 4096
	past 'not a recording' report -i - </dev/zero
}

@test "a compressed binary" {
	head -c 70M /dev/zero | gzip -1 >bomb.ko.gz
	head -c 70M /dev/zero | zstd >bomb.ko.zst
	for file in bomb.ko.{gz,zst}; do
		past 'unpacks to more than the limit of 200 times its size' probe -m "./$file" -F
	done
}

@test "a compressed debug section" {
	program app 'int main(void) {}' -g
	truncate -s 70M zeroes
	objcopy --update-section .debug_info=zeroes app
	objcopy --compress-debug-sections=zlib app
	past 'unpacks to more than the limit of 200 times its size' probe -x ./app -V main
}

@test "an archive" {
	truncate -s 1G large
	tar cSf sparse.tar.zst --zstd large
	past 'unpacks to more than the limit of 10000 times its size' report -i sparse.tar.zst
	truncate -s 257G large
	tar cSf sparse.tar large
	past 'more than the limit of 256 GiB' report -i sparse.tar
	touch small
	tar cf deep.tar --transform "s|^|$(repeat a/ 257)|" small
	past 'deeper than the limit of 256 folders' report -i deep.tar
}

@test "text files" {
	extreme kernel 0
	truncate -s 2G large
	past 'large is larger than the limit of 1 GiB' report --kallsyms large
	past 'large is larger than the limit of 1 GiB' report --symbols file://large
	truncate -s 2M .perfconfig
	past 'larger than the limit of 1048576 bytes' report
}

@test "JIT maps and dumps" {
	mkdir tmp
	truncate -s 2G tmp/perf-100.map
	extreme mapping 100 //anon 0
	ok kperf report --symfs .
	has "$err" 'perf-100.map is larger than the limit of 1 GiB'
}

@test "a name that would demangle to terabytes stays mangled" {
	# Each argument of the template is a pair of the one before it.
	name=_Z1fI1pIiiE
	for earlier in {1..9} {A..Z}; do name+="S0_IS${earlier}_S${earlier}_E"; done
	program app "int f(void) asm(\"${name}Evv\"); int f(void) {} int main(void) {}"
	ok kperf probe -x ./app -F --filter '*'
	has_line "$out" "${name}Evv"
}

@test "a probe" {
	cp "$FIXTURES/calls" .
	past 'longer than the limit of 65536 bytes' probe -x ./calls -D "$(repeat a 65537)"
	past 'the limit is 63 characters' probe -x ./calls -D "$(repeat a 64)=main"
	past 'the limit is 32 characters' probe -x ./calls -D "main $(repeat a 33)=\\1"
	past 'more than the limit of 128 arguments' probe -x ./calls -D "main$(repeat ' \1' 129)"
	past 'more than the limit of 64 parentheses' probe -x ./calls -F --filter "$(repeat '(' 65)a$(repeat ')' 65)"
	ok kperf probe -x ./calls -F --filter "$(repeat '(' 64)main$(repeat ')' 64)"
	same "$out" main
}

@test "a definition" {
	needs_uprobes
	cp "$FIXTURES/calls" .
	past "more than the kernel's limit of 4094" probe -x ./calls -n "main$(printf ' a%031d=\\1:u8' {1..128})"
}

@test "the pointers that an argument follows" {
	program app 'struct n { struct n *n; } *g; int main(void) {}' -g
	past 'more than the limit of 12 pointers' probe -x ./app -D "main g$(repeat '->n' 14)"
}

@test "offsets wrap as addresses do, and a bit field has at most 64 bits" {
	program app.s 'struct { unsigned bits : 3; } *g; struct { char a[1L << 60]; long b; } *huge; int main(void) {}' -g -S -dA
	sed -i -E 's/0x3(\s.* DW_AT_bit_size)/200\1/' app.s
	gcc -no-pie -o app app.s
	past 'spans more than the 8 bytes' probe -x ./app -D 'main g->bits'
	ok kperf probe -x ./app -D 'main v=huge[7].b'
	has "$out" ' v=-9223372036854775752('
}

@test "a name with a million parts is matched quickly" {
	echo '.globl main; main: ret' >app.s
	python3 -c 'for name in "<>" * 10**6 + "f", "f" + "<>" * 10**6:
		print(f".type \"{name}\", STT_FUNC; \"{name}\": ret")' >>app.s
	gcc -Wa,--noexecstack -o app app.s
	past "no function 'f::f'" probe -x ./app -D f::f
}

@test "a type that contains itself twice is searched quickly" {
	program app.s 'struct t { struct { int a; }; struct { int b; }; } g; struct t main(void) {}' -g -S -dA
	# Every type becomes the one that g has.
	own=$(awk '/DW_TAG_variable/ { seen = 1 } seen && /DW_AT_type/ { print $2; exit }' app.s)
	sed -i -E "s/0x[0-9a-f]+(\s.* DW_AT_type)/$own\1/" app.s
	gcc -o app app.s
	past "no member 'c'" probe -x ./app -D 'main g.c'
	# shellcheck disable=SC2016 # the probe's own syntax
	past 'no members that can be shown' probe -x ./app -D 'main%return $retval'
}

@test "the options of record" {
	past 'more than the limit of 4 GiB' record -m 8G true
	past 'must be from 1 to 65528' record --call-graph dwarf,65529 true
	past 'there is no CPU 65536' record -C 65536 true
}
