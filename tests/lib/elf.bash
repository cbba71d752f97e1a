# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Facts about ELF files, from binutils, to hold kperf's answers against.

build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }

# The file offset of each function of this name, in hex and ascending.
file_offsets() { # FILE FUNCTION
	objdump -dF "$1" | sed -n "s/^[0-9a-f]* <$2> (File Offset: \(0x[0-9a-f]*\)):$/\1/p"
}

# Where a cache in $HOME links a build-id to its entry.
cache_link() { echo "$HOME/.debug/.build-id/${1:0:2}/${1:2}"; }
