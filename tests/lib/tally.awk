# SPDX-License-Identifier: GPL-2.0-or-later
# Reads one job's TAP, which ends with "# exit status N". Shows what needs attention, and writes
# "PASSED FAILED SKIPPED" to the file 'totals', followed by each failure with the end of its log.
# With 'strict' set, a skipped test has failed.

function show(text) { print job ": " text; fflush() }
function keep(text) { failures = failures job ": " text "\n" }
function fail(text, count) { failed += count; keep(text); show(text) }
function keep_log(i) {
	for (i = logged > 8 ? logged - 7 : 1; i <= logged; i++)
		keep(substr(log_lines[i], 1, 200))
	logged = in_failure = 0
}

in_failure && (!/^#/ || /^# exit status [0-9]+$/) { keep_log() }
in_failure { log_lines[++logged] = $0 }
/^1\.\.[0-9]+/ { planned += substr($1, 4); plans++; next }
/^# exit status [0-9]+$/ { status = $4; finished = 1; next }
/^# (not )?ok - / { next }
/^(not )?ok / && tolower($0) ~ /# skip/ {
	if (strict) { fail($0 " (a failure, as CI is true)", 1) } else { skipped++; show($0) }
	next
}
/^ok / { passed++; if (verbose) show($0); next }
/^not ok / { fail($0, 1); in_failure = 1; next }
{ show($0) }

END {
	keep_log()
	missing = planned - passed - failed - skipped
	if (missing > 0)
		fail(missing " tests did not run", missing)
	else if (!failed && (status || !finished))
		fail("ended with status " status, 1)
	printf "%d %d %d\n%s", passed, failed, skipped, failures > totals
	show((failed ? "FAILED " failed : "ok") " of " passed + failed + skipped)
}
