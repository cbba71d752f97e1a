# SPDX-License-Identifier: GPL-2.0-or-later
# Event names from the tables of CPU makers: finding the tables, encodings, and kperf list.

load ../lib/common
load ../lib/pmu-model
load ../lib/recording
load ../lib/tables

setup() {
	enter_sandbox
	needs_sampling
	export KPERF_EVENT_TABLES=$PWD/tables
}

intel_file() { # PATH ENTRY...
	mkdir -p "tables/perfmon/${1%/*}"
	{ echo '{"Header": {"Info": "caf\u00e9", "Version": 1.5e0}, "Events":' && table_entries "${@:2}" && echo '}'; } >"tables/perfmon/$1"
}

# Intel's layout, for a hybrid CPU.
use_intel_tables() {
	local plain='MSRIndex=0x00;;MSRValue=0x00;;CounterMask=0;;Invert=0;;Errata=null' id=GenuineIntel-6-F1
	local uncore='PortMask=0x00;;FCMask=0x00;;Filter=na;;FILTER_VALUE=0'
	use_pmu_model hybrid
	export PERF_CPUID=$id-2
	model_pmu cpu_core format/{offcore_rsp=config1:0-63,ldlat=config1:0-15,frontend=config1:0-23,umask=config:8-15\,40-47}
	intel_file ABC/events/big_core.json \
		"EventName=TOY.BOTH;;EventCode=0x51;;UMask=0x01;;SampleAfterValue=100003;;BriefDescription=Toys;;PublicDescription=All toys;;$plain" \
		'EventName=TOY.STALLS;;EventCode=0xA3;;UMask=0x04;;UMaskExt=0x02;;CounterMask=12;;Invert=1;;EdgeDetect=1' \
		'EventName=TOY.FAR;;EventCode=0x2A,0x2B;;UMask=0x01;;MSRIndex=0x1a6,0x1a7;;MSRValue=0x10001' \
		'EventName=TOY.SLOW;;EventCode=0xcd;;UMask=0x01;;MSRIndex=0x3F6;;MSRValue=0x80' \
		'EventName=TOY.FRONT;;EventCode=0xc6;;UMask=0x01;;MSRIndex=0x3F7;;MSRValue=0x11' \
		'EventName=TOY.OLD;;EventCode=0x01;;Deprecated=1' \
		'EventName=INST_RETIRED.ANY;;EventCode=0x00;;UMask=0x01;;Counter=Fixed counter 0' \
		'EventName=CPU_CLK_UNHALTED.THREAD;;EventCode=0x00;;UMask=0x02;;Counter=Fixed counter 1' \
		'EventName=CPU_CLK_UNHALTED.REF_TSC;;EventCode=0x00;;UMask=0x03;;Counter=Fixed counter 2'
	intel_file ABC/events/little_core.json "EventName=TOY.BOTH;;EventCode=0x34;;UMask=0x07;;SampleAfterValue=200003;;$plain"
	intel_file ABC/events/uncore.json \
		"EventName=UNC_C.WIDE;;Unit=CBO;;EventCode=0x35;;UMask=0x01;;UMaskExt=0x00C817FE;;ExtSel=1;;$uncore" \
		'EventName=UNC_C.FILTERED;;Unit=CBO;;EventCode=0x35;;UMask=0x21;;Filter=Filter1;;FILTER_VALUE=0x40433' \
		'EventName=UNC_IIO.PORT;;Unit=IIO;;EventCode=0x83;;UMask=0x04;;PortMask=0x0001;;FCMask=0x07;;UMaskExt=0x00070010' \
		'EventName=UNC_CLOCK.TOY;;Unit=NCU;;EventCode=0x00;;UMask=0x01;;Counter=FIXED' \
		'EventName=UNC_MC1_WRCAS_COUNT_FREERUN;;Unit=iMC;;EventCode=0x00;;CounterType=FREERUN' \
		'EventName=UNC_M.ABSENT;;Unit=iMC;;EventCode=0x04'
	mkdir -p tables/perfmon/ABC/metrics/perf
	table_entries 'MetricName=toy_share;;MetricExpr=cpu@TOY.BOTH\,cmask\=2@ / TOY.STALLS;;MetricGroup=Toys;Shares;;ScaleUnit=100%;;BriefDescription=Share' \
		>tables/perfmon/ABC/metrics/perf/big_perf.json
	printf '%s\r\n' 'Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name' \
		GenuineIntel-6-F,V1,/OLD/events/core.json,core,,, "$id-[01],V1,/OLD/events/core.json,core,,," \
		"$id,V1,/ABC/events/little_core.json,hybridcore,0x20,0x000001,Atom" \
		"$id,V1,/ABC/events/big_core.json,hybridcore,0x40,0x000001,Core" \
		"$id,V1,/ABC/events/matrix.json,offcore,,," "$id-[23],V1,/ABC/events/uncore.json,uncore,,," \
		"$id,V1,/ABC/metrics/big.json,metrics,0x40,0x000001,Core" >tables/perfmon/mapfile.csv
}

