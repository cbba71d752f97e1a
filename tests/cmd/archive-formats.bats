# SPDX-License-Identifier: GPL-2.0-or-later
# The bytes that archive writes: its formats, its progress bar, and SOURCE_DATE_EPOCH.
# shellcheck disable=SC2030,SC2031 # each test exports its own SOURCE_DATE_EPOCH

load ../lib/reporting
load ../lib/elf
load ../lib/cache

FORMATS=(tar tar.gz tar.bz2 tar.xz tar.zst)

setup() {
	enter_sandbox
	unset SOURCE_DATE_EPOCH
	stage_scene
	ok kperf inject -b -i perf.data -o with-ids.data
	mv with-ids.data perf.data
	member=${PWD#/}/scene/$(build_id scene)/elf
}

# Makes scene longer than the chunks of every format, with bytes that are quick to compress.
# Runs of four equal bytes grow in bzip2's first step, and random ones in every format.
lengthen_scene() {
	{
		python3 -c 'import sys; sys.stdout.buffer.write(b"".join(bytes([n * n % 251]) * 4 for n in range(400000)))'
		head -c 200K /dev/urandom
		head -c 11M /dev/zero
	} >>scene
	rm -r .debug
}

on_one_cpu() { # ARGUMENT...
	ok taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+$')" "$KPERF" "$@"
}

@test "each format is read by tar and by Python from a pipe, and is the same from one CPU" {
	lengthen_scene
	export SOURCE_DATE_EPOCH=1700000000
	for format in "${FORMATS[@]}"; do
		ok kperf archive -o "all-cpus.$format"
		on_one_cpu archive -o "one-cpu.$format"
		same_file {all-cpus,one-cpu}".$format"
		tar xOf "all-cpus.$format" "$member" >unpacked
		same_file unpacked scene
	done
	ok python3 - "$member" all-cpus.tar{,.gz,.bz2,.xz} <<-'END'
		import sys, tarfile
		for path in sys.argv[2:]:
		    with tarfile.open(path, "r|*") as tar:
		        found = [tar.extractfile(each).read() for each in tar if each.name == sys.argv[1]]
		    assert found == [open("scene", "rb").read()], path
	END
}

@test "--all has two members in each format, and report reads it" {
	ok kperf report --stdio
	expected=$out
	for format in "${FORMATS[@]}"; do ok kperf archive --all -o "all.$format"; done
	mv scene moved
	rm -r .debug
	for format in "${FORMATS[@]}"; do
		inner=perf.symbols.tar.bz2 flags=xjO
		[[ $format != *zst ]] || inner=perf.symbols.tar flags=xO
		same "$(tar tf "all.$format")" "$(lines perf.data $inner)"
		tar xOf "all.$format" $inner | tar $flags "$member" >unpacked
		same_file unpacked moved
		ok kperf report --stdio -i "all.$format"
		same "$out" "$expected"
	done
}

@test "memory does not grow with the size of a member" {
	mkdir folder
	mv perf.data folder/data
	truncate -s 400M folder/large
	ok python3 - "$PLAIN_KPERF" <<-'END'
		import os, resource, subprocess, sys
		os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
		subprocess.run([sys.argv[1], "archive", "--all", "-o", "all.tar.zst", "folder"], check=True)
		print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
	END
	at_least 100 "$out"
}

@test "SOURCE_DATE_EPOCH gives the same bytes and name, whatever the cache, umask and time zone" {
	export SOURCE_DATE_EPOCH=1700000000
	mkdir first second
	(cd first && kperf archive --all ../perf.data && kperf archive -o some.tar.gz ../perf.data)
	chmod 755 perf.data
	chmod 644 scene
	((EUID != 0)) || chown 4321:4321 scene
	touch -d 2001-01-01 perf.data
	(
		cd second && umask 077 && export HOME=$PWD TZ=XXX-9 LC_ALL=C.UTF-8
		kperf buildid-cache --add ../scene
		find .debug -exec touch -h -d 1999-01-01 {} +
		kperf archive --all ../perf.data && kperf archive -o some.tar.gz ../perf.data
	)
	same_file {first,second}/perf.all-20231114-221320.tar.bz2
	same_file {first,second}/some.tar.gz
	same "$(TZ=UTC tar tvf first/some.tar.gz --full-time | awk '{ print $1, $2, $4, $5 }' | sort -u)" \
		"$(lines {-rw-------,drwx------,lrwxrwxrwx}' 0/0 2023-11-14 22:13:20')"
	tar tf first/some.tar.gz | sort -c
}

@test "a malformed SOURCE_DATE_EPOCH is refused, and an empty one is unset" {
	for value in yesterday -1 1.5 0x10 ' 1' 8589934592 99999999999999999999; do
		SOURCE_DATE_EPOCH=$value refused archive -o made.tar
		has "$err" 'SOURCE_DATE_EPOCH is '
		has "$err" "$value"
		absent made.tar
	done
	touch -d '2020-02-02 12:00' perf.data
	SOURCE_DATE_EPOCH='' ok kperf archive --all -o made.tar
	has "$(tar tvf made.tar perf.data)" 2020-02-02
	SOURCE_DATE_EPOCH=0 ok kperf archive --all
	exists perf.all-19700101-000000.tar.bz2
}

@test "a terminal shows a bar while the archive is written, unless -q is given" {
	lengthen_scene
	for option in '' -q; do
		rm -f slow.tar && mkfifo slow.tar
		# The bar is drawn only after half a second, for which this reader holds the writer up.
		{ sleep 0.6 && cat >/dev/null; } <slow.tar &
		ok script -qec "'$KPERF' archive $option -o slow.tar" /dev/null </dev/null
		wait $!
		if [[ $option ]]; then empty "$out"; else matches "$out" $'Packing \\[[# ]{30}\\] +[0-9]+%.*\e\\[KWrote'; fi
	done
}

@test "an archive's checksum is verified, and messages name the archive" {
	ok kperf archive --all -o all.tar.gz
	refused annotate --stdio -i all.tar.gz no_such_function
	has "$err" 'no sample of all.tar.gz '
	printf '\1\2\3\4' | dd of=all.tar.gz bs=1 seek=$(($(stat -c %s all.tar.gz) - 8)) conv=notrunc status=none
	refused report -i all.tar.gz
	has "$err" 'all.tar.gz is cut short or damaged: its gzip data does not unpack (incorrect data check)'
}
