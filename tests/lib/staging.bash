# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154 # common.bash sets $out
# Programs whose debug information lies in other files, as packages have it. Load elf.bash too.

# The sources of a program that touches as many pages in scan and in emit as its arguments say.
write_pages() {
	mkdir -p src
	cat >src/pages.h <<-'END'
		#include <stdlib.h>
		#include <sys/mman.h>
		struct area { char *start; long pages; };
		static inline __attribute__((always_inline)) void touch(struct area area, char mark) {
			for (long i = 0; i < area.pages; i++)
				area.start[i << 12] = mark;
		}
		struct area map(long pages);
		void scan(long pages), emit(long pages);
	END
	cat >src/work.c <<-'END'
		#include "pages.h"
		struct area map(long pages) {
			char *start = mmap(0, pages << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			madvise(start, pages << 12, MADV_NOHUGEPAGE);
			return (struct area){ start, pages };
		}
		__attribute__((noinline)) void scan(long pages) { touch(map(pages), 1); }
		__attribute__((noinline)) void emit(long pages) { touch(map(pages), 2); }
	END
	cat >src/main.c <<-'END'
		#include "pages.h"
		int main(int argc, char **argv) { scan(atol(argv[1])), emit(atol(argv[2])); return 0; }
	END
}

build_pages() { # OUTPUT [FLAG]...
	[[ -e src/work.c ]] || write_pages
	"${CC:-gcc}" -O1 -g -Wl,--build-id "${@:2}" -o "$1" src/{work,main}.c
}

# Moves the debug information to DEBUG_FILE, with a link to it.
split_debug() { # BINARY DEBUG_FILE
	mkdir -p "$(dirname "$2")"
	objcopy --only-keep-debug "$1" "$2"
	objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

debug_path() { # BINARY
	local id
	id=$(build_id "$1") && echo "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
}

# Installs /usr/bin/app and /usr/bin/twin under ROOT as Debian would, with a dwz file, and the sources
# as Fedora would.
install_pages() { # ROOT
	local name shared=/usr/lib/debug/.dwz/pages.debug
	mkdir -p "$1"/usr/{bin,src/debug/pages-1} "$1${shared%/*}"
	build_pages "$1/usr/bin/app" "-ffile-prefix-map=$PWD=/usr/src/debug/pages-1"
	build_pages "$1/usr/bin/twin" "-ffile-prefix-map=$PWD=/usr/src/debug/pages-1" -O2
	mv src "$1/usr/src/debug/pages-1"
	dwz -m "$1$shared" -M $shared "$1"/usr/bin/{app,twin}
	for name in app twin; do split_debug "$1/usr/bin/$name" "$1$(debug_path "$1/usr/bin/$name")"; done
}

record_faults() { ok kperf record -q -e page-faults:u -c 1 -m 512 "$@"; }

# The report of the program's own code, with lines and inlined functions.
source_report() { kperf report -q --stdio --inline --no-children -F sample,sym,srcline -S scan,emit "$@"; }

reads_variables() { # PROBE_OPTION...
	ok kperf probe "$@" -D 'scan pages'
	has "$out" 'pages=%'
}
