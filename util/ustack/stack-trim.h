/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The copies of the user's stack in samples. The kernel reserves the same room for each, and fills
 * it with whatever lies above the stack pointer.
 */
#pragma once

#include "base/buf.h"
#include "data/sample.h"

/*
 * Appends a record of this machine. A sample keeps only that part of its copy which was filled, and
 * which lies below the stack pointer that its process or its thread started with.
 */
void stack_trim__add_record(struct buf *out, const struct record *record);
/* Takes the room that no copy uses out of a batch of records. */
void stack_trim__batch(struct buf *batch, const struct event_list *events);
