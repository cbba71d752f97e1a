/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Clears the program's own data, which may be secret, from a sample. It changes it in place. */
#pragma once

#include "data/sample.h"
#include "machine/map.h"

/* Finds the mapping of code at an address of the sample's process; or returns NULL. */
typedef const struct map *code_finder(void *context, u64 address);

/* For a stack dump that is to be unwound by DWARF, which needs only addresses. */
void stack_scrub__keep_addresses(const struct sample *sample, code_finder *find_code,
				 void *context);
/*
 * For a sample with a frame pointer callchain. Its dump serves only to find the callers that the
 * chain skips, so it is cut after the last code address that can be one, and all else is cleared.
 */
void stack_scrub__keep_return_addresses(const struct sample *sample, const struct dso *program,
					code_finder *find_code, void *context);
/* For a callchain entry outside any code: a false frame pointer may have led into a string. */
void stack_scrub__hide_text(const u8 *entry);
