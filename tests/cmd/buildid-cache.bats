# SPDX-License-Identifier: GPL-2.0-or-later
# Adding, removing, listing and pruning the entries of ~/.debug.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

setup() {
	enter_sandbox
	cp "$FIXTURES"/{spin,calls} .
	id=$(build_id spin)
}

@test "--add stores a file in perf's layout" {
	ok kperf buildid-cache --add ./spin
	ok cmp spin ".debug$PWD/spin/$id/elf"
	same "$(readlink "$(cache_link "$id")")" "../..$PWD/spin/$id"
}

@test "--add takes a list, and can be repeated" {
	ok kperf buildid-cache --add spin,calls
	ok kperf buildid-cache -a spin
	ok cmp spin "$(cache_link "$id")/elf"
	ok cmp calls "$(cache_link "$(build_id calls)")/elf"
}

@test "overwriting the original leaves the cached copy alone" {
	ok kperf buildid-cache --add spin
	cat calls >spin
	ok cmp "$FIXTURES/spin" "$(cache_link "$id")/elf"
}

@test "the names of one file share one copy, which outlives each of their entries" {
	ln spin second
	ln spin third
	for _ in new again; do
		ok kperf buildid-cache --add spin,calls,second,spin,third
		empty "$(find .debug -samefile spin -o -name '.draft*')"
	done
	ok kperf buildid-cache --purge-all
	ok kperf buildid-cache --add spin,calls,second,third
	same "$(count "$(find .debug -samefile "$(cache_link "$id")/elf")")" 3
	is_cached calls
	ok kperf buildid-cache --purge spin,third
	cat calls >spin
	is_cached "$FIXTURES/spin"
}

@test "a file that is missing or has no build-id is refused by name" {
	cp "$FIXTURES/spin-no-id" .
	for file in missing spin-no-id; do
		refused buildid-cache --add "$file"
		has "$err" "$file"
	done
}

@test "a file added from elsewhere gives a recording its symbols" {
	needs_sampling
	ok kperf record -N -e cpu-clock:u ./spin 100
	mv spin moved
	lacks "$(samples_per_symbol kperf)" heavy_loop
	ok kperf buildid-cache --add moved
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}

@test "-v prints a line for each file" {
	ok kperf buildid-cache -v --add ./spin
	has_line "$err" "Adding $id ./spin: Ok"
	ok kperf buildid-cache -v --update ./spin
	has_line "$err" "Updating $id ./spin: Ok"
	ok kperf buildid-cache -v --remove ./spin
	has_line "$err" "Removing $id ./spin: Ok"
	empty "$out"
}

@test "the cache is moved by the option, the variable and the configuration, in that order" {
	lines '[buildid]' "	dir = $PWD/configured" >.perfconfig
	ok kperf buildid-cache -a spin
	exists "configured$PWD/spin/$id/elf"
	export PERF_BUILDID_DIR=$PWD/variable
	ok kperf buildid-cache -a spin
	exists "variable$PWD/spin/$id/elf"
	ok kperf --buildid-dir before buildid-cache -a spin
	exists "before$PWD/spin/$id/elf"
	ok kperf buildid-cache --buildid-dir after -a spin
	exists "after$PWD/spin/$id/elf"
	absent .debug
}

@test "--remove takes the present build only, and fails for what is not cached" {
	ok kperf buildid-cache -a spin,calls
	cp "$FIXTURES/spin-rebuilt" spin
	refused buildid-cache -r spin
	ok kperf buildid-cache -a spin
	ok kperf buildid-cache -r spin,calls
	cache_is "$id $PWD/spin"
	no_dangling_links
}

@test "--purge takes every build of a path, even a deleted one, and can be repeated" {
	ok kperf buildid-cache -a spin,calls
	cp "$FIXTURES/spin-rebuilt" spin
	ok kperf buildid-cache -a spin
	rm spin
	ok kperf buildid-cache --purge ./spin
	ok kperf buildid-cache --purge ./spin
	cache_is "$(build_id calls) $PWD/calls"
	no_dangling_links
}

