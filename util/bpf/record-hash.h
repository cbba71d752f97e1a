/* SPDX-License-Identifier: GPL-2.0-or-later */
/* BPF instructions that reduce a field to 64 bits, to match or count hits by. */
#pragma once

#include "bpf/record-fetch.h"

/* Mixes a field of the filled record into a register, as emit__hash() does. */
void record_hash__add_field(struct site_fetch *fetch, const struct format_field *field, u8 hash);
/*
 * At a site, and without a record: leaves in VALUE a number with its sign extended, or the hash of
 * a text. ERROR is not 0 if it cannot be read. It changes RECORD_BASE.
 */
struct error *record_hash__key(struct site_fetch *fetch, const struct format_field *field);
