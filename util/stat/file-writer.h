/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes counts to a perf.data, for stat record. It starts zeroed but for ->writer. */
#pragma once

#include "stat/results.h"
#include "writer/writer.h"

struct stat_file_writer {
	struct writer *writer; /* open, with the features of the host; not owned */

	struct event_list events;
	struct hashmap thread_numbers; /* by tid: one more than its index in the thread map */
};

/* Whether a file can hold the counts of @target. Call it before they are taken. */
struct error *stat_file_writer__check(const struct target *target);
/* Writes all that precedes the counts, and gives the file its name. */
struct error *stat_file_writer__begin(struct stat_file_writer *file,
				      const struct count_scope *scope, u64 interval_ms);
/* @time is the nanoseconds since the start. */
struct error *stat_file_writer__add_round(struct stat_file_writer *file,
					  const reading_vec *readings, u64 time, bool is_interval);
void stat_file_writer__free(struct stat_file_writer *file);