@test "purging one path of a build leaves the other usable" {
	cp spin twin
	for path in spin twin; do
		ok kperf buildid-cache -a spin,twin
		ok kperf buildid-cache -p "$path"
		is_cached spin
	done
}

@test "purging a folder leaves the files below it" {
	ok kperf buildid-cache -a spin
	try kperf buildid-cache -p "$PWD"
	cache_is "$id $PWD/spin"
}

@test "--purge-all empties the cache, and can be repeated" {
	ok kperf buildid-cache --purge-all
	ok kperf buildid-cache -a spin,calls
	ok kperf buildid-cache --purge-all
	ok kperf buildid-cache -P
	cache_is_empty
	empty "$(find .debug -name elf -o -type l)"
}

@test "--list shows entries whose originals are gone or replaced" {
	ok kperf buildid-cache -a spin,calls
	rm calls
	cp "$FIXTURES/spin-rebuilt" spin
	cache_is "$id $PWD/spin" "$(build_id "$FIXTURES/calls") $PWD/calls"
}

@test "--update adds a file, and replaces a stripped one" {
	strip spin
	ok kperf buildid-cache -u spin,calls
	is_cached spin
	is_cached calls
	cp "$FIXTURES/spin" .
	ok kperf buildid-cache -u spin
	is_cached spin
}

@test "--update puts a vmlinux in the place of kallsyms" {
	mkdir -p ".debug/[kernel.kallsyms]/$id" ".debug/.build-id/${id:0:2}"
	echo 'ffffffff81000000 T _text' >".debug/[kernel.kallsyms]/$id/kallsyms"
	ln -s "../../[kernel.kallsyms]/$id" "$(cache_link "$id")"
	cache_is "$id [kernel.kallsyms]"
	mv spin vmlinux
	ok kperf buildid-cache -u vmlinux
	is_cached vmlinux
}

@test "a stripped copy never hides a richer one" {
	strip -o bare spin
	for order in spin,bare bare,spin; do
		ok kperf buildid-cache -P
		ok kperf buildid-cache -a "$order"
		is_cached spin
	done
	strip spin
	ok kperf buildid-cache -a spin
	is_cached "$FIXTURES/spin"
}

@test "the rest of a list is processed after a failure" {
	echo text >notes
	for action in --add --update; do
		ok kperf buildid-cache -P
		refused buildid-cache "$action" missing,spin,notes,calls
		has "$err" missing
		has "$err" notes
		cache_is "$id $PWD/spin" "$(build_id calls) $PWD/calls"
	done
	refused buildid-cache --remove missing,spin,notes,calls
	cache_is_empty
}

@test "build-ids of any length are added, listed and removed" {
	for bytes in 1 2 3 8 16 21 32 64 100; do
		hex=$(printf 'c5%.0s' $(seq "$bytes"))
		library lib.so "$hex"
		ok kperf buildid-list -i lib.so
		same "$out" "$hex"
		ok kperf buildid-cache -a lib.so
		ok cmp lib.so ".debug$PWD/lib.so/$hex/elf"
		cache_is "$hex $PWD/lib.so"
		ok kperf buildid-cache -r lib.so
		cache_is_empty
	done
}

@test "a recording finds binaries with short and long build-ids in the cache" {
	needs_sampling
	for bytes in 8 32; do
		build_spin spin "-Wl,--build-id=0x$(printf '7e%.0s' $(seq "$bytes"))"
		ok kperf record -e cpu-clock:u ./spin 50
		rm spin
		has_symbols kperf
	done
}

@test "--missing names what is neither in place nor cached" {
	needs_sampling
	ok kperf record -N -e cpu-clock:u ./spin 50
	ok kperf buildid-cache --missing perf.data
	empty "$(grep spin <<<"$out")"
	cp "$FIXTURES/spin-rebuilt" spin
	ok kperf buildid-cache --missing perf.data
	has_line "$out" "$id $PWD/spin"
	ok kperf buildid-cache -a "$FIXTURES/spin"
	ok kperf buildid-cache -M perf.data
	empty "$(grep spin <<<"$out")"
}

