# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out, and probing.bash $program
# Recordings whose every sample is known. fixtures/reporting/stage.c describes the lines.

load ../lib/common
load ../lib/probing
load ../lib/recording

# shellcheck disable=SC2034 # line_of and the tests use it
SOURCES=$TOP/tests/fixtures/reporting

stage() { "$FIXTURES/stage" >perf.data; }

# The lines that map the code of FILE at $BASE, and define the names of its functions.
BASE=0x10000000
loaded() { # FILE [PATH_IN_THE_RECORDING]
	readelf -lW "$1" | awk -v base=$BASE -v path="${2:-$PWD/$1}" '$1 == "LOAD" && / E / { print "map", base "+" $3, $6, $2, path }'
	nm "$1" | awk -v base=$BASE '$2 ~ /^[Tt]$/ { print "define", $3, base "+0x" $1 }'
}

# Where the first call in FUNCTION returns to, or the Nth.
after_call() { # FILE FUNCTION [N]
	llvm-objdump -d --no-show-raw-insn --disassemble-symbols="$2" "$1" | awk -v base=$BASE -v n="${3:-1}" '
		calls == n { sub(":", "", $1); print base "+0x" $1; exit }
		$2 ~ /^(callq?|bl)$/ { calls++ }'
}

# 100 samples with stacks, in the threads 10/10 "chief", 10/11 "aide" and 20/20 "other".
stage_scene() {
	use scene
	stage <<-END
		event 0 chains
		task 10 10 0 chief
		$(loaded scene)
		samples 40 leaf parse+1 walk+1 main+1
		samples 20 leaf render+1 walk+2 main+1
		fork 10 11
		task 10 11 1 aide
		samples 15 parse walk+1 main+1
		samples 12 leaf+1 walk+1 walk+1 walk+2 main+1
		fork 20 20
		task 20 20 1 other
		samples 9 render main+1
		samples 3 main
		samples 1 leaf main+2
	END
}

rows_are() { # 'ROW; ROW...' REPORT_OPTION...
	ok kperf report "${@:2}"
	same "$(rows "$out")" "${1//; /$'\n'}"
}

no_rows() { # REPORT_OPTION...
	ok kperf report "$@"
	empty "$(rows "$out")"
}

# The output without comments, blank lines and spaces at the ends of lines.
body() { sed -E '/^#/d; s/ +$//; /^$/d' <<<"$1"; }

prints_as_perf() { # COMMAND OPTION...
	local ours
	ok kperf "$@"
	ours=$(body "$out")
	differs "$ours" ''
	perf_ok "$@"
	# At times perf marks the line for the remaining hits as inlined.
	out=$(without_later_fields <<<"${out//'[...] (inlined)'/'[...]'}")
	[[ $1 != script ]] || ours=$(script_layout <<<"$ours") out=$(script_layout <<<"$out")
	[[ $ours == "$(body "$out")" ]] || fail "kperf (<) and perf (>) differ for $*:" "$(diff <(echo "$ours") <(body "$out"))"
}

# "COUNT FRAME;FRAME..." for each stack that script prints, innermost first.
stacks() { # [SCRIPT_OPTION]...
	kperf script -q -F ip,sym "$@" | awk '
		NF { sub(/^[ \t]*[0-9a-f]+ /, ""); stack = stack (stack == "" ? "" : ";") $0; next }
		stack != "" { total[stack]++; stack = "" }
		END { for (stack in total) print total[stack], stack }' | sort -rn
}

# Records each page fault of $program, with a copy of the stack.
record_faults() { ok kperf record -e page-faults:u -c 1 -m 1024 --call-graph "dwarf,${COPY:-8192}" "$program" "$@"; }

# No difference from perf or llvm-symbolizer, in at least so many comparisons.
all_agree() { # symbols|stacks|lines LEAST [OPTION]...
	local agreeing total
	KPERF=$KPERF PERF=${PERF-} ok python3 "$TOP/tests/lib/accuracy.py" "$1" perf.data "${@:3}"
	read -r agreeing total <<<"$out"
	same "$agreeing" "$total"
	at_least "$total" "$2"
}

# Runs a command as if the machine had this many processors.
on_cpus() { # COUNT COMMAND...
	CPU_COUNT=$1 LD_PRELOAD=$FIXTURES/cpu-count.so ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0 "${@:2}"
}

# Seeded lines for samples of scene, whose stacks are random, and so often recursive.
random_stacks() { # COUNT SEED
	awk -v count="$1" -v seed="$2" 'BEGIN {
		srand(seed)
		kinds = split("leaf parse render walk", names)
		while (count--) {
			line = "samples " 1 + int(rand() * 3) " " names[1 + int(rand() * kinds)] "+" int(rand() * 2)
			for (depth = int(rand() * 8); depth--;)
				line = line " " names[1 + int(rand() * kinds)] "+" 1 + int(rand() * 2)
			print line " main+1"
		}
	}'
}
