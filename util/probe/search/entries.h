/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Corrects a function's list of entries for IFUNCs, thunks, and symbols that only forward calls. */
#pragma once

#include "probe/sites/site-finder.h"

/* Replaces each IFUNC, whose symbol is a resolver that runs once, by its implementations. */
void entries__expand_ifuncs(struct site_finder *finder, site_vec *sites);
/* Drops a site that only forwards each call to another of the sites. */
void entries__drop_forwarders(struct site_finder *finder, site_vec *sites);
/* Drops the copies of a constructor or destructor that go on to run another variant of it. */
void entries__drop_outer_variants(struct site_finder *finder, site_vec *sites);

/*
 * gcc may copy a virtual function's whole body into a thunk, and DWARF does not show that. This
 * iterates over such thunks, starting with @after as NULL.
 */
const struct raw_symbol *entries__next_thunk_with_body(struct site_finder *finder,
						       const char *function,
						       const struct raw_symbol *after);
void entries__add_thunks(struct site_finder *finder, site_vec *sites);
