# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# For a shell that kperf runs, to source. The thread that drains goes on until the signal is taken.
kill -STOP $PPID
for task in /proc/"$PPID"/task/*; do
	while read -r status <"$task/stat" && [ "${status#*) T }" = "$status" ]; do :; done
done
