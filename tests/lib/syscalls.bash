# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Reading the lines of kperf trace, and what they must be for fixtures/syscalls.c.

# The lines without their times, threads, padding and addresses.
calls() { # TEXT
	sed -nE 's/^ *[0-9.?]+ \([ 0-9.ms]+\): [^ ]+ +//; T; s/\) +(=|\.\.\.)/) \1/; s/0x[0-9a-f]{8,}/ADDRESS/g; p' <<<"$1"
}

# "NUMBER DESCRIPTOR" for each of the fixture's checks.
checks() { sed -nE 's/.* lseek\(fd: (.*), offset: ([0-9]+), whence: SET\).*/\2 \1/p' <<<"$1"; }

shows_files() { # TEXT
	has "$(calls "$1")" "$(
		cat <<-'END'
			openat(dfd: CWD, filename: "data", flags: WRONLY|CREAT|TRUNC|CLOEXEC, mode: 0640) = 3
			write(fd: 3<data>, buf: ADDRESS, count: 5) = 5
			lseek(fd: 3<data>, offset: -2, whence: END) = 3
			close(fd: 3<data>) = 0
			openat(dfd: CWD, filename: "missing", flags: RDONLY) = -1 ENOENT (No such file or directory)
			openat(dfd: CWD, filename: "missing", flags: RDONLY) = -1 ENOENT (No such file or directory)
			openat(dfd: CWD, filename: "missing", flags: RDONLY) = -1 ENOENT (No such file or directory)
			openat(dfd: CWD, filename: "data/below", flags: RDONLY|DIRECTORY) = -1 ENOTDIR (Not a directory)
		END
	)"
	has_line "$(calls "$1")" 'renameat2(olddfd: CWD, oldname: "data", newdfd: CWD, newname: "moved", flags: NOREPLACE) = 0'
	lacks "$1" $'\e'
}

# For a run whose input was /dev/null.
shows_descriptors() { # TEXT
	has "$(checks "$1")" "$(lines '1 0</dev/null>' '2 3<first>' '3 10<first>' '4 3' '5 3<second>' \
		'6 5<folder/inner>' '7 10<first>' '8 10<first>' '9 20<by-thread>' '10 20<unshared>' \
		'11 20<by-thread>' '12 20' '13 30<first>' '14 30' '15 31' '16 32<first>' '17 7<memfd:notes>')"
}

# How many checks of "race" have the right name, a wrong one and none.
race_names() { # FILE
	awk '/ lseek\(fd/ { count[!/</ ? "none" : /<f1>, offset: 1|<f2>, offset: 2|<f3>, offset: 3|<f4>, offset: 4/ ? "right" : "wrong"]++ }
		END { print count["right"] + 0, count["wrong"] + 0, count["none"] + 0 }' "$1"
}
