/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Raw records as text: the -D dump, and the side-band lines of script. */
#pragma once

#include "replay/consumer.h"
#include "replay/session.h"

/* Appends a line about a record that is not a sample. */
void dump__describe(struct session *session, const struct record *record, struct buf *out);
/* Appends the bytes and the meaning of any record. */
void dump__record(struct session *session, const struct hit *hit, struct buf *out);
/* Appends such as "4K", "2M" or "N/A". */
void dump__page_size(u64 size, struct buf *out);
/* Replays the session, and prints the bytes and the meaning of each of the kernel's records. */
struct error *dump__print(struct session *session);