opens() { # 'TYPE:CONFIG...' EVENT
	rm -f opened
	ok kperf stat -e "$2" true
	same "$(sed -E 's/type=([0-9]+) config=([^ ]+) .*/\1:\2/' opened | xargs)" "$1"
}

encodings() { kperf list -j "$@" | jq -r '.[] | select(.EventType == "Vendor event") | .Encoding'; }

@test "Intel's tables give each kind of core its own code, in any case and with terms" {
	use_intel_tables
	opens '40:0x734 4:0x151' Toy.Both:u
	has "$err" cpu_atom/Toy.Both/u
	opens 4:0x151 cpu_core/TOY.BOTH/
	opens '40:0x2000734 4:0x2000151' toy.both/cmask=2/
	opens 4:0x2000c8404a3 toy.stalls
	opens 4:0x200018404a3 cpu_core/toy.stalls,cmask=1/
	opens '4:0xc0 4:0x3c 4:0x300' inst_retired.any,cpu_clk_unhalted.thread,cpu_clk_unhalted.ref_tsc
	refused stat -e cpu_atom/toy.stalls/ true
	has "$err" "unknown term 'toy.stalls'"
	refused stat -e toy.bot true
	has "$err" "did you mean 'toy.both'?"
	refused stat -e unc_m.absent true
	has "$err" "the PMU 'imc'"
}

@test "fixed counters get the kernel's codes, however the table names the counter" {
	use_pmu_model intel
	kernel_table events 'EventName=CPU_CLK_UNHALTED.THREAD;;UMask=0x2' 'EventName=INST_RETIRED.ANY;;UMask=0x1;;Counter=32' \
		'EventName=TOPDOWN_FE_BOUND.ALL;;EventCode=0x00;;UMask=0x06;;Counter=37' 'EventName=TOPDOWN_RETIRING.ALL;;EventCode=0xc2'
	opens '4:0x3c 4:0xc0 4:0x19c 4:0xc2' cpu_clk_unhalted.thread,inst_retired.any,topdown_fe_bound.all,topdown_retiring.all
}

@test "record takes the values of MSRs, and the table's period unless one is given" {
	use_intel_tables
	ok kperf record -e toy.far,toy.slow,toy.front,cpu_core/toy.both/ true
	same "$(kperf evlist -v | grep -o 'config1 }: 0x[0-9a-f]*' | cut -d' ' -f3 | xargs)" '0x10001 0x80 0x11'
	matches "$(kperf evlist -F)" 'toy.both/: sample_period=100003'
	ok kperf record -c 70000 -e cpu_core/toy.both/,cpu_core/toy.both,period=90000/ true
	matches "$(kperf evlist -F)" 'sample_period=70000.*sample_period=90000'
	ok kperf record -F 99 -e cpu_core/toy.both/ true
	has "$(kperf evlist -F)" sample_freq=99
}

