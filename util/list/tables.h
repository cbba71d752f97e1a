/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a lister the events and metrics of the CPU maker's tables. */
#pragma once

#include "list/lister.h"

/* It reads them only if something of theirs could be wanted. */
struct error *lister__add_tables(struct lister *lister);
