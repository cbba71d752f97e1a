/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Trims the user stack dumps (PERF_SAMPLE_STACK_USER) in samples. The kernel reserves the same size
 * for each, and fills it with whatever lies above the stack pointer.
 */
#pragma once

#include "base/buf.h"
#include "data/sample.h"

/*
 * Appends a record of this machine. A sample keeps only the part of its dump that was filled, and
 * that lies below the initial stack pointer of its process or thread.
 */
void stack_trim__add_record(struct buf *out, const struct record *record);
/* Does so for every record of @batch. */
void stack_trim__batch(struct buf *batch, const struct event_list *events);
