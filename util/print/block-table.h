/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of report --total-cycles: basic blocks, by the cycles that they took. */
#pragma once

#include "print/table-text.h"

/* Replays the session. Of the options it takes the limit, the separator and ->quiet. */
struct error *block_table__print(struct session *session, const struct table_text_options *options);
