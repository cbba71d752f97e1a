/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a probe's BPF program that adds a call to the counts. */
#pragma once

#include "analysis/latency/maps.h"

/* The register with the address of the struct pending_call, and where its duration is. */
#define CALL RECORD_BASE
#define IN_CALL(member) ((int)offsetof(struct pending_call, member))
#define DURATION_SLOT (CALL_SLOT - 8)

#define INCREMENT(code, maps, member) \
	emit__increment(code, (maps)->counters, offsetof(struct pairing_counters, member))

/* Into register 1. */
void count_program__load_state(instruction_vec *code, const struct pairing_maps *maps);
/* The first takes all that is needed from CALL, which may then be released before the second. */
void count_program__set_key(instruction_vec *code, u32 function);
void count_program__count(instruction_vec *code, const struct pairing_maps *maps);
/* Counts CALL without a duration, in one of the buckets that follow the histogram's. */
void count_program__count_apart(instruction_vec *code, const struct pairing_maps *maps,
				u32 function, s32 bucket);
