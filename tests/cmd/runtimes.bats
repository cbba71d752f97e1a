# SPDX-License-Identifier: GPL-2.0-or-later
# Generated code and moved code, in containers too, and when its description comes late.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand their scripts; each test has its own $status

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	[[ $(uname -m) == x86_64 ]] || skip 'the generated code is for x86-64'
	enter_sandbox
	cp "$FIXTURES"/{runtime,moves-code} .
}

teardown() {
	stop_recorder
	stop_spinner
	[[ ${map-} != /tmp/perf-* ]] || rm -f "$map"
}

# Process 1 of its own namespaces, with an empty /tmp. It stays until the recorder has had a look.
CONTAINER=(unshare -pfm --kill-child sh -c 'mount -t tmpfs none /tmp && exec "$@"' sh)

needs_containers() { unshare -pfm true || skip 'namespaces need root'; }

# Sets $map, and $later to the line that it lacks.
read_output() { { read -r map && read -r later; } <<<"$1"; } # TEXT

start_runtime() { # [RECORD_OPTION]... -- COMMAND...
	start_recorder "${FAULTS[@]}" "$@" wait
	wait_until test -s recorder.out
	read_output "$(<recorder.out)"
}

has_map_name() { (($(samples_in "$1" "${@:2}") >= 100)); }

has_two_copies() { (($(grep -rls "$1" .debug/.kperf/jit | wc -l) >= 2)); } # NAME

stop_container() {
	pkill -KILL -P "$(pgrep -P "$recorder")"
	finish_recorder
}

@test "code in a memfd is named by the map, as .NET has it" {
	ok kperf record "${FAULTS[@]}" ./runtime memfd in_memfd
	read_output "$out"
	has_map_name in_memfd
}

@test "a program that is run from a memfd keeps its own symbols" {
	ok kperf record -e cpu-clock:u python3 -c 'import os, sys
fd = os.memfd_create("program")
os.write(fd, open(sys.argv[1], "rb").read())
os.execve(fd, ["spin", "300"], {})' "$FIXTURES/spin-no-id"
	has_sampled heavy_loop
}

@test "a container's map and jitdump are found through its namespaces, and outlast it" {
	needs_containers
	for kind in map memfd dump memfd-dump; do
		rm -f recorder.out
		start_runtime "${CONTAINER[@]}" ./runtime $kind "in_${kind//-/_}"
		same "$map" /tmp/perf-1.map
		map=''
		wait_until has_map_name "in_${kind//-/_}"
		stop_container
		rm -f jit-1.dump
		has_map_name "in_${kind//-/_}"
	done
}

@test "two containers that are each process 1 keep their own names" {
	needs_containers
	mkdir one two
	for kind in map dump; do
		start_recorder "${FAULTS[@]}" bash -c 'for name in one two; do
			cp runtime $name/$name && (cd $name && exec "${@:2}" ./$name $1 compiled_in_$name wait) &
		done; wait' bash $kind "${CONTAINER[@]}"
		wait_until has_map_name compiled_in_one
		wait_until has_map_name compiled_in_two
		pkill -KILL -P "$(pgrep -d, -P "$(pgrep -P "$recorder")")" # each unshare's child
		finish_recorder
		ok kperf report -q -F comm,sym
		same "$(rows "$out" | grep compiled | sort)" "$(lines 'one [.] compiled_in_one' 'two [.] compiled_in_two')"
	done
}

@test "a process 1 does not take the names of the next, which writes over its map" {
	needs_containers
	for pause in 0 1; do
		ok kperf record "${FAULTS[@]}" unshare -m sh -c 'mount -t tmpfs none /tmp
			for name in one two; do
				timeout --foreground -s KILL "0.$((1 + 8 * $0))" unshare -pf --kill-child ./runtime map compiled_in_$name wait
			done; true' $pause
		ok kperf script -F pid,ip,sym
		same "$(awk '/compiled_in_two/ { print $1 }' <<<"$out" | sort -u | wc -l)" 1
	done
	has_map_name compiled_in_one
}

@test "a map that is emptied leaves its copy alone" {
	start_runtime ./runtime map before_emptying
	wait_until grep -rqs before_emptying .debug/.kperf/jit
	: >"$map"
	pkill -P "$recorder"
	finish_recorder
	has_map_name before_emptying
}

