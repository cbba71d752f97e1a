# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $KPERF
# A terminal of the test's own, in tmux. Its shell is dash, which unlike bash never repairs it.

tmux() { LC_ALL=C.UTF-8 command tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"; }
pane() { tmux display-message -p "$1"; }
press() { tmux send-keys "$@"; }
type_in() { tmux send-keys -l "$1" \; send-keys Enter; }

terminal_state() { echo "$(pane '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') $(stty -gF "$(pane '#{pane_tty}')")"; }

open_terminal() {
	type -P tmux >/dev/null || skip 'tmux is not installed'
	tmux new-session -d -x 100 -y 24 env -u NO_COLOR PS1='ready> ' PERF_PAGER= PATH="${KPERF%/*}:$PATH" dash -i
	shows 'ready>'
	first_state=$(terminal_state)
}

close_terminal() { [[ ! -S $BATS_TEST_TMPDIR/tmux ]] || tmux kill-server || true; }

# The lines of the screen that are not blank, with one space between words.
screen_text() { tmux capture-pane -p | awk 'NF { $1 = $1; print }'; }

# What lies between the browser's heading and its footer.
page() { screen_text | sed '1,2d; $d'; }

# The line that the browser's cursor is on, which is the second in reverse video.
cursor_line() {
	tmux capture-pane -pe | awk 'NR > 2 && /\033\[([0-9]*;)*7m/ { gsub(/\033\[[0-9;]*m/, ""); $1 = $1; print; exit }'
}

# Waits until a check passes on what a command prints. If it never does, it fails with the screen.
eventually() { # CHECK COMMAND EXPECTED
	local deadline=$((SECONDS + 30))
	until "$1" "$($2)" "$3" 2>/dev/null; do
		((SECONDS < deadline)) || { tmux capture-pane -p && "$1" "$($2)" "$3"; return; }
		sleep 0.02
	done
}

shows() { eventually has screen_text "$1"; }
page_is() { eventually same page "$(lines "$@")"; }
cursor_is_on() { eventually has cursor_line "$1"; }

# The process that the terminal's shell has started.
running_command() { pgrep -P "$(pane '#{pane_pid}')"; }

terminal_is_as_found() {
	eventually same terminal_state "$first_state"
	eventually matches screen_text 'ready>$'
}

ended_with() { # STATUS
	terminal_is_as_found
	# shellcheck disable=SC2016 # the terminal's shell expands it
	type_in 'status=$?; clear; echo "status $status."'
	shows "status $1."
}
