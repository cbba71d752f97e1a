# SPDX-License-Identifier: GPL-2.0-or-later
# The options of record that add to a sample, and that steer how records reach the file.
# shellcheck disable=SC2016,SC2030,SC2031 # workloads are shell scripts, and each test has its own $spinner

load ../lib/common
load ../lib/recording
load ../lib/records

setup() {
	needs_sampling
	enter_sandbox
	cp "$FIXTURES/spin" .
}

teardown() {
	stop_recorder
	stop_spinner
}

WRITES=(-e syscalls:sys_enter_write)

needs_root() { ((EUID == 0)) || skip 'it takes root'; }
record() { ok kperf record -N -e cpu-clock:u "$@"; }
dumps() { compgen -G 'perf.data.[0-9]*' || true; }
has_dumps() { (($(count "$(dumps)") >= $1)); }
threads_of() { for task in /proc/"$1"/task/*; do echo "${task##*/}"; done; }

# Runs kperf under strace, which writes these system calls to the file "calls".
traced() { # CALLS ARGUMENT...
	command -v strace >/dev/null || skip 'strace is not installed'
	ok strace -f -qq -y -o calls -e trace="$1" "$PLAIN_KPERF" "${@:2}"
}

# "TID COUNT" for each thread, from the READ records as perf shows them.
thread_counts() {
	perf report -D | awk '/PERF_RECORD_READ:/ { sum[$(NF - 2)] += $NF } END { for (tid in sum) print tid, sum[tid] }' | sort -n
}

@test "a sample has the CPU, page sizes, physical address and registers, also after a trimmed stack" {
	needs_root
	needs_perf
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	ok taskset -c "$cpu" "$KPERF" record "${FAULTS[@]}" --call-graph dwarf,1024 -d -W --transaction --sample-cpu \
		--sample-identifier --phys-data --data-page-size --code-page-size --intr-regs=ip ./spin 1
	perf_ok script -G -F cpu,ip,iregs,code_page_size
	# The register is the sample's own address, and the instruction's page is absent or a real one.
	same "$(awk '{ print $1 + 0 == 0 ? substr($1, 2) + 0 : "none" }' <<<"$out" | sort -u)" "$cpu"
	same "$(awk '$4 != "IP:0x" $2' <<<"$out" | wc -l)" 0
	matches "$out" ' (4K|2M)'
	ok kperf evlist -v
	matches "$out" 'IDENTIFIER.*PHYS_ADDR.*DATA_PAGE_SIZE'
	has "$out" TRANSACTION
}

@test "--user-regs has a system call's arguments, and leaves -g to the frame pointers" {
	needs_root
	needs_perf
	ok kperf record -N "${WRITES[@]}" -g --user-regs=DI,dx sh -c 'echo hello'
	perf_ok script -G -F uregs
	matches "$out" 'DX:0x6 +DI:0x1'
	lacks "$(kperf evlist -v)" STACK_USER
	misused record '-I?' true
	matches "$err" 'available registers: ax bx .* flags cs ss r8'
	misused record --user-regs=ax,nonesuch true
	has "$err" "no register 'nonesuch'"
}

@test "a recording without times and periods has its symbols" {
	needs_perf
	ok taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$KPERF" record -e cpu-clock:u --no-timestamp --no-period ./spin 40
	matches "$(kperf evlist -v)" 'sample_type: IP\|TID,'
	agrees_with_perf -i perf.data
	ok taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$KPERF" record -e cpu-clock/time=0/u -e page-faults:u ./spin 40
	matches "$(kperf evlist -v | head -1)" 'sample_type: IP\|TID\|PERIOD'
	matches "$(kperf script -F event,ip,sym)" 'time=0/u: +[0-9a-f]+ heavy_loop'
}

@test "--all-user, --all-kernel and the two options for stacks choose a side" {
	needs_root
	needs_perf
	classify() { awk 'NF { print $1 ~ /^ffff/ ? "kernel" : "user" }' | sort -u | xargs; }
	sides() { kperf script -F ip | classify; }
	# Each chain starts with a marker, and user frames may be anything where there are no frame pointers.
	frames() { perf report -D | awk '$1 == "....." && $2 == "1:" { print $3 }' | classify; }
	busy=(-c 20000 dd if=/dev/zero of=/dev/null bs=512 count=3000)
	ok kperf record -B -e cpu-clock:k --all-user "${busy[@]}"
	same "$(sides)" user
	ok kperf record -B -e cpu-clock:u --all-kernel "${busy[@]}"
	same "$(sides)" kernel
	matches "$(kperf report -q -s sym)" '\[k\] [a-z_]{4}'
	ok kperf record -B -e cpu-clock:k -g --user-callchains "${busy[@]}"
	same "$(frames)" user
	ok kperf record -B -e cpu-clock:k -g --kernel-callchains "${busy[@]}"
	same "$(frames)" kernel
	misused record --all-user --all-kernel true
	misused record -g --user-callchains --kernel-callchains true
	try kperf sched record --all-user true
	matches "$status $err" '^129 .*needs every event'
	try kperf sched record --no-period true
	matches "$status $err" '^129 .*needs each event once'
}

