# SPDX-License-Identifier: GPL-2.0-or-later
# diff. gate.bats has --fail-above and several runs, and formats.bats opens its page in a web browser.

load ../lib/common
load ../lib/recording
load ../lib/forging

profile() { lines "${@:2}" | sed 's/^/cpu-clock|100|shop|/' | forge "$1" "${BINARY:-app}"; }
rows_are() { same "$(rows "$out")" "$(lines "$@")"; }

# The second build has other addresses, since it has a function less before the others.
two_builds() {
	mkdir old new
	BINARY=old/app profile perf.data.old '100|a_gone' '400|grew' '300|shrank' '200|steady'
	BINARY=new/app profile perf.data '1240|grew' '300|shrank' '420|steady' '40|z_new'
}

@test "delta, ratio and wdiff equal perf's" {
	needs_sampling
	needs_perf
	ok kperf record -e cpu-clock:u -- "$FIXTURES/spin" 100
	ok kperf record -e cpu-clock:u -- "$FIXTURES/spin" 200
	# perf leaves a change of less than 0.01% blank.
	loops() { rows "$out" | grep _loop | sort | sed 's/[+-]0.0[01]% //'; }
	for method in delta delta-abs ratio wdiff:2,3; do
		perf_ok diff -c $method -p
		theirs=$(loops)
		same "$(count "$theirs")" 2
		ok kperf diff -c $method -p --no-noise
		same "$(loops)" "$theirs"
	done
}

@test "functions are matched by name across builds, and changes within noise are marked" {
	two_builds
	ok kperf diff
	matches "$out" '# Baseline +Delta Abs +Shared Object +Symbol +Noise'
	rows_are '40.00% +22.00% app [.] grew' '30.00% -15.00% app [.] shrank' '10.00% -10.00% app [.] a_gone' \
		'+2.00% app [.] z_new' '20.00% +1.00% app [.] steady ~'
}

@test "each method has its own figures and order" {
	two_builds
	ok kperf diff -q -s sym --no-noise -c delta
	rows_are '40.00% +22.00% [.] grew' '+2.00% [.] z_new' '20.00% +1.00% [.] steady' '10.00% -10.00% [.] a_gone' \
		'30.00% -15.00% [.] shrank'
	ok kperf diff -s sym --no-noise -c ratio
	rows_are '40.00% 3.100000 [.] grew' '20.00% 2.100000 [.] steady' '30.00% 1.000000 [.] shrank' \
		'10.00% 0.000000 [.] a_gone' 'N/A [.] z_new'
	ok kperf diff -s sym -c wdiff:2,1 -b -o 0 -p -t , --noise
	rows_are '40.00,400000,440000,1240000,[.] grew,' '30.00,300000,-300000,300000,[.] shrank,' \
		'20.00,200000,20000,420000,[.] steady,~'
}

@test "the same change is noise in few samples, and not in many" {
	profile few.old '50|f' '50|g' && profile few '60|f' '40|g'
	ok kperf diff few.old few
	has_line "$(rows "$out")" '50.00% +10.00% app [.] f ~'
	profile many.old '500|f' '500|g' && profile many '600|f' '400|g'
	ok kperf diff many.old many
	has_line "$(rows "$out")" '50.00% +10.00% app [.] f'
	ok kperf diff --fail-above 5 few.old few
	exits_with 2 diff --fail-above 5 many.old many
}

@test "a compiler's numbered copies of a function are one row, and -s sym matches a renamed binary" {
	BINARY=app-1 profile perf.data.old '6|parse.isra.0' '4|lex'
	BINARY=app-2 profile perf.data '3|parse.constprop.1' '3|parse.part.2' '4|lex'
	ok kperf diff -s sym
	rows_are '60.00% +0.00% [.] parse ~' '40.00% +0.00% [.] lex ~'
}

@test "filters keep the shares, or with --percentage relative rescale them" {
	two_builds
	ok kperf diff -s sym --symbols grew,steady
	rows_are '40.00% +22.00% [.] grew' '20.00% +1.00% [.] steady ~'
	ok kperf diff -s sym --symbols grew,steady --percentage relative
	has_line "$(rows "$out")" '66.67% +8.03% [.] grew'
}

@test "--fail-above exits with 2 and names what grew, after the table or the page" {
	two_builds
	ok kperf diff --fail-on share --fail-above 22.5
	exits_with 2 diff --fail-on share --fail-above 21.5
	has "$out" shrank
	has "$err" '+22.00%  app  [.] grew'
	err_lacks z_new
	exits_with 2 diff --fail-on share --fail-above 0
	has "$err" z_new
	err_lacks steady
	exits_with 2 diff --fail-above 10 --format html --output out.html
	empty "$out"
	ok kperf diff --format html
	same "$(<out.html)" "$out"
	has "$out" '</html>'
	refused diff --fail-above 10 nowhere.data
}

