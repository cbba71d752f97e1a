# SPDX-License-Identifier: GPL-2.0-or-later
# The terms of an event that override record's options, on known numbers of hits.

load ../lib/common
load ../lib/recording

setup() {
	needs_sampling
	((EUID == 0)) || skip 'it takes root'
	enter_sandbox
}

READ=syscalls:sys_enter_read WRITE=syscalls:sys_enter_write

hits() { kperf script -G -F event | grep -c "$1:" || true; }
attr_of() { kperf evlist -v | grep "^$1:"; }

@test "each event has the stacks that it asks for" {
	needs_perf
	ok kperf record -g -e "$READ/call-graph=no/,$WRITE/max-stack=2/" -e cpu-clock/call-graph=dwarf,stack-size=4096,name=clock/u "$FIXTURES/spin" 30
	lacks "$(attr_of $READ)" CALLCHAIN
	has "$(attr_of $WRITE)" 'sample_max_stack: 2'
	has "$(attr_of clock)" 'sample_stack_user: 4096'
	for tool in kperf perf; do
		matches "$($tool script -F event,ip,sym 2>/dev/null)" $'heavy_loop\n[^\n]* (work|main)\n'
	done
}

@test "an event follows children or not, and those that do have their names" {
	for choice in "-e $READ/no-inherit/ -e $WRITE" "-i -e $READ -e $WRITE/inherit/"; do
		read -ra options <<<"$choice"
		ok kperf record -B "${options[@]}" sh -c 'dd if=/dev/zero of=/dev/null count=50 status=none; :'
		same "$(kperf script -F comm,event | awk '$1 == "dd" { print $2 }' | uniq -c | xargs)" "50 $WRITE:"
	done
	ok kperf stat -x, -e "$WRITE/no-inherit/" -e $WRITE sh -c 'dd if=/dev/zero of=/dev/null count=50 status=none; :'
	same "$(cut -d, -f1 <<<"$err" | xargs)" '0 50'
}

@test "one event is overwritten while another keeps every hit" {
	needs_perf
	for choice in "-e $READ/overwrite/ -e $WRITE/period=50/" "--overwrite -e $READ -e $WRITE/period=50,no-overwrite/"; do
		read -ra options <<<"$choice"
		ok kperf record -B -m 8 "${options[@]}" taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" \
			dd if=/dev/zero of=/dev/null count=5000 status=none
		same "$(hits $WRITE)" 100
		at_least "$(hits $READ)" 100
		at_least 1000 "$(hits $READ)"
		same "$(perf script -F event 2>/dev/null | grep -c $READ)" "$(hits $READ)"
	done
}

@test "a term that could have no effect is refused" {
	for term in call-graph=some call-graph stack-size=70000 time=2 branch_type=some; do
		try kperf record -e "cpu-clock/$term/" true
		matches "$status $err" "^(1|129) .*event 'cpu-clock/$term/'"
	done
	for event in cpu-clock/{stack-size=512/,max-stack=3\,call-graph=no/} "$WRITE/time=0/" '{cpu-clock,task-clock/no-inherit/}'; do
		misused record -e "$event" true
	done
	refused record -e none:such/call-graph=fp/ true
	has "$err" "/': no such tracepoint"
	misused stat -e task-clock/call-graph=fp/ true
}