@test "-s counts each thread exactly, the first one too, while they take turns on a CPU" {
	needs_root
	needs_perf
	mkfifo ping pong
	echo 'exec 3<>ping 4<>pong
		(i=0; while [ $((i += 1)) -le 100 ]; do read -r _ <&3; echo >&4; done) &
		i=0; while [ $((i += 1)) -le 100 ]; do echo >&3; echo >/dev/null; echo >/dev/null; read -r _ <&4; done
		wait; echo $$ $!' >turns
	ok taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$KPERF" record -B -s -n "${WRITES[@]}" sh turns
	read -r parent child <<<"$out"
	same "$(recorded_samples)" 0
	# Where the kernel reports no ended thread, the sum of both must not pass for the parent's.
	if [[ $err == *'this kernel has not reported'* ]]; then
		perf record -qBN --no-bpf-event -s -n "${WRITES[@]}" -o theirs.data sh turns
		same "$(records kperf READ) $(records kperf READ -i theirs.data)" '0 0'
		return
	fi
	same "$(thread_counts)" "$(lines "$parent 301" "$child 100" | sort -n)"
}

@test "-s says when threads are still running, and with -i has their counts" {
	needs_perf
	start_spinner 2
	record -s -p "$spinner" true
	has "$err" 'With -i'
	record -s -i -p "$spinner" true
	same "$(thread_counts | cut -d' ' -f1)" "$(threads_of "$spinner" | sort -n)"
}

@test "--group makes one group, and --strict-freq refuses a rate that would be lowered" {
	record -e page-faults:u --group true
	matches "$(kperf evlist -g)" '\{cpu-clock:u,page-faults:u\}'
	refused record --strict-freq -F 100000000 true
	has "$err" perf_event_max_sample_rate
	record --strict-freq -F max true
}

@test "--namespaces and --all-cgroups describe the tasks that were running" {
	needs_root
	needs_perf
	start_spinner
	record --namespaces --all-cgroups -p "$spinner" sleep 0.05
	perf_ok script --show-namespace-events --show-cgroup-events -F comm
	has "$out" "PERF_RECORD_NAMESPACES $spinner/$spinner"
	matches "$out" "net: [0-9]+/$(printf %#x "$(stat -L -c %i "/proc/$spinner/ns/net")")"
	matches "$out" $'PERF_RECORD_CGROUP cgroup: [0-9]+ /\n'
	record --all-cgroups --synth=mmap -p "$spinner" true
	same "$(records kperf CGROUP)" 0
}

@test "-B records no build-id of a file, and --buildid-all those of binaries without samples" {
	needs_perf
	ok kperf record -e cpu-clock:u -B ./spin 40
	absent .debug/.build-id
	lacks "$(kperf buildid-list | grep '^[0-9a-f]' || echo none)" /
	lacks "$(perf report --header-only)" 'time of first sample'
	agrees_with_perf -i perf.data
	record -B --timestamp-boundary ./spin 20
	has "$(perf report --header-only)" 'time of first sample'
	ok kperf record -e dummy:u -B --no-no-buildid --buildid-all ./spin 1
	matches "$(kperf buildid-list)" '/spin.*libc|libc.*/spin'
	has "$(find .debug)" "$PWD/spin"
}

@test "--synth chooses what is read from /proc, and --tail-synthesize writes it last" {
	needs_perf
	start_spinner
	kinds() { for type in COMM MMAP2; do echo $(($(records kperf $type) > 0)); done | xargs; }
	record --synth=no -p "$spinner" true
	same "$(kinds)" '0 0'
	record --synth task -p "$spinner" true
	same "$(kinds)" '1 0'
	misused record --synth=some true
	record --tail-synthesize -p "$spinner" sleep 0.3
	agrees_with_perf -i perf.data
	matches "$(perf report -D | grep -oE '^0x[0-9a-f]+.*event: (9|10)$' |
		while read -r at rest; do echo $((${at%@*})) "${rest##* }"; done | sort -n | cut -d' ' -f2 | uniq | xargs)" '^9 10$'
}

@test "--num-thread-synthesize reads on more threads, and --no-bpf-event asks for no programs" {
	needs_root
	start_spinner
	traced bpf record -B -e dummy -p "$spinner,$$" true
	has "$(<calls)" BPF_PROG_GET_NEXT_ID
	mappings=$(records kperf MMAP2)
	traced bpf,exit record -B -e dummy -p "$spinner,$$" --no-bpf-event --num-thread-synthesize 2 true
	lacks "$(<calls)" BPF_PROG
	same "$(records kperf MMAP2)" "$mappings"
	# One of those that end is the thread that drains.
	at_least "$(grep -c ' exit(' calls)" $(($(nproc) > 1 ? 2 : 1))
}

