/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields that a value takes in a probe's event. data/probe-field.h describes their tags. */
#pragma once

#include "probe/arguments/fetch.h"

/*
 * Marks a fetch that the kernel cannot make, since it would load 8 bytes for a 4-byte pointer. The
 * kernel only reserves the field, and bpf/fetch-program.h reads the value.
 */
#define DEFERRED_FETCH '!'

/* Returns the FETCH:TYPE of a word such as NAME=!FETCH:TYPE, or else NULL. */
const char *fields__deferred_fetch(const char *word);
/* Appends @arguments as the kernel takes them. */
void fields__reserve_deferred(const char *arguments, struct buf *out);

/*
 * Appends " NAME=FETCH:TYPE" for each field of @fetch, which follows those of @earlier. The error's
 * message completes a sentence that starts with the argument.
 */
struct error *fields__format(struct probe_target *target, const struct site *site,
			     const struct fetch *fetch, const fetch_vec *earlier, struct buf *out);
