// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * repeat GIGABYTES <PIPE-RECORDING: prints a long recording, in which the samples of a short one
 * come again and again at later times. They must be of one event, with an address, a task and a
 * time.
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PIPE_HEADER_SIZE 16
#define FINISHED_ROUND 68
#define TIME_OFFSET 24
#define MAX_INPUT (1 << 30)
#define TIME_STEP 1000000000000ULL

int main(int argc, char **argv)
{
	static char records[MAX_INPUT];
	size_t size = fread(records, 1, sizeof(records), stdin), kept = 0;
	struct perf_event_header header;

	if (argc != 2 || size < PIPE_HEADER_SIZE) {
		fputs("usage: repeat GIGABYTES <PIPE-RECORDING\n", stderr);
		return 2;
	}
	fwrite(records, 1, PIPE_HEADER_SIZE, stdout);
	for (size_t at = PIPE_HEADER_SIZE; at + sizeof(header) <= size; at += header.size) {
		memcpy(&header, records + at, sizeof(header));
		if (!header.size)
			return 1;
		if (header.type != PERF_RECORD_EXIT)
			fwrite(records + at, 1, header.size, stdout);
		if (header.type == PERF_RECORD_SAMPLE || header.type == FINISHED_ROUND) {
			memmove(records + kept, records + at, header.size);
			kept += header.size;
		}
	}
	for (double left = strtod(argv[1], NULL) * 1e9 - (double)size; kept && left > 0;
	     left -= (double)kept) {
		for (size_t at = 0; at < kept; at += header.size) {
			uint64_t time;

			memcpy(&header, records + at, sizeof(header));
			if (header.type != PERF_RECORD_SAMPLE)
				continue;
			memcpy(&time, records + at + TIME_OFFSET, sizeof(time));
			time += TIME_STEP;
			memcpy(records + at + TIME_OFFSET, &time, sizeof(time));
		}
		fwrite(records, 1, kept, stdout);
	}
	return fflush(stdout) || ferror(stdout);
}