@test "--proc-map-timeout gives up on a long list of mappings, and says so" {
	python3 -c 'import mmap, time
maps = [mmap.mmap(-1, 4096) for _ in range(30000)]
print("ready", flush=True)
time.sleep(300)' >spinner.out &
	spinner=$!
	wait_until test -s spinner.out
	record -d --proc-map-timeout 1 -p "$spinner" true
	matches "$err" "read only [0-9]+ mappings of process $spinner in 1 ms"
	(($(records kperf MMAP2) < 30000))
	ok kperf trace -F --no-syscalls --proc-map-timeout 1 -p "$spinner" true
	matches "$err" "read only [0-9]+ mappings of process $spinner in 1 ms"
	echo core.proc-map-timeout=1 >.perfconfig
	record -d -p "$spinner" true
	has "$err" 'in 1 ms'
}

@test "--per-thread opens counters that follow each thread, and inherits none" {
	start_spinner 2
	traced perf_event_open record -B -e cpu-clock:u --per-thread -p "$spinner" sleep 0.1
	same "$(sed -nE 's/.*CPU_CLOCK.*\}, ([0-9]+), (-?[0-9]+),.*/\1 \2/p' calls | sort -n)" "$(threads_of "$spinner" | sort -n | sed 's/$/ -1/')"
	has_sampled heavy_loop
	record --per-thread sh -c './spin 20; exec ./spin 20 1'
	same "$(kperf script -F pid | sort -u | wc -l)" 1
	has_sampled heavy_loop
}

@test "-t follows new tasks only with --inherit" {
	start_spinner
	record -t "$spinner" true
	lacks "$(kperf evlist -v)" 'inherit: 1'
	record -t "$spinner" --inherit true
	has "$(kperf evlist -v)" 'inherit: 1'
}

@test "--threads, --affinity, --aio and --mmap-flush lose nothing" {
	needs_root
	for options in --threads{,=core,=package,=numa,=0/0} --affinity={cpu,node} '--aio -z' '--aio=4 --mmap-flush 8K' '-m 64,8'; do
		read -ra options <<<"$options"
		ok kperf record -B "${WRITES[@]}" "${options[@]}" sh -c 'dd() { command dd if=/dev/zero of=/dev/null count=300 status=none; }; dd & dd; wait'
		same "$(records kperf SAMPLE)" 600
	done
	misused record --threads=some true
	misused record --threads=0/0:0/0 true
	misused record --threads --affinity=cpu true
	misused record --aio=5 true
	echo record.aio=5 >five
	PERF_CONFIG=five misused record true
	has "$err" '--aio takes at most'
	misused record -m 8,x true
}

@test "--threads has a thread on each CPU, and -r raises kperf but not its command" {
	needs_root
	record --threads -r 7 sh -c 'for task in /proc/$PPID/task/*; do
			echo "$(cut -d" " -f40 $task/stat) $(awk "/Cpus_allowed_list/ { print \$2 }" $task/status)"; done
		echo own $(cut -d" " -f40 /proc/$$/stat)'
	has_line "$out" 'own 0'
	has_line "$out" "7 $(taskset -cp $$ | grep -o '[0-9]*$')"
	at_least "$(count "$out" '^7 ')" $(($(nproc) + 1))
	misused record -r 100 true
}

@test "--affinity moves to a ring buffer's CPU, and --aio writes on another thread" {
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	traced sched_setaffinity,write record -B -e cpu-clock:u --affinity=cpu --aio taskset -c "$cpu" ./spin 10
	main=$(awk '/write\(2<.*Captured/ { print $1 }' calls)
	matches "$(<calls)" "sched_setaffinity\($main, [0-9]+, \[$cpu\]"
	at_least "$(awk -v main="$main" '$1 != main && /write\(.*(perf\.data|#[0-9]+)>/' calls | wc -l)" 1
}

@test "--no-buffering writes samples as they come, and --mmap-flush gathers them" {
	needs_root
	# Each write follows a flush, so otherwise it would wait 250 ms for the next. One quick one will do.
	ok kperf record -B "${WRITES[@]}" --no-buffering python3 -Sc 'import os, time
def delay():
    size, start = os.stat("perf.data").st_size, time.monotonic()
    os.write(1, b"x")
    while os.stat("perf.data").st_size == size: time.sleep(0.001)
    return time.monotonic() - start
delay(), delay()
assert any(delay() < 0.05 for _ in range(200))'
	has "$(kperf evlist -v)" 'wakeup_watermark }: 1'
	record --mmap-flush 1M ./spin 20
	same "$(records kperf FINISHED_ROUND)" 1
}

