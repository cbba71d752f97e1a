# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034,SC2154 # the variables are those of tests/run
# The part of tests/run that builds for arm64 and runs test files in that guest.
#
# ARM64_CC   what compiles kperf (default: gcc); 'clang' and 'ccache gcc' also work

build_for_arm64() {
	local root
	root=$("$top/tests/guest/arm64-root")
	[[ $chosen_kernel == *-arm64* ]] || chosen_kernel=''
	out=${out:-build}/arm64
	cross=(env "PATH=$root/cross/bin:$PATH" "CC=${ARM64_CC:-gcc}" 'CFLAGS=-O1 -Werror' FIXTURE_ARCH=aarch64 "FIXTURE_ROOT=$root")
}

# Prints "KERNEL [CPU]" for each guest that a file runs in: that of -k, or else those of its own
# '# guest: KERNEL [CPU]' lines, or else 6.1-arm64.
guests_of() { # FILE
	local guests
	guests=$(sed -n 's/^# guest: //p' "$1")
	[[ ! $chosen_kernel ]] || guests="$chosen_kernel $cpu"
	echo "${guests:-6.1-arm64 $cpu}"
}

# The unit tests run in the guest too, where they meet an unsigned char and other pages.
in_arm64_guest() { # SERIES CPU -g|'' FILE...
	local file script='status=0'
	for file in "${@:4}"; do
		if [[ $file == *.c ]]; then
			script+=$(printf '\nCMOCKA_MESSAGE_OUTPUT=TAP %q' "$dir/tests/unit/$(basename "$file" .c)")
		else
			script+=$(printf '\n%q -f %q %q' "$top/tests/tap" "$filter" "$file")
		fi
		script+=' || status=1'
	done
	"$top/tests/guest/boot" -k "$1" -C "$2" ${3:+-g} -t 3600 "$script"$'\nexit $status'
}

# Files that want the same guest share a boot.
add_arm64_jobs() {
	local -A files=()
	local file series model kind key chosen
	if [[ "${threads[*]}${roundtrip[*]}" ]]; then
		echo 'tests/threads and tests/roundtrip do not run in the arm64 guest' >&2 && exit 2
	fi
	# shellcheck disable=SC2046 # a word for each target
	build all test-programs $(unit_targets '' "${unit[@]}")
	for file in "${arm64[@]}" "${guest[@]}" "${guest_debug[@]}" "${guest_alone[@]}" "${cmd[@]}" "${unit[@]}"; do
		case $file in
		*.host.bats)
			make -s --no-print-directory -C "$top" -j "$(nproc)" O= all
			add_job "host-$(basename "$file" .host.bats)" on_host "$file"
			continue
			;;
		*.debug.bats) kind=debug ;;
		*.alone.bats) kind=$(basename "$file" .alone.bats) ;;
		*) kind='' ;;
		esac
		while read -r series model; do files[$series/$model/$kind]+=$file$'\n'; done < <(guests_of "$file")
	done
	for key in "${!files[@]}"; do
		IFS=/ read -r series model kind <<<"$key"
		build "test-modules-$series"
		mapfile -t chosen <<<"${files[$key]%$'\n'}"
		add_job "guest-$series${model:+-$model}${kind:+-$kind}" in_arm64_guest "$series" "$model" \
			"$([[ $kind != debug ]] || echo -g)" "${chosen[@]}"
	done
}
