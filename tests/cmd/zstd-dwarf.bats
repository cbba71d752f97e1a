# SPDX-License-Identifier: GPL-2.0-or-later
# Debug sections that are compressed with zstd give the answers that plain ones give, with any elfutils.

load ../lib/common
load ../lib/elf
load ../lib/probing
load ../lib/recording
load ../lib/staging

setup() {
	needs_sampling
	enter_sandbox
}

compress() { # FILE...
	for file; do
		objcopy --compress-debug-sections=zstd "$file" || skip 'this objcopy has no zstd'
		has "$(readelf -tW "$file")" ZSTD
	done
}

answers() {
	rm -rf .debug
	source_report
	kperf probe -x app -D 'scan pages' -D touch
}

@test "lines, inlines, variables and .debug_frame, in a program and in debug, dwz, .dwo and .dwp files" {
	needs_tool dwz
	needs_tool llvm-dwp
	for form in app app.debug shared dwo app.dwp; do
		mkdir "$form.d" && cd "$form.d"
		export HOME=$PWD
		flags=(-fno-asynchronous-unwind-tables -fomit-frame-pointer) files=("$form")
		[[ $form != *dw[op] ]] || flags+=(-gsplit-dwarf -gdwarf-4)
		build_pages app "${flags[@]}"
		has "$(readelf -SW app)" .debug_frame
		case $form in
		app.debug) split_debug app app.debug && objcopy --remove-section=.gnu_debuglink app ;;
		shared) build_pages twin -O2 && dwz -m shared -M "$PWD/shared" app twin && files+=(app) ;;
		dwo) files=(./*.dwo app) ;;
		app.dwp) llvm-dwp -o app.dwp ./*.dwo && rm ./*.dwo && files+=(app) ;;
		esac
		compress "${files[@]}"
		[[ $form != app.debug ]] || objcopy --add-gnu-debuglink=app.debug app
		record_faults -N --call-graph dwarf,1024 ./app 30 10
		ok answers
		matches "$out" '30 +\[\.\] scan +pages.h:6.*touch \(inlined\).*main.*_start.*pages=%'
		cd ..
	done
}

@test "a module's sections are relocated after they are unpacked" {
	write_pages
	echo 'const char name[] __attribute__((section(".modinfo"))) = "name=pages";' >>src/work.c
	gcc -O1 -g -c -o pages.ko src/work.c
	expected=$(kperf probe -m ./pages.ko -D 'emit pages' -D touch)
	has "$expected" 'pages=%'
	compress pages.ko
	rm -rf .debug
	ok kperf probe -m ./pages.ko -D 'emit pages' -D touch
	same "$out" "$expected"
}

@test "a FIFO in place of a .dwp file is not opened, though a new libdw looks for one itself" {
	build_pages app -gsplit-dwarf
	mkfifo app.dwp
	ok timeout 60 "$KPERF" probe -x app -D 'scan pages'
	has "$out" 'pages=%'
}
