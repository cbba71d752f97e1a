/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields that a value takes in a probe's event. data/probe-field.h describes their tags. */
#pragma once

#include "probe/fetch.h"

/*
 * Appends " NAME=FETCH:TYPE" for each field of @fetch, which follows those of @earlier. The error's
 * message completes a sentence that starts with the argument.
 */
struct error *fields__spell(struct probe_target *target, const struct site *site,
			    const struct fetch *fetch, const fetch_vec *earlier, struct buf *out);
