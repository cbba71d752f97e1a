// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/decode.h"
#include "base/library.h"

struct error *decoder__check(void)
{
	return library__left_out("capstone");
}

bool decoder__run(const struct decoder *decoder UNUSED, struct cursor bytes UNUSED,
		  u64 address UNUSED, decoded_vec *decoded UNUSED)
{
	return false;
}