@test "the next file of --switch-output gets the copy of a map that was emptied" {
	start_runtime --switch-output ./runtime map before_emptying
	wait_until grep -rqs before_emptying .debug/.kperf/jit
	: >"$map"
	kill -USR2 "$recorder"
	wait_until has_two_copies before_emptying
	pkill -P "$recorder"
	finish_recorder
}

@test "a recorder that is held up over an exec does not take the next program's map for a new version" {
	needs_tool strace
	sh -c 'until [ -e perf.data ]; do sleep 0.05; done; exec ./runtime map before_exec exec' >/dev/null &
	spinner=$! map=/tmp/perf-$!.map
	ok strace -o /dev/null -P "$map" -e inject=openat:delay_enter=1200ms:when=2 \
		"$PLAIN_KPERF" record "${FAULTS[@]}" -p "$spinner"
	same "$(samples_in before_exec) $(samples_in after_exec)" '100 100'
}

@test "each program that a process runs keeps its own names" {
	for kind in dump map; do
		ok kperf record "${FAULTS[@]}" ./runtime $kind before_exec exec
		read_output "$out"
		same "$(samples_in before_exec) $(samples_in after_exec)" '100 100'
	done
	ok kperf archive --all -o all.tar
	rm -r .debug "$map"
	same "$(samples_in before_exec -i all.tar) $(samples_in after_exec -i all.tar)" '100 100'
}

@test "trace names the generated code of a container" {
	needs_containers
	"${CONTAINER[@]}" ./runtime map in_container wait >spinner.out &
	local outer=$!
	wait_until test -s spinner.out
	try kperf trace -e page-faults/period=1/u -p "$(pgrep -P $outer)" sleep 0.5
	kill -KILL $outer
	has "$out" in_container
}

@test "each of many loads at one address names its own sample" {
	ok kperf record "${FAULTS[@]}" -k monotonic ./runtime recompile 5000
	same "$(kperf script -F ip,sym | awk '/version_/ { wrong += $2 != "version_" (total++ + 0) } END { print total, wrong }')" '5000 0'
}

@test "a killed recorder has already saved the map" {
	start_runtime ./runtime map before_the_kill
	spinner=$(pgrep -P "$recorder")
	wait_until has_map_name before_the_kill
	wait_until grep -rq before_the_kill .debug/.kperf/jit
	finish_recorder KILL
	rm "$map"
	has_map_name before_the_kill
}

@test "a map that grew or was written anew after the recording is used, and the saved lines stand" {
	ok kperf record "${FAULTS[@]}" ./runtime map described_early
	read_output "$out"
	local first
	first=$(<"$map")
	same "$(samples_in described_later)" 0
	lines "$later" "${first/described_early/reused_afterwards}" >>"$map"
	same "$(samples_in described_early) $(samples_in described_later)" '100 100'
	lines "$later" "$first" >"$map"
	same "$(samples_in described_early) $(samples_in described_later)" '100 100'
	ok kperf archive --all -o all.tar
	rm -r .debug "$map"
	same "$(samples_in described_later -i all.tar)" 100
}

@test "the map of a later process with the same pid is not used" {
	ok kperf record "${FAULTS[@]}" ./runtime map described_early
	read_output "$out"
	lines '1000 10 of_another_process' "$later" '2000 10 and_more_of_it' >"$map"
	same "$(samples_in described_early) $(samples_in described_later)" '100 0'
}

@test "the files of --switch-output share one copy of a map" {
	start_runtime --switch-output=200ms ./runtime map in_every_file
	has_files() { (($(compgen -G 'perf.data.2*' | wc -l) >= 4)); }
	wait_until has_files
	finish_recorder TERM
	rm "$map"
	same "$(find .debug -name 'perf-*.map' -printf '%i\n' | sort -u | wc -l)" 1
	for file in $(compgen -G 'perf.data.2*' | sort | head -n 4); do
		(($(records kperf SAMPLE -i "$file") == 0)) || at_least "$(samples_in in_every_file -i "$file")" 1
	done
}

@test "code that moves to anonymous memory keeps its names" {
	for options in '' --call-graph=dwarf; do
		# shellcheck disable=SC2086 # it may be empty
		ok kperf record "${FAULTS[@]}" $options ./moves-code
		same "$(samples_in moved_work)" 100
	done
}

@test "so does code that had moved before the recording" {
	./moves-code wait >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	ok kperf record "${FAULTS[@]}" -p "$spinner" sh -c 'touch go; exec sleep 300'
	same "$(samples_in moved_work)" 100
}