@test "--aio reports a write that fails, and leaves a file that can be read" {
	try prlimit --fsize=30000 "$KPERF" record -B -e cpu-clock:u --aio=2 -F 10000 ./spin 300000
	same "$status" 1
	has "$err" 'File too large'
	has_sampled heavy_loop
}

@test "--max-size ends the run and the command" {
	record --max-size 8K ./spin 300000
	has "$err" 'size limit reached'
	has_sampled heavy_loop
	record --max-size 8K --mmap-flush 64M ./spin 300000
	has "$err" 'size limit reached'
	(($(stat -c %s perf.data) < 8 << 20))
	misused record --max-size 8Q true
}

@test "--timestamp-filename names the file by the time, and --dry-run writes none" {
	record --dry-run touch ran
	empty "$(compgen -G 'perf.data*' || true)"
	absent ran
	refused record --dry-run -e nonesuch true
	refused record --dry-run --switch-output-event nonesuch true
	misused record --dry-run --threads=some true
	misused record --dry-run -r 100 true
	record --timestamp-filename ./spin 20
	matches "$(dumps)" '^perf\.data\.[0-9]{16}$'
	has_sampled heavy_loop "$(dumps)"
	absent perf.data
}

@test "--switch-output-event starts a file at each hit, and --switch-max-files keeps the latest" {
	needs_root
	mkfifo go
	start_recorder -B -e cpu-clock:u --switch-output-event syscalls:sys_enter_chdir --switch-max-files 2 \
		sh -c 'while read -r _; do cd .; done <go'
	exec 5>go
	has_dumped() { (($(grep -c Dump recorder.err) == $1)); }
	for round in 1 2 3; do
		echo >&5
		wait_until has_dumped $round
	done
	exec 5>&-
	finish_recorder
	same "$status" 0
	same "$(dumps | sort)" "$(grep -o 'perf\.data\.[0-9]\+' <<<"$err" | tail -n +3)"
	same "$(kperf evlist -i "$(dumps | tail -1)")" cpu-clock:u
	misused record --switch-max-files 2 true
}

@test "a process that ends while the file is switched has its symbols in both" {
	for options in -g --tail-synthesize; do
		rm -f perf.data*
		ok kperf record -e cpu-clock:u $options --switch-output=10ms sh -c 'for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do ./spin 8; done'
		for file in $(dumps); do
			empty "$(may_fail kperf script -i "$file" -G -F ip,dso 2>/dev/null | grep -v '^ *ffff' | grep unknown || true)"
		done
	done
}

@test "--vmlinux caches the running kernel's file, and refuses another" {
	needs_root
	echo 'void _stext(void) {}' | cc -nostdlib -static -e _stext -Wl,--build-id=0x"$(kperf buildid-list -k)" -o vmlinux -xc -
	ok kperf record -e dummy:u --vmlinux vmlinux true
	has_line "$(kperf buildid-cache -l)" "$(kperf buildid-list -k) $PWD/vmlinux"
	refused record --vmlinux spin true
	has "$err" 'running kernel'
}

@test "--exclude-perf leaves out the recorder's own hits of that event" {
	needs_root
	ok sh -c 'exec "$0" record -B -p $$ -e syscalls:sys_enter_write --exclude-perf -e syscalls:sys_exit_write true' "$KPERF"
	same "$(kperf script -F event | sort -u | xargs)" syscalls:sys_exit_write:
	misused record --exclude-perf true
}

@test "the recorder finishes its file and dies of the signal that ended it or its command" {
	# Python shows death by a signal as a negative status.
	ends() { python3 -Sc 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' "$KPERF" record -qB -e cpu-clock:u sh -c "$1"; }
	same "$(ends 'kill -TERM $PPID; exec sleep 300')" -15
	same "$(ends './spin 20 >/dev/null; kill -INT $PPID; exec sleep 300')" -2
	ok kperf report -q -s sym
	has "$out" heavy_loop
	empty "$err"
	same "$(ends 'ulimit -c 0; kill -SEGV $$')" -11
	same "$(ends 'exit 143')" 143
	empty "$(compgen -G 'core*' || true)"
}

@test "--wall and --off-cpu refuse what would hide a context switch" {
	for option in -n -s --all-user --group --no-timestamp --per-thread --tail-synthesize --synth=task; do
		misused record --off-cpu $option true
		has "$err" 'cannot be used with'
	done
	misused record --wall -W true
	misused record --wall --no-period true
	misused record --off-cpu -e cpu-clock/overwrite/ true
}

@test "timechart record keeps its own letters" {
	ok kperf timechart record -h
	matches "$out" $'-P, --power-only.*\n +--period '
}
