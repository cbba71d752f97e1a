/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables and the summary of kmem stat --slab. */
#pragma once

#include "analysis/kmem/slab.h"

/* @keys has those of each table, which it sorts. */
struct error *slab_report__print(struct slab *slab, const int_vec *keys);
