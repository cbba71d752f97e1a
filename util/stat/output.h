/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the counts of a live run go: as text to standard error, a file or a descriptor, and with
 * stat record to a perf.data. It starts zeroed except for its first group of members.
 */
#pragma once

#include "output/output-file.h"
#include "stat/file-writer.h"
#include "stat/print.h"

struct stat_output_options {
	struct count_layout layout;
	const char *path; /* may be NULL */
	int fd;		  /* without a path; 0 for standard error */
	bool append, quiet;
	bool clears_screen;    /* before each interval */
	struct writer *writer; /* open; NULL unless the counts are recorded */
};

struct stat_output {
	const struct stat_output_options *options;

	struct output_file file;
	struct buf heading; /* of the file; with a command it waits for the first counts */
	struct stat_file_writer recording;
	u64 intervals;
};

/* Call it before any file is opened, which could get the number of a closed descriptor. */
struct error *stat_output_options__check_fd(const struct stat_output_options *options);

struct error *stat_output__open(struct stat_output *output, const struct count_scope *scope);
/* Records them, if that was asked for. The file begins with the first, so that it is not timed. */
struct error *stat_output__add_readings(struct stat_output *output, const struct count_scope *scope,
					const reading_vec *readings, u64 time, u64 interval_ms);
struct error *stat_output__print_interval(struct stat_output *output, const struct results *counts,
					  u64 time);
struct error *stat_output__print_totals(struct stat_output *output, const struct results *counts,
					const u64_vec *run_times);
struct error *stat_output__finish(struct stat_output *output);
void stat_output__close(struct stat_output *output);
