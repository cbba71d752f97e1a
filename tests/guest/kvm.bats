# SPDX-License-Identifier: GPL-2.0-or-later
# kvm on a real virtual machine, fixtures/tiny-vm.c, under the emulated CPU's SVM.

load ../lib/guest

VM=$FIXTURES/tiny-vm
GUEST_FILES=(--guestkallsyms kallsyms --guestmodules modules)

setup() {
	enter_sandbox
	needs_perf
	# The tests' copy of kallsyms stays, since they read no symbol of the host.
	command modprobe kvm_amd
	printf 'ffffffff8100%s\n' '1000 T _text' '2000 T first_spin' '2800 T _etext' $'3000 t second_spin\t[gadget]' >kallsyms
	echo 'gadget 4096 0 - Live 0xffffffff81003000' >modules
}

# As perf_record does, it hides /lib/modules.
perf_kvm() {
	# shellcheck disable=SC2016 # the inner shell expands it
	checked unshare -m sh -c 'mount -t tmpfs none /lib/modules && exec "$@"' sh "$PERF" kvm "$@"
}

has_vcpu() { [[ $(ls -l "/proc/$spinner/fd") == *kvm-vcpu* ]]; }

start_machine() { # ARGUMENT...
	"$VM" "$@" &
	spinner=$!
	wait_until has_vcpu
}

# The words of two texts that differ by more than the rounding of a last digit.
differences() { # TEXT TEXT
	awk 'BEGIN {
		count = split(ARGV[1], ours, /[ \n:]+/)
		if (split(ARGV[2], theirs, /[ \n:]+/) != count) print "the lengths"
		for (i = 1; i <= count; i++)
			if (ours[i] != theirs[i] && !(ours[i] ~ /[0-9][.][0-9]/ && (ours[i] - theirs[i]) ^ 2 < 0.0002))
				print ours[i], theirs[i]
	}' "$@"
}

# Both tools print the same tables, which have the counts of 50 rounds on two vCPUs.
tables_are_right() {
	local event ours tables=''
	for event in vmexit mmio ioport; do
		ok kperf kvm stat report --event $event
		empty "$err"
		ours=$(rows "$out" | sort)
		ok perf_kvm stat report --event $event
		empty "$(differences "$ours" "$(rows "$out$err" | sort)")"
		tables+=$'\n'$ours
	done
	for row in 'io 300' '0x8000:W 300' '0x9000:R 100' '0x10:POUT 200' '0x20:PIN 50' '0x21:PIN 50'; do
		has "$tables" $'\n'"$row "
	done
}

# Both tools find the same samples in the guest's kernel and its module.
profiles_agree() {
	local ours fields=(report --stdio -F 'sample,dso,sym')
	ok kperf kvm "${GUEST_FILES[@]}" "${fields[@]}"
	ours=$(rows "$out" | sort)
	has "$ours" ' [guest.kernel.kallsyms] [g] first_spin'
	has "$ours" ' [gadget] [g] second_spin'
	ok perf_kvm "${GUEST_FILES[@]}" "${fields[@]}"
	# Where the kernel marks them all as in user space, perf names none.
	if [[ $out == *'[u] '* ]]; then
		same "$(awk '{ sum += $1 } END { print sum }' <<<"$ours")" "$(awk '{ sum += $1 } END { print sum }' <<<"$out")"
	else
		same "$ours" "$(rows "$out" | sort)"
	fi
}

@test "stat record keeps each exit and access, and perf reads them" {
	ok kperf kvm stat record "$VM" 50 2
	tables_are_right
	ok kperf kvm stat report --event ioport --vcpu 1
	has "$(rows "$out")" '0x21:PIN 50 '
	lacks "$out" 0x20:PIN
	ok kperf kvm stat record -C 0 true
	ok kperf kvm stat report
	has "$err" 'only some CPUs were recorded'
}

@test "stat report reads what perf recorded" {
	ok perf_kvm stat record --no-bpf-event -m 512 "$VM" 50 2
	tables_are_right
}

@test "stat live counts each write of a machine, over all its tables" {
	"$KPERF" kvm stat live --event ioport -d 0.1 >tables &
	wait_until test -s tables
	"$VM" 200 2
	kill -INT $!
	wait $!
	same "$(awk '$1 == "0x10:POUT" { sum += $2 } END { print sum }' tables)" 800
}

@test "stat live says what a full ring buffer lost" {
	start_machine 0
	"$KPERF" kvm stat live -p "$spinner" -m 1 -d 0.1 --format json >tables 2>warnings &
	wait_until test -s tables
	# shellcheck disable=SC2016 # the inner shell expands it
	wait_until sh -c 'kill -STOP $0; sleep 0.3; kill -CONT $0; sleep 0.2; grep -q "were lost" warnings' $!
	stop_spinner
	wait $!
	matches "$(<tables)" '"lost_records":[1-9]'
	matches "$(<tables)" '"broken_pairs":[1-9]'
	has "$(<tables)" '{"name":"io",'
	# A loss breaks the pairs around it, not all that were drained with it.
	same "$(jq -s '(map(.samples) | add) > (map(.broken_pairs) | add)' tables)" true
}

@test "samples in a guest have its symbols, whichever tool recorded them" {
	ok kperf kvm "${GUEST_FILES[@]}" record "$VM" spin 300
	profiles_agree
	ok perf_kvm "${GUEST_FILES[@]}" record --no-bpf-event "$VM" spin 300
	profiles_agree
}

@test "a mounted guest has symbols in top, and a build-id that report checks" {
	start_machine spin 0
	mkdir -p guests/"$spinner"/{proc,sys/kernel}
	cp kallsyms modules "guests/$spinner/proc"
	cat /sys/kernel/notes >"guests/$spinner/sys/kernel/notes"
	ok kperf kvm --guestmount guests top -p "$spinner" -d 0.5 --iterations 2
	has "$(rows "$out")" "[guest.kernel.kallsyms.$spinner] [g] first_spin"
	ok kperf kvm --guestmount guests record -p "$spinner" sleep 0.5
	stop_spinner
	ok kperf kvm buildid-list
	has_line "$out" "$(kperf buildid-list -k) [guest.kernel.kallsyms.$spinner]"
	cat /sys/module/kvm/notes/.note.gnu.build-id >"guests/$spinner/sys/kernel/notes"
	ok kperf kvm --guestmount guests report
	has "$err" "not of the recorded guest's kernel"
}
