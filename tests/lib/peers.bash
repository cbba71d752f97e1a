# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # the benchmarks use them
# The programs that benchmarks compare with, besides this machine's perf. Each is fetched or built once.
#
# RELEASED   kperf 0.1.0 (default: built from this repository's history)
# SAMPLY     samply (default: from conda-forge, with micromamba)

peers=${XDG_CACHE_HOME:-$HOME/.cache}/kperf-peers

if [[ ! ${RELEASED-} ]]; then
	RELEASED=$peers/kperf-0.1.0/kperf
	if [[ ! -x $RELEASED ]]; then
		mkdir -p "${RELEASED%/*}"
		git -C "$TOP" archive 90e6c74 | tar x -C "${RELEASED%/*}"
		MAKEFLAGS='' make -s -j"$(nproc)" -C "${RELEASED%/*}" kperf >/dev/null
	fi
fi

if [[ ! ${SAMPLY-} ]]; then
	SAMPLY=$peers/samply/bin/samply
	[[ -x $SAMPLY ]] || micromamba create -q -y -p "$peers/samply" -c conda-forge --override-channels samply >/dev/null
fi

# Debian 13's perf runs outside its root, on that root's libraries, so that it sees the recorded files.
debian13=$("$TOP/scripts/in-debian" -p 13)
libraries=$debian13/usr/lib/$(gcc -print-multiarch)
PERF7=("$libraries"/ld-linux-*.so.* --library-path "$libraries" "$debian13/usr/bin/perf")
