# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # 'ok' sets $out and $err
# For tests that do what a page of the documentation says.

# Runs each indented line that starts with $, and looks in its output for the lines below it.
follow() { # PAGE
	local line pattern ran=0 all=
	while IFS= read -r line <&4; do
		if [[ $line == '    $ '* ]]; then
			PATH=${KPERF%/*}:$PATH ok bash -o pipefail -c "${line#*$ }"
			all=$'\n'$out$'\n'$err$'\n' ran=$((ran + 1))
		elif [[ $all && $line == '    '* ]]; then
			printf -v pattern %q "${line#    }"
			# shellcheck disable=SC2053 # it is a pattern
			[[ $all == *$'\n'${pattern//.../*}$'\n'* ]] || fail "no line like: $line"
		else
			all=
		fi
	done 4<"$1"
	at_least $ran 2
}

# Writes each fenced block to the file that the text before it names last, as in `NAME`:
save_files() { # PAGE
	awk -F '`' '/^```/ { inside = !inside; next } inside { print >name } /`:$/ { name = $(NF - 1) }' "$1"
}
