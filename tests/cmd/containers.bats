# SPDX-License-Identifier: GPL-2.0-or-later
# Files in another mount namespace. The host has another program at the same path.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

setup() {
	needs_namespaces
	enter_sandbox
	mkdir app
	cp "$FIXTURES/spin-rebuilt" app/spin
	id=$(build_id "$FIXTURES/spin")
	start_namespace "mount -t tmpfs none app; cp '$FIXTURES/spin' app"
}

teardown() { stop_background; }

shows_the_container() {
	has_symbols kperf
	lacks "$(samples_per_symbol kperf)" impostor
}

@test "--target-ns adds, updates, removes and purges the container's file" {
	for actions in --add:--remove --update:--purge; do
		ok kperf buildid-cache --target-ns "$holder" "${actions%:*}" "$PWD/app/spin"
		cache_is "$id $PWD/app/spin"
		is_cached "$FIXTURES/spin"
		ok kperf buildid-cache --target-ns "$holder" "${actions#*:}" "$PWD/app/spin"
		cache_is_empty
	done
}

@test "an absolute symlink is followed inside the container" {
	inside ln -s "$PWD/app/spin" app/link
	ok kperf buildid-cache --target-ns "$holder" -a "$PWD/app/link"
	cache_is "$id $PWD/app/spin"
}

@test "a file that only the host has is refused, as is a process that is gone" {
	cp "$FIXTURES/calls" app
	refused buildid-cache --target-ns "$holder" -a "$PWD/app/calls"
	stop_background
	refused buildid-cache --target-ns "$holder" -a "$PWD/app/spin"
	cache_is_empty
}

@test "probe takes the container's functions, and caches them under its build-id" {
	ok kperf probe --target-ns "$holder" -x "$PWD/app/spin" --cache -D heavy_loop
	has "$out" ":$(file_offsets "$FIXTURES/spin" heavy_loop)"
	ok kperf probe --cache --list
	has_line "$out" "$PWD/app/spin ($id):"
	refused probe --target-ns "$holder" -x "$PWD/app/spin" -D impostor_loop
}

@test "a marker in the container fires" {
	needs_uprobes
	build_shop shop gcc -O2 "-Dshop=shop$$"
	inside mv shop app
	ok kperf probe --target-ns "$holder" -x "$PWD/app/shop" -a "%sdt_shop$$:sale"
	try kperf record -e "sdt_shop$$:sale" -- nsenter -t "$holder" -m -w app/shop
	ok kperf probe -d "sdt_shop$$:sale"
	report_is sample,comm '9 shop'
}

@test "record -p finds a container's binary" {
	needs_sampling
	nsenter -t "$holder" -m -w app/spin 300000 >spinner.out &
	background+=($!)
	wait_until test -s spinner.out
	ok kperf record -e cpu-clock:u -p "${background[1]}" -- sleep 0.5
	stop_background
	shows_the_container
	is_cached "$FIXTURES/spin"
}

@test "record finds the binary of a container that ends with the command" {
	needs_sampling
	ok kperf record -e cpu-clock:u -- unshare -m sh -c "mount -t tmpfs none app; cp '$FIXTURES/spin' app; app/spin 300"
	shows_the_container
}
