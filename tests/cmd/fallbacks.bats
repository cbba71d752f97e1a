# SPDX-License-Identifier: GPL-2.0-or-later
# What record and stat do when a PMU refuses an event as it was asked for, on the PMU model.

load ../lib/common
load ../lib/recording
load ../lib/pmu-model

setup() {
	needs_sampling
	enter_sandbox
}

FIVE=cycles,instructions,branches,branch-misses,cache-misses

# What the model took for an event, and the name that the recording gives it.
recorded_as() { # OPENED NAME RECORD_ARGUMENT...
	rm -f opened
	ok kperf record "${@:3}" true
	same "$(sed -n 's/.* \(precise=.\) cpu=0 leader/\1/p' opened | tail -n 1) $(kperf evlist | head -n 1)" "$1 $2"
}

@test ":P takes the most that the CPU has, and says nothing" {
	use_pmu_model intel
	recorded_as precise=2 cycles:P
	err_lacks warning
	has "$(kperf evlist -v)" 'exclude_guest: 1'
}

@test "too many p's are lowered with a warning, and the name tells the truth" {
	use_pmu_model intel
	recorded_as precise=2 cycles:upp -e cycles:uppp
	has "$err" "'cycles:uppp' cannot be sampled that precisely here; using :pp"
	recorded_as precise=2 cpu/cycles/pp -e cpu/cycles/ppp
}

@test "only one event of a group has the highest precision" {
	use_pmu_model hybrid
	recorded_as precise=3 cpu_core/branches/ -e '{cpu_core/branches/,cpu_core/branch-misses/}:P'
	err_lacks warning
	has "$(<opened)" 'precise=2 cpu=0 member'
}

@test "on AMD, precise cycles go to IBS, and the counts of losses are kept" {
	use_pmu_model amd
	recorded_as 'precise=2 ibs' cycles:P
	recorded_as 'precise=1 ibs' cycles:p -e cycles:p
	err_lacks warning
	matches "$(kperf evlist -v)" 'read_format: ID\|LOST.*ksymbol: 1'
	recorded_as 'precise=0 ibs' ibs_op// -e ibs_op//
}

@test "what IBS cannot do is sampled by the core's counters" {
	use_pmu_model amd
	recorded_as precise=0 cycles:P --all-user
	recorded_as precise=0 cycles:PI -e cycles:PI
	err_lacks warning
	has "$(kperf evlist -v)" 'exclude_guest: 1'
	recorded_as precise=0 instructions -e instructions:p
	has "$err" "'instructions:p' cannot be sampled precisely here"
	recorded_as precise=0 cycles:u -e cycles:pu
	recorded_as precise=0 cycles:H -e cycles:pH
	recorded_as precise=0 cycles:P -e '{cycles:P,instructions}'
	same "$(kperf evlist -g)" '{cycles:P,instructions}'
}

@test "IBS samples one level only where the kernel filters for it" {
	use_pmu_model amd
	refused record -e ibs_op//u true
	has "$err" 'before Linux 6.14, IBS cannot sample only user space'
	refused record -e ibs_op// -c 100 true
	has "$err" 'too short for IBS'
	use_pmu_model amd-6.14
	recorded_as 'precise=1 ibs' cycles:pu -e cycles:pu
	recorded_as 'precise=0 ibs' ibs_op//u -e ibs_op//u
}

@test "addresses of data are not taken from imprecise samples" {
	use_pmu_model amd
	refused record -d -e instructions:pp true
	has "$err" 'cannot tell what it accesses'
}

@test "a count needs no precision" {
	use_pmu_model intel
	ok kperf stat -x, -e cycles:pp true
	matches "$err" '^[0-9]+,,cycles:pp,'
}

@test "a counter without an interrupt is counted, and the clock is sampled for it" {
	use_pmu_model no-interrupt
	ok kperf record true
	same "$(kperf evlist)" cpu-clock
	refused record -e instructions true
	has "$err" 'cannot be sampled, only counted'
	refused record -b true
	has "$err" "'cycles:P': it has no record of branches"
	ok kperf stat -x, -e cycles true
	matches "$err" '^[0-9]+,,cycles,'
}

@test "a group that is too large says so, and a weak one is split" {
	use_pmu_model intel
	refused record -e "{$FIVE}" true
	has "$err" "'cache-misses' does not fit in the group of 'cycles'"
	ok kperf stat -x, -e "{$FIVE}" true
	matches "$err" 'does not fit.*:W.*<not supported>,,cache-misses'
	ok kperf stat -x, -r 2 -e "{$FIVE}:W,{cs,faults}" true
	same "$(grep -c '^[0-9]' <<<"$err")" 7
	ok kperf record -e "{$FIVE}:W,{cs,faults}" "$FIXTURES/spin" 20
	same "$(kperf evlist -g | paste -sd,)" "$FIVE,{cs,faults}"
	same "$(kperf script -F event | grep -cE -m 1 cache-misses)" 1
	ok kperf record -e '{cycles,instructions}:W' true
	same "$(kperf evlist -g)" '{cycles,instructions}'
	refused record -e "{$FIVE}:SW" true
}

@test "an old kernel takes :S without the children, and loses nothing else" {
	use_pmu_model big-little-5.15
	ok kperf record -e '{cpu-clock,task-clock}:S' true
	has "$err" 'before Linux 6.12, :S leaves out the threads and processes that the target starts'
	ok kperf evlist -v
	lacks "$out" inherit
	lacks "$out" LOST
	matches "$out" 'exclude_guest: 1.*ksymbol: 1'
}

@test "config3 is set by name or by a format, and is stored" {
	use_pmu_model intel
	model_pmu cpu format/filter=config3:8-15
	ok kperf record -e cpu/event=1,config3=7/,cpu/event=2,filter=3/ true
	matches "$(kperf evlist -v)" $'size: 136, .*config3: 0x7\n.*config3: 0x300'
}

@test "an uncore event is not sampled" {
	use_pmu_model intel
	misused record -e power/energy-pkg/ true
	has "$err" 'needs -a or -C'
}
