# SPDX-License-Identifier: GPL-2.0-or-later
# kmem on staged recordings: older events, losses and split pages. guest/kmem.bats has a real kernel's.

load ../lib/common
load ../lib/analysis

setup() {
	enter_sandbox
	kernel=$(stage_kernel __kmalloc __alloc_pages_noprof alloc_pages make_buffer make_node open_file read_file)
	buffer=$(addresses_in make_buffer) node=$(addresses_in make_node)
}

stage_kmem() {
	local slab='call_site:u8 ptr:u8 bytes_req:u8 bytes_alloc:u8'
	{
		lines "format kmem:kmalloc $slab" "format kmem:kmalloc_node $slab node:s4" 'format kmem:kfree ptr:u8' \
			'format kmem:mm_page_alloc pfn:u8 order:u4 gfp_flags:u8 migratetype:s4 -- "gfp_flags=%s", __print_flags(REC->gfp_flags, "|", { 3, "GFP_KERNEL" }, { 8, "__GFP_NEW" })' \
			'format kmem:mm_page_free pfn:u8 order:u4' 'comm 1 init' "$kernel"
		cat
	} | stage_tracepoints
}

slab_events() {
	stage_kmem <<-EOF
		1000 0 1 kmalloc call_site=$buffer ptr=0x1000 bytes_req=96 bytes_alloc=128 @$(addresses_in __kmalloc make_buffer open_file)
		1001 0 1 kmalloc call_site=$buffer ptr=0x2000 bytes_req=96 bytes_alloc=128 @$(addresses_in __kmalloc make_buffer read_file)
		1002 1 1 kfree ptr=0x1000
		1003 1 1 kfree ptr=0x1000
		1004 0 1 kmalloc_node call_site=$node ptr=0x1000 bytes_req=1024 bytes_alloc=1024 node=-1
		1005 0 1 kmalloc_node call_site=$node ptr=0x1000 bytes_req=1024 bytes_alloc=1024 node=-1
		1006 0 1 kmalloc_node call_site=$node ptr=0 bytes_req=1024 bytes_alloc=1024 node=-1
		1007 0 1 kfree ptr=0
	EOF
}

@test "call sites and addresses have their sizes, fragmentation and cross-CPU frees" {
	slab_events
	ok kperf kmem --kallsyms kallsyms --caller --alloc -s ptr -l 1 stat
	same "$(rows "$out" | grep -v '^---')" "$(lines 'Callsite | Total_alloc/Per | Total_req/Per | Hit | Ping-pong | Frag' \
		'make_buffer+10 | 256/128 | 192/96 | 2 | 1 | 25.000%' 'make_node+10 | 2048/1024 | 2048/1024 | 2 | 0 | 0.000%' \
		'Alloc Ptr | Total_alloc/Per | Total_req/Per | Hit | Ping-pong | Frag' \
		'0x2000 | 128/128 | 96/96 | 1 | 0 | 25.000%' '... | ... | ... | ... | ... | ...' \
		'SUMMARY (SLAB allocator)' '========================' 'Total bytes requested: 2240' 'Total bytes allocated: 2304' \
		'Total bytes freed: 128' 'Net total bytes allocated: 2176' 'Total bytes wasted on internal fragmentation: 64' \
		'Internal fragmentation: 2.777778%' 'Cross CPU allocations: 0/4' 'Cross CPU frees: 1/1' \
		'Net bytes that were freed without an event: 1024' 'Failed allocations: 1')"
	query '[.slab.callers[].call_site]' kmem stat --caller --sort bytes --raw-ip
	same "$out" "[\"$node\",\"$buffer\"]"
	query '.slab.allocations' kmem stat --time 1.001,1.004
	same "$out" 2
}

