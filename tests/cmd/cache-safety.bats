# SPDX-License-Identifier: GPL-2.0-or-later
# The cache under concurrent writers, kills, a full disk, and links that lead out of it.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

setup() {
	enter_sandbox
	cp "$FIXTURES"/{spin,calls} .
	id=$(build_id spin)
	mkdir outside
	echo precious >outside/elf
}

teardown() { stop_background; }

@test "16 writers of the same files all succeed" {
	for n in 1 2 3 4; do library "lib$n" "$(numbered_id "$n")" 512; done
	actions=(--add --update) writers=()
	for n in {1..16}; do
		kperf buildid-cache "${actions[n % 2]}" lib1,lib2,lib3,lib4 &
		writers+=($!)
	done
	for pid in "${writers[@]}"; do wait "$pid"; done
	for n in 1 2 3 4; do is_cached "lib$n"; done
	same "$(count "$(find .debug -type f -size +100k)")" 4
}

five_times() { for _ in {1..5}; do "$@" || return; done; }

@test "writers and purgers at once all succeed" {
	actions=(-aspin -pspin -uspin -P) writers=()
	for n in {1..16}; do
		five_times kperf buildid-cache "${actions[n % 4]}" &
		writers+=($!)
	done
	for pid in "${writers[@]}"; do wait "$pid"; done
	no_dangling_links
	ok kperf buildid-cache -a spin
	is_cached spin
}

# Kills the command at each system call that changes a file, on a fresh copy of the present cache.
# What is then visible must be whole, and adding the file must still work.
survives_kills() { # ARGUMENT...
	local call entry calls='/mkdir,/rename,/^(un|sym)?link,/rmdir,/write,/chmod,/copy_file,/sendfile,ioctl'
	local -A seen=()
	needs_tool strace
	local KPERF=$PLAIN_KPERF # LeakSanitizer cannot run under strace
	# The leak checker cannot work under a tracer.
	export ASAN_OPTIONS=detect_leaks=0
	mkdir -p .debug
	cp -a .debug start
	ok strace -qq -o calls.log -e "trace=$calls" "$KPERF" buildid-cache "$@"
	at_least "$(count "$(<calls.log)")" 3
	while IFS='(' read -r call _; do
		seen[$call]=$((${seen[$call]:-0} + 1))
		rm -rf .debug
		cp -a start .debug
		try strace -o killed.log -e "inject=$call:signal=KILL:when=${seen[$call]}" "$KPERF" buildid-cache "$@"
		has "$(<killed.log)" 'killed by SIGKILL'
		for entry in "$(cache_link "$id")" ".debug$PWD/spin/$id"; do
			[[ ! -e $entry ]] || ok cmp spin "$entry/elf"
		done
		ok kperf buildid-cache -a spin
		ok cmp spin "$(cache_link "$id")/elf"
		ok kperf buildid-cache -P
		empty "$(find .debug -type f -size +4k)"
	done <calls.log
}

@test "--add survives a kill at any point" {
	survives_kills --add spin
}

@test "--update survives a kill at any point" {
	ok kperf buildid-cache -a spin
	survives_kills --update spin
}

@test "--purge survives a kill at any point" {
	ok kperf buildid-cache -a spin
	survives_kills --purge spin
}

@test "a full disk fails the file that does not fit, and leaves none of it" {
	needs_namespaces
	library big "$(numbered_id 1)" 1024
	mkdir .debug
	start_namespace 'mount -t tmpfs -o size=256k,mode=755 none .debug'
	try inside "$KPERF" buildid-cache -a big,spin
	same "$status" 1
	matches "$err" 'big.*No space left'
	ok inside "$KPERF" buildid-cache --list
	same "$out" "$id $PWD/spin"
	ok inside find "$PWD/.debug" -type f -size +100k
	empty "$out"
}

@test "files that do not fit fail none of those that are copied at the same time" {
	needs_namespaces
	needs_tool strace
	mkdir .debug files
	for n in {10..21}; do library "files/$n" "$(numbered_id "$n")" $((n % 2 * 2048)); done
	start_namespace 'mount -t tmpfs -o size=1m,mode=755 none .debug'
	# Slow writes keep the disk full for longer.
	try inside strace -f -o calls -e inject=write:delay_exit=20000 "$PLAIN_KPERF" buildid-cache -a files
	same "$status" 1
	ok inside "$KPERF" buildid-cache --list
	same "$(sort <<<"$out")" "$(for n in {10..20..2}; do echo "$(numbered_id "$n") $PWD/files/$n"; done)"
}

@test "an update that does not fit keeps the old entry" {
	needs_namespaces
	library lib "$(numbered_id 1)"
	cp lib small
	mkdir .debug
	start_namespace 'mount -t tmpfs -o size=256k,mode=755 none .debug'
	ok inside "$KPERF" buildid-cache -a lib
	library lib "$(numbered_id 1)" 1024
	try inside "$KPERF" buildid-cache -u lib
	same "$status" 1
	ok inside cmp small "$(cache_link "$(numbered_id 1)")/elf"
}

@test "no symlink in the cache leads a write or a removal out of it" {
	mkdir -p "outside/$id"
	echo precious | tee "outside/$id/elf" "outside/${id:2}" >outside/probes
	before=$(snapshot outside)
	entry=${PWD#/}/spin/$id
	for place in .build-id ".build-id/${id:0:2}" ".build-id/${id:0:2}/${id:2}" "${entry%%/*}" "${entry%/*}" \
		"$entry" "$entry/elf" "$entry/probes"; do
		target=$PWD/outside
		[[ $place != "$entry"/* ]] || target+=/elf
		for command in 'buildid-cache -a spin' 'buildid-cache -u spin' 'buildid-cache -r spin' \
			'buildid-cache -p spin' 'buildid-cache -P' 'buildid-cache --prune --max-size 1' \
			'probe --cache -x spin -D main'; do
			rm -rf .debug
			mkdir -p "$(dirname ".debug/$place")"
			ln -s "$target" ".debug/$place"
			read -ra words <<<"$command"
			try kperf "${words[@]}"
			matches "$status" '^[01]$'
			same "$place: $(snapshot outside)" "$place: $before"
		done
	done
}

@test "a path that climbs does not leave the cache" {
	mkdir -p "outside/gone/$id" cache
	echo precious >"outside/gone/$id/elf"
	before=$(snapshot outside)
	export PERF_BUILDID_DIR=$PWD/cache
	try kperf buildid-cache -p /../outside/gone
	ok kperf buildid-cache -a outside/../spin
	cache_is "$id $PWD/spin"
	same "$(snapshot outside)" "$before"
}

@test "the cache itself may be a symlink" {
	mkdir elsewhere
	ln -s elsewhere .debug
	ok kperf buildid-cache -a spin
	exists "elsewhere$PWD/spin/$id/elf"
}
