/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Clears the program's own data, which may be secret, from a sample in writable memory. */
#pragma once

#include "data/sample.h"
#include "machine/map.h"

/* Finds the mapping of code at an address of the sample's process; or returns NULL. */
typedef const struct map *code_finder(void *context, u64 address);

/* For a copy that is to be unwound, which takes nothing but addresses. */
void stack_scrub__keep_addresses(const struct sample *sample, code_finder *find_code,
				 void *context);
/*
 * For a sample with a chain of frame pointers. Its copy is there for the callers that the chain
 * skips, so it ends at the last address of code that can be one of those, and all else is cleared.
 */
void stack_scrub__keep_return_addresses(const struct sample *sample, const struct dso *program,
					code_finder *find_code, void *context);
/* For an entry of a chain that lies in no code. A false frame pointer may have led into a string.
 */
void stack_scrub__hide_text(const u8 *entry);
