/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * BPF instructions that read all the fields of a probe or a tracepoint, and lay them out as the
 * event's raw data. Each string gets a fixed room after the fields.
 */
#pragma once

#include "bpf/site-fetch.h"

/* The register with the address of the zeroed memory that holds the record. */
#define RECORD_BASE BPF_REG_8
/* A longer string is cut, and ends in "...". */
#define RECORD_STRING_SIZE 256
/* The stack down to here is used by these instructions, and those of record-hash.h. */
#define RECORD_FETCH_LAST_SLOT (SCRATCH_SLOT - RECORD_STRING_SIZE)

/* A multiple of 8. */
u32 record_fetch__size(const struct tracepoint *format);
/* Where in the record the room for a string is. */
u32 record_fetch__text_offset(const struct tracepoint *format, const struct format_field *field);
/* Fills the record. */
struct error *record_fetch__all(struct site_fetch *fetch);
