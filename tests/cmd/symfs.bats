# SPDX-License-Identifier: GPL-2.0-or-later
# --symfs is the root for every file, in every command.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/cache
load ../lib/staging

# The debug file is reached through an absolute link, and the program through another.
setup() {
	needs_tool dwz
	enter_sandbox
	install_pages root
	id=$(build_id root/usr/bin/app) link=root$(debug_path root/usr/bin/app)
	mv "$link" root/usr/lib/debug/app-1.debug
	ln -s /usr/lib/debug/app-1.debug "$link"
	ln -s /usr/bin root/bin
}

teardown() { kperf probe -q -d 'symfs:*' 2>/dev/null || true; }

# A recording of ./app, which is then only under the root.
record_installed() {
	needs_sampling
	cp root/usr/bin/app .
	record_faults -N ./app 300 100
	rm app
	mkdir -p "root$PWD"
	ln -s /bin/app "root$PWD/app"
}

@test "one command caches a staging tree under its installed paths" {
	ln -s "$FIXTURES/spin" root/usr/bin/outside
	cp root/usr/bin/app .
	for tree in root "$PWD/root/" / usr; do
		ok kperf buildid-cache --symfs root --add "$tree"
		empty "$err"
		same "$(kperf buildid-cache --list | cut -d' ' -f2 | xargs)" '/usr/bin/app /usr/bin/twin /usr/lib/debug/.dwz/pages.debug'
		reads_variables -x app
		ok kperf buildid-cache -P
	done
}

@test "a single file is added, removed and purged by either of its paths" {
	for file in /bin/app root/bin/app; do
		for action in --remove --purge; do
			ok kperf buildid-cache --symfs root --add $file
			exists ".debug/usr/bin/app/$id/debug"
			ok kperf buildid-cache --symfs root $action $file
			cache_is_empty
		done
	done
	refused buildid-cache --symfs root --add "$FIXTURES/spin"
	has "$err" 'under root'
	for root in '' nowhere; do refused buildid-cache --symfs "$root" --add /; done
	misused buildid-cache --symfs root --list
	misused buildid-cache --symfs root --target-ns $$ --add /
}

@test "report and annotate find the binary, its debug and dwz files and its source" {
	record_installed
	matches "$(source_report --symfs root)" '300 +\[\.\] scan +pages\.h:6'
	ok kperf annotate --stdio --symfs root scan
	has "$out" 'area.start[i << 12] = mark;'
	ok kperf buildid-cache --symfs root --missing perf.data
	empty "$(grep /app <<<"$out")"
}

@test "a relative link to a dwz file starts from the debug file under the root" {
	mkdir -p tree/usr/{bin,lib/debug/usr/bin}
	build_pages tree/usr/bin/app && build_pages tree/usr/bin/twin -O2
	for name in app twin; do split_debug tree/usr/bin/$name tree/usr/lib/debug/usr/bin/$name.debug; done
	(cd tree/usr/lib/debug && dwz -r -m shared usr/bin/*.debug)
	reads_variables --symfs tree -x /usr/bin/app
}

@test "archive packs what is under the root" {
	record_installed
	before=$(source_report --symfs root)
	refused archive --all -o run.tar
	ok kperf archive --symfs root --allow-missing --all -o run.tar
	rm -r root .debug
	same "$(source_report -i run.tar)" "$before"
}

@test "probe reads the program and its source there, and -D gives the installed path" {
	for program in /bin/app root/bin/app app; do
		reads_variables --symfs root -x $program
		has "$out" ' /usr/bin/app:0x'
	done
	ok kperf probe --symfs root -x /bin/app -L scan
	has "$out" 'touch(map(pages), 1)'
	refused probe --symfs root -x "$FIXTURES/spin" -F
	has "$err" 'under root'
}

@test "a probe goes on the file under the root, and is resolved there again when that is replaced" {
	needs_uprobes
	ok kperf probe --symfs root -x /usr/bin/app 'symfs:scan=scan pages'
	for pages in 7 9; do
		ok kperf record -q -e symfs:scan root/usr/bin/app $pages 1
		has "$(kperf script -F trace)" "pages=$pages"
		cp root/usr/bin/twin new && mv new root/usr/bin/app
		rm -rf .debug
	done
	ok kperf probe --symfs root -x /usr/bin/app -d 'symfs:*'
}
