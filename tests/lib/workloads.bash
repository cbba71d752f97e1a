# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# perf's recordings for the benchmarks. RECORDINGS may name a folder that keeps them between runs.

export PERF
recordings=${RECORDINGS:-$PWD/../recordings}

# Prints the path of a recording, and makes it if it is not there.
recording() { # KIND SCALE
	local folder=$recordings/$1-$2
	if [[ ! -f $folder/$1.data ]]; then
		mkdir -p "$folder"
		(cd "$folder" && HOME=$recordings "$TOP/tests/bench/workloads/record" "$1" "$2" >&2)
	fi
	echo "$folder/$1.data"
}

# Gives each tool the cache as record left it, with no stored results.
fresh_caches() {
	local tool
	empty_caches
	for tool in perf kperf; do
		cp -al "$recordings/.debug" $tool.home/
	done
}
