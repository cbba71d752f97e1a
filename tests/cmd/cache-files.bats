# SPDX-License-Identifier: GPL-2.0-or-later
# buildid-cache on many files at once: directories, debug files, links, previews and the lock.

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/cache
load ../lib/staging

teardown() { stop_background; }

names_are() { same "$(kperf buildid-cache --list | sed 's|.*/||' | sort | xargs)" "$*"; }
libraries() { for n in 1 2 3; do library "$1/lib$n.so" "$(numbered_id $n)"; done; }
indexes() { find .debug -path '*/.kperf/index/*' | wc -l; }

@test "operands belong to the action before them" {
	libraries .
	ok kperf buildid-cache --add ./*.so
	names_are lib{1,2,3}.so
	ok kperf buildid-cache --remove lib1.so -q lib2.so --purge lib3.so --update lib2.so lib3.so
	names_are lib{2,3}.so
	misused buildid-cache --list lib1.so
}

@test "a directory gives its ELF files, and nothing else in it is a failure" {
	mkdir -p out/{deep,empty} elsewhere
	libraries out/deep
	library elsewhere/other.so "$(numbered_id 4)"
	echo notes | tee out/README | gzip >out/notes.gz
	gcc -c -xc -o out/object.o /dev/null
	mkfifo out/fifo
	ln -s .. out/deep/up && ln -s ../elsewhere out/away && ln -s nowhere out/dangling && ln -s loop out/loop
	ok kperf buildid-cache --add out
	empty "$err"
	names_are lib{1,2,3}.so
	ok kperf buildid-cache --remove out
	cache_is_empty
	refused buildid-cache --add out/empty
	has "$err" 'holds no program'
}

@test "a binary in a directory that cannot be cached fails the run, and the others are stored" {
	mkdir out
	libraries out
	cp "$FIXTURES/spin-no-id" out
	head -c 200 out/lib1.so >out/cut.so
	refused buildid-cache -q --add out
	has "$err" 'out/spin-no-id has no build-id'
	has "$err" 'out/cut.so is cut short'
	names_are lib{1,2,3}.so
}

@test "a debug file is paired by its build-id, whatever its name and place" {
	mkdir bin
	build_pages bin/app
	split_debug bin/app symbols/0001
	for files in 'bin symbols' 'symbols/0001 bin/app'; do
		# shellcheck disable=SC2086 # two names
		ok kperf buildid-cache -P --update $files
		cache_is "$(build_id bin/app) $PWD/bin/app"
		reads_variables -x bin/app
	done
}

@test "a module's debug file is stored, also for a compressed module" {
	echo '__attribute__((section(".modinfo"))) const char name[] = "name=lamp";
		int scan(long pages) { return pages; }' | gcc -O1 -g -fno-PIE -c -xc -o lamp.o -
	mkdir stage
	ld -r --build-id -o lamp.ko lamp.o
	objcopy --only-keep-debug lamp.ko stage/lamp.ko.debug
	objcopy -g --add-gnu-debuglink=stage/lamp.ko.debug lamp.ko
	xz <lamp.ko >stage/lamp.ko.xz
	ok kperf buildid-cache --add stage/lamp.ko.xz
	rm -r stage
	reads_variables -m ./lamp.ko
}

@test "a dwz file is stored once, and stays as long as something needs it" {
	needs_tool dwz
	install_pages root
	cp root/usr/bin/{app,twin} .
	ok kperf buildid-cache --add root
	empty "$err"
	names_are app pages.debug twin
	touch -d '9 days ago' .debug/"$PWD"/root/usr/lib/debug/.dwz/pages.debug/*
	ok kperf buildid-cache --prune --max-age 1d
	rm -r root
	reads_variables -x app
	ok kperf buildid-cache --purge root/usr/bin/app
	reads_variables -x twin
	ok kperf buildid-cache --remove twin
	empty "$(find .debug -type f ! -name modes-checked)"
}

@test "a debug file of another build, or a missing dwz or .dwo file, gets a warning" {
	needs_tool dwz
	install_pages root
	ok kperf buildid-cache --add root/usr/bin root/usr/lib/debug/.build-id
	has "$err" 'dwz file /usr/lib/debug/.dwz/pages.debug is missing'
	ok kperf buildid-cache -P
	ok kperf buildid-cache --add root/usr/bin
	empty "$err"
	build_pages split -gsplit-dwarf
	rm split-main.dwo
	ok kperf buildid-cache --add split
	has "$err" split-main.dwo
	build_pages app && split_debug app app.debug
	build_pages other -O2 && objcopy --only-keep-debug other app.debug
	ok kperf buildid-cache --add app
	has "$err" 'or of another build'
	ok kperf buildid-cache -q --add app split
	empty "$out$err"
}

@test ".dwo and .dwp files are stored, from both compilers" {
	needs_tool clang
	needs_tool llvm-dwp
	for CC in gcc clang; do
		for form in dwo beside named single; do
			[[ $form != single || $CC == clang ]] || continue
			mkdir "$CC-$form" && cd "$CC-$form"
			write_pages
			flag=-gsplit-dwarf
			[[ $form != single ]] || flag+='=single'
			"$CC" -O1 -g -gdwarf-4 "$flag" -c src/*.c && "$CC" -Wl,--build-id -o app ./*.o
			[[ $form == @(dwo|single) ]] || { llvm-dwp -o app.dwp ./*.dwo && rm ./*.dwo; }
			more=()
			[[ $form != named ]] || { mv app.dwp units && more=(units); }
			for _ in first again; do
				ok kperf buildid-cache --add app "${more[@]}"
				empty "$err"
			done
			rm -f ./*.dw[op] ./*.o units
			reads_variables -x app
			ok kperf buildid-cache -P
			cd ..
		done
	done
}

@test "a .dwp file that belongs to none of the files is a failure" {
	needs_tool llvm-dwp
	build_pages old -gsplit-dwarf -gdwarf-4
	llvm-dwp -o app.dwp old-*.dwo
	build_pages app -O2
	refused buildid-cache --add app app.dwp
	has "$err" 'app.dwp is needed by none'
	names_are app
}

@test "--purge follows every link that a file was added through" {
	mkdir v1 v2 v3
	for n in 1 2 3; do library "v$n/lib.so.$n" "$(numbered_id $n)" && ln -s "lib.so.$n" "v$n/lib.so"; done
	for purged in lib.so current/lib.so; do
		for n in 1 2; do
			ln -sfn v$n current && ln -sf current/lib.so lib.so
			ok kperf buildid-cache --add lib.so
		done
		ok kperf buildid-cache --add v3
		rm current lib.so
		ok kperf buildid-cache --purge $purged
		empty "$err"
		names_are lib.so.3
	done
	ln -s v1 current
	ok kperf buildid-cache --add current
	rm -r current v3
	ok kperf buildid-cache --purge current/lib.so v3/lib.so
	cache_is_empty
	empty "$(ls .debug/.kperf/aliases)"
}

@test "--purge says that it found nothing, and refuses a directory" {
	mkdir out && libraries out
	ok kperf buildid-cache --add out
	ok kperf buildid-cache --purge lib1.so
	has "$err" 'nothing for lib1.so'
	refused buildid-cache --purge out
	names_are lib{1,2,3}.so
}

@test "--purge takes the indexes of every build, unless another entry has that build" {
	for level in 1 2; do
		build_pages app -O$level
		reads_variables -x app
	done
	cp app twin
	ok kperf buildid-cache --add twin
	same "$(indexes)" 2
	ok kperf buildid-cache --purge app
	same "$(indexes)" 1
	ok kperf buildid-cache --purge twin
	same "$(indexes)" 0
}

@test "--remove takes a build-id, with all its entries" {
	libraries .
	cp lib1.so copy.so
	ok kperf buildid-cache --add ./*.so
	ok kperf buildid-cache --remove "$(numbered_id 1)" "$(numbered_id 2 | tr a-f A-F)"
	names_are lib3.so
	no_dangling_links
	refused buildid-cache --remove "$(numbered_id 1)"
	has "$err" 'neither a file nor a build-id'
}

@test "-n lists every change and makes none" {
	build_pages app && split_debug app app.debug
	id=$(build_id app)
	ln -s app link
	ok kperf buildid-cache -n --add link
	same "$out" "$(lines "Would add $id $PWD/app" "Would add $id $PWD/app with $PWD/app.debug")"
	absent .debug
	ok kperf buildid-cache --add app
	reads_variables -x app
	cp app copy
	library big.so "$(numbered_id 1)" 100
	touch -d '1 day ago' "$(cache_link "$id")/"
	lines '[buildid]' 'max-size = 120K' >.perfconfig
	before=$(snapshot .debug)
	ok kperf buildid-cache -n --add app
	empty "$out"
	for action in '--purge app' '--remove app' "--remove $id" --purge-all; do
		# shellcheck disable=SC2086 # an option and its value
		ok kperf buildid-cache -n $action
		same "$(sort <<<"$out")" "$(lines "Would remove $id "{".kperf/index/$id","$PWD/app"})"
	done
	ok kperf buildid-cache -n --add big.so
	has_line "$out" "Would remove $id $PWD/app"
	ok kperf buildid-cache -n --update copy
	has_line "$out" "Would add $id $PWD/copy"
	has_line "$out" "Would remove $id $PWD/app"
	same "$(snapshot .debug)" "$before"
	misused buildid-cache -n --list
}

@test "a wait for the lock is announced, even under -q" {
	libraries .
	ok kperf buildid-cache --add lib1.so
	for action in --add --purge; do
		exec {lock}<.debug
		flock "$lock"
		kperf buildid-cache -q $action lib2.so 2>log {lock}<&- &
		wait_until grep -q 'waiting for the lock of the cache' log
		exec {lock}<&-
		wait $!
		rm log
	done
	names_are lib1.so
}

@test "a large prune leaves nothing behind, and keeps no lock or pipe, with few descriptors or many" {
	for limit in 256 1024 "$(ulimit -Hn)"; do
		perl -MFile::Path=make_path -e 'for (1 .. 1100) {
			my $id = sprintf("ab%038x", $_);
			make_path(".debug/lib/$_/$id", ".debug/.build-id/ab");
			for my $name (qw(elf probes debug vdso)[0 .. $_ % 4]) {
				open(my $file, ">", ".debug/lib/$_/$id/$name") or die $!;
			}
			symlink("../../lib/$_/$id", ".debug/.build-id/ab/" . substr($id, 2)) or die $!;
		}'
		same "$(prlimit --nofile="$limit" "$KPERF" buildid-cache --prune --max-age 0s)" 'Pruned 1100 entries, 0 B'
		empty "$(find .debug -type l -o -name lib -o -name '.draft-*')"
		wait_until flock -n .debug true
	done
}

@test "--purge takes a deleted path with a comma as one path" {
	library lib "$(numbered_id 1)" && library lib,v2 "$(numbered_id 2)"
	ok kperf buildid-cache --add lib lib,v2
	rm lib,v2
	ok kperf buildid-cache --purge lib,v2
	names_are lib
}

@test "--remove of a directory keeps a dwz file that a binary elsewhere needs" {
	needs_tool dwz
	mkdir one two
	build_pages one/app && build_pages two/twin -O2 && dwz -m one/shared -M "$PWD/one/shared" one/app two/twin
	ok kperf buildid-cache --add one two
	ok kperf buildid-cache --remove one
	names_are shared twin
	ok kperf buildid-cache --purge one/shared
	has "$err" 'other entries lose their lines'
}

@test "a debug file that is cut inside its section table is not stored" {
	build_pages app && split_debug app app.debug
	truncate -s -300 app.debug
	refused buildid-cache --add app app.debug
	has "$err" 'app.debug is cut short'
	has "$err" 'its debug file is damaged'
	names_are app
}

@test "a file that the size limit has no room for is a failure, also in a preview" {
	library big.so "$(numbered_id 1)" 100
	lines '[buildid]' 'max-size = 50K' >.perfconfig
	refused buildid-cache -n --add big.so
	refused buildid-cache -q --add big.so
	has "$err" "no room in the cache for $PWD/big.so"
}
