/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Raw records as text: the -D dump, and the side-band lines of script. */
#pragma once

#include "replay/session.h"

/* Appends a line about a record that is not a sample. */
void dump__describe(const struct record *record, struct buf *out);
/* Replays the session, and prints the bytes and the meaning of each of the kernel's records. */
struct error *dump__print(struct session *session);
