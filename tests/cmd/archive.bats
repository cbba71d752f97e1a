# SPDX-License-Identifier: GPL-2.0-or-later
# Moving a recording: buildid-list, inject and archive.
# shellcheck disable=SC2030,SC2031 # $status is read in the test that set it

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache

setup() {
	needs_sampling
	needs_perf
	enter_sandbox
	cp "$FIXTURES/spin" .
	id=$(build_id spin)
}

# Leaves nothing but the recording and the archives.
move_away() { rm -rf spin spin.debug .debug; }

unpack() { mkdir .debug && tar xf perf.data.tar.bz2 -C .debug; }

@test "buildid-list gives the build-id of an ELF file" {
	ok kperf buildid-list -i spin
	same "$out" "$id"
	refused buildid-list -i "$FIXTURES/spin-no-id"
	has "$err" spin-no-id
}

@test "buildid-list agrees with perf's, on the recordings of both" {
	for tool in kperf 'perf --no-bpf-event --no-buildid-mmap' 'perf --no-bpf-event --no-buildid-mmap --buildid-all'; do
		read -ra words <<<"$tool"
		ok "${words[0]}" record "${words[@]:1}" -e cpu-clock:u ./spin 50
		for hits in --force --with-hits; do
			ok kperf buildid-list "$hits"
			has_line "$out" "$id $PWD/spin"
			same "$(sort <<<"$out")" "$(perf buildid-list "$hits" | sort)"
		done
	done
}

@test "inject -b adds the build-ids of binaries that it has opened to unwind through" {
	ok perf record --no-bpf-event --no-buildid-mmap -B -N -o raw.data -e cpu-clock:u --call-graph dwarf,1024 ./spin 20
	ok kperf inject -b -i raw.data -o perf.data
	has_line "$(kperf buildid-list)" "$id $PWD/spin"
	has_line "$(perf buildid-list)" "$id $PWD/spin"
}

@test "inject -b adds build-ids that both tools read, and keeps the samples" {
	ok perf record --no-bpf-event --no-buildid-mmap -B -N -o raw.data -e cpu-clock:u -g ./spin 100
	lacks "$(kperf buildid-list -i raw.data)" "$id"
	ok kperf inject -b -i raw.data -o perf.data
	has_line "$(kperf buildid-list)" "$id $PWD/spin"
	perf_ok buildid-list
	has_line "$out" "$id $PWD/spin"
	same "$(perf script)" "$(perf script -i raw.data)"
	agrees_with_perf
}

@test "kperf reads what perf injected" {
	ok perf record --no-buildid-mmap --no-bpf-event -B -N -o raw.data -e cpu-clock:u ./spin 50
	ok perf inject -b -i raw.data -o perf.data
	has_line "$(kperf buildid-list)" "$id $PWD/spin"
}

@test "inject keeps a build-id that was recorded" {
	ok kperf record -o raw.data -e cpu-clock:u ./spin 50
	cp "$FIXTURES/spin-rebuilt" spin
	ok kperf inject --build-ids -i raw.data -o perf.data
	same "$(kperf buildid-list | grep /spin)" "$id $PWD/spin"
	has_symbols kperf
}

@test "an archive has all that perf's has, and serves both tools" {
	ok perf record --no-buildid-mmap --no-bpf-event -e cpu-clock:u ./spin 100
	ok perf archive
	tar tf perf.data.tar.bz2 | sort -u >theirs
	has "$(<theirs)" "$id/elf"
	rm perf.data.tar.bz2
	ok kperf archive
	empty "$(tar tf perf.data.tar.bz2 | sort | comm -13 - theirs)"
	move_away
	unpack
	agrees_with_perf
}

@test "kperf uses perf's archive of kperf's recording" {
	ok kperf record -e cpu-clock:u ./spin 50
	ok perf archive
	move_away
	unpack
	has_symbols kperf
}

@test "an archive leaves out what the recording does not need" {
	ok kperf buildid-cache -a "$FIXTURES/calls"
	ok kperf record -N -o other.data -e cpu-clock:u ./spin 50
	ok kperf archive other.data
	ok tar tf other.data.tar.bz2
	has "$out" "$id/elf"
	lacks "$out" "$(build_id "$FIXTURES/calls")"
}

