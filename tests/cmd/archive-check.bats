# SPDX-License-Identifier: GPL-2.0-or-later
# An archive is whole or fails, and --check says what is missing.

load ../lib/common
load ../lib/elf
load ../lib/recording
load ../lib/probing
load ../lib/staging

setup() {
	needs_sampling
	needs_tool jq
	enter_sandbox
}

# The samples of app in scan or emit that lack its file, symbols and debug information, in hundreds.
gaps() { # ARGUMENT...
	may_fail kperf archive --check --format json -d app "$@" 2>/dev/null |
		jq -r '[.ok, (.binaries[0].missing[] / 100 | floor)] | join(" ")' || true
}

@test "a binary that is gone, rebuilt or only a debug file fails the archive, unless that is allowed" {
	build_pages app && split_debug app app.debug
	record_faults -N ./app 300 100
	echo earlier >out.tar
	fails_with() {
		refused archive -o out.tar
		has "$err" "$PWD/app: $1"
		has "$err" --allow-missing
		same "$(<out.tar)" earlier
	}
	rm app && fails_with 'it cannot be found'
	build_pages app -O2 && fails_with 'only another build is here'
	rm app && ok kperf buildid-cache --add app.debug && fails_with 'only its debug file is here'
	ok kperf archive --allow-missing --all -o out.tar
	has "$err" "leaving out $PWD/app"
	rm -r .debug app.debug
	has "$(source_report -i out.tar)" pages.h:6
}

@test "perf's cached hard link to a program that was overwritten is not packed as that program" {
	needs_perf
	build_pages app && build_pages other -O2
	ok perf record --no-buildid-mmap --no-bpf-event -e page-faults:u -c 1 ./app 300 100
	cat other >app
	refused archive
	has "$err" "$PWD/app"
}

@test "a binary that the recording has no build-id for fails the archive" {
	needs_perf
	build_pages app
	ok perf record --no-bpf-event --no-buildid-mmap -B -N --call-graph dwarf -e page-faults:u -c 20 ./app 300 100
	refused archive
	has "$err" "$PWD/app: the recording has no build-id for it"
}

@test "the report of an archive in an empty HOME is the same, with dwz, .dwo and .dwp files" {
	needs_tool dwz
	needs_tool llvm-dwp
	for form in dwz dwo dwp; do
		mkdir $form && cd $form
		export HOME=$PWD
		if [[ $form == dwz ]]; then
			build_pages app && build_pages twin -O2 && dwz -m shared -M "$PWD/shared" app twin
		else
			build_pages app -gsplit-dwarf -gdwarf-4
		fi
		[[ $form != dwp ]] || { llvm-dwp -o app.dwp ./*.dwo && rm ./*.dwo; }
		split_debug app app.debug
		record_faults --call-graph dwarf,1024 ./app 30 10
		before=$(source_report)
		has "$before" 'touch (inlined)'
		ok kperf archive --all -o ../all.tar
		ok kperf archive -o ../binaries.tar
		mv perf.data ..
		cd .. && rm -r $form
		export HOME=$PWD/empty-$form
		same "$(source_report -i all.tar)" "$before"
		ok kperf archive --check -d app all.tar
		mkdir -p "$HOME/.debug" && tar xf binaries.tar -C "$HOME/.debug"
		same "$(source_report)" "$before"
	done
}

@test "--check counts the samples that lack the file, symbols and debug information" {
	build_pages full && cp full app
	record_faults -N ./app 300 100
	same "$(gaps)" 'true 0 0 0'
	strip -g app
	same "$(gaps)" 'false 0 0 4'
	same "$(gaps --require symbols)" 'true 0 0 4'
	exits_with 2 archive --check -d app
	matches "$(rows "$out")" "^40[0-9] 0 0 40[0-9] $PWD/app$"
	has "$err" '--require symbols'
	strip app
	same "$(gaps --require symbols)" 'false 0 4 4'
	same "$(gaps --require file)" 'true 0 4 4'
	rm app
	same "$(gaps --require file)" 'false 4 4 4'
	ok kperf buildid-cache --add full
	same "$(gaps)" 'true 0 0 0'
	refused archive --check -d other
}

@test "--check is not misled by a part of the symbols or of the debug information" {
	build_pages full
	strip -K main -o app full && record_faults -N ./app 300 100
	same "$(gaps)" 'false 0 4 4'
	objcopy -R .debug_line full app && record_faults -N ./app 300 100
	same "$(gaps)" 'false 0 0 4'
}

@test "--check finds a missing .dwo file by the samples in its unit, and a missing dwz file" {
	needs_tool dwz
	build_pages app -gsplit-dwarf
	record_faults -N ./app 300 100
	rm app-main.dwo
	matches "$(gaps)" ' 0 0 0$'
	rm app-work.dwo
	same "$(gaps)" 'false 0 0 4'
	build_pages app && build_pages twin -O2 && dwz -m shared app twin
	record_faults -N ./app 300 100
	same "$(gaps)" 'true 0 0 0'
	rm shared
	same "$(gaps)" 'false 0 0 4'
}

@test "--check takes an archive with or without its recording, and fails a recording that was cut" {
	build_pages app
	record_faults -N ./app 300 100
	ok kperf archive
	ok kperf archive --all -o all.tar
	rm -r app .debug
	same "$(gaps)" 'false 4 4 4'
	same "$(gaps all.tar)" 'true 0 0 0'
	same "$(gaps perf.data.tar.bz2)" 'true 0 0 0'
	head -c "$(($(stat -c %s perf.data) / 2))" perf.data >cut.data
	exits_with 2 archive --check --format json -i cut.data perf.data.tar.bz2
	same "$(jq .truncated <<<"$out")" true
	misused archive --check -i perf.data all.tar
	for mistake in '--check --all' '--check -o x' '--require file' '--format json'; do
		# shellcheck disable=SC2086 # several words
		misused archive $mistake
	done
}

@test "an archive has the debug files beside the recorded copy of a build that was cached from elsewhere" {
	mkdir built installed
	(cd built && build_pages app -gsplit-dwarf && split_debug app app.debug)
	cp built/app installed
	ok kperf buildid-cache --add installed/app
	record_faults -N -o my.target.data --call-graph dwarf,1024 built/app 30 10
	before=$(source_report -i my.target.data)
	has "$before" 'touch (inlined)'
	ok kperf archive my.target.data
	ok kperf archive --all -o all.tar my.target.data
	rm -r built installed .debug
	same "$(source_report -i all.tar)" "$before"
	ok kperf archive --check -d app my.target.data.tar.bz2
}

@test "with an empty root, an archive is judged without the .dwo files of the build tree" {
	build_pages app -gsplit-dwarf
	record_faults -N ./app 300 100
	mkdir aside empty && mv ./*.dwo aside
	ok kperf archive --all -o all.tar
	mv aside/* .
	same "$(gaps all.tar)" 'true 0 0 0'
	same "$(gaps --symfs empty all.tar)" 'false 0 0 4'
}
