/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells a change from noise, at 99% confidence. A figure varies by sampling, and between runs. Its
 * spread between runs is measured where there are several, and else assumed.
 */
#pragma once

#include "profile/pairing.h"

/* The runs of one side. Each array has ->runs weights. */
struct observations {
	const struct weight *own, *totals;
	size_t runs;
	/* If periods are measured, one of this length is as good as a sample; else 0. */
	u64 resolution;
};

struct change {
	double margin; /* the growth that noise may explain, in percent of the old total */
	bool is_noise;
};

/* Of own period over total period. */
struct change noise__test_share(const struct observations *sides);
/*
 * Of own period times the side's factor. With @varies, as time does with the machine's load, two
 * single runs are taken to differ by up to a quarter.
 */
struct change noise__test_cost(const struct observations *sides, const s64 *factors, bool varies);