@test "--all is reported from an empty HOME, with a separate debug file" {
	objcopy --only-keep-debug spin spin.debug
	objcopy --strip-all --add-gnu-debuglink=spin.debug spin
	ok kperf record -e cpu-clock:u ./spin 50
	before=$(samples_per_symbol kperf)
	has "$before" heavy_loop
	ok kperf archive --all -o all.tar.bz2
	move_away
	rm perf.data
	same "$(samples_per_symbol kperf -i all.tar.bz2)" "$before"
}

@test "diff reads two archives, and removes what it unpacked" {
	for name in old new; do
		ok kperf record -e cpu-clock:u -o $name.data ./spin 50
		ok kperf archive --all -o $name.tar.bz2 $name.data
	done
	move_away
	mkdir scratch
	TMPDIR=$PWD/scratch ok timeout 60 "$KPERF" diff old.tar.bz2 new.tar.bz2
	has "$out" heavy_loop
	empty "$(ls scratch)"
}

@test "--all takes a recording that is a folder or an archive, but not a stream" {
	ok perf record --no-buildid-mmap --threads -e cpu-clock:u ./spin 50
	mkdir perf.data/kcore_dir
	echo kept >perf.data/kcore_dir/modules
	before=$(samples_per_symbol kperf)
	has "$before" heavy_loop
	ok kperf archive --all -o first.tar
	same "$(tar xOf first.tar perf.data/kcore_dir/modules)" kept
	move_away
	rm -r perf.data
	ok kperf archive --all -o second.tar first.tar
	same "$(samples_per_symbol kperf -i second.tar)" "$before"
	misused archive --all -o third.tar -i - </dev/null
	has "$err" 'standard input'
}

@test "--all carries the vdso and a JIT map" {
	gcc -O1 -Wl,--build-id -o jit "$TOP/tests/fixtures/jit.c"
	ok kperf record -e cpu-clock:u ./jit
	map=$out
	try kperf archive --all -o all.tar.bz2
	rm "$map"
	same "$status" 0
	rm -r .debug perf.data jit
	ok kperf report --stdio -i all.tar.bz2
	has "$out" compiled_countdown
	has "$(tar xOf all.tar.bz2 --wildcards '*.tar.bz2' | tar tj)" '[vdso]/'
}

@test "a damaged archive and a missing recording are refused" {
	refused archive
	absent perf.data.tar.bz2
	ok kperf record -e cpu-clock:u ./spin 50
	ok kperf archive --all -o all.tar.bz2
	truncate -s 2000 all.tar.bz2
	refused report --stdio -i all.tar.bz2
}

@test "-o writes a private file, or into a pipe, which stays one" {
	ok kperf record -e cpu-clock:u ./spin 50
	ok kperf archive -o plain.tar
	kperf archive -o - >redirected.tar
	same "$(stat -c %a plain.tar redirected.tar)" "$(lines 600 600)"
	empty "$(tar tvf plain.tar | grep -vE '^(l|....------)')"
	same "$(kperf archive -o - | tar tj)" "$(tar tf plain.tar)"
	mkfifo pipe.tar
	tar t <pipe.tar >listed &
	ok kperf archive -o pipe.tar
	wait $!
	same "$(<listed)" "$(tar tf plain.tar)"
	test -p pipe.tar
}

