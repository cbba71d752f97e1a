# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Recordings whose samples have any of the kernel's fields. fixtures/stage-samples.py describes the lines.

load ../lib/reporting

stage_fields() { python3 -S "$TOP/tests/fixtures/stage-samples.py" >"${1:-perf.data}"; }

prints() { # 'LINE; LINE...' SCRIPT_OPTION...
	ok kperf script "${@:2}"
	same "$(rows "$out")" "${1//; /$'\n'}"
}

# Byte for byte, with perf 6.1.
same_script_as_perf() { # SCRIPT_OPTION...
	kperf script -q "$@" | script_layout >kperf.out
	perf script "$@" | script_layout >perf.out
	same_file kperf.out perf.out
}

# Records every branch that ./branchy takes in 100 rounds, 16 to a sample.
stage_true_branches() {
	{
		lines 'event cycles 0 0 branches' 'task 10 10 0 branchy'
		echo "build-id $(kperf buildid-list -i branchy) $PWD/branchy"
		BASE=0 loaded branchy | grep ^map
		./branchy steps | awk '
			function sample() { if (stack) print "sample 0x" target " branches=" stack; stack = ""; taken = 0 }
			NR == FNR { if (sub(":$", "", $1)) { follows[before] = $1; before = $1 }; next }
			last in follows && $1 in follows && $1 != follows[last] {
				stack = "0x" last "/0x" $1 "/0x32" (stack ? "," stack : "")
				target = $1
				taken++
			}
			{ last = $1 }
			taken == 16 || !($1 in follows) { sample() }
		' <(llvm-objdump -d --no-show-raw-insn --disassemble-symbols=work,hot,rare branchy | grep '^ ' && echo 0:) -
	} | stage_fields perf.data
}