@test "perf and kperf list and remove each other's entries" {
	needs_perf
	ok kperf buildid-cache -a spin
	perf_ok buildid-cache -a calls
	perf_ok buildid-cache --list
	cache_is "$out"
	same "$(count "$out")" 2
	perf_ok buildid-cache -r spin
	cache_is "$(build_id calls) $PWD/calls"
	ok kperf buildid-cache -r calls
	perf_ok buildid-cache --list
	empty "$out"
	ok cmp calls "$FIXTURES/calls"
}

@test "updating an entry that perf hard-linked parts it from the original" {
	needs_perf
	perf_ok buildid-cache -a spin
	ok kperf buildid-cache -u spin
	cat calls >spin
	is_cached "$FIXTURES/spin"
}

# Caches lib1 to lib3, of a megabyte each. lib2 was used 30 days ago, lib3 20 and lib1 10.
add_aged() {
	local n days=([1]=10 30 20)
	for n in 1 2 3; do
		library "lib$n" "$(numbered_id "$n")" 1024
		ok kperf buildid-cache -a "lib$n"
		touch -d "${days[n]} days ago" "$(cache_link "$(numbered_id "$n")")/"
	done
}

libraries_left() { same "$(kperf buildid-cache --list | sed 's|.*/||' | sort | xargs)" "$*"; }

@test "--stats counts the entries and their size" {
	add_aged
	ok kperf buildid-cache --stats
	matches "$out" '[Ee]ntries: +3\b'
	matches "$out" '[Ss]ize: +3\.[01] ?M'
}

@test "--prune --max-size takes the least recently used first" {
	add_aged
	ok kperf buildid-cache --prune --max-size 4M
	libraries_left lib1 lib2 lib3
	ok kperf buildid-cache --prune --max-size 2500K
	libraries_left lib1 lib3
	ok kperf buildid-cache --prune --max-size 1500K
	libraries_left lib1
	no_dangling_links
}

@test "--prune --max-age takes what has not been used" {
	add_aged
	ok kperf buildid-cache --prune --max-age 25d
	libraries_left lib1 lib3
	ok kperf buildid-cache --prune --max-age 300h
	libraries_left lib1
}

@test "--dry-run names what would go and changes nothing" {
	add_aged
	before=$(snapshot .debug)
	ok kperf buildid-cache --prune --max-age 25d --dry-run
	has "$out" "$PWD/lib2"
	lacks "$out" "$PWD/lib3"
	same "$(snapshot .debug)" "$before"
}

@test "a report counts as a use" {
	needs_sampling
	ok kperf record -e cpu-clock:u ./spin 50
	rm spin
	touch -d '30 days ago' "$(cache_link "$id")/"
	has_symbols kperf
	ok kperf buildid-cache --prune --max-age 1d
	is_cached "$FIXTURES/spin"
}

@test "a configured limit is kept by --add and by record, and nothing goes without one" {
	needs_sampling
	add_aged
	ok kperf buildid-cache -a calls
	libraries_left calls lib1 lib2 lib3
	lines '[buildid]' 'max-size = 2500K' >.perfconfig
	ok kperf buildid-cache -a spin
	libraries_left calls lib1 lib3 spin
	lines '[buildid]' 'max-size = 500K' >.perfconfig
	ok kperf record -e cpu-clock:u ./spin 20
	ok kperf buildid-cache --list
	same "$(count "$out" "$PWD/lib")" 0
}

@test "a limit that cannot be read prunes nothing" {
	ok kperf buildid-cache -a spin
	misused buildid-cache --prune
	misused buildid-cache --prune --max-size lots
	misused buildid-cache --prune --max-age -1d
	cache_is "$id $PWD/spin"
}
