# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # the tests use the constants
# Recordings whose every figure is known. forge.py describes its input.

forge() { needs python3 && python3 "$TOP/tests/fixtures/exports/forge.py" "$@"; }

forge_shop() {
	forge perf.data <<-'END'
		cpu-clock|100|shop|40|main|parse|lex
		cpu-clock|100|shop|10|main|parse
		cpu-clock|100|shop|20|main|sort|sort|sort|swap
		cpu-clock|101|worker|20|run|lex
		cpu-clock|102|worker|10|run|?
		page-faults|100|shop|5|main|grow
	END
}

# The address of SYMBOL+OFFSET, as forge takes it.
address_of() { # BINARY SYMBOL [OFFSET]
	printf '%#x' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }') + ${3:-0}))
}

# Builds mill, whose lines the tests know, from SOURCE. It needs no C library.
build_mill() { # SOURCE COMPILER [FLAG]...
	needs "$2"
	cat >"$1" <<-'END'
		long total;
		void outside(void);
		static inline __attribute__((always_inline)) long square(long x) { return x * x; }
		__attribute__((noinline)) long leaf(long x) { return x + total; }
		long grind(long n) {
		for (long i = 0; i < n; i++)
		total += leaf(square(i)); /* the hot line */
		outside();
		return total;
		}
	END
	"${@:2}" -g -O0 -fPIC -shared -nostdlib -Wl,-Bsymbolic,--build-id=sha1 -o mill "$1"
}

# A recording of mill: 6 samples at the start of grind, 2 at its next instruction and 1 in leaf.
forge_mill() { # SIZE_OF_THE_FIRST_INSTRUCTION
	forge perf.data mill <<-END
		cpu-clock|100|mill|6|$(address_of mill grind)
		cpu-clock|100|mill|2|$(address_of mill grind "$1")
		cpu-clock|100|mill|1|$(address_of mill leaf)
		page-faults|100|mill|3|$(address_of mill grind "$1")
	END
}

# A terminal would obey this. The second is how every output must spell it.
NASTY=$'a\e[2J\n\xffz' NASTY_SHOWN='a\x1b[2J\x0a\xffz'

# As forge reads it, and as every format should show it.
HOSTILE='</script><img src=x onerror=alert>&amp;\x1b[2J\x0a\xff]]>'

forge_hostile() {
	local name='a"b'\''c;d\xef\xbf\xbf'
	forge "$1" "$(tr -d / <<<"$HOSTILE")" <<<"cpu-clock|100|<b>\"; \\x1b\\x0a\\xc3|3|$HOSTILE|$name|?"
}
