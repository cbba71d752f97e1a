# SPDX-License-Identifier: GPL-2.0-or-later
# kperf bench: the work that it does, its formats, and how it ends. No test judges a speed.

load ../lib/common

NUMBER='[0-9]+(\.[0-9]+)?'

teardown() { [[ ! ${running-} ]] || kill -KILL "$running" 2>/dev/null || true; }

json() { jq -c "$1" <<<"$out"; }

# Leaves the calls in the file 'calls'. LeakSanitizer does not work under ptrace.
traced() { # CALLS ARGUMENT...
	ok strace -f -qq -e "trace=$1" -e signal=none -o calls "$PLAIN_KPERF" bench "${@:2}"
}

calls() { grep -cE -- "$1" calls || true; }

# Without root, so that no limit is waived.
limited() { # 'ULIMIT OPTIONS' ARGUMENT...
	# shellcheck disable=SC2016 # the inner shell expands them
	try setpriv --reuid 61234 --regid 61234 --clear-groups \
		bash -c 'ulimit $1 && exec /proc/self/fd/9 bench "${@:2}"' bash "$@" 9<"$PLAIN_KPERF"
	same "$status" 1
}

start() { # ARGUMENT...
	env --default-signal "$KPERF" bench "$@" >output 2>errors &
	running=$!
}

has_children() { (($(pgrep -cP "$running") == $1)); }
holds_sigint() { (($(awk '/^SigBlk/ { print "0x" substr($2, 13) }' "/proc/$running/status") & 2)); }
polls_signals() { [[ $(ls -l "/proc/$running/fd") == *signalfd* ]] && holds_sigint; }
none_runs() { ! ps -o stat= -p "$1" | grep -qv '^Z'; }

ends_with_status() {
	status=0
	wait "$running" || status=$?
	running=
	same "$status" "$1"
}

@test "all runs each benchmark that the help lists, and prints JSON for each" {
	ok kperf help --dump
	listed=$(awk -F'\t' '$1 ~ /^kperf bench / && $2 == "command" && $3 != "all" { print substr($1, 13) "/" $3 }' <<<"$out")
	same "$(count "$listed")" 18
	ok kperf bench --quick -f json -r 2 all
	same "$(jq -r .benchmark <<<"$out" | uniq)" "$listed"
	same "$(json '[(.runs | length), .mean >= 0, (.runs | all(.seconds > 0)), (.unit | type)]' | sort -u)" '[2,true,true,"string"]'
	same "$(json '((.runs | map(.value) | add / 2) - .mean | fabs) < 0.001' | sort -u)" true
}

@test "the simple format has a figure for each run of each benchmark" {
	ok kperf bench --quick -f simple -r 2 futex all
	same "$(count "$out" "^$NUMBER\$")" 10
	same "$(count "$out" '^# Running futex/[a-z-]+ benchmark...$')" 5
	same "$(count "$out")" 15
	ok kperf bench sched pipe -l 10 --format simple --repeat 3
	matches "$out" $'^([0-9]+\\.[0-9]{3}\n?){3}$'
}

@test "the default format has perf's lines" {
	shape() { sed -E "s/0x[0-9a-f]+|$NUMBER/N/g; s/ +/ /g; /^Futex hashing|^# function/d; s/[KMG]B.sec//"; }
	while read -ra words; do
		ok kperf bench -r 1 "${words[@]}"
		same "$(shape <<<"$out")" "$(perf bench -r 1 "${words[@]}" | shape)"
	done <<-END
		sched pipe -l 10
		sched messaging -g 1 -l 1 -t
		syscall basic -l 10
		mem memcpy -f default
		futex wake -t 2
		futex wake-parallel -t 2
		futex requeue -t 2
		futex requeue -t 2 -pB
	END
	ok kperf bench -r 2 futex hash -t 2 -r 10ms
	same "$(count "$out" '^\[thread  [01]\] futexes: 0x[0-9a-f]+ ... 0x[0-9a-f]+ \[ [0-9]+ ops/sec \]$')" 4
	matches "$out" "Averaged [0-9]+ operations/sec \\(\\+- $NUMBER%\\), total secs = [0-9]+"
	matches "$out" "# Mean of 2 runs: [0-9]+ operations/sec"
	ok kperf bench epoll ctl -t 1 -r 10ms
	same "$(count "$out" '^Averaged [0-9]+ (ADD|MOD|DEL) operations \(\+- 0.00%\)$')" 3
}

