# SPDX-License-Identifier: GPL-2.0-or-later
# kperf trace with the BPF programs that read what the arguments of system calls point to.

load ../lib/guest
load ../lib/probing
load ../lib/syscalls

# Starts the fixture in a new folder, and sets $server.
serve_in() { # FOLDER
	mkdir "$1"
	env -C "$1" "$FIXTURES/syscalls" serve 3>&- &
	server=$!
	background+=("$server")
	wait_until test -e "$1/served"
}

@test "paths, structs and descriptors survive trace record" {
	use syscalls
	ok kperf trace record -q -N sh -c \
		'./syscalls files; ./syscalls descriptors; ./syscalls memory' </dev/null 3>&- 4>&-
	kperf trace -i perf.data --duration 0 -o lines
	text=$(<lines)
	shows_files "$text"
	shows_descriptors "$text"
	same "$(checks "$text" | tail -n 4)" "$(lines '1 7<pipe>' '2 5<socket to door>' '3 8<socket on door>' '4 9<socket on 127.0.0.1>')"
	text=$(calls "$text")
	has "$text" 'filename: "a \"b\"\x0a\x1b[1m"'
	matches "$text" 'filename: "x{1000}", flags: RDONLY\) = -1 ENAMETOOLONG'
	has "$text" 'filename: "untouched", flags: RDONLY) = -1 ENOENT'
	has "$text" 'filename: "", statbuf'
	has "$text" 'rqtp: { .tv_sec: 0, .tv_nsec: 1234 }'
	has "$text" 'umyaddr: { INET 127.0.0.1:0 }'
	has "$text" 'clone3(uargs: { .flags: VM|FS|FILES|'
	has_line "$text" 'pipe2(fildes: [6, 7], flags: CLOEXEC) = 0'
	has_line "$text" 'execve(filename: "./syscalls", argv: ["./syscalls", "memory"], envp: ADDRESS) = 0'
	same "$(count "$text" '^execve\(filename: "/proc/self/exe"')" 2
}

@test "only the target's paths are read, also in a pid namespace" {
	serve_in outside
	ok unshare -pf --mount-proc kperf trace record -q -N sh -c 'cat /inside; true'
	stop_background
	same "$(grep -ac stop perf.data || true)" 0
	ok kperf trace -i perf.data --failure
	has "$err" 'filename: "/inside"'
}

@test "-a follows every process but kperf and those of --filter-pids, beside a kprobe" {
	serve_in shown
	shown=$server
	serve_in hidden
	start_kperf lines trace -a -o - --filter-pids "$server" -e lseek,faccessat,write --probe ksys_lseek
	wait_until grep -qF "<$PWD/shown/served>" lines
	wait_until grep -q "/$shown faccessat(" lines
	kill "$tracer"
	wait "$tracer"
	stop_background
	text=$(<lines)
	matches "$text" "syscalls/$shown faccessat\\(dfd: CWD, filename: \"stop\", mode: F\\)"
	has "$text" "syscalls/$shown probe:ksys_lseek("
	same "$(count "$text" ' syscalls/')" "$(count "$text" " syscalls/$shown ")"
	lacks "$text" "/$tracer "
	no_probes
}
