#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Tab in real shells.

load ../lib/common
load ../lib/terminal

teardown() { close_terminal; }

completes() { # TYPED RESULT
	press C-u
	tmux send-keys -l "$1"
	press Tab
	eventually has_line screen_text "inner> $2"
}

completes_all() {
	touch some.data
	completes 'kperf anno' 'kperf annotate'
	completes 'kperf --no-pager help evl' 'kperf --no-pager help evlist'
	completes 'kperf report --percent-l' 'kperf report --percent-limit'
	completes 'kperf report -i so' 'kperf report -i some.data'
	completes 'kperf record -e task-cl' 'kperf record -e task-clock'
	completes 'kperf stat --event=cs,major-f' 'kperf stat --event=cs,major-faults'
	if [[ -r /sys/kernel/tracing/events/sched ]]; then
		completes 'kperf trace -e sched:sched_swit' 'kperf trace -e sched:sched_switch'
	fi
}

@test "bash completes commands, options, events and files" {
	open_terminal
	lines "PS1='inner> '" "source '$TOP/scripts/completion/kperf.bash'" >rc
	type_in 'bash --rcfile rc'
	eventually has_line screen_text 'inner>'
	completes_all
}

@test "zsh completes commands, options, events and files" {
	type -P zsh >/dev/null || skip 'zsh is not installed'
	open_terminal
	lines "fpath+=('$TOP/scripts/completion')" 'bindkey -e' 'autoload compinit && compinit -u -D' "PS1='inner> '" >.zshrc
	type_in 'zsh -d'
	eventually has_line screen_text 'inner>'
	completes_all
}
