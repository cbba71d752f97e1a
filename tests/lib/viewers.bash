# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154,SC2016 # common.bash sets $out; the $ are jq's
# Reading what --format firefox and --format perfetto wrote. scripts/install-viewers has the readers.

# Runs "kperf ARGUMENT..." for both formats, into out.firefox and out.perfetto.
export_both() { # ARGUMENT...
	local format
	for format in firefox perfetto; do ok kperf "$@" --format $format -o out.$format; done
}

# Sets $out to the rows that Perfetto's trace processor gives for out.perfetto.
perfetto() { # SQL...
	needs node-perfetto
	ok node-perfetto "$TOP/tests/fixtures/exports/query-perfetto.cjs" out.perfetto "$@"
}

# Sets $out to what FILTER makes of out.firefox, whose strings are in $texts.
firefox_json() { ok jq -rc ".shared.stringArray as \$texts | $1" <(zcat out.firefox); }

# Loads out.firefox in the Firefox Profiler's own code, and sets $out to what FILTER makes of its answer.
# "profiler-cli load" gives its daemon only half a second to start, so that is started here.
profiler() { # FILTER ARGUMENT...
	local -x PROFILER_CLI_SESSION_DIR
	local daemon
	needs profiler-cli
	PROFILER_CLI_SESSION_DIR=$(mktemp -d /tmp/kperf-test.XXXXXX) # the path of a socket must be short
	profiler-cli --daemon "$PWD/out.firefox" --session test &>daemon.log 3>&- &
	daemon=$!
	(wait_until ask_profiler "${@:2}") || cat daemon.log answer "$PROFILER_CLI_SESSION_DIR"/*.log
	kill $daemon || true
	wait $daemon || true
	rm -rf "$PROFILER_CLI_SESSION_DIR"
	ok jq -erc "$1" answer
}

ask_profiler() { [[ -S $PROFILER_CLI_SESSION_DIR/test.sock ]] && profiler-cli "$@" --session test --json >answer; }

# Sets $out to a sorted line for each slice, which both files must agree on:
#   TID or CPU|NAME|START|LENGTH|KEY=VALUE ...     in nanoseconds, from the start of the first slice
slices() {
	local ours
	firefox_json '(.meta.markerSchema | map({ (.name): .fields }) | add) as $fields |
		([.threads[].markers.startTime[]] | min) as $first | .threads[] | .tid as $tid | .markers |
		range(.length) as $i | .data[$i] as $data | "\($tid)|\($texts[.name[$i]])|\((.startTime[$i] - $first) * 1e6 | round)|\(
		((.endTime[$i] // .startTime[$i]) - .startTime[$i]) * 1e6 | round)|\([$fields[$data.type][] | select($data[.key] != null) |
		"\(.key)=\($data[.key] as $value | if .format == "string" then $value else $texts[$value] end)"] | join(" "))"'
	ours=$(LC_ALL=C sort -t'|' -k1,1 -k3,3n <<<"$out")
	perfetto "select coalesce(tid, track.name), slice.name, ts - (select min(ts) from slice), dur,
		(select group_concat(substr(key, 7) || '=' || display_value, ' ') from args where arg_set_id = slice.arg_set_id)
		from slice join track on track.id = track_id left join thread_track on thread_track.id = track_id left join thread using (utid)"
	out=$(LC_ALL=C sort -t'|' -k1,1 -k3,3n <<<"$out")
	[[ $out == "$ours" ]] || fail 'firefox has:' "$ours" 'and perfetto:' "$out"
}

# These two set $out to the sorted lines 'THREAD;OUTERMOST;...;INNERMOST SUM': of periods, and of samples.
firefox_stacks() {
	firefox_json '.shared as $shared | def path: if . == null then "" else
		"\($shared.stackTable.prefix[.] | path);\($texts[$shared.funcTable.name[$shared.frameTable.func[$shared.stackTable.frame[.]]]])" end;
		[.threads[] | .name as $name | .samples | (if .weightType == "samples" then 1 else 1e6 end) as $unit |
		range(.length) as $i | [$name + (.stack[$i] | path), .weight[$i] * $unit]] |
		group_by(.[0])[] | "\(.[0][0]) \(map(.[1]) | add | round)"'
}

perfetto_stacks() {
	perfetto "with recursive frames as (select site.id, parent_id, name from stack_profile_callsite site
			join stack_profile_frame frame on frame.id = frame_id),
		paths as (select id, name as path from frames where parent_id is null union all
			select frames.id, path || ';' || name from frames join paths on paths.id = parent_id)
		select name || ';' || path || ' ' || count(*) from perf_sample join paths on paths.id = callsite_id
		join thread using (utid) group by name || ';' || path"
}
