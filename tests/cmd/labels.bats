# SPDX-License-Identifier: GPL-2.0-or-later
# record --label, and the labels and the date of the pprof export.

load ../lib/common
load ../lib/recording
load ../lib/forging

RECORD=(record -q -c 1 -e page-faults:u --label service_name=shop --label 'zone=a=b, c')

pprof_raw() {
	needs go
	ok kperf report --format pprof -o out.pprof
	ok go tool pprof -symbolize=none -raw out.pprof
}

has_labels() { # RECORDING
	ok kperf report --header-only -i "$1"
	has_line "$out" "# hostname : $(uname -n)"
	same "$(grep '^# label' <<<"$out")" "$(lines '# label : service_name=shop' '# label : zone=a=b, c')"
}

@test "labels are in a file, a stream, each switched file and a killed recorder's, and inject and archive keep them" {
	needs_sampling
	ok kperf "${RECORD[@]}" true
	kperf "${RECORD[@]}" -z -o - true >stream
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf "${RECORD[@]}" --switch-output -o part sh -c 'kill -USR2 $PPID; until ls part.2* >/dev/null 2>&1; do sleep 0.01; done'
	# shellcheck disable=SC2016 # the inner shell expands it
	workload_crashes=1 try "$KPERF" "${RECORD[@]}" -o killed sh -c 'until [ -s killed ]; do sleep 0.01; done; kill -9 $PPID'
	ok kperf inject -b -i stream -o injected
	kperf inject -i perf.data >injected-stream
	ok kperf archive --all --allow-missing -o all.tar.zst perf.data
	local parts=(part.2*)
	same ${#parts[@]} 2
	for file in perf.data stream "${parts[@]}" killed injected injected-stream all.tar.zst; do has_labels "$file"; done
}

@test "perf reads a file and a stream with labels, and its inject keeps them" {
	needs_sampling
	needs_perf
	ok kperf "${RECORD[@]}" true
	perf_ok report --stdio --header
	has_line "$out" "# hostname : $(uname -n)"
	perf_ok inject -i perf.data -o injected
	has_labels injected
	local labels=()
	for key in {a,b}{a..p}; do labels+=(--label "$key$(printf %062d 0)=$(printf %01024d 0)"); done
	kperf record -q -c 1 -e page-faults:u "${labels[@]}" -o - true >stream
	perf_ok script -i - <stream
	has "$out" page-faults
	same "$(kperf report --header-only -i stream | grep -c '^# label')" 32
	misused record "${labels[@]}" --label one=more true
	has "$err" 'at most 32 labels'
}

@test "a bad label is refused before anything is recorded" {
	for case in 'key:no value' 'key=:no value' '=x:cannot be' '1st=x:cannot be' 'a.b=x:cannot be' '__name__=x:cannot be' \
		"k$(printf %064d 0)=x:cannot be" 'pid=1:each sample' 'comm=x:each sample' "k=$(printf %01025d 0):1024 bytes" 'first=2:twice'; do
		misused record --label first=1 --label "${case%%:*}" touch ran
		has "$err" "${case#*:}"
	done
	test ! -e ran -a ! -e perf.data
}

@test "pprof has the host, the labels and the process as text on every sample, and the date" {
	needs_sampling
	local before=$EPOCHSECONDS pid
	ok kperf "${RECORD[@]}" true
	pid=$(kperf script -F pid | awk '{ pid = $1 } END { print pid }')
	pprof_raw
	has "$out" "comm:[true] host:[$(uname -n)] process_pid:[$pid] service_name:[shop] zone:[a=b, c]"
	has "$out" "pid:[$pid] tid:[$pid]"
	same "$(count "$out" service_name:)" "$(count "$out" ' tid:')"
	lacks "$out" cgroup
	date_is_recent() {
		local date
		date=$(date +%s -d "$(sed -nE 's/^Time: ([^ ]+ [^ ]+ [^ ]+).*/\1/p' <<<"$out")")
		at_least "$date" "$before"
		at_least "$EPOCHSECONDS" "$date"
	}
	date_is_recent
	ok kperf "${RECORD[@]}" -k monotonic --label "host=$NASTY" true
	pprof_raw
	has "$out" "host:[$NASTY_SHOWN]"
	date_is_recent
	ok kperf report --header-only
	has_line "$out" "# label : host=$NASTY_SHOWN"
}

@test "pprof has the cgroup that report sorts by" {
	needs_sampling
	ok kperf "${RECORD[@]}" --all-cgroups true
	local cgroup
	cgroup=$(kperf report -q -F cgroup | xargs)
	pprof_raw
	has "$out" "cgroup:[$cgroup] comm:[true]"
}

@test "pprof numbers its mappings without a gap for unmapped code, and dates the first sample" {
	lines 'event cpu-clock 1 0' 'clock 1700000000000000000 1000000' 'task 10 10 0 app' 'map 0x1000 0x1000 0 /app' \
		'sample 0x9000' 'sample 0x9000' 'sample 0x1000' | python3 "$TOP/tests/fixtures/stage-samples.py" >perf.data
	TZ=UTC pprof_raw
	matches "$out" $'Mappings\n1: [^ ]+ /app'
	has_line "$out" 'Time: 2023-11-14 22:13:21 +0000 UTC'
}
