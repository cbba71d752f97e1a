# SPDX-License-Identifier: GPL-2.0-or-later
# A module's __init and __exit code, the code that cannot be probed, and the file that names it all.

load ../lib/guest

setup() { enter_sandbox && thaw_kallsyms; }

line_of() { echo "kperf-cog.c:$(grep -nF "$1" "$MODULES/kperf-cog.c" | cut -d: -f1)"; }

# The module's frames in perf.data, on one line.
cog_frames() {
	ok kperf script -F ip,sym,dso
	frames=$(awk '/kperf.(cog|twin)/ { print $2, $3 ~ /twin/ ? "twin" : "cog" }' <<<"$out" | xargs)
}

@test "a glob skips the freed __init code, which by name is refused" {
	insmod "$COG_KO"
	refused probe -m "$COG_KO" cog_begin
	matches "$err" '__init .* before loading'
	ok kperf stat -x, --module "$COG_KO" --probe 'cog_[bg]e*' -- cat "$COG"
	matches "$err" "'cog_begin'.*__init"
	matches "$err" $'\n1,,probe:cog_get,'
}

@test "an __init probe fires at each load" {
	ok kperf probe -m "$COG_KO" cog_begin
	ok kperf record -e probe:cog_begin -- sh -c "insmod $COG_KO; rmmod kperf_cog; insmod $COG_KO"
	report_is sample,dso,sym '2 [kperf_cog] [k] cog_begin'
}

@test "what the kernel refuses in a loaded module is refused before the load too" {
	local step case
	for step in true "insmod $COG_KO"; do
		$step
		for case in cog_end=__exit untraced=notrace forbidden=blacklist 'patched:2=static branch'; do
			refused probe -m "$COG_KO" "${case%=*}"
			has "$err" "${case#*=}"
		done
		no_probes
	done
}

@test "a probe that the kernel drops at the load fails the run" {
	echo 'p:theirs/leave kperf_cog:cog_end' >>"$TRACING/kprobe_events"
	refused stat -e theirs:leave -- sh -c "insmod $COG_KO; rmmod kperf_cog"
	has "$err" 'dropped the probe of theirs:leave when module kperf_cog was loaded'
	insmod "$COG_KO"
	refused stat -e theirs:leave -- true
	has "$err" 'theirs:leave cannot fire'
}

@test "frames have names and lines from the load of a module to its removal" {
	ok kperf record -g --module "$COG_KO" --probe cog_step -- sh -c "insmod $COG_KO turn=1; rmmod kperf_cog"
	no_probes
	ok kperf buildid-list
	same "$(count "$out" kperf-cog.ko)" 1
	cog_frames
	same "$frames" 'cog_step cog cog_set cog cog_step cog cog_begin cog cog_step cog cleanup_module cog'
	ok kperf script -F ip,sym,srcline
	has "$out" "$(line_of '/* in __init */')"
}

@test "so have those of modules that fail to load, one in the place of the other" {
	# The recorder is stopped, so it finds no trace of either in /proc or /sys.
	ok kperf record -g --module "$COG_KO" --probe cog_step --module "$TWIN_KO" --probe twin=cog_step -- \
		sh -c "kill -STOP \$PPID; insmod $COG_KO outcome=-19; insmod $TWIN_KO outcome=-19; kill -CONT \$PPID"
	cog_frames
	same "$frames" 'cog_step cog cog_begin cog cog_step twin cog_begin twin'
}

@test "the stacks of a tracepoint have __init frames too" {
	ok kperf buildid-cache --add "$COG_KO"
	ok kperf record -g -e timer:hrtimer_expire_entry -- sh -c "insmod $COG_KO outcome=100; rmmod kperf_cog"
	cog_frames
	has "$frames" 'cog_begin cog'
}

@test "a slow __init function has its name in a profile" {
	ok kperf buildid-cache --add "$COG_KO"
	ok kperf record -F 200 -- insmod "$COG_KO" outcome=1000
	ok kperf report --stdio -F sample,dso,sym
	matches "$(rows "$out")" '([0-9]+) \[kperf_cog\] \[k\] cog_begin'
	at_least "${BASH_REMATCH[1]}" 50
	ok kperf report --stdio -F sample,dso
	lacks "$out" unknown
}

@test "the file of --module gives lines to trace, and to report without the cache" {
	insmod "$COG_KO"
	ok kperf record -N --module "$COG_KO" --probe cog_get -- cat "$COG"
	ok kperf buildid-cache --list
	empty "$out"
	ok kperf report --stdio -F sample,srcline
	matches "$(rows "$out")" '^1 kperf-cog.c:[1-9]'
	cp "$COG_KO" renamed.ko
	ok kperf trace -g --fields ip,sym,srcline --module ./renamed.ko --probe cog_step -- cat "$COG"
	has "$out" "$(line_of 'cog_step(4)')"
}

@test "the file of probe -m gives lines after it has gone" {
	xz -0 <"$COG_KO" >packed.ko.xz
	ok kperf probe -m ./packed.ko.xz cog_get
	insmod "$COG_KO"
	ok kperf record -e probe:cog_get -- cat "$COG"
	rm packed.ko.xz
	rmmod kperf_cog
	ok kperf report --stdio -F sample,dso,srcline
	matches "$(rows "$out")" '^1 \[kperf_cog\] kperf-cog.c:[1-9]'
}

@test "the file that an event was made from gives lines, though the cache has lost it" {
	ok kperf probe -m "$COG_KO" cog_get
	ok kperf buildid-cache --purge "$COG_KO"
	insmod "$COG_KO"
	ok kperf record -e probe:cog_get -- cat "$COG"
	ok kperf report --stdio -F sample,srcline
	matches "$(rows "$out")" '^1 kperf-cog.c:[1-9]'
}
