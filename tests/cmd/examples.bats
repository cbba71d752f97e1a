# SPDX-License-Identifier: GPL-2.0-or-later
# The manual's examples work. guest/examples.bats has those that need the whole machine.

load ../lib/reporting
load ../lib/examples

teardown() { stop_spinner; }

# Adds a kernel that has vfs_read to a recording of the server.
stage_with_kernel() {
	local text=0xffffffff81000000
	printf 'void %s(void) {}\n' _text vfs_read >kernel.c
	gcc -g -nostdlib -static -fno-PIE -mcmodel=kernel -O1 -falign-functions=16 -Wl,-Ttext=$text,--entry=0 -o vmlinux kernel.c
	mkdir linux
	stage <<-END
		event 0
		map $text 0x1000 $text [kernel.kallsyms]_text
		task 10 10 0 server
		$(loaded server)
		samples 5 hot
		samples 3 parse_request
		samples 2 $text+0x10
	END
}

stage_guest() {
	lines 'ffffffff81000000 T _text' >kallsyms
	: >modules
	{ cat "$TOP/tests/fixtures/kvm/x86_64" && echo '1 0 10 kvm_entry'; } |
		python3 "$TOP/tests/fixtures/stage-tracepoints.py" >perf.data.guest
}

before_page() {
	[[ $1 != kperf-kvm.md ]] || stage_guest
	if [[ $1 == kperf-annotate.md ]]; then stage_with_kernel; else cp server.data perf.data; fi
}

# The parser stops at the first option that it refuses, so nothing runs. One of the two made-up
# options may be taken as a value.
parser_accepts() { # COMMAND OPTION...
	try kperf "$@" --made-up --made-up
	[[ $status != 0 && $err == *made-up* ]]
}

@test "each example that the host can run succeeds" {
	needs_uprobes
	needs_tool jq
	[[ $(uname -m) == x86_64 ]] || skip 'the kernel image is built for x86-64'
	prepare_examples
	cp "$FIXTURES/writes" .
	cp "$FIXTURES/libtwin.so" libcodec.so
	ok kperf record -g -e page-faults:u -c 1 -o server.data ./server
	for name in before after main branch; do cp server.data $name.data; done
	mkdir -p debuginfod fleet/web{1,2}
	for name in web{1,2}; do cp server.data "fleet/$name"; done
	export DEBUGINFOD_URLS=file://$PWD/debuginfod
	run_examples host 40
}

@test "each option that the text gives after a command's name is one of that command" {
	# shellcheck disable=SC2016 # those are Markdown's quotes
	mentions=$(grep -ohE '`kperf [a-z][a-z-]* [^`]*`' "$TOP"/README.md "$TOP"/Documentation/*.md | tr -d '`' |
		awk '{ for (i = 3; i <= NF && $i != "--" && $i != "|"; i++) if ($i ~ /^-./) print $2, $i }' | sort -u)
	at_least "$(count "$mentions")" 10
	while read -r command option; do parser_accepts "$command" "$option"; done <<<"$mentions"
}

@test "each way to write an option that kperf.md shows is accepted" {
	# shellcheck disable=SC2016 # those are Markdown's quotes
	forms=$(sed -n '/^## How options are written/,/^## /p' "$TOP/Documentation/kperf.md" |
		grep '^|' | grep -oE '`-[^`]*`' | tr -d '`' | grep -vx -e --)
	at_least "$(count "$forms")" 8
	while read -ra form; do
		parser_accepts record "${form[@]}" || parser_accepts report "${form[@]}"
	done <<<"$forms"
	if parser_accepts report --std; then fail 'an ambiguous option passed'; fi
}
