/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Scans a large file as one part on each CPU. Private to the reader. */
#pragma once

#include "reader/scan.h"

/* It has the arguments and the result of scan__records(). */
struct error *parallel_scan__records(struct scan *scan, struct recording *recording,
				     struct cursor *records, u64 offset, bool open_ended);
