/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Symbols that are not where a function's calls begin. */
#pragma once

#include "probe/sites.h"

/* Replaces each IFUNC, whose symbol is a resolver that runs once, by its implementations. */
void entries__expand_ifuncs(struct site_finder *finder, site_vec *sites);
/* Drops a site that does no more than pass each call on to another of the sites. */
void entries__drop_forwarders(struct site_finder *finder, site_vec *sites);