@test "--live lists what is held by stack, and marks a stack whose frees have no event" {
	slab_events
	ok kperf kmem --kallsyms kallsyms --live
	empty "$err"
	has "$(rows "$out")" "$(lines 'Total: 1152 bytes in 2 allocations' \
		'1024 bytes in 1 of 2 allocations, held for up to 0.002 s (uncertain: 1 more were freed without an event)' 'make_node+0x10' \
		'128 bytes in 1 of 1 allocation, held for up to 0.006 s' 'make_buffer+0x10' 'read_file+0x10')"
	query '.slab.held_by_stack[1] | [.allocations, .stack]' kmem --kallsyms kallsyms --live --max-stack 1
	same "$out" '[2,["make_buffer+0x10"]]'
}

@test "what may have been freed while records were lost is no leak" {
	stage_kmem <<-EOF
		1000 0 1 kmalloc call_site=$buffer ptr=0x1000 bytes_req=8 bytes_alloc=8
		1001 1 1 kfree ptr=0
		1100 1 lost 7
		1200 0 1 kmalloc call_site=$node ptr=0x2000 bytes_req=32 bytes_alloc=32
	EOF
	query '[.slab.held_bytes, .lost_records, .broken_pairs]' kmem --live
	same "$out" '[32,7,1]'
	has "$err" '7 records were lost'
}

@test "pages have their caller, type and flags, and may be freed in parts" {
	stack=@$(addresses_in __alloc_pages_noprof alloc_pages make_buffer open_file)
	stage_kmem <<-EOF
		1000 0 1 mm_page_alloc pfn=64 order=3 gfp_flags=11 migratetype=1 $stack
		1001 0 1 mm_page_alloc pfn=5 order=0 gfp_flags=3 migratetype=2 $stack
		1002 0 1 mm_page_alloc pfn=-1 order=9 gfp_flags=3 $stack
		1003 0 1 mm_page_free pfn=69 order=0
		1004 0 1 mm_page_free pfn=70 order=1
		1005 0 1 mm_page_free pfn=5 order=0
		1006 0 1 mm_page_free pfn=6 order=0
	EOF
	ok kperf kmem --kallsyms kallsyms --page --caller stat
	for line in '32 | 1 | 3 | MOVABLE | K|NEW | make_buffer+10' '4 | 1 | 0 | RECLAIM | K | make_buffer+10' \
		'Total alloc+freed requests : 3 [ 16 KB ]' 'Total free-only requests : 1 [ 4 KB ]' \
		'Total allocation failures : 1 [ 2048 KB ]' '3 . . 1 . .'; do
		has_line "$(rows "$out")" "$line"
	done
	has "$out" '# 0000000b:     K|NEW: GFP_KERNEL|__GFP_NEW'
	lines '[kmem]' 'default = page' >.perfconfig
	query '[.page.held_bytes, (.page.addresses[] | [.pfn, .order])]' kmem --live --alloc
	same "$out" '[20480,[64,2],[68,0]]'
}

@test "missing events and keys of the other allocator are refused" {
	slab_events
	try kperf kmem --page -s frag stat
	same "$status $err" "129 kperf kmem stat: the sort key 'frag' is not one of --page"
	lines 'format kmem:kmalloc call_site:u8 ptr:u8 bytes_req:u8 bytes_alloc:u8' '1 0 1 kmalloc' | stage_tracepoints
	try kperf kmem stat
	same "$status $err" "1 kperf kmem stat: perf.data has no event kmem:kfree. Record with 'kperf kmem record'."
	try kperf kmem stat --page
	has "$status $err" "1 kperf kmem stat: perf.data has no event kmem:mm_page_alloc. Record with 'kperf kmem record --page'."
}

@test "a large allocation that the kernel traces twice counts once" {
	stage_kmem <<-EOF
		1000 0 1 kmalloc call_site=$(addresses_in __kmalloc) ptr=0x8000 bytes_req=20000 bytes_alloc=32768
		1001 0 1 kmalloc call_site=$buffer ptr=0x8000 bytes_req=20000 bytes_alloc=32768
	EOF
	query '.slab | [.bytes_allocated, .bytes_freed_untraced, .callers[].call_site]' kmem --kallsyms kallsyms --caller
	same "$out" '[32768,0,"make_buffer+10"]'
}
