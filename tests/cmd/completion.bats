# SPDX-License-Identifier: GPL-2.0-or-later
# What kperf tells the completion scripts, and Tab in real shells.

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
	mkdir somewhere
	completes 'kperf anno' 'kperf annotate'
	completes 'kperf --no-pager help evl' 'kperf --no-pager help evlist'
	completes 'kperf report --percent-l' 'kperf report --percent-limit'
	completes 'kperf report -i some.' 'kperf report -i some.data'
	completes 'kperf record -e task-cl' 'kperf record -e task-clock'
	completes 'kperf stat --event=cs,major-f' 'kperf stat --event=cs,major-faults'
	completes 'kperf report --format pp' 'kperf report --format pprof'
	completes 'kperf diff --percentage=r' 'kperf diff --percentage=relative'
	completes 'kperf record -qk boo' 'kperf record -qk boottime'
	completes 'kperf report --no-chi' 'kperf report --no-children'
	completes 'kperf --buildid-dir so' 'kperf --buildid-dir somewhere/'
	completes 'kperf stat -- sha512s' 'kperf stat -- sha512sum'
	if [[ -r /sys/kernel/tracing/events/sched ]]; then
		completes 'kperf trace -e sched:sched_swit' 'kperf trace -e sched:sched_switch'
	fi
}

answers() { # 'LINE; LINE...' WORD...; the last word is at the cursor
	ok kperf help --complete="${*: -1}" -- "${@:2:$#-2}"
	same "$(cut -f1 <<<"$out")" "${1//; /$'\n'}"
}

@test "commands and options are offered with their descriptions" {
	answers 'words; record; report' re
	has_line "$out" $'report\tShow where the samples of a recording fell'
	answers 'words; script' --buildid-dir report scr
	answers 'words; evlist' help ev
	answers 'words; --no-pager' --no-p
	answers 'words; --percent-limit; --percentage; --percent-type' report -i x --perc
	has_line "$out" $'--percent-limit\thide smaller rows'
	answers 'words; --no-demangle; --no-demangle-kernel' script --no-dem
}

@test "an option's value is completed by its kind" {
	answers 'words; html; svg; folded; json; pprof; firefox; perfetto' report --format ''
	answers 'words; html; json; markdown' diff --forma ''
	answers 'words; auto; always' annotate --stdio-color=a
	answers 'words; --stdio; --stdio-color' report -g --std
	answers events record -ae ''
	answers directories report --symfs=
	answers files report -i --std
	answers words report --bogus=
}

@test "the words of a workload are not kperf's" {
	answers 'command 0' record -g -- ''
	answers 'command 2' stat ls -l --fo
	answers files record ./a
}

@test "completing runs nothing and reads no settings" {
	echo '???' >.perfconfig
	answers 'command 2' stat -o counts touch ran ''
	answers 'words; --output' record --bogus --outp
	absent ran
	absent counts
}

@test "bash completes commands, options, values, events and files" {
	open_terminal
	lines "PS1='inner> '" "source '$TOP/scripts/completion/kperf.bash'" >rc
	type_in 'bash --rcfile rc'
	eventually has_line screen_text 'inner>'
	completes_all
}

@test "zsh completes commands, options, values, events and files" {
	type -P zsh >/dev/null || skip 'zsh is not installed'
	open_terminal
	lines "fpath+=('$TOP/scripts/completion')" 'bindkey -e' 'autoload compinit && compinit -u -D' "PS1='inner> '" >.zshrc
	type_in 'zsh -d'
	eventually has_line screen_text 'inner>'
	completes_all
}
