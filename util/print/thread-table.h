/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of report -T. */
#pragma once

#include "replay/thread-counts.h"

/* It has a column for each event, or if it @is_raw a line for each thread and event. */
struct error *thread_table__print(const struct thread_counts *counts,
				  const struct event_list *events, bool is_raw);
