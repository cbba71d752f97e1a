# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out and $err
# Stacks through frames whose return addresses a real uretprobe has replaced.

# Adds GROUP:leaf, and return probes on middle and left, to a copy of fixtures/hijacked.c.
add_uretprobes() { # GROUP
	use hijacked
	ok kperf probe -x hijacked "$1:leaf=leaf"
	for function in middle left; do
		echo "r:$1/$function $PWD/hijacked:$(offset_of hijacked $function)" >>/sys/kernel/tracing/uprobe_events
	done
}

leaf_stacks() { stacks 4 | grep ^leaf; }

stacks_pass_uretprobes() { # GROUP MODE
	ok kperf record --call-graph "$2" -e "$1:*" -- ./hijacked
	same "$(leaf_stacks)" "$(lines 'leaf middle left main' 'leaf middle right main' \
		'leaf middle middle left')"
}

# The call from right never returns, and the next one at its depth is from left.
no_caller_is_made_up() { # GROUP MODE
	ok kperf record --call-graph "$2" -e "$1:*" -- ./hijacked jump
	matches "$(leaf_stacks)" '^leaf middle (right|\[unknown\])( main)?.leaf middle left main$'
}
