# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for bash. Commands, options and events are asked of kperf, so they are never stale.

_kperf_offer() { # WORD PREFIX; the candidates are on standard input
	local candidate head=
	# Readline replaces only what follows the last of its word breaks, which may be : and =.
	[[ ! $2$1 =~ ^(.*[${COMP_WORDBREAKS//[^:=]/}\ ]) ]] || head=${BASH_REMATCH[1]}
	while IFS= read -r candidate; do
		# Names come from the kernel and from binaries, so they are quoted and never expanded.
		[[ $candidate != "$1"* ]] || { printf -v candidate %q "$candidate" && candidate=$2$candidate &&
			COMPREPLY+=("${candidate#"$head"}"); }
	done
}

_kperf_commands() { "$1" help | sed -n 's/^   \([a-z][a-z-]*\) .*/\1/p'; }

_kperf() {
	local line=${COMP_LINE:0:COMP_POINT} words kperf=${1/#\~/$HOME} command='' word option prefix='' i help
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	word=${words[-1]} option=${words[-2]} COMPREPLY=()
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		if [[ ${words[i]} == -- ]]; then
			((i + 2 < ${#words[@]})) || _kperf_offer "$word" '' < <(compgen -c)
			return
		fi
		[[ $command || ${words[i]} == -* || ${words[i - 1]} == --buildid-dir ]] || command=${words[i]}
	done
	if [[ ! $command || $command == help ]]; then
		[[ $option == --buildid-dir ]] || _kperf_offer "$word" '' < <(_kperf_commands "$kperf" &&
			[[ $word == -* ]] && printf '%s\n' --help --version --no-pager --buildid-dir)
		return
	fi

	help=$("$kperf" help "$command" 2>/dev/null) || return 0
	[[ $word != --*=* ]] || option=${word%%=*} prefix=$option= word=${word#*=}
	if [[ $option == -* ]] && grep -qE -- "^ {4}.*$option(, --[a-z-]+)? <events>" <<<"$help" 2>/dev/null; then
		[[ $word != *,* ]] || prefix+=${word%,*}, word=${word##*,}
		_kperf_offer "$word" "$prefix" < <("$kperf" list --raw-dump 2>/dev/null | tr ' ' '\n')
	elif [[ $word == -* ]]; then
		_kperf_offer "$word" '' < <(sed -nE 's/^ {4}(-., | {4})(--[a-z0-9-]+).*/\2/p' <<<"$help")
	fi
}

complete -o default -F _kperf kperf
