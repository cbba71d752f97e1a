#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The dispatcher, the help, and the manual's agreement with both.

load ../lib/common

commands() { kperf | sed -n 's/^   \([a-z][a-z-]*\)  *[^ ].*/\1/p'; }

# Each short and long option in a command's help.
options() {
	kperf help "$1" | sed -nE 's/^ {4}(-[[:alnum:]])?(, | {4})?(--[[:alnum:]-]+)?.*/\1 \3/p' | xargs -n1
}

@test "kperf alone lists the commands" {
	for command in probe record report script evlist buildid-cache; do
		has_line "$(commands)" "$command"
	done
}

@test "--help and help print the same list" {
	ok kperf --help
	matches "$out" $'\n   probe +[^ ]'
	list=$out
	ok kperf help
	same "$out" "$list"
}

@test "--version prints the Makefile's version" {
	ok kperf --version
	same "$out" "kperf version $(sed -n 's/^VERSION := //p' "$TOP/Makefile")"
}

@test "help COMMAND, -h and --help agree" {
	for command in $(commands); do
		[[ $command != @(help|version) ]] || continue
		ok kperf help "$command"
		has "$out" "kperf $command"
		help=$out
		for option in -h --help; do
			ok kperf "$command" "$option"
			same "$out" "$help"
		done
	done
}

@test "every command has a manual page, and is named in kperf's own" {
	at_least "$(count "$(commands)")" 6
	for command in $(commands); do
		[[ $command != @(help|version) ]] || continue
		exists "$TOP/Documentation/kperf-$command.md"
		has "$(<"$TOP/Documentation/kperf.md")" "$command"
	done
}

@test "every manual page belongs to a command" {
	for page in "$TOP"/Documentation/kperf-*.md; do
		page=${page##*/kperf-}
		[[ $page != @(bpf|browser|drivers).md ]] || continue # topics of several commands
		has_line "$(commands)" "${page%.md}"
	done
}

@test "every option is in its command's manual page" {
	has_line "$(options probe)" --add
	has_line "$(options probe)" -a
	missing=
	for command in $(commands); do
		[[ $command != @(help|version) ]] || continue
		for option in $(options "$command"); do
			grep -qE -- "(^|[^[:alnum:]-])$option([^[:alnum:]-]|$)" "$TOP/Documentation/kperf-$command.md" ||
				missing+="kperf $command $option"$'\n'
		done
	done
	same "$missing" ''
}

@test "a mistyped command gets a suggestion" {
	try kperf reprot
	differs "$status" 0
	same "$out" ''
	has "$err" "'reprot'"
	has "$err" "did you mean 'report'"
}

@test "help for an unknown command fails" {
	try kperf help recrod
	differs "$status" 0
	has "$err" "'record'"
}

@test "a mistyped option gets a suggestion" {
	misused report --stido
	has "$err" "did you mean '--stdio'"
	misused report -stdio
	has "$err" "did you mean '--stdio'"
}

@test "an option without its value is a usage error" {
	misused report -i
	has "$err" -i
}

@test "output that cannot be written is a failure" {
	to_full_disk() { kperf "$@" >/dev/full; }
	try to_full_disk help probe
	same "$status" 1
	has "$err" 'No space left'
}
