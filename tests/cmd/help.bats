# SPDX-License-Identifier: GPL-2.0-or-later
# The dispatcher, the help, and the manual's agreement with both.

load ../lib/common

# "COMMAND WORD" for each row of this kind in the tables. A subcommand counts as its top command.
in_all_tables() { # option | value | setting
	kperf help --dump | awk -F'\t' -v kind="$1" '$2 == kind { split($1, name, " ")
		print name[2] ~ /^(|help|version)$/ ? "kperf" : "kperf-" name[2], $3 }' | sort -u
}

# The same without the rows that a page leaves to another, with "takes the options of [kperf-NAME]".
in_tables() { # option | value | setting
	(cd "$TOP/Documentation" && grep -o 'takes the options of \[kperf-[a-z-]*' kperf-*.md) |
		awk 'NR == FNR { sub(/\.md:.*\[/, " "); others[$1] = others[$1] " " $2; next }
			{ rows[$0]; order[FNR] = $0 }
			END { for (i = 1; i in order; i++) {
				split(order[i], row, " ")
				for (n = split(others[row[1]], pages, " "); n && !((pages[n] " " row[2]) in rows);) n--
				if (!n) print order[i]
			} }' - <(in_all_tables "$1")
}

# The same for the options that the pages define: those in a line above one that starts with ":".
in_manual() {
	(cd "$TOP/Documentation" && awk '/^: / {
		page = FILENAME; sub(/\.md$/, "", page)
		for (; match(term, /`--?[[:alnum:]][[:alnum:]_-]*/); term = substr(term, RSTART + RLENGTH))
			print page, substr(term, RSTART + 1, RLENGTH - 1)
	} { term = $0 }' kperf*.md) | sort -u
}

commands() { kperf help --dump | awk -F'\t' '$1 == "kperf" && $2 == "command" { print $3 }'; }

@test "kperf alone lists the commands" {
	ok kperf
	has_line "$(commands)" buildid-cache
	for command in $(commands); do
		matches "$out" $'\n'"   $command +[A-Z]"
	done
}

@test "--help and help print the same list" {
	ok kperf --help
	matches "$out" $'\n   probe +[^ ]'
	list=$out
	ok kperf help
	same "$out" "$list"
}

@test "--version prints the Makefile's version" {
	ok kperf --version
	same "$out" "kperf version $(sed -n 's/^VERSION := //p' "$TOP/Makefile")"
}

@test "help COMMAND, -h and --help agree" {
	for command in $(commands); do
		[[ $command != @(help|version) ]] || continue
		ok kperf help "$command"
		has "$out" "kperf $command"
		help=$out
		for option in -h --help; do
			ok kperf "$command" "$option"
			same "$out" "$help"
		done
	done
}

@test "every command has a manual page, and is named in kperf's own" {
	at_least "$(count "$(commands)")" 6
	for command in $(commands); do
		[[ $command != @(help|version) ]] || continue
		exists "$TOP/Documentation/kperf-$command.md"
		has "$(<"$TOP/Documentation/kperf.md")" "$command"
	done
}

@test "every manual page belongs to a command" {
	for page in "$TOP"/Documentation/kperf-*.md; do
		page=${page##*/kperf-}
		[[ $page != @(bpf|browser|drivers|events|fleet|packaging|why-slow).md ]] || continue # topics of several commands
		has_line "$(commands)" "${page%.md}"
	done
}

@test "every option of the tables is in its command's page" {
	options=$(in_tables option)
	has_line "$options" 'kperf-probe --add'
	has_line "$options" 'kperf-probe -a'
	missing=
	while read -r page option; do
		[[ $(<"$TOP/Documentation/$page.md") =~ \`($option|--no${option#-})[^[:alnum:]-] ]] || missing+="$page $option"$'\n'
	done <<<"$options"
	empty "$missing"
}

@test "every option that a page defines is in its command's table" {
	# A page may define the negation of an option. Pages on a topic define those of record.
	plain() { sed -E 's/ --no-/ --/; s/^kperf-(bpf|browser|drivers) /kperf-record /' | sort -u; }
	has_line "$(in_manual)" 'kperf-probe --add'
	# The one abbreviation that is documented.
	same "$(comm -13 <(in_all_tables option | plain) <(in_manual | plain))" 'kperf-stat --json'
}

@test "an option of perf's that is refused says why, and is listed in from-perf.md" {
	ok kperf help --dump
	refusals=$(grep $'\trefused\t--' <<<"$out")
	has_line "$refusals" $'kperf report\trefused\t--itrace'
	rows=$(sed -n '/^## Options that are refused/,/^## What/p' "$TOP/Documentation/from-perf.md")
	while IFS=$'\t' read -r command _ option; do
		read -ra words <<<"${command#kperf }"
		try kperf "${words[@]}" "$option=1"
		same "$status" 129
		matches "$err" "option $option is not supported: [^ ]+ [^ ]+ [^ ]+"
		grep -E "^[|][^|]*\`${words[0]}[ \`]" <<<"$rows" | grep -qF -- "\`$option\`" ||
			[[ ${words[*]} == *' '* && $rows == *"\`$option\`"* ]] ||
			fail "from-perf.md lacks ${words[*]} $option"
	done <<<"$refusals"
	lacks "$(kperf report -h)" itrace
}

@test "every value of an enumeration is in its command's page" {
	has_line "$(in_tables value)" 'kperf-report pprof'
	while read -r page value; do
		grep -qw -- "$value" "$TOP/Documentation/$page.md" || fail "$page.md lacks the value $value"
	done < <(in_tables value)
}

@test "every subcommand is in the synopsis of its command's page" {
	ok kperf help --dump
	has_line "$out" $'kperf\tcommand\treport'
	while IFS=$'\t' read -r parent _ name; do
		read -r _ top _ <<<"$parent $name"
		[[ $top == @(help|version) ]] || grep -qE "^    $parent( .*)? $name( |\$)" "$TOP/Documentation/kperf-$top.md" ||
			fail "no synopsis of $parent $name"
	done < <(grep $'\tcommand\t' <<<"$out")
}

@test "the manual lists just the settings of the tables, with the commands that read them" {
	tables=$(in_tables setting)
	has_line "$tables" 'kperf-report report.children'
	listed=$(awk -F' *[|] *' '/^## / { inside = $0 == "## Settings" } inside && /^[|] `/ && $3 != "all" {
		gsub(/`/, "", $2)
		for (i = split($3, commands, ", "); i; i--) print "kperf-" commands[i], $2
	}' "$TOP/Documentation/kperf.md" | sort)
	empty "$(comm -13 <(echo "$listed") <(echo "$tables"))"
	empty "$(comm -23 <(echo "$listed") <(in_all_tables setting))"
}

@test "an enumeration shows its values in the help and in its error" {
	ok kperf report -h
	has "$out" '--percentage <absolute|relative>'
	has "$out" '--stdio-color [<auto|always|never>]'
	misused report --stdio-color=nevr
	same "$err" "kperf report: option --stdio-color takes auto, always or never, not 'nevr'; did you mean 'never'?"
	misused diff --format svg
	same "$err" "kperf diff: option --format takes html, json or markdown, not 'svg'"
	misused diff --format ''
}

@test "a mistyped command gets a suggestion" {
	try kperf reprot
	differs "$status" 0
	empty "$out"
	has "$err" "'reprot'"
	has "$err" "did you mean 'report'"
}

@test "help for an unknown command fails" {
	try kperf help recrod
	differs "$status" 0
	has "$err" "'record'"
}

@test "a mistyped option gets a suggestion" {
	misused report --stido
	has "$err" "did you mean '--stdio'"
	misused report -stdio
	has "$err" "did you mean '--stdio'"
}

@test "an option without its value is a usage error" {
	misused report -i
	has "$err" -i
}

@test "output that cannot be written is a failure" {
	to_full_disk() { kperf "$@" >/dev/full; }
	try to_full_disk help probe
	same "$status" 1
	has "$err" 'No space left'
}
