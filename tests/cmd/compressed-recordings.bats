# SPDX-License-Identifier: GPL-2.0-or-later
# Recordings that were compressed whole, by gzip, bzip2, xz or zstd.

load ../lib/reporting

TOOLS=(gzip bzip2 xz zstd)

setup() {
	enter_sandbox
	stage_scene
	mv perf.data plain
	expected=$(kperf script -i plain)
}

reads_whole() { # [SCRIPT_OPTION]...
	ok kperf script "$@"
	same "$out" "$expected"
	empty "$err"
}

@test "both formats from each tool are read from a file of any name, a redirection and a pipe" {
	kperf inject -i plain -o - >stream
	for tool in "${TOOLS[@]}"; do
		for file in plain stream; do
			$tool <$file >packed
			reads_whole -i packed
			reads_whole -i - <packed
			reads_whole -i - < <(cat packed)
		done
		reads_whole <packed
		reads_whole < <(cat packed)
	done
}

@test "several streams, padding, skippable frames and long windows" {
	for tool in "${TOOLS[@]}"; do
		{ head -c 5 plain | $tool && $tool </dev/null && tail -c +6 plain | $tool && head -c 512 /dev/zero; } >packed
		reads_whole -i packed
	done
	pzstd -q <plain >packed
	reads_whole -i packed
	zstd --long=29 < <(cat plain) >packed
	reads_whole -i packed
}

@test "a recording of many blocks" {
	lines 'event 0' 'task 10 10 0 chief' "$(loaded scene)" 'samples 30000 leaf' | stage
	for tool in "${TOOLS[@]}"; do
		$tool -1 <perf.data >packed
		rows_are '30000 [.] leaf' -F sample,sym -i packed
		rows_are '30000 [.] leaf' -F sample,sym < <(cat packed)
	done
}

@test "every command that reads recordings takes one" {
	ok kperf inject -b -i plain -o perf.data
	zstd -q perf.data
	for command in 'report --stdio -i' 'annotate --stdio -i' 'evlist -v -i' 'buildid-list -i' \
		'diff plain' 'inject -o - -i'; do
		read -ra words <<<"$command"
		kperf "${words[@]}" perf.data >of-plain
		kperf "${words[@]}" perf.data.zst >of-packed
		same_file of-packed of-plain
	done
	ok kperf archive perf.data.zst
	has "$(tar tf perf.data.zst.tar.bz2)" /scene/
	touch -d '2020-02-02 12:00' perf.data.zst
	ok env -u SOURCE_DATE_EPOCH "$KPERF" archive --all -o all.tar perf.data.zst
	same_file <(tar xOf all.tar perf.data) perf.data
	has "$(tar tvf all.tar perf.data)" 2020-02-02
	rm -r scene .debug
	try kperf buildid-cache --missing perf.data.zst
	has "$out" "$PWD/scene"
}

@test "the name, time, mode and owner are those of the compressed file" {
	gzip plain
	touch -d '2020-02-02 12:00' plain.gz
	ok kperf report --header-only -i plain.gz
	has "$out" 'Feb  2 12:00:00 2020'
	refused annotate --stdio -i plain.gz no_such_function
	has "$err" 'no sample of plain.gz '
	umask 022
	for mode in 600 644; do
		chmod $mode plain.gz
		ok kperf report -i plain.gz --format json -o $mode.json
		same "$(stat -c %a $mode.json)" $mode
	done
	((EUID == 0)) || skip 'only root can give a file away'
	chown 4321 plain.gz
	refused script -i plain.gz
	has "$err" plain.gz
	reads_whole -f -i plain.gz
}

@test "one that is cut short or damaged gives an error and no output" {
	kperf inject -i plain -o - >stream
	for tool in "${TOOLS[@]}"; do
		$tool <stream >whole
		size=$(stat -c %s whole)
		head -c $((size / 2)) whole >half
		head -c -1 whole >short
		{ head -c -4 whole && printf junk; } >changed
		{ cat whole && echo 'and some text'; } >longer
		for file in half short changed longer; do
			refused script -i $file
			has "$err" "$file is cut short or damaged: its $tool data does not unpack ("
			empty "$out"
		done
		refused script -i - < <(cat short)
		has "$err" 'standard input is cut short or damaged'
	done
}

@test "other compressed data is refused, and left alone in a pipe" {
	gzip <scene >other
	refused report -i other
	has "$err" 'other is compressed, but holds neither a recording nor an archive'
	refused report -i - < <(tar cz plain)
	has "$err" 'standard input holds an archive'
	{ refused report && cat >rest; } < <(cat other)
	has "$err" 'ended without a recording'
	same_file rest other
}

@test "it is unpacked into TMPDIR, but not if it is a bomb" {
	{ cat plain && head -c 80M /dev/zero; } | zstd >bomb
	refused report -i bomb
	has "$err" 'bomb unpacks to more than the limit of 10000 times its size'
	gzip plain
	TMPDIR=$PWD/absent refused report -i plain.gz
	has "$err" "cannot create a temporary file in $PWD/absent"
}

@test "a terminal shows a bar while it is unpacked" {
	needs_tool strace
	{ cat plain && head -c 200K /dev/urandom; } | gzip >packed
	ok script -qec "strace -o /dev/null -P '$PWD/packed' -e inject=read:delay_exit=600ms:when=1 \
		'$PLAIN_KPERF' script -i packed >/dev/null" /dev/null </dev/null
	matches "$out" 'Unpacking \[[# ]{30}\] +[0-9]+%'
}