@test "uncore units find their PMUs, with filters, wide masks, and fixed and free-running counters" {
	use_intel_tables
	for pmu in cbox_0 cbox_1 iio_0 iio_free_running_0 clock; do model_pmu uncore_$pmu type=50 cpumask=0; done
	same "$(encodings 'unc_*')" "$(lines uncore_cbox/event=0x35,umask=0x21,config1=0x4043300000000/ \
		uncore_cbox/event=0x135,umask=0xc817fe01/ uncore_clock/event=0xff/ \
		uncore_iio/event=0x83,umask=0x4,ch_mask=0x1,fc_mask=0x7/ uncore_imc_free_running_1/event=0xff,umask=0x30/)"
}

@test "list shows events, metrics and groups" {
	use_intel_tables
	same "$(rows "$(kperf list -d --details TOY.B)")" "$(lines 'toy.both [Vendor event, cpu_atom]' cpu_atom/event=0x34,umask=0x7/ \
		'toy.both [Vendor event, cpu_core]' '[Toys]' cpu_core/event=0x51,umask=0x1/)"
	has "$(kperf list -v toy.both)" '[All toys]'
	same "$(kperf list --raw-dump --cputype atom vendor metric)" "$(lines toy.both unc_mc1_wrcas_count_freerun)"
	lacks "$(kperf list pmu)" toy.old
	has "$(kperf list --deprecated pmu)" toy.old
	same "$(kperf list -j metric | jq -r '.[] | [.MetricName, .Unit, .MetricGroup, .ScaleUnit, .BriefDescription, .MetricExpr] | join(" ")')" \
		'toy_share cpu_core Toys;Shares 100% Share cpu@TOY.BOTH\,cmask\=2@ / TOY.STALLS'
	same "$(rows "$(kperf list --details metricgroup)")" "$(lines 'Shares [Metric group]' toy_share 'Toys [Metric group]' toy_share)"
}

@test "a metric of one kind of core counts there" {
	use_intel_tables
	ok kperf stat -M toys true
	same "$(cut -d' ' -f1,2,5 opened)" "$(lines 'type=4 config=0x2000151 leader' 'type=4 config=0x2000c8404a3 member')"
	refused stat --cputype atom -M toys true
	has "$err" 'another kind of core'
}

@test "AMD's tables have wide event numbers, and units of their own" {
	use_pmu_model amd
	model_pmu amd_l3 type=50 cpumask=0
	kernel_table core 'EventName=toy_ops.all;;EventCode=0x1a0;;UMask=0x01' 'EventName=l3_toys;;EventCode=0x04;;UMask=0xff;;Unit=L3PMC'
	echo 'MadeUp-25-[[:xdigit:]]+,v1,later,core' >>tables/x86/mapfile.csv
	opens 4:0x1000001a0 toy_ops.all
	opens 4:0x1030001a0 toy_ops.all/cmask=3/u
	same "$(encodings l3_toys)" amd_l3/event=0x4,umask=0xff/
}

@test "Arm's kinds of core are found by MIDR, and refer to the architecture's events" {
	use_pmu_model big-little
	rm "$SYSFS_PATH/devices"
	mkdir -p tables/arm/{big,little} "$SYSFS_PATH"/devices/system/cpu/cpu{0,1}/regs/identification
	echo 0x00000000413fd0b1 >"$SYSFS_PATH/devices/system/cpu/cpu0/regs/identification/midr_el1"
	echo 0x00000000411fd050 >"$SYSFS_PATH/devices/system/cpu/cpu1/regs/identification/midr_el1"
	lines '# MIDR' 0x00000000414fd0b0,v1,arm/later,core 0x00000000410fd0b0,v1,arm/big,core 0x00000000410fd050,v1,arm/little,core >tables/mapfile.csv
	table_entries 'EventName=TOY_REFILL;;EventCode=0x42;;BriefDescription=Common' 'EventName=UNUSED;;EventCode=0x43' \
		'MetricName=toys;;MetricExpr=1;;ScaleUnit=10each' >tables/common.json
	table_entries 'ArchStdEvent=toy_refill;;BriefDescription=Big' 'EventName=BIG_ONLY;;EventCode=0x4005' \
		'ArchStdEvent=toys;;MetricExpr=strcmp_cpuid_str(0x410fd0b0) + 2 * strcmp_cpuid_str(0x414fd0b0)' >tables/arm/big/a.json
	table_entries ArchStdEvent=TOY_REFILL >tables/arm/little/a.json
	opens '40:0x42 45:0x42 45:0x4005' toy_refill,big_only
	same "$(kperf list -j toy_refill | jq -r '.[] | .Unit + " " + .BriefDescription')" "$(lines 'armv8_cortex_a55 Common' 'armv8_cortex_a76 Big')"
	refused stat -e unused true
	ok kperf stat -M toys true
	has "$err" '10.00 each  toys'
	table_entries ArchStdEvent=NOWHERE >tables/arm/little/a.json
	refused stat -e toy_refill true
	has "$err" "little/a.json:2: no file beside mapfile.csv defines the ArchStdEvent 'NOWHERE'"
}

