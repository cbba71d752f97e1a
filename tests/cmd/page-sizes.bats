# SPDX-License-Identifier: GPL-2.0-or-later
# Staged recordings from machines with larger pages. tests/arm64 has a real kernel with 16 KiB.

load ../lib/reporting

@test "code that a program has moved to huge pages of 2, 32 or 512 MiB keeps its names" {
	use scene
	BASE=0x40000000
	for mib in 2 32 512; do
		stage <<-END
			event 0 chains
			task 10 10 0 chief
			$(loaded scene | grep -v ^map)
			map $BASE $((mib * 3 << 18)) 0 $PWD/scene
			map $BASE $((mib << 20)) 0 //anon
			samples 1 leaf
		END
		same "$(stacks)" '1 leaf'
	done
}
