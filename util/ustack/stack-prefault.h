/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel ends a user stack dump at a page that is not present, such as an untouched part of a
 * large local buffer. Reading such pages with process_vm_readv() maps the zero page, which costs
 * the program no memory, and later dumps continue past them. It starts zeroed.
 */
#pragma once

#include "base/hashmap.h"
#include "data/records.h"

struct stack_prefault {
	struct hashmap tried; /* by thread and address */
	u64 resumes;	      /* the rate limit allows a new burst from this time */
};

/* For a sample whose dump has been trimmed. */
void stack_prefault__note_sample(struct stack_prefault *pages, const struct record *record);
void stack_prefault__free(struct stack_prefault *pages);