@test "sched pipe and sched messaging pass as many messages as they say" {
	traced write,clone,clone3 -f simple sched pipe -l 7 -s 33
	same "$(calls 'write\(.*, 33[) ]') $(calls CLONE_THREAD)" '14 0'
	traced epoll_wait,epoll_pwait,clone,clone3 -f simple sched pipe -l 7 -Tn -s 100000
	same "$(calls CLONE_THREAD)" 2
	at_least "$(calls 'epoll_p?wait\(')" 14
	traced write,socketpair,pipe2,clone,clone3 -f simple sched messaging -g 2 -l 1
	same "$(calls 'write\(.*, 100[) ]') $(calls 'socketpair\(') $(calls 'clone3?\(') $(calls CLONE_THREAD)" '800 40 80 0'
	traced socketpair,pipe2,clone,clone3 -f simple sched messaging -g 1 -l 2 -pt
	same "$(calls 'socketpair\(') $(calls 'pipe2\(') $(calls CLONE_THREAD)" '0 20 40'
}

@test "the syscall benchmarks make the calls" {
	traced getppid -r 2 syscall basic -l 21
	same "$(calls 'getppid\(')" 42
	traced getpgid syscall getpgid -l 21
	same "$(calls 'getpgid\(')" 21
	traced clone,execve syscall fork -l 5
	same "$(calls 'clone\(') $(calls 'execve\(.*/true"')" '5 0'
	traced clone,execve syscall execve -l 5
	same "$(calls 'clone\(') $(calls 'execve\(.*/true"')" '5 5'
}

@test "each function of mem writes the right bytes, at odd sizes too" {
	for benchmark in memcpy memset; do
		ok kperf bench mem $benchmark -f help
		names=$(awk '/^\t/ { print $1 }' <<<"$out")
		ok kperf bench -f json mem $benchmark -s 1003 -k 131 -l 3 -p "$(getconf PAGESIZE)"
		same "$(jq -r .options.function <<<"$out")" "$names"
		same "$(json '.runs[0].bytes' | sort -u)" 3009
	done
}

@test "the futex benchmarks reach every thread, in calls of the given size" {
	traced futex -f json -r 1 futex wake -t 6 -w 2 -S
	same "$(json '.runs[0].threads_reached') $(calls 'FUTEX_WAKE, 2[) ]')" '6 3'
	traced futex -f json -r 1 futex requeue -t 6 -q 3
	same "$(json '.runs[0].threads_reached') $(calls 'FUTEX_CMP_REQUEUE_PRIVATE, 0, 3,')" '6 2'
	ok kperf bench -r 1 futex wake-parallel -t 6 -w 2
	has "$out" '[Run 1]: Avg per-thread latency (waking 3/6 threads)'
	ok kperf bench -r 1 futex requeue -t 6 -p
	has "$out" '[Run 1]: Awoke and Requeued (1+5) of 6 threads'
	traced mlockall futex wake -sm
	same "$(calls 'mlockall\(')" 1
	lacks "$out" '[Run'
}

@test "hash, lock-pi and ctl count the calls that they make" {
	total() { json "[.runs[0].threads[].$1] | add"; }
	traced futex -f json futex hash -t 2 -f 3 -r 10ms
	same "$(total operations)" "$(calls 'FUTEX_WAIT_PRIVATE, 1,')"
	same "$(awk '/FUTEX_WAIT_PRIVATE, 1,/ && !seen[$2]++ { n++ } END { print (n <= 6) }' calls)" 1
	traced futex -f json futex lock-pi -t 3 -M -r 10ms
	same "$(total operations)" "$(calls FUTEX_LOCK_PI)"
	same "$(awk '/FUTEX_LOCK_PI/ && !seen[$2]++ { n++ } END { print n }' calls)" 3
	traced epoll_ctl -f json epoll ctl -t 2 -f 3 -R -r 10ms
	same "$(total add) $(total mod) $(total del)" "$(calls CTL_ADD) $(calls CTL_MOD) $(calls CTL_DEL)"
}

