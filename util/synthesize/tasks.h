/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes FORK, COMM and MMAP2 records from /proc, for processes that are already running. */
#pragma once

#include "data/records.h"

/* Covers its threads and executable mappings; with @data, its other readable mappings too. */
void tasks__synthesize_process(const struct record_maker *maker, int pid, bool data);
