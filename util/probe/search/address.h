/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe point that is given as an address or a file offset. */
#pragma once

#include "probe/sites/site-finder.h"

bool address__is_in_spec(const struct probe_spec *spec);
/* Appends its one site. */
struct error *address__find(struct site_finder *finder, site_vec *sites);
