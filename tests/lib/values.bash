# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154,SC2034 # common.bash sets $out; probing.bash reads $program
# For tests that compile a small program and know the values that it passes.

# Compiles p.c, or reads it from standard input first if there is none.
build() { # COMPILER FLAG...
	[[ -e p.c ]] || cat >p.c
	needs_tool "$1"
	echo "built with: $*"
	"$@" -g -w p.c -o p
	program=./p
}

needs_32_bit() {
	{ gcc -m32 -x c - -o empty <<<'int main(void) {}' 2>/dev/null && ./empty; } ||
		skip 'gcc-multilib is not installed, or the kernel runs no 32-bit programs'
}

# The arguments of each hit in $out, as they were printed.
arguments() { sed -nE 's/^[^(]*\([0-9a-f <-]+\) //p' <<<"$out"; }

reads() { # SPEC LINE...
	trace "$1"
	same "$status" 0
	same "$(arguments)" "$(lines "${@:2}")"
}

# The first COUNT frames of each sample of perf.data, on one line.
stacks() { # COUNT [OPTION...]
	kperf script -F ip,sym "${@:2}" |
		awk -v most="$1" 'NF && n++ < most { line = line " " $2 }
			!NF && n { print substr(line, 2); line = ""; n = 0 }'
}

# The arguments of an event's hits in $out.
shown() { sed -nE "s/^.*:$1(__return)?: +\([0-9a-f <-]+\) //p" <<<"$out"; } # EVENT

shows() { same "$1: $(shown "$1")" "$1: $(lines "${@:2}")"; } # EVENT LINE...

# The first argument of each hit that passes the filter, on one line.
passing() { # SPEC FILTER
	ok kperf trace -x "$program" --probe "$1" --filter "$2" -- "${INTO_TRUTH[@]}" "$program"
	passed=$(arguments | sed -E 's/ [a-z_]+=.*//; s/^[a-z_]+=//' | tr '\n' ' ')
}

passes() { # SPEC FILTER VALUES
	passing "$1" "$2"
	same "$2: ${passed% }" "$2: $3"
}