@test "epoll wait takes events in each of its modes" {
	for options in '' -E -S -B -Rn '-m -N 4'; do
		# shellcheck disable=SC2086 # it is a list
		ok kperf bench -f json epoll wait -t 2 -f 4 -r 10ms $options
		same "$(json '.runs[0].threads | [length, (map(.operations) | add > 0)]')" '[2,true]'
	done
	traced epoll_ctl,sched_setaffinity epoll wait -t 2 -f 4 -r 10ms -m -N 1 -ES -v
	has "$err" 'Opened 4 epoll instances and 8 eventfds'
	same "$(calls 'CTL_ADD.*EPOLLONESHOT.EPOLLET') $(calls 'sched_setaffinity\(')" '8 3'
}

@test "the uprobe is hit by each call, and is not in tracefs" {
	traced openat -f json --quick uprobe all
	same "$(json '.runs[0].hits' | xargs)" '0 1000 1000'
	same "$(calls uprobe_events)" 0
	limited '-c 0' --quick uprobe all
	has "$out" 'usecs/op'
	same "$(count "$err" 'uprobe empty(_ret)?: no permission to place a uprobe')" 2
}

@test "a limit that is hit is named" {
	limited '-n 30' sched messaging
	has "$err" 'ulimit -n (RLIMIT_NOFILE), which is 30'
	limited '-n 30' -f json epoll wait
	has "$err" RLIMIT_NOFILE
	empty "$out"
	limited '-u 10' sched messaging
	matches "$err" 'cannot start a process.*ulimit -u, which is 10'
	limited '-u 10' futex requeue -p -t 20
	matches "$err" 'cannot start a thread.*ulimit -u, which is 10'
	limited '-v 100000' mem memset -s 128MB
	has "$err" 'ulimit -v, which is 100000'
	limited '-l 64' futex wake -m
	has "$err" 'ulimit -l, which is 64'
	try kperf bench mem memcpy -s 1000TB
	same "$status" 1
	has "$err" 'is available'
}

@test "no process is left after a signal, or after one of them is killed" {
	for case in INT:130 KILL:137 child:1; do
		start sched messaging -g 1 -l 100000000
		wait_until has_children 40
		children=$(pgrep -d, -P "$running")
		if [[ $case == child:* ]]; then kill -KILL "${children%%,*}"; else kill "-${case%:*}" "$running"; fi
		ends_with_status "${case#*:}"
		wait_until none_runs "$children"
	done
	has "$(<errors)" 'killed by SIGKILL'
}

@test "Ctrl-C ends a timed run with what it has, and the repeats with it" {
	start -r 5 futex lock-pi -r 1000
	wait_until polls_signals
	kill -INT "$running"
	ends_with_status 130
	same "$(count "$(<output)" '^Averaged')" 1
}

@test "what cannot be run is refused with the reason" {
	while IFS='|' read -r code words message; do
		# shellcheck disable=SC2086 # it is a list
		try kperf bench $words
		same "$status" "$code"
		has "$err" "$message"
		empty "$out"
	done <<-END
		1|numa mem|kperf lacks perf's 'numa'
		1|uprobe trace_printk|kperf lacks perf's 'trace_printk'
		1|sched pipw|did you mean 'pipe'
		1|-f json sched pipe -T -G ,no-such-group|cannot enter the cgroup 'no-such-group'
		129|-f xml all|default, simple or json
		129|-r 0 all|from 1 up
		129|sched all -l 1|unknown option '-l'
		129|sched pipe -l 0|--loop takes a number from 1
		129|sched pipe -G one|two names
		129|mem memcpy -s 1XB|--size takes
		129|mem memcpy -k 2MB|--chunk takes
		129|mem memcpy -p 3MB|--page takes
		129|mem memset -f defualt|did you mean 'default'
		129|futex hash -r soon|--runtime takes
		129|futex hash -b 3|power of two
		129|futex wake-parallel -t 4 -w 3|a multiple of --nwakers
		129|futex requeue -B -q 2|cannot be used together
		129|epoll ctl -N 5|at most 4
	END
}

@test "collections, benchmarks and formats are listed and completed" {
	ok kperf bench
	matches "$out" $'\n   futex +[A-Z]'
	ok kperf bench futex
	matches "$out" $'\n   lock-pi +[A-Z]'
	ok kperf help --complete=wa -- bench -r 2 futex
	same "$(cut -f1 <<<"$out" | xargs)" 'words wake wake-parallel'
	ok kperf help --complete=s -- bench mem memcpy --format
	same "$(xargs <<<"$out")" 'words simple'
}
