# SPDX-License-Identifier: GPL-2.0-or-later
# Reads one job's TAP, which ends with "# exit status N". Shows what needs attention, and writes
# "PASSED FAILED SKIPPED" to the file 'totals'. With 'strict' set, a skipped test has failed.

function show(text) { print job ": " text; fflush() }

/^1\.\.[0-9]+/ { planned += substr($1, 4); plans++; next }
/^# exit status [0-9]+$/ { status = $4; finished = 1; next }
/^# (not )?ok - / { next }
/^(not )?ok / && tolower($0) ~ /# skip/ {
	if (strict) failed++; else skipped++
	show($0 (strict ? " (a failure, as CI is true)" : ""))
	next
}
/^ok / { passed++; if (verbose) show($0); next }
/^not ok / { failed++ }
{ show($0) }

END {
	missing = planned - passed - failed - skipped
	if (missing > 0) {
		show(missing " tests did not run")
		failed += missing
	} else if (!failed && (status || !finished)) {
		show("ended with status " status)
		failed++
	}
	print passed + 0, failed + 0, skipped + 0 > totals
	show((failed ? "FAILED " failed : "ok") " of " passed + failed + skipped)
}
