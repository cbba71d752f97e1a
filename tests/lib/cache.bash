# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out, $err and $status
# Filling and inspecting build-id caches. Load elf.bash and probing.bash too.

MARKERS=$TOP/tests/fixtures/markers

# A library whose build-id is the given hex, with that many kilobytes of data.
library() { # FILE BUILD_ID [KILOBYTES]
	echo "char data[${3:-0} * 1024 + 1] = { 1 }; int answer(void) { return data[0]; }" |
		gcc -xc - -shared -fPIC -nostdlib "-Wl,--build-id=0x$2" -o "$1"
}

numbered_id() { printf 'aa%038x' "$1"; }

build_shop() { # OUTPUT COMPILER [FLAG]...
	"${@:2}" -Wl,--build-id -o "$1" "$MARKERS"/{shop,gate}.c
}

build_spin() { # OUTPUT [FLAG]...
	gcc -D_GNU_SOURCE -O1 -g -pthread -Wl,--build-id "${@:2}" -o "$1" "$TOP/tests/fixtures/spin.c"
}

# The cache must list these "BUILD-ID PATH" lines and no others.
cache_is() { # LINE...
	ok kperf buildid-cache --list
	same "$(sort <<<"$out")" "$(lines "$@" | sort)"
}

cache_is_empty() {
	ok kperf buildid-cache --list
	empty "$out"
}

is_cached() { ok cmp "$1" "$(cache_link "$(build_id "$1")")/elf"; } # FILE

no_dangling_links() { empty "$(find .debug -xtype l)"; }

# Names, sizes and times of change of all that a folder holds.
snapshot() { find "$1" -printf '%p %y %s %C@\n' | sort; }

has_symbols() { has "$(samples_per_symbol "$@")" 'spin heavy_loop '; } # TOOL [REPORT_OPTION]...

needs_namespaces() { unshare -mn true 2>/dev/null || skip 'namespaces need root'; }

# Starts a process in a mount namespace of its own, which runs SCRIPT and then waits. Sets $holder
# to its pid; stop_background ends it.
start_namespace() { # SCRIPT
	unshare -m sh -ec "$1; : >namespace.ready; exec sleep 600" &
	holder=$!
	background+=("$holder")
	wait_until test -e namespace.ready
}

inside() { nsenter -t "$holder" -m -w "$@"; }
