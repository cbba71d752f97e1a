# SPDX-License-Identifier: GPL-2.0-or-later
# Reads one job's TAP, which ends with "# exit status N". Shows what needs attention, and writes
# "PASSED FAILED SKIPPED" to the file 'totals', followed by a line for each failure. With 'strict'
# set, a skipped test has failed.

function show(text) { print job ": " text; fflush() }
function fail(text, count) { failed += count; failures = failures job ": " text "\n"; show(text) }

/^1\.\.[0-9]+/ { planned += substr($1, 4); plans++; next }
/^# exit status [0-9]+$/ { status = $4; finished = 1; next }
/^# (not )?ok - / { next }
/^(not )?ok / && tolower($0) ~ /# skip/ {
	if (strict) { fail($0 " (a failure, as CI is true)", 1) } else { skipped++; show($0) }
	next
}
/^ok / { passed++; if (verbose) show($0); next }
/^not ok / { fail($0, 1); next }
{ show($0) }

END {
	missing = planned - passed - failed - skipped
	if (missing > 0)
		fail(missing " tests did not run", missing)
	else if (!failed && (status || !finished))
		fail("ended with status " status, 1)
	printf "%d %d %d\n%s", passed, failed, skipped, failures > totals
	show((failed ? "FAILED " failed : "ok") " of " passed + failed + skipped)
}
