/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables of lock contention, lock report and lock info. A table starts zeroed below the gap. */
#pragma once

#include "analysis/lock/stats.h"

enum lock_layout {
	LAYOUT_CONTENTION,
	LAYOUT_REPORT,
	LAYOUT_INFO,
};

struct lock_table_options {
	enum lock_layout layout;
	const char *fields, *keys; /* lists, or NULL */
	const char *separator;	   /* for values that are not aligned, or NULL */
	u64 entries;		   /* 0 for all */
};

struct lock_table {
	const struct lock_table_options *options;
	struct lock_stats *stats;
	struct rows *rows;
	bool has_heading;

	int_vec fields, keys;
};

/* Checks the options. */
struct error *lock_table__init(struct lock_table *table);
/* Sorts the rows, after which nothing may be added to them. */
struct error *lock_table__print(struct lock_table *table);
void lock_table__free(struct lock_table *table);
