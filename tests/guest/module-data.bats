# SPDX-License-Identifier: GPL-2.0-or-later
# A module's static variables, when the kernel or another module has their names too.

load ../lib/guest

setup() { enter_sandbox && thaw_kallsyms; }

add_probe() { ok kperf probe -m "$COG_KO" 'cog_get teeth console_locked'; }

reads() { # TEETH
	ok kperf trace -e probe:cog_get -- cat "$COG"
	has "$out" "teeth=$1 console_locked=$(($1 + 100))"
}

@test "the probed module is loaded last" {
	insmod "$TWIN_KO" teeth=7
	add_probe
	lacks "$(kprobes)" @console_locked
	insmod "$COG_KO" teeth=30
	reads 30
}

@test "the namesakes come after the probe, and the module is loaded again" {
	insmod "$COG_KO" teeth=30
	add_probe
	insmod "$TWIN_KO" teeth=7
	reads 30
	rmmod kperf_cog
	insmod "$COG_KO" teeth=31
	reads 31
}

@test "a newer module hides every name, so the probe holds for this load only" {
	insmod "$COG_KO" teeth=30
	insmod "$TWIN_KO" teeth=7
	add_probe
	reads 30
	refused stat -e probe:cog_get -- sh -c "rmmod kperf_cog; insmod $COG_KO; rmmod kperf_cog"
	has "$err" 'module kperf_cog was loaded again'
	refused trace -e probe:cog_get -- true
	has "$err" 'an earlier load of module kperf_cog'
}
