# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # 'ok' sets $out
# For tests of the HTML pages, in real browsers. tests/README.md lists the steps.

needs_page_tools() {
	needs node
	[[ -d $TOP/tests/page/node_modules ]] || skip "scripts/install-page-tools has not been run"
}

# Runs the driver, under 'ok' or 'try'.
drive() { # ok|try chromium|firefox PAGE STEP...
	needs_page_tools
	needs "${2/firefox/firefox-esr}"
	"$1" timeout 300 node "$TOP/tests/page/browse.js" "$2" "$3" < <(lines "${@:4}")
}

# Sets $out to what the steps print, which must be the same in each of $BROWSERS.
browse() { # PAGE STEP...
	local browser first
	for browser in ${BROWSERS:-chromium}; do
		drive ok "$browser" "$@"
		[[ $out == "${first=$out}" ]] || fail "$browser differs:" "$(diff <(echo "$first") <(echo "$out"))"
	done
}

browse_both() { BROWSERS='chromium firefox' browse "$@"; } # PAGE STEP...

# A script is a list of steps, each with the lines that it must print. 'play' runs it in both browsers.
step() { steps+=("$1") && expected+=("${@:2}"); } # STEP [LINE]...

play() { # PAGE
	BROWSERS=${BROWSERS:-chromium firefox} browse "$1" "${steps[@]}"
	same "$out" "$(lines "${expected[@]}")"
	steps=() expected=()
}
