// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/guest-ids.h"

#define ENTRY_SIZE 32 /* an id, its index, CPU and thread */

/* The pids and vCPUs are an optional second table. */
void guest_ids__read(struct guest_ids *guests, struct cursor body)
{
	struct cursor entries = cursor__take_array(&body, cursor__u64(&body), ENTRY_SIZE);

	while (entries.left) {
		struct cursor entry = cursor__take(&entries, ENTRY_SIZE);
		u32 pid = cursor__u64(&body), vcpu = cursor__u64(&body);

		if (pid && !body.overrun)
			hashmap__set(&guests->by_id, cursor__u64(&entry), (u64)pid << 32 | vcpu);
	}
}

void guest_ids__print(const struct guest_ids *guests, const struct record *record, u64 fields,
		      struct buf *out)
{
	u64 guest = hashmap__get(&guests->by_id, record->id);

	if (guest && fields & FIELD_MACHINE_PID)
		buf__printf(out, "VM:%5d ", (s32)(guest >> 32));
	if (guest && fields & FIELD_VCPU)
		buf__printf(out, "VCPU:%03d ", (s32)guest);
}

void guest_ids__free(struct guest_ids *guests)
{
	hashmap__free(&guests->by_id);
}