# Runs each command that writes out/made.tar under WRAPPER. It must fail and change nothing.
leaves_no_trace() { # MESSAGE|SIGNAL WRAPPER...
	local before command
	before=$(cksum out/*)
	for command in inject 'inject -b' archive 'archive --all'; do
		# shellcheck disable=SC2086 # a list of words
		try "${@:2}" "$PLAIN_KPERF" $command -i out/input -o out/made.tar
		differs "$status" 0
		if [[ $1 == SIG* ]]; then same "SIG$(kill -l "$status")" "$1"; else has "$err" "$1"; fi
		same "$(cksum out/*)" "$before"
		same "$(ls -A out tmp)" "$(lines out: input made.tar made.tar.old '' tmp:)"
	done
}

prepare_output() {
	mkdir out tmp
	export TMPDIR=$PWD/tmp
	ok kperf record -o out/input -e cpu-clock:u ./spin 50
	ok kperf archive -o /dev/null out/input
	echo earlier >out/made.tar
	echo earliest >out/made.tar.old
}

# The signal comes just as the output is opened, when signals are first held.
@test "inject and archive leave all as it was when they are interrupted" {
	needs_tool strace
	prepare_output
	for signal in INT TERM HUP PIPE; do
		leaves_no_trace 'interrupted; out/made.tar was not written' \
			env --default-signal strace -o strace.log -e "inject=rt_sigprocmask:signal=$signal:when=1"
	done
}

@test "inject and archive leave all as it was when the output does not fit, or the input is bad" {
	prepare_output
	leaves_no_trace 'cannot write out/made.tar: File too large' env --ignore-signal=XFSZ prlimit --fsize=1000
	leaves_no_trace SIGXFSZ prlimit --core=0 --fsize=1000
	"$FIXTURES/forge" zero-size >out/input
	leaves_no_trace offset env
}

@test "inject does not move the earlier output over its input" {
	ok kperf record -e cpu-clock:u ./spin 20
	ok kperf record -e cpu-clock:u ./spin 20
	before=$(cksum perf.data*)
	refused inject -i perf.data.old -o perf.data
	same "$(cksum perf.data*)" "$before"
}

@test "archives at once are whole, beside a recorder and a cache that is pruned" {
	cp "$FIXTURES/spin-rebuilt" other
	ok kperf record -o 0.data -e cpu-clock:u sh -c './spin 30; ./other 30'
	ok kperf record -o 1.data -e cpu-clock:u sh -c './other 30; ./spin 30'
	lines '[buildid]' 'max-size = 1' >.perfconfig
	jobs=()
	for n in {0..7}; do
		timeout 100 "$KPERF" archive -o "$((n % 3)).tar" "$((n % 2)).data" &
		jobs+=($!)
		kperf buildid-cache --purge-all &
		jobs+=($!)
	done
	ok kperf record -e cpu-clock:u ./spin 30
	for pid in "${jobs[@]}"; do wait "$pid"; done
	for n in 0 1 2; do
		tar xOf "$n.tar" "${PWD#/}/spin/$id/elf" | cmp - spin
		tar xOf "$n.tar" "${PWD#/}/other/$(build_id other)/elf" | cmp - other
	done
}

@test "an archive that waits for its reader blocks nobody, and outlasts a purge" {
	head -c 1M /dev/zero >>spin
	ok kperf record -e cpu-clock:u ./spin 30
	mkfifo slow.tar
	kperf archive -o slow.tar &
	exec {slow}<slow.tar
	dd bs=512 count=1 status=none <&"$slow" >first.tar
	lines '[buildid]' 'max-size = 1' >.perfconfig
	ok timeout 100 "$KPERF" archive -o second.tar
	ok timeout 100 "$KPERF" buildid-cache --purge-all
	cat <&"$slow" >>first.tar
	wait $!
	same "$(tar tf first.tar)" "$(tar tf second.tar)"
	tar xOf first.tar "${PWD#/}/spin/$id/elf" | cmp - spin
}

@test "an archive never replaces its recording" {
	ok kperf record -e cpu-clock:u ./spin 50
	for name in perf.data ./perf.data; do
		misused archive -o "$name"
		has_symbols kperf
	done
}

@test "no member of an archive is written outside" {
	ok kperf record -e cpu-clock:u ./spin 50
	ok kperf archive --all -o all.tar.bz2
	mkdir outside parts tmp
	export TMPDIR=$PWD/tmp
	tar xf all.tar.bz2 -C parts
	inner=$(basename parts/*.tar.bz2)
	echo precious >outside/kept
	echo intruder >file
	ln -s "$PWD/outside" link
	ln file hard
	tar cPf absolute.tar --transform "s|file|$PWD/outside/new|" file
	for up in .. ../.. ../../..; do tar rPf climbing.tar --transform "s|file|$up/outside/new|" file; done
	tar cf symlink.tar --transform 's|file|link/new|' link file
	tar cPf hardlink.tar --transform "s|file|$PWD/outside/kept|RSh" file hard
	tar rf hardlink.tar --transform 's|file|hard|' file
	before=$(snapshot outside)
	for kind in absolute climbing symlink hardlink; do
		bzip2 <$kind.tar >"parts/$inner"
		tar cf inner.tar -C parts perf.data "$inner"
		tar rf $kind.tar -C parts perf.data
		for archive in inner.tar $kind.tar; do
			bzip2 <"$archive" >bad.tar.bz2
			try kperf report --stdio -i bad.tar.bz2
			matches "$status" '^[01]$'
			same "$(snapshot outside)" "$before"
		done
	done
}
