# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # the tests use the constants
# For tests that own the whole machine. They change the kernel's state, so they run nowhere else.

if [[ ! ${KPERF_IN_GUEST-} ]]; then
	echo 'This file runs only in the guest: use tests/run FILE.' >&2
	exit 1
fi

load ../lib/common
load ../lib/recording

TRACING=/sys/kernel/tracing
DIAL=/sys/module/kperf_dial/parameters/dial
DIAL_KO=$MODULES/kperf-dial.ko
COG=/sys/module/kperf_cog/parameters/turn
COG_KO=$MODULES/kperf-cog.ko
TWIN_KO=$MODULES/kperf-twin.ko
# The registers of a function's first arguments.
if [[ $HOSTTYPE == aarch64 ]]; then
	ARG1=%x0 ARG2=%x1 ARG3=%x2 ARG4=%x3
else
	ARG1=%di ARG2=%si ARG3=%dx ARG4=%cx
fi
# A workload that reads the file $1 with cat, eight times.
# shellcheck disable=SC2016 # the inner shell expands it
READ_8_TIMES=(sh -c 'cat "$1" "$1" "$1" "$1" "$1" "$1" "$1" "$1" >/dev/null' sh)

# Under emulation the kernel takes a second to print its symbols, so tests read what it printed at
# first. The real file comes back for the rest of a test that loads a module or is not root.
freeze_kallsyms() {
	[[ ! -s /proc/kallsyms ]] || return 0
	[[ -s /run/kallsyms ]] || cat /proc/kallsyms >/run/kallsyms
	mount --bind /run/kallsyms /proc/kallsyms
}
thaw_kallsyms() { [[ ! -s /proc/kallsyms ]] || umount /proc/kallsyms; }
insmod() { thaw_kallsyms && command insmod "$@"; }
# For a test that reads the symbols often, and changes no module after this.
insmod_and_freeze() {
	insmod "$@" && cat /proc/kallsyms >kallsyms.frozen && mount --bind kallsyms.frozen /proc/kallsyms
	froze_modules=1
}
modprobe() { thaw_kallsyms && command modprobe "$@"; }
freeze_kallsyms

kprobes() { echo "$(<$TRACING/kprobe_events)"; }
uprobes() { echo "$(<$TRACING/uprobe_events)"; }
no_probes() { empty "$(kprobes)$(uprobes)"; }

# The events that exist, as GROUP/EVENT, one line for each site.
probe_events() {
	local definition
	while read -r definition _; do echo "${definition#*:}"; done <$TRACING/dynamic_events
}

# The addresses of the kernel's own symbols of this name.
kernel_addresses() { grep " $1\$" /proc/kallsyms | cut -d' ' -f1; }

# Runs a command as an ordinary user, who is given the test's folder.
as_user() {
	thaw_kallsyms
	chown 65534:65534 .
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

set_paranoid() { echo "$1" >/proc/sys/kernel/perf_event_paranoid; }

# perf record walks all of /lib/modules, which takes a minute over 9p, so it is shown none.
perf_without_modules() {
	# shellcheck disable=SC2016 # the inner shell expands it
	checked unshare -m sh -c 'mount -t tmpfs none /lib/modules && exec "$@"' sh "$PERF" "$@"
}
perf_record() { perf_without_modules record --no-bpf-event "$@"; }

# Values for $PERF: the host's, and that of the kernel's own release if tests/guest/kernel has it.
perfs() {
	needs_perf && echo "$PERF"
	[[ $KERNEL_SERIES != 7 ]] || echo /mnt/kernel/perf/run
}

# Puts the machine back as it booted.
teardown() {
	stop_spinner
	set_paranoid 3
	[[ -e $TRACING/events ]] || mount -t tracefs tracefs $TRACING
	: >$TRACING/dynamic_events
	local module
	for module in /sys/module/{kperf_*,md_mod}; do
		[[ ! -d $module ]] || rmmod "${module##*/}"
	done
	[[ ! -d /sys/module/kvm_amd ]] || command modprobe -r kvm_amd
	[[ ! ${froze_modules-} ]] || thaw_kallsyms
	freeze_kallsyms
}
