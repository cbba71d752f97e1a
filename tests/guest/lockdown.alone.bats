# SPDX-License-Identifier: GPL-2.0-or-later
# Lockdown lasts until the machine stops, so this file has a boot of its own.

load ../lib/guest

setup_file() {
	mount -t securityfs securityfs /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
}

teardown() { :; }

@test "probe names lockdown as the reason" {
	refused probe vfs_read
	matches "$err" 'lock(ed )?down'
}

@test "record still profiles user space" {
	ok kperf record -F 500 -- "$FIXTURES/spin" 200
	has "$(samples_per_symbol kperf)" 'spin heavy_loop '
}
