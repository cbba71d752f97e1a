# SPDX-License-Identifier: GPL-2.0-or-later
# Other people's recordings, in the directory that KPERF_CORPUS names. tests/README.md describes it.
# Without that variable, tests/run does not select this file.

load ../lib/common
load ../lib/recording
load ../lib/records

setup() {
	[[ ${KPERF_CORPUS-} ]] || fail 'KPERF_CORPUS is not set'
	corpus=$(realpath -e "$KPERF_CORPUS")
	enter_sandbox
}

# Runs CHECK PATH SAMPLES PERF_READS_IT on each file. A check prints only what is wrong.
check_each() { # CHECK
	local file samples readable faults='' fault files=0
	while IFS=$'\t' read -r file samples readable _; do
		fault=$("$1" "$corpus/$file" "$samples" "$readable" </dev/null) || true
		faults+=${fault:+$file: $fault$'\n'}
		files=$((files + 1))
	done < <(tail -n +2 "$corpus/INDEX.tsv")
	at_least $files 1
	empty "$faults"
}

@test "each file has the samples that the index gives" {
	counts() {
		found=$(records kperf SAMPLE -f -i "$1")
		((found == $2)) || echo "$found samples, not $2"
	}
	check_each counts
}

@test "report and script finish on each file" {
	finishes() {
		for command in report 'script --no-itrace'; do
			# shellcheck disable=SC2086 # it may have an option
			may_fail kperf $command -f -i "$1" >/dev/null 2>said || echo "$command: status $?: $(<said)"
		done
	}
	check_each finishes
}

# perf may name the kernel after its vmlinux. When a file hides the kernel's addresses, perf warns
# and takes this machine's, which leaves the kernel's samples unknown.
same_kernel() {
	local names='^.kernel[.]'
	! grep -q 'address maps.*restricted' said || names+='|^.unknown'
	awk -v names="$names" '$1 ~ names { kernel += $2; next } 1; END { print "kernel", kernel + 0 }'
}

@test "the totals by command and by dso are perf's" {
	needs_perf
	agrees() {
		[[ $3 == yes ]] || return 0
		# perf 7 cannot open all that 6.1 can, such as some files of simpleperf and hiperf.
		(($(perf_version) < 7)) || may_fail perf evlist -f -i "$1" &>/dev/null || return 0
		for key in comm dso; do
			samples_by perf $key -f -i "$1" >theirs 2>said
			[[ -s theirs || $2 == 0 ]] || echo "perf gave no totals by $key"
			diff <(samples_by kperf $key -f -i "$1" 2>/dev/null | same_kernel) <(same_kernel <theirs)
		done
	}
	check_each agrees
}

@test "the branches by command, binary and prediction are perf's" {
	needs_perf
	branches_by() { # TOOL KEYS FILE
		"$1" report -f -i "$3" --stdio -t @ -F sample,"$2" -s "$2" -w 100,100,100 2>/dev/null |
			awk -F @ '!/^#/ && NF { gsub(/ +/, ""); sub(/kernel.vmlinux/, "kernel.kallsyms"); total[$2 " " $3] += $1 }
				END { for (key in total) print key, total[key] }' | sort
	}
	files=0
	while IFS=$'\t' read -r file _ _ _ features _; do
		[[ $features == *branch-stacks* && $features != *lbr-callstack* ]] || continue
		for keys in comm,dso_from dso_to,mispredict; do
			same "$(branches_by kperf $keys "$corpus/$file")" "$(branches_by perf $keys "$corpus/$file")"
		done
		files=$((files + 1))
	done <"$corpus/INDEX.tsv"
	at_least $files 1
}

@test "the branches that script prints are perf's" {
	needs_perf
	has_perfs_branches() {
		[[ $3 == yes ]] && kperf evlist -v -f -i "$1" 2>/dev/null | grep BRANCH_STACK >/dev/null || return 0
		cmp <(kperf script -q -G -F pid,ip,brstack -f -i "$1" | script_layout) <(perf script -G -F pid,ip,brstack -f -i "$1" 2>/dev/null | script_layout) 2>&1
	}
	check_each has_perfs_branches
}
