// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: calls FUNCTION COUNT. Prints when it started, in microseconds of the day's clock, and the
 * nanoseconds that each call took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))

static volatile long sink;

long leaf(long value);
long caller(long value);
long indirect(long value);

KEEP long leaf(long value)
{
	return sink += value;
}

KEEP long caller(long value)
{
	return leaf(leaf(value)) + value;
}

static long (*volatile unknown)(long) = leaf;

/* What it calls could throw or switch stacks, for all that can be seen of it. */
KEEP long indirect(long value)
{
	return unknown(unknown(value)) + value;
}

static double read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	double started = read_clock(CLOCK_REALTIME);
	long (*function)(long) = !strcmp(argv[1], "leaf")   ? leaf :
				 !strcmp(argv[1], "caller") ? caller :
							      indirect;
	long count = strtol(argv[2], NULL, 10);

	/* The tracer may still be setting itself up, on a CPU that shares an emulator with ours. */
	nanosleep(&(struct timespec){ .tv_nsec = 300000000 }, NULL);

	double start = read_clock(CLOCK_MONOTONIC);

	for (long i = 0; i < count; i++)
		function(i);
	printf("calls %.0f %.0f\n", started / 1000,
	       (read_clock(CLOCK_MONOTONIC) - start) / (double)count);
	return 0;
}