@test "without tables, an error says where to put them, and they are found there" {
	use_pmu_model intel
	kernel_table core 'EventName=toy.all;;EventCode=7'
	unset KPERF_EVENT_TABLES
	for request in '-e toy.all' '-M toys'; do
		# shellcheck disable=SC2086 # an option and its value
		refused stat $request true
		has "$err" "for this CPU (MadeUp-25-1F-2) in $HOME/.local/share/kperf/events or /usr/local/share/kperf/events"
		has "$err" intel/perfmon
	done
	mkdir -p .local/share/kperf && mv tables .local/share/kperf/events
	opens 4:0x7 toy.all
}

@test "the CPU is looked up by its own id" {
	[[ $(uname -m) == x86_64 ]] || skip 'the id is that of x86'
	use_pmu_model intel
	kernel_table core 'EventName=toy.all;;EventCode=7'
	unset PERF_CPUID
	awk -F'\t*: ' '{ v[$1] = $2 } END { printf "%s-%d-%X-%X,v1,chip,core\n", v["vendor_id"], v["cpu family"], v["model"], v["stepping"] }' \
		/proc/cpuinfo >tables/x86/mapfile.csv
	opens 4:0x7 toy.all
}

@test "a damaged table is named with its place, and is not read for the kernel's events" {
	use_pmu_model intel
	kernel_table core 'EventName=toy.all;;EventCode=7' 'EventName=toy.bad;;EventCode=0xZ' 'EventName=toy.msr;;EventCode=1;;MSRIndex=0x99;;MSRValue=1'
	opens 4:0x7 toy.all
	refused stat -e toy.bad true
	has "$err" "chip/core.json:3: EventCode is '0xZ'"
	refused stat -e toy.msr true
	has "$err" 'MSR 0x99'
	while IFS='|' read -r text place; do
		printf '%b' "$text" >tables/x86/chip/more.json
		refused stat -e toy.all true
		has "$err" "chip/more.json:$place"
	done <<-'END'
		[\n{"EventName": "a",}]|2:19: expected a name in quotes
		[{"EventName": "a|1:18: expected the closing quote, but the file ends
		[{"a": "\\q"}]|1:9: expected a valid escape
		[{"a": 01}]|1:9: expected ',' or '}'
		[] []|1:4: expected the end of the file
		|1:1: expected a value
		{"a": 1}|1: expected an array
		[\n7]|2: expected an object
	END
	refused list vendor
	has "$err" more.json
	refused stat -M toys true
	has "$err" more.json
	ok kperf stat -v -e cycles,faults,duration_time,branch-misses:u,cpu/event=1,edge/,cpu/instructions/,r12 true
	lacks "$err" .json
	ok kperf list sw
	echo 'MadeUp-(,v1,chip,core' >>tables/x86/mapfile.csv
	refused stat -e toy.all true
	has "$err" "mapfile.csv:3: 'MadeUp-(' is not a regular expression"
}
