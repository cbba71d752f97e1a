/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the addresses that a sample holds, by the mappings of its time. */
#pragma once

#include "replay/session.h"
#include "script/fields.h"

struct address_names {
	struct session *session;
	struct resolver *resolver;
	bool shows_kernel_path;

	size_t data_source_width;
};

/* The location of the sampled instruction, which is not the hit's location once --hide has moved
 * that. */
u32 address_names__locate_ip(const struct address_names *names, const struct sample *sample);
/* Appends "NAME", "NAME+0xOFFSET" or "[unknown]". */
void address_names__symbol(const struct location *location, bool with_offset, struct buf *out);
/* Appends "(PATH)", or with FIELD_DSOFF "(PATH+0xOFFSET)". */
void address_names__dso(const struct address_names *names, const struct location *location,
			u64 fields, struct buf *out);
