# SPDX-License-Identifier: GPL-2.0-or-later
# same-texts.awk THEIRS OURS: looks for each of kperf's "EVENT: TEXT" lines among the kernel's.
# For each event it prints "same EVENT", or "differs" and a line that was not found.

# Drops what the two cannot agree on: addresses, which the kernel hashes, and readings of the clock.
function plain(line) {
	sub(/ page=[^ ]*/, "", line)
	gsub(/\(_*ptrval_*\)/, "0000000000000000", line)
	gsub(ADDRESS, "=ADDRESS", line)
	sub(/\[timeout=-?[0-9]+| age=[^ ]*/, "", line)
	if (line ~ /^timer_expire_entry:/)
		sub(/ now=[0-9]+/, "", line)
	return line
}

BEGIN {
	ADDRESS = "[ =](0x)?"
	for (digits = 0; digits < 16; digits++)
		ADDRESS = ADDRESS "[0-9a-f]"
}

NR == FNR {
	known[plain($0)]
	next
}

{ hits[$1]++ }

!(plain($0) in known) {
	missing[$1]++
	example[$1] = $0
}

# An interrupt between the two readers of a hit may change what the second one sees.
END {
	for (event in hits)
		print (missing[event] > hits[event] / 500 ? "differs " example[event] : "same " event)
}
