/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which guest and vCPU a counter was in, when a guest's recording has been merged into its host's.
 * It starts zeroed.
 */
#pragma once

#include "script/fields.h"

struct guest_ids {
	struct hashmap by_id; /* the hypervisor's pid, above the vCPU */
};

/* Learns from a RECORD_ID_INDEX. */
void guest_ids__read(struct guest_ids *guests, struct cursor body);
/* Appends machine_pid and vcpu, if @fields has them and the record is a guest's. */
void guest_ids__print(const struct guest_ids *guests, const struct record *record, u64 fields,
		      struct buf *out);
void guest_ids__free(struct guest_ids *guests);
