/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of a process's open descriptors, as far as they are known. Threads share a table, and
 * duplicates a name, so both are counted references.
 */
#pragma once

#include "base/hashmap.h"

struct file_name {
	u32 references;
	char *text;
};

struct descriptor {
	struct file_name *name;
	u64 since; /* the name does not hold before this time */
	bool closes_on_exec;
};

struct descriptor_table {
	u32 references;
	struct hashmap by_number;
	/* It may change unseen, as by an io_uring, so no name could be trusted until an exec. */
	bool is_unnamed;
};

/* It takes over @text. */
struct file_name *file_name__new(char *text);
/* These two accept NULL. */
struct file_name *file_name__get(struct file_name *name);
void file_name__put(struct file_name *name);

struct descriptor_table *descriptor_table__new(void);
struct descriptor_table *descriptor_table__get(struct descriptor_table *table);
void descriptor_table__put(struct descriptor_table *table);
/* A table with the descriptors that have not changed since @time. */
struct descriptor_table *descriptor_table__copy(const struct descriptor_table *table, u64 time);

/* NULL if it has no name at @time. */
struct descriptor *descriptor_table__find(const struct descriptor_table *table, u32 number,
					  u64 time);
/* It takes over the reference to the name. Without one, the descriptor is forgotten. */
void descriptor_table__set(struct descriptor_table *table, u32 number,
			   struct descriptor descriptor);
void descriptor_table__forget(struct descriptor_table *table, u32 first, u32 last);
void descriptor_table__mark_close_on_exec(struct descriptor_table *table, u32 first, u32 last,
					  bool closes);
void descriptor_table__exec(struct descriptor_table *table);
void descriptor_table__stop_naming(struct descriptor_table *table);
