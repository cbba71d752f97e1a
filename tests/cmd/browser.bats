# SPDX-License-Identifier: GPL-2.0-or-later
# The browser of report and annotate, on forged recordings.

load ../lib/common
load ../lib/forging
load ../lib/terminal

teardown() { close_terminal; }

start() { # ARGUMENTS
	open_terminal
	type_in "kperf $1"
	shows 'Press ? for the keys'
}

start_shop() { forge_shop && start "report $*"; }

start_mill() {
	[[ $(uname -m) == x86_64 ]] || skip 'the test knows x86-64 code'
	build_mill mill.c gcc -fcf-protection=none
	forge_mill 1
	start "$*"
}

ALL_ROWS=('+ 40.00% shop app [.] lex' '+ 20.00% shop app [.] swap' '+ 20.00% worker app [.] lex'
	'+ 10.00% shop app [.] parse' '+ 10.00% worker app [.] 0x0000000000001074')

@test "a terminal gets the browser; --stdio and a pipe get text" {
	start_shop --no-children
	shows "Samples: 100 of event 'cpu-clock"
	shows 'Overhead Command Shared Object Symbol'
	page_is "${ALL_ROWS[@]}"
	press q
	ended_with 0
	for how in --stdio '| cat'; do
		type_in "clear; kperf report --no-children -g none $how"
		shows '# Overhead Command'
		ended_with 0
	done
}

@test "a hierarchy unfolds level by level" {
	start_shop --hierarchy -s comm,sym
	shows 'Overhead Command / Symbol'
	page_is '+ 70.00% shop' '+ 30.00% worker'
	press Enter
	page_is '- 70.00% shop' '+ 40.00% [.] lex' '+ 20.00% [.] swap' '+ 10.00% [.] parse' '+ 30.00% worker'
	press a
	shows 'This row is not one function'
	type_in /lex
	page_is '- 40.00% shop' '+ 40.00% [.] lex' '+ 20.00% worker'
}

@test "callers and callees unfold, with their shares, and fold again" {
	start_shop -s sym
	type_in /parse
	page_is '+ 50.00% 10.00% [.] parse'
	press Enter
	page_is '- 50.00% 10.00% [.] parse' '- callers' '50.00% main' '- callees' '40.00% lex'
	press Escape
	shows '[.] swap'
	press C
	type_in /lex
	press Right
	page_is '- 60.00% 60.00% [.] lex' '- callers' '+ 40.00% parse' '20.00% run'
	press Down Down Enter
	page_is '- 60.00% 60.00% [.] lex' '- callers' '- 40.00% parse' main '20.00% run'
	press Down Left Left Left
	cursor_is_on '- callers'
	press Home Left
	page_is '+ 60.00% 60.00% [.] lex'
	press C e
	page_is '- 60.00% 60.00% [.] lex' '- callers' '- 40.00% parse' main '20.00% run'
}

@test "a search keeps the rows that match, in any case, until Esc" {
	start_shop --no-children
	press / L E X X BSpace Enter
	page_is "${ALL_ROWS[0]}" "${ALL_ROWS[2]}"
	shows 'Search: LEX'
	type_in /nothing
	shows 'No rows'
	press a t e Enter Down Escape
	page_is "${ALL_ROWS[@]}"
}

@test "t zooms to a thread and d to a binary, and out again" {
	forge perf.data <<<$'cpu-clock|100|shop|5|lex\ncpu-clock|101|shop|3|lex\ncpu-clock|101|shop|2|??'
	start 'report --no-children -s tid,dso'
	press Down t
	page_is '+ 30.00% 101:shop app' '+ 20.00% 101:shop [unknown]'
	shows 'Thread: 101:shop'
	press d
	page_is '+ 30.00% 101:shop app'
	press t
	page_is '+ 50.00% 100:shop app' '+ 30.00% 101:shop app'
	shows 'DSO: app'
	press d
	shows '[unknown]'
}

@test "a key that the columns do not allow says what to sort by" {
	start_shop -s dso
	press t
	shows 'sort by comm or tid'
	press a
	shows 'sort by sym'
}

@test "Tab switches event, and ? lists the keys" {
	start_shop --no-children
	press Tab
	shows "Samples: 5 of event 'page-faults"
	page_is '+ 100.00% shop app [.] grow'
	press BTab '?'
	shows 'zoom to this thread'
	press q
	page_is "${ALL_ROWS[@]}"
}

@test "it scrolls, and follows a resize to any size" {
	for i in {10..69}; do echo "cpu-clock|100|shop|$i|function_$i"; done | forge perf.data
	start 'report --no-children -s sym'
	press NPage
	cursor_is_on function_48
	press End
	cursor_is_on function_10
	tmux resize-window -x 40 -y 5
	page_is '+ 0.46% [.] function_11' '+ 0.42% [.] function_10'
	tmux resize-window -x 1 -y 1
	press Up '?' q / x Escape
	tmux resize-window -x 120 -y 70
	shows function_69
	cursor_is_on function_11
	press '>' '>'
	cursor_is_on function_11
	eventually lacks page %
}

