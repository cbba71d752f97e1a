/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes PERF_RECORD_KSYMBOL for the BPF programs that were loaded before the recording. */
#pragma once

#include "data/records.h"

/* Appends their addresses. Without the privilege to see those, it synthesizes nothing. */
void bpf_symbols__synthesize(const struct record_maker *maker, u64_vec *code_starts);
