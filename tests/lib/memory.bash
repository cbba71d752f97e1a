# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2153 # reporting.bash sets $SOURCES
# Recordings of loads and stores. fixtures/stage-memory.py describes the lines.

load ../lib/reporting

build_variables() { gcc -g -fPIE -pie -o "$BATS_FILE_TMPDIR/app" "$SOURCES/variables.c"; }

stage_memory() { python3 "$TOP/tests/fixtures/stage-memory.py" >"${1:-perf.data}"; }

# The lines that start a process of the program, at $BASE and with a heap and shared memory.
process() { # PID COMM
	local type offset address size full_size flags end
	echo "task $1 $1 0 $2"
	while read -r type offset address _ size full_size flags; do
		[[ $type == LOAD ]] || continue
		case $flags in *E*) flags=r-xp ;; *W*) flags=rw-p ;; *) flags=r--p ;; esac
		echo "map $((BASE + (address & ~4095))) $(((address % 4096 + size + 4095) & ~4095)) $((offset & ~4095)) $flags $BATS_FILE_TMPDIR/app"
		end=$((BASE + ((address + size + 4095) & ~4095)))
		((full_size == size)) || echo "map $end $((full_size - size + 8192)) $end rw-p //anon"
	done < <(readelf -lW "$BATS_FILE_TMPDIR/app")
	lines 'map 0x20000000 0x10000 0x20000000 rw-p [heap]' 'map 0x30000000 0x10000 0 rw-s /dev/shm/ring'
	nm "$BATS_FILE_TMPDIR/app" | awk -v base="$BASE" '$2 ~ /^[TDBR]$/ { print "define", $3, base "+0x" $1 }'
}

# Seeded random samples, with loads from one of these sources.
random_accesses() { # COUNT SOURCE...
	local tasks=('10 10' '10 11' '20 20') code=(reader+4 writer+4 a_function_whose_name_is_too_long_for_c2c+4) i
	local data=(counters counters+8 counters+72 constants 0x20000040 0x20000048 0x30000080 0x999000)
	local stores=('hit,l1' 'miss,l1' level-na) extras=(tlb-hit 'tlb-miss,tlb-l2,locked' 'tlb-hit,tlb-l1,blocked-data' blocked-addr)
	local sources=("${@:2}") fields='chains phys pages transaction latencies' source
	lines 'node 0 1' 'node 2 3' "event loads $fields" "event stores $fields"
	process 10 first
	process 20 second
	echo 'task 10 11 0 helper'
	RANDOM=1
	for ((i = 0; i < $1; i++)); do
		echo "task ${tasks[RANDOM % 3]} $((RANDOM % 4))"
		if ((RANDOM % 4)); then
			echo 'use loads'
			source="load,${sources[RANDOM % ${#sources[@]}]},${extras[RANDOM % 4]} weight=$((30 + RANDOM % 5 * 97))"
		else
			echo 'use stores'
			source=store,${stores[RANDOM % 3]}
		fi
		echo "1 ${code[RANDOM % 3]},main+9 ${data[RANDOM % 8]} $source weight2=$((RANDOM % 3)) period=$((RANDOM + 1))" \
			"phys=$((4096 + (RANDOM % 2 << 30))) data_page=$((4096 << RANDOM % 2 * 9)) code_page=4096 transaction=$((RANDOM % 3 * 0x500000003))"
	done
}

# As Intel's cores encoded their sources before they had numbers for levels.
# shellcheck disable=SC2034 # the tests use it
INTEL_SOURCES=('hit,'{l1,lfb,l2,l3,uncached,io}',snoop-none' 'hit,'{l3,ram,cache1}',snoop-hit' 'hit,'{l3,l3,cache1,cache2}',hitm'
	'hit,'{ram,ram1}',snoop-miss' 'miss,l3,snoop-na')

# Makes a PMU whose events are the kernel's software events, so that they can really be recorded.
software_pmu() { # NAME FILE=TEXT...
	local entry directory=sys/bus/event_source/devices/$1
	export SYSFS_PATH=$PWD/sys
	mkdir -p "$directory"/{format,events}
	for entry in type=1 format/event=config:0-7 "${@:2}"; do
		echo "${entry#*=}" >"$directory/${entry%%=*}"
	done
}

intel_pmu() { software_pmu "$1" format/ldlat=config1:0-15 events/mem-loads=event=2,ldlat=3 events/mem-stores=event=5 "${@:2}"; }