@test "events are paired, and one that a side lacks is told of" {
	forge_shop
	profile other.data '1|lex'
	ok kperf diff perf.data perf.data
	same "$(count "$out" '^# Event')" 2
	for files in 'perf.data other.data' 'other.data perf.data'; do
		# shellcheck disable=SC2086 # two names
		ok kperf diff $files
		same "$(count "$out" '^# Event')" 1
		has "$err" "only perf.data has samples of 'page-faults"
	done
	forge faults.data <<<'page-faults|100|shop|1|lex'
	refused diff other.data faults.data
	has "$err" 'no event in common'
}

@test "a build that is gone, so that nothing can match, is told of" {
	two_builds
	rm old/app
	ok kperf diff
	has "$err" 'the binary is not here (most in app)'
}

@test "mistakes are refused" {
	two_builds
	for mistake in '- -' '-c sum' '-c wdiff:1' '-c wdiff:1,x' '-o 2' '--output x' '--format svg' '-s overhead' \
		'--format html -c ratio' '--fail-above -1' '--fail-above x' '--percentage x' '--fail-on cost' \
		'--fail-above 1 --fail-on x' '--format json -p'; do
		# shellcheck disable=SC2086 # several words
		misused diff $mistake
	done
	try kperf diff --format html --output perf.data.old
	differs "$status" 0
	ok kperf diff
}

@test "hostile names stay text in the table, the failure and the page" {
	forge perf.data.old <<<'cpu-clock|100|shop|100|lex'
	forge perf.data "$NASTY_SHOWN" <<<"cpu-clock|100|$NASTY_SHOWN|100|$NASTY_SHOWN</script>"
	exits_with 2 diff -s comm,dso,sym --fail-above 1
	has_line "$(rows "$out")" "+100.00% $NASTY_SHOWN $NASTY_SHOWN [.] $NASTY_SHOWN</script>"
	has "$err" "$NASTY_SHOWN  $NASTY_SHOWN  [.] $NASTY_SHOWN"
	ok kperf diff --format html --output out.html
	lacks "$(<out.html)" 'z</script>'
	lacks "$(<out.html)" $'\e'
}

@test "ratio and wdiff mark the noise in costs, and --fail-on share still judges shares" {
	profile perf.data.old '500|f' '500|g' '2|rare' && profile perf.data '1500|f' '1500|g' '6|rare'
	ok kperf diff -s sym -c ratio --fail-on share --fail-above 0
	rows_are '49.90% 3.000000 [.] '{f,g} '0.20% 3.000000 [.] rare ~'
	ok kperf diff -s sym -S f -c wdiff:1,1
	rows_are '49.90% 1000000 [.] f'
	ok kperf diff -s sym -S f -c wdiff:3,1
	rows_are '49.90% 0 [.] f ~'
	profile perf.data '500|f' '100|g'
	exits_with 2 diff -s sym -S f -c ratio --fail-above 5
	rows_are '49.90% 1.000000 [.] f ~'
}

@test "-S keeps the compiler's copies in a function's row" {
	profile perf.data.old '6|parse' '4|lex' && profile perf.data '3|parse' '3|parse.part.2' '4|lex'
	ok kperf diff -s sym -S parse
	rows_are '60.00% +0.00% [.] parse ~'
}

@test "no event is paired twice, and the page fails as the table does" {
	needs_sampling
	ok kperf record -c 1 -e page-faults:uH -e page-faults:u -o two.data true
	ok kperf record -c 1 -e page-faults:u -o one.data true
	ok kperf record -c 1 -e minor-faults:u -o other.data true
	ok kperf diff two.data one.data
	same "$(grep '^# Event' <<<"$out")" "# Event 'page-faults:u'"
	ok kperf diff --format html --fail-above 100 --output out.html two.data one.data
	same "$(count "$err" "only two.data has samples of 'page-faults:uH'")" 1
	refused diff --format html --output other.html one.data other.data
	has "$err" 'no event in common'
	absent other.html
}

@test "events with no level in common are not paired, and the closest wins" {
	((EUID == 0)) || skip 'sampling the kernel needs root'
	faults() { ok kperf record -c 1 -o "$1" -e "$2" dd if=/dev/zero of=/dev/null bs=1M count=1; }
	faults kernel.data page-faults:k
	faults user.data page-faults:u
	refused diff --fail-above 5 kernel.data user.data
	has "$err" 'no event in common'
	refused diff --format html kernel.data user.data
	for events in page-faults:k,page-faults page-faults,page-faults:uI page-faults:uI,page-faults:uH; do
		faults two.data $events
		for files in 'two.data user.data' 'user.data two.data'; do
			# shellcheck disable=SC2086 # two names
			ok kperf diff $files
			has "$err" "only two.data has samples of '${events%,*}'"
		done
	done
}
