# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for bash. 'kperf help --complete' answers from the commands' option tables.

_kperf_offer() { # WORD PREFIX; the candidates are on standard input
	local candidate head=
	# Readline replaces only what follows the last of its word breaks, which may be : and =.
	[[ ! $2$1 =~ ^(.*[${COMP_WORDBREAKS//[^:=]/}\ ]) ]] || head=${BASH_REMATCH[1]}
	while IFS=$'\t' read -r candidate _; do
		# Names come from the kernel and from binaries, so they are quoted and never expanded.
		[[ $candidate != "$1"* ]] || { printf -v candidate %q "$candidate" && candidate=$2$candidate &&
			COMPREPLY+=("${candidate#"$head"}"); }
	done
}

_kperf() {
	local line=${COMP_LINE:0:COMP_POINT} kperf=${1/#\~/$HOME} words word prefix='' answer
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	word=${words[-1]} COMPREPLY=()
	mapfile -t answer < <("$kperf" help --complete="$word" -- "${words[@]:1:${#words[@]}-2}" 2>/dev/null)
	[[ $word != --*=* ]] || prefix=${word%%=*}= word=${word#*=}

	case ${answer[0]-} in
	words)
		compopt +o default
		((${#answer[@]} == 1)) || _kperf_offer "$word" "$prefix" < <(printf '%s\n' "${answer[@]:1}")
		;;
	events)
		[[ $word != *,* ]] || prefix+=${word%,*}, word=${word##*,}
		_kperf_offer "$word" "$prefix" < <("$kperf" list --raw-dump 2>/dev/null | tr ' ' '\n')
		;;
	directories) compopt +o default -o dirnames ;;
	'command 0') _kperf_offer "$word" '' < <(compgen -c) ;;
	esac
}

complete -o default -F _kperf kperf
