/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables and the summary of kmem stat --page. */
#pragma once

#include "analysis/kmem/pages.h"

/* @keys has those of each table, which it sorts. */
struct error *page_report__print(struct pages *pages, const int_vec *keys);
