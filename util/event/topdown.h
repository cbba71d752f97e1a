/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From Ice Lake on, Intel's topdown-* events exist only in a group that the event slots leads. */
#pragma once

#include "event/selection.h"

/* Gathers those of the @items of one -e that are in no group into one, at the place of the first.
 */
void topdown__group_items(const struct selection *selection, struct arena *arena,
			  string_vec *items);
