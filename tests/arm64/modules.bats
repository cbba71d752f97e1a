# SPDX-License-Identifier: GPL-2.0-or-later
# Every symbol of real modules against kallsyms. The loader sizes their .plt, so their files mislead.
# guest: 6.1-arm64
# guest: 6.12-arm64-16k max,pauth-impdef=on

load ../lib/guest

# The recording has the sections of every module.
record_samples() { # COUNT
	ok kperf record --buildid-all -d -m 256 -e raw_syscalls:sys_enter -- dd if=/dev/zero of=/dev/null bs=1 count=$(($1 / 2))
}

# "ADDRESS NAME" for the functions of the modules. Mapping symbols and labels are left out.
listed() { # MODULE_REGEX
	awk -v modules="^.($1).\$" '$2 ~ /^[tT]$/ && $4 ~ modules && $3 !~ /^(\$|\.L)/ { print $1, $3 }' /proc/kallsyms
}

move_samples() { cut -d' ' -f1 "$1" | sort -u | python3 "$TOP/tests/fixtures/move-samples.py" perf.data; } # LIST

# Each address of the list has one of its names there.
functions_are_named() { # LIST LEAST
	kperf script -F ip,sym,symoff | awk '{ sub(/\+0x0$/, "", $2); print $1, $2 }' | sort -u >named
	empty "$(grep -vxFf "$1" named | head)"
	same "$(wc -l <named)" "$(cut -d' ' -f1 "$1" | sort -u | wc -l)"
	at_least "$(wc -l <named)" "$2"
}

# As lld links a module.
link_with_plt_first() { # FILE
	echo 'SECTIONS { .plt 0 : { *(.plt) } .init.plt 0 : { *(.init.plt) } .text 0 : { *(.text) } .init.text 0 : { *(.init.text) } }' >order
	ld -r -T order -o "${1##*/}" "$1"
}

@test "each function of Debian's modules is named, also once they are gone" {
	modprobe -a md_mod dm_mod
	listed 'md_mod|dm_mod|overlay|9p|9pnet' >functions
	record_samples 3000
	command modprobe -r dm_mod md_mod
	move_samples functions
	functions_are_named functions 900
}

@test "a variable is named, also once its module is gone" {
	insmod "$DIAL_KO"
	ok kperf trace --module "$DIAL_KO" --probe 'dial_get variable=param->arg' -- cat "$DIAL"
	echo "${out##*variable=0x}" | head -n 1 >variable
	ok kperf buildid-cache --add "$DIAL_KO"
	record_samples 2
	rmmod kperf_dial
	move_samples variable
	ok kperf report -q -F symbol_daddr
	has "$out" dial_position
}

@test "a module that starts with its .plt is named, and an address in that is not" {
	link_with_plt_first "$COG_KO"
	insmod kperf-cog.ko
	plt=$(</sys/module/kperf_cog/sections/.plt)
	at_least $(($(</sys/module/kperf_cog/sections/.text) - plt)) 24
	listed kperf_cog >functions
	ok kperf buildid-cache --add kperf-cog.ko
	record_samples 100
	rmmod kperf_cog
	move_samples functions
	functions_are_named functions 8
	printf '%x\n' $((plt + 12)) >stub
	move_samples stub
	same "$(kperf script -F ip,sym | awk '{ print $2 }' | sort -u)" '[unknown]'
}

@test "probes in such a module are hit and named, in its __init code too" {
	link_with_plt_first "$COG_KO"
	ok kperf record -m 64 --module ./kperf-cog.ko --probe cog_begin --probe 'cog_step reason' -- \
		sh -c "insmod kperf-cog.ko && cat $COG && rmmod kperf_cog"
	ok kperf script -F trace,ip,sym
	matches "$(rows "$out" | tr '\n' ';')" '^[^;]* cog_begin;[^;]*reason=1 [^;]* cog_step;[^;]*reason=4 [^;]* cog_step;[^;]*reason=2 [^;]* cog_step;$'
}
