# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $err
# Reading what kperf stat and perf stat print.

# "EVENT=COUNT..." from the output of -x, in FILE.
counts_in() { # FILE
	local value event found=()
	while IFS=, read -r value _ event _; do
		[[ ! $event ]] || found+=("$event=$value")
	done <"$1"
	echo "${found[*]}"
}

counts_are() { # 'EVENT=COUNT...' STAT_ARGUMENT...
	ok kperf stat -x, -o ours "${@:2}"
	same "$(counts_in ours)" "$1"
}

both_count() { # 'EVENT=COUNT...' STAT_ARGUMENT...
	counts_are "$@"
	ok perf stat -x, -o theirs "${@:2}"
	same "$(counts_in theirs)" "$1"
}

# FILE without what differs from run to run. Each number's last column and decimals are kept.
shape_of() { # FILE
	sed -E '/^# started on /d; s/ *\( \+-.*//; s/ +$//; s/[KMG]\/sec/\/sec/; s/"\(null\)"/""/
		/^ *[0-9.]+ \+- /s/^[0-9. ]+\+- [0-9.]+/MEAN/; s/[0-9]/9/g; :a; s/ 99/  9/; ta
		s/([,"]|^)9+/\19/g; s/ : +/ : /g' "$1"
}

laid_out_as_by_perf() { # STAT_ARGUMENT...
	ok kperf stat -o ours "$@"
	ok perf stat -o theirs "$@"
	at_least "$(count "$(<ours)")" 2
	same "$(shape_of ours)" "$(shape_of theirs)"
}

# perf 7 has other default events, metrics and widths. The fields before the metrics are as they were.
has_fields_of_perf_7() { # COMMAND...
	local layout tool
	for layout in '-x,' '-x, -r2' -j '-j -r2'; do
		for tool in kperf perf; do
			# shellcheck disable=SC2086 # several options
			ok $tool stat $layout -e task-clock,faults "$@"
			sed -E 's/, "metric-value.*|\}$//; /"/!s/(,[^,]*){2}$//' <<<"$err" >$tool.fields
		done
		same "$(shape_of kperf.fields)" "$(shape_of perf.fields)"
	done
}

needs_perf_6_1() { [[ $(perf version) == *' 6.1.'* ]] || skip 'the layout is that of perf 6.1'; }
