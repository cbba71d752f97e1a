# SPDX-License-Identifier: GPL-2.0-or-later
# Whole CPUs and uncore PMUs, on the PMU model. Every event there counts nanoseconds.

load ../lib/guest
load ../lib/pmu-model

setup() {
	enter_sandbox
	use_pmu_model hybrid
}

# The count of an event, divided by its scale, is this many times that of duration_time.
counted_times() { # EVENT SCALE TIMES
	same "$(awk -F, -v name="$1" -v scale="$2" '$3 == name { count = $1 } $3 == "duration_time" { time = $1 }
		END { printf "%.0f", count / scale / time }' <<<"$err")" "$3"
}

@test "each PMU counts on its own CPUs, in its unit, and numbered ones are summed" {
	ok kperf stat -a -x, -e duration_time,cycles,power/energy-pkg/,imc_free_running/data_read/ sleep 0.5
	counted_times cpu_core/cycles/ 1 1
	counted_times cpu_atom/cycles/ 1 1
	counted_times power/energy-pkg/ 2.3283e-10 1
	counted_times imc_free_running/data_read/ 6.1035e-5 2
	matches "$err" ',Joules,power.*,MiB,imc'
	same "$(cut -d' ' -f1,2,4 opened | paste -sd,)" \
		'type=0 config=0x2800000000 cpu=1,type=0 config=0x400000000 cpu=0,type=42 config=0x2 cpu=0,type=43 config=0x20ff cpu=0,type=44 config=0x20ff cpu=0'
}

@test "an uncore event counts the whole machine while a command runs" {
	ok kperf stat -e power/energy-pkg/ true
	has "$err" "for 'system wide'"
	ok kperf stat -x, -r 2 -e duration_time,task-clock,data_read sleep 0.3
	has "$err" 'uncore events such as data_read count for the whole machine'
	counted_times data_read 6.1035e-5 2
	misused stat -a -e power/energy-pkg/ -G /
	refused stat -C 1 -e power/energy-pkg/ true
	has "$err" 'only on CPU 0, which -C leaves out'
	refused record -a -e power/energy-pkg/ true
	has "$err" 'an uncore event cannot be sampled'
}

@test "record takes the kinds of core that its CPUs have" {
	ok kperf record -a --no-buildid sleep 0.1
	same "$(kperf script -F event,cpu | sort -u | tr -s ' \n' ' ')" '[000] cpu_core/cycles/P: [001] cpu_atom/cycles/P: '
	[[ -e /sys/fs/cgroup/cgroup.procs ]] || mount -t cgroup2 none /sys/fs/cgroup
	ok kperf record -a --no-buildid -e cycles,branches -G /,/ true
	misused record -a -e cycles -G /,/ true
	ok kperf record -C 1 --no-buildid true
	same "$(kperf evlist | paste -sd ' ')" 'cpu_atom/cycles/P dummy:u'
}

@test "rates and ratios are those of the event's own kind of core" {
	ok kperf stat -a -x, -e cpu-clock,cpu_core/cycles/ sleep 0.5
	same "$(awk -F, '$7 == "GHz" { printf "%.0f", 2 * $6 }' <<<"$err")" 2
	use_pmu_model big-little-5.15
	ok kperf stat -a -x, -e armv8_cortex_a55/cycles/,instructions true
	same "$(awk -F, '$7 == "insn per cycle" { print $3 }' <<<"$err")" armv8_cortex_a55/instructions/
}
