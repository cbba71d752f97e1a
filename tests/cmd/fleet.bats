# SPDX-License-Identifier: GPL-2.0-or-later
# The statements of kperf-fleet(1), as they are written, give report's numbers on the real engines.

load ../lib/common
load ../lib/recording
load ../lib/probing

QUERIES=(self children hosts sizes)

# Puts each statement of a section in a file that is named by its first line.
take_statements() { # SECTION
	awk -v wanted="$1" '/^## / { section = $2 } /^```$/ { file = "" }
		section == wanted && /^-- / { file = $2 ".sql" } file { print >file }' "$TOP/Documentation/kperf-fleet.md"
}

record_as() { # HOST [OPTION]...
	ok kperf record -e cpu-clock -e syscalls:sys_enter_write --label service_name=shop --label "host=$1" \
		-o "$1.data" "${@:2}"
	kperf script -q --format jsonl -i "$1.data" | zstd -q -o "$1.jsonl.zst"
}

# Two machines: one with frame pointers, recursion and the kernel, and one with inlined frames.
record_fleet() {
	needs_uprobes
	needs_tool zstd
	cp "$FIXTURES/inlined" "$FIXTURES/spin" .
	record_as web1 -g -- sh -c './spin 60; dd if=/dev/zero of=/dev/null bs=4097 count=300 status=none'
	record_as web2 --call-graph dwarf,4096 -- sh -c './inlined; dd if=/dev/zero of=/dev/null bs=7 count=20 status=none'
}

# The rows that report has for an event in each recording, with the host first and tabs between the cells.
reported() { # EVENT OPTION...
	local host
	for host in web1 web2; do
		kperf report -i $host.data --stdio -g none -t $'\t' "${@:2}" 2>/dev/null | awk -F ' *\t *' -v OFS='\t' -v host=$host -v event="'$1" '
			/^# Samples:/ { is_wanted = index($0, event) }
			is_wanted && !/^#/ && NF { sub(/^ +/, ""); sub(/ +$/, ""); $1 = $1; print host, $0 }'
	done
}

tally() { awk -F '\t' -v OFS='\t' -v OFMT=%.0f -v CONVFMT=%.0f "$@" | sort; }

answers_are_reports() {
	local self
	self=$(reported cpu-clock --no-children -F sample,period,dso,sym)
	# shellcheck disable=SC2016 # awk's fields
	same "$(sort self.sql.tsv)" "$(tally '$5 !~ /^\[.\] (0x|0000)/ { key = $4 OFS substr($5, 5); n[key] += $2; t[key] += $3 }
		END { for (key in n) print key, n[key], t[key] }' <<<"$self")"
	has "$(<self.sql.tsv)" $'spin\theavy_loop\t'
	# shellcheck disable=SC2016
	same "$(sort hosts.sql.tsv)" "$(tally '{ n[$1] += $2; t[$1] += $3 } END { for (host in n) print host, n[host], t[host] }' <<<"$self")"
	same "$(sort sizes.sql.tsv)" "$(reported syscalls -F sample,sys_enter_write.count --no-children |
		while read -r _ samples size; do echo "$((size))"$'\t'"$samples"; done |
		awk -F '\t' '{ n[$1] += $2 } END { for (size in n) print size FS n[size] }' | sort)"
	has_line "$(<sizes.sql.tsv)" $'4097\t300'

	# report rounds each recording's shares to two decimals.
	reported cpu-clock --children -F overhead_children,dso,sym >children
	# shellcheck disable=SC2016
	ok awk -F '\t' 'FILENAME == "hosts.sql.tsv" { weight[$1] = $3; whole += $3; next }
		FILENAME == "children" {
			if ($4 ~ /^\[.\] (0x|0000)/) next
			inlined = sub(/ \(inlined\)$/, "", $4) ? "true" : "false"
			gap[$3 FS substr($4, 5) FS inlined] += $2 * weight[$1] / whole
			next
		}
		{ gap[$1 FS $2 FS $3] -= $4 }
		END { for (key in gap) if (gap[key] > 0.011 || gap[key] < -0.011) print key, gap[key] }' hosts.sql.tsv children children.sql.tsv
	empty "$out"
	has "$(<children.sql.tsv)" $'inlined\tinner\ttrue\t'
}

@test "DuckDB gives report's numbers" {
	needs_tool duckdb
	record_fleet
	take_statements DuckDB
	same "$(echo *.sql)" 'children.sql hosts.sql load.sql self.sql sizes.sql'
	ok duckdb -bail samples.db <load.sql
	for query in "${QUERIES[@]}"; do duckdb -bail -list -separator $'\t' -noheader samples.db <"$query.sql" >"$query.sql.tsv"; done
	answers_are_reports
}

@test "ClickHouse gives report's numbers" {
	needs_tool node-chdb
	record_fleet
	take_statements ClickHouse
	same "$(echo *.sql)" 'children.sql hosts.sql load.sql self.sql sizes.sql table.sql'
	ok node-chdb "$TOP/tests/fixtures/fleet/clickhouse.js" table.sql load.sql "${QUERIES[@]/%/.sql}"
	answers_are_reports
}