@test "a annotates: the hottest instruction, the figures, the source, and a call that is followed" {
	start_mill report --no-children
	press a
	shows 'grind in mill: 8 samples of cpu-clock'
	shows '7 total += leaf(square(i));'
	cursor_is_on '75.00 :'
	press Tab
	cursor_is_on '25.00 :'
	press t s
	eventually matches cursor_line '^2 : [0-9a-f]+: movq %rsp, %rbp$'
	eventually lacks page 'total +='
	type_in '/<leaf>'
	cursor_is_on callq
	press Enter
	shows 'leaf in mill: 1 samples'
	press Left
	cursor_is_on '<leaf>'
	press q Tab
	shows page-faults
	press a
	shows 'grind in mill: 3 samples of page-faults'
}

@test "report's annotation follows the options and settings of annotate" {
	lines '[annotate]' 'hide_src_code = true' >.perfconfig
	start_mill report --no-children -M intel --asm-raw --percent-type global-period
	press a
	eventually matches cursor_line '^66.67 : [0-9a-f]+: 55 push rbp$'
	lacks "$(page)" 'total +='
	press p
	cursor_is_on '75.00 :'
	press b
	shows 'percent: local hits'
}

@test "annotate --tui overrides the setting, and gives way to a pipe" {
	lines '[tui]' 'annotate = false' >.perfconfig
	start_mill annotate --tui grind
	press q
	ended_with 0
	ok kperf annotate --tui grind
	has "$out" 'Disassembly of mill'
}

@test "annotate SYMBOL opens on that function, and its summary leads to the line" {
	start_mill annotate grind
	press End Home
	cursor_is_on '100.00 mill.c:5'
	press Enter
	cursor_is_on '75.00 :'
	type_in /jmp
	press Enter
	cursor_is_on movq
	press q
	ended_with 0
}

@test "the terminal is as it was after Ctrl-C, a signal and a crash" {
	start_shop
	differs "$(terminal_state)" "$first_state"
	press / C-c
	ended_with 130
	for signal in TERM HUP ABRT; do
		type_in 'ulimit -c 0; kperf report'
		shows 'Press ?'
		kill -$signal "$(running_command)"
		ended_with $((128 + $(kill -l $signal)))
	done
}

@test "Ctrl-Z gives the terminal back, and fg takes it again at its new size" {
	start_shop --no-children
	press C-z
	terminal_is_as_found
	tmux resize-window -x 80 -y 5
	type_in fg
	page_is "${ALL_ROWS[@]:0:2}"
	press End
	cursor_is_on 0x0000
	press q
	ended_with 0
}

@test "a failure is explained, inside the browser or on the terminal as it was" {
	forge perf.data <<<$'cpu-clock|100|shop|5|lex\ncpu-clock|100|shop|2|?'
	start 'report --no-children'
	press Down a
	shows 'in no function that has a symbol'
	press q q
	ended_with 0
	# No disassembler knows this machine.
	printf '\x15' | dd of=app bs=1 seek=18 conv=notrunc status=none
	type_in 'kperf annotate lex'
	shows 'is neither x86-64 nor arm64 code'
	ended_with 1
	type_in 'TERM=nonesuch kperf report'
	shows "cannot draw on a terminal of type 'nonesuch'"
	ended_with 1
}

@test "the browser ends when its terminal goes" {
	start_shop
	pid=$(running_command)
	close_terminal
	is_gone() { [[ $(ps -o stat= -p "$pid") != [RSD]* ]]; }
	wait_until is_gone
}

@test "hostile names stay text, and wide characters are kept" {
	forge perf.data "$NASTY_SHOWN" <<<"cpu-clock|100|$NASTY_SHOWN|1|\\xe6\\xbc\\xa2$NASTY_SHOWN|$NASTY_SHOWN"
	start 'report --no-children'
	press e t
	page_is "- 100.00% $NASTY_SHOWN $NASTY_SHOWN [.] $NASTY_SHOWN" '- callers' "100.00% 漢$NASTY_SHOWN"
	shows "Thread: $NASTY_SHOWN"
	press a
	shows "$NASTY_SHOWN in $NASTY_SHOWN: 1 samples"
}

@test "a row that a filter picks has all its callers and callees" {
	start_shop -s sym -S parse
	press Enter
	page_is '- 50.00% 10.00% [.] parse' '- callers' '50.00% main' '- callees' '40.00% lex'
}

@test "the targets of branches are not annotated as if they were samples" {
	printf '%s\n' 'event 0 branches' 'task 1 1 0 app' 'branches 0x5000 0x6000 0' 'samples 1 0x5000' | "$FIXTURES/stage" >perf.data
	start 'report -s sym'
	press a
	shows 'Only samples can be annotated'
}
