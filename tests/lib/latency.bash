# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # the tests use MS
# Runs of kperf latency, and what they leave in latency.json.

MS=1000000

timed() { ok kperf latency --format json -o latency.json "$@"; }

# NAME:CALLS for each row, with +UNFINISHED if there are any.
calls() { jq -r '[.rows[] | "\(.name):\(.calls)" + if .unfinished > 0 then "+\(.unfinished)" else "" end] | sort | join(" ")' latency.json; }

figure() { jq --arg name "$1" ".rows[] | select(.name == \$name) | .$2" latency.json; } # NAME KEY

# A sorted line for each row, with its values of --by and its calls.
groups() { jq -r '[.rows[] | [.by[], .calls] | join(" ")] | sort[]' latency.json; }

has_intervals() { [[ -f latency.json ]] && (($(grep -c start_ns latency.json) >= $1)); } # COUNT
has_busy_intervals() { [[ -f latency.json ]] && (($(grep -c '"calls":[1-9]' latency.json) >= $1)); } # COUNT
