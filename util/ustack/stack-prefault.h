/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's copy of a stack ends at a page that is not present, as in a large local buffer of
 * which only the start is used. Reading such pages from here maps the shared page of zeroes, which
 * costs the program no memory, and later copies go on past them. It starts zeroed.
 */
#pragma once

#include "base/hashmap.h"
#include "data/records.h"

struct stack_prefault {
	struct hashmap tried; /* by thread and address */
	u64 resumes;	      /* when the time that it has taken is paid for */
};

/* For a sample whose copy has been trimmed. */
void stack_prefault__note_sample(struct stack_prefault *pages, const struct record *record);
void stack_prefault__free(struct stack_prefault *pages);
