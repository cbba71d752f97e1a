# SPDX-License-Identifier: GPL-2.0-or-later
# Machines with hardware counters, modelled by a sysfs of our own and fixtures/pmu-model.c.
# Each event counts nanoseconds. An uncore event is counted on a whole CPU, so it is for the guest.

model_pmu() { # NAME FILE=TEXT...
	local entry pmu=$SYSFS_PATH/bus/event_source/devices/$1
	mkdir -p "$pmu"/{caps,events,format}
	for entry in "${@:2}"; do echo "${entry#*=}" >"$pmu/${entry%%=*}"; done
}

model_x86_core() { # NAME FILE=TEXT...
	model_pmu "$1" format/{event=config:0-7,umask=config:8-15,edge=config:18,inv=config:23,cmask=config:24-31} \
		events/{cpu-cycles=event=0x3c,instructions=event=0xc0,branch-instructions=event=0xc4,branch-misses=event=0xc5} "${@:2}"
}

model_uncore() {
	local n
	model_pmu power type=42 cpumask=0 format/event=config:0-7 \
		events/energy-pkg{=event=0x02,.unit=Joules,.scale=2.3283064365386962890625e-10}
	for n in 0 1; do
		model_pmu "uncore_imc_free_running_$n" type=$((43 + n)) cpumask=0 format/{event=config:0-7,umask=config:8-15} \
			events/data_read{=event=0xff\,umask=0x20,.unit=MiB,.scale=6.103515625e-5}
	done
}

# From here on, kperf and perf see this machine, and the file 'opened' lists the events that it took.
use_pmu_model() { # intel|hybrid|amd|amd-6.14|big-little|big-little-5.15|big-little-5.10|no-interrupt
	local arm=(format/event=config:0-15 events/{cpu_cycles=event=0x11,inst_retired=event=0x08,br_mis_pred=event=0x10})
	export SYSFS_PATH=$PWD/sys-$1 PMU_MODEL=$1 PMU_MODEL_LOG=$PWD/opened
	export LD_PRELOAD=$FIXTURES/pmu-model.so ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0
	model_pmu software type=1
	model_pmu tracepoint type=2
	ln -sf /sys/{devices,fs,kernel,module} "$SYSFS_PATH"
	case $1 in
	hybrid)
		model_x86_core cpu_core type=4 cpus=0 caps/max_precise=3 events/slots=event=0,umask=4
		model_x86_core cpu_atom type=40 cpus=1 caps/max_precise=3
		model_uncore
		;;
	amd*)
		model_x86_core cpu type=4 caps/max_precise=0 format/event=config:0-7,32-35 events/cpu-cycles=event=0x76
		model_pmu ibs_op type=41 format/cnt_ctl=config:19
		[[ $1 == amd ]] || model_pmu ibs_op format/swfilt=config2:0
		;;
	big-little*)
		model_pmu armv8_cortex_a76 type=45 cpus=0 "${arm[@]}"
		model_pmu armv8_cortex_a55 type=40 cpus=1 "${arm[@]}"
		;;
	*)
		model_x86_core cpu type=4
		model_uncore
		;;
	esac
}
