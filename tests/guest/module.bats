# SPDX-License-Identifier: GPL-2.0-or-later
# Probes in modules, loaded or not.

load ../lib/guest
load ../lib/records

setup() { enter_sandbox && thaw_kallsyms; }

dial_is_counted() {
	ok kperf record -e probe:dial_get -a -- "${READ_8_TIMES[@]}" "$DIAL"
	same "$(recorded_samples)" 8
	report_is overhead,comm,dso,sym '100.00% cat [kperf_dial] [k] dial_get'
}

probes_before_loading() { # FILE
	ok kperf probe -m "$1" dial_get
	has_line "$(rows "$err")" 'probe:dial_get (on dial_get in kperf_dial)'
	matches "$(kprobes)" '^p:probe/dial_get kperf_dial:dial_get(\+0)?$'
	insmod "$DIAL_KO"
	dial_is_counted
}

@test "a module is probed before it is loaded" {
	probes_before_loading "$DIAL_KO"
	ok kperf buildid-list -m
	has "$out" "$(kperf buildid-list -i "$DIAL_KO") $(awk '$1 == "kperf_dial" { print substr($6, 3) }' /proc/modules) "
	has "$out" ' [kperf_dial]'
	ok kperf report --stdio -F overhead,comm,dso,sym
	has_line "$out" "# Samples: 8  of event 'probe:dial_get'"
	has_line "$out" '# Event count (approx.): 8'
	has_line "$out" '   100.00%  cat      [kperf_dial]   [k] dial_get'
}

@test "a renamed copy has the same module name" {
	cp "$DIAL_KO" something-else.ko
	probes_before_loading ./something-else.ko
}

@test "so has a copy compressed with gzip" {
	gzip -1 <"$DIAL_KO" >packed.ko.gz
	probes_before_loading ./packed.ko.gz
}

@test "so has a copy compressed with xz" {
	xz -0 <"$DIAL_KO" >packed.ko.xz
	probes_before_loading ./packed.ko.xz
}

@test "so has a copy compressed with zstd" {
	zstd -1 <"$DIAL_KO" >packed.ko.zst
	probes_before_loading "$PWD/packed.ko.zst"
}

@test "a damaged compressed module is refused by name" {
	xz -0 <"$DIAL_KO" >whole
	head -c 2000 whole >cut.ko.xz
	refused probe -m ./cut.ko.xz dial_get
	has "$err" cut.ko.xz
	no_probes
}

@test "one of the kernel's own modules is probed before it is loaded" {
	ok kperf probe -m "$(modinfo -n md-mod)" md_seq_open
	modprobe md-mod
	ok kperf record -e probe:md_seq_open -- "${READ_8_TIMES[@]}" /proc/mdstat
	report_is sample,comm,dso,sym '8 cat [md_mod] [k] md_seq_open'
}

@test "a loaded module is probed by name, even if its file is not to be found" {
	insmod "$DIAL_KO"
	ok kperf probe -m kperf_dial dial_get
	ok kperf probe -l
	same "$(rows "$out")" 'probe:dial_get (on dial_get in kperf_dial)'
	dial_is_counted
}

@test "a module's arguments and return value are recorded" {
	ok kperf probe -m "$DIAL_KO" -a "dial_get name=+0(+0($ARG2)):string" -a "dial_get%return size=\$retval:s32"
	insmod "$DIAL_KO"
	ok kperf record -e 'probe:*' -- cat "$DIAL"
	ok kperf script
	matches "$out" 'probe:dial_get: .* name="dial".*probe:dial_get__return: .* size=5$'
}

@test "a module that is loaded during the recording has its symbols" {
	ok kperf probe -m "$DIAL_KO" dial_get
	ok kperf record -e probe:dial_get -a -- sh -c "insmod '$DIAL_KO' && cat $DIAL $DIAL"
	rmmod kperf_dial
	report_is sample,comm,dso,sym '2 cat [kperf_dial] [k] dial_get'
}

@test "a killed recorder has already kept a module's symbols" {
	insmod "$DIAL_KO"
	ok kperf probe -m kperf_dial dial_get
	start_recorder -e probe:dial_get -- sh -c "echo \$\$ >pid; cat $DIAL; exec sleep 120"
	wait_until compgen -G '.debug/\[kperf_dial\]/*/kallsyms'
	wait_until has_sampled dial_get
	finish_recorder KILL
	kill "$(<pid)"
	ok kperf probe -d probe:dial_get
	rmmod kperf_dial
	report_is sample,dso,sym '1 [kperf_dial] [k] dial_get'
}

@test "kallsyms gives a module's function in memory and in its file" {
	insmod "$DIAL_KO"
	modprobe loop
	ok kperf kallsyms dial_get loop_add
	address=$(awk '$3 == "dial_get" { print $1 }' /proc/kallsyms)
	matches "$out" "^dial_get: \[kperf_dial\] \[kperf_dial\] 0x$address-0x[0-9a-f]+ \(0x$address-"
	matches "$out" 'loop_add: \[loop\] /[^ ]*/loop\.ko[.a-z]* 0xffff[0-9a-f]+-0xffff[0-9a-f]+ \(0x[0-9a-f]{2,5}-0x[0-9a-f]{3,5}\)$'
}

@test "-F lists a module's functions" {
	ok kperf probe -m "$DIAL_KO" -F
	same "$out" dial_get
}

@test "an unknown module, and an unknown function in a module, are refused" {
	refused probe -m no_such_module dial_get
	has "$err" no_such_module
	refused probe -m "$DIAL_KO" dial_gte
	has "$err" "'dial_get'"
	no_probes
}
