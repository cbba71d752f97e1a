// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/frame-record.h"

#define INSTRUCTION_SIZE 4
/* In instructions. */
#define BACKWARD_REACH 32
#define FORWARD_REACH 1024
#define MAX_TARGETS 32

enum action {
	OTHER,
	STORES_RECORD,
	LINKS_RECORD,
	LOADS_RECORD,
	CHANGES_REGISTERS, /* x29 or x30, in any other way, as far as can be told */
	RETURNS,
	JUMPS,
	MAY_JUMP,
	ENDS_PATH,
};

static const struct encoding {
	u32 mask, value;
	enum action action;
	u8 offset_bits; /* of a jump's distance */
} encodings[] = {
	{ 0xfe407fff, 0xa8007bfd, STORES_RECORD, 0 },	  /* stp x29, x30, [sp...] */
	{ 0xffe00fff, 0xf8000ffe, STORES_RECORD, 0 },	  /* str x30, [sp, #-N]! */
	{ 0xfe407fff, 0xa8407bfd, LOADS_RECORD, 0 },	  /* ldp x29, x30, [sp...] */
	{ 0xbf8003ff, 0x910003fd, LINKS_RECORD, 0 },	  /* add or sub x29, sp, #N */
	{ 0xffffffff, 0xd65f03c0, RETURNS, 0 },		  /* ret */
	{ 0xfffffbff, 0xd65f0bff, RETURNS, 0 },		  /* retaa, retab */
	{ 0xfc000000, 0x94000000, CHANGES_REGISTERS, 0 }, /* bl */
	{ 0xfeff0000, 0xd63f0000, CHANGES_REGISTERS, 0 }, /* blr, also with authentication */
	{ 0xfc000000, 0x14000000, JUMPS, 26 },		  /* b */
	{ 0xff000000, 0x54000000, MAY_JUMP, 19 },	  /* b.cond */
	{ 0x7e000000, 0x34000000, MAY_JUMP, 19 },	  /* cbz, cbnz */
	{ 0x7e000000, 0x36000000, MAY_JUMP, 14 },	  /* tbz, tbnz */
	{ 0xfe000000, 0xd6000000, ENDS_PATH, 0 },	  /* br, and other returns */
	{ 0xffe0001f, 0xd4200000, ENDS_PATH, 0 },	  /* brk */
	{ 0xffff0000, 0x00000000, ENDS_PATH, 0 },	  /* udf, and what lies outside the code */
	{ 0x3ac00000, 0x38000000, OTHER, 0 },		  /* the store of one register */
	{ 0x3a400000, 0x28000000, OTHER, 0 },		  /* and of two */
	{ 0x3e407c00, 0x28407400, CHANGES_REGISTERS, 0 }, /* ldp, with x29 second */
	{ 0x3e407c00, 0x28407800, CHANGES_REGISTERS, 0 }, /* or x30 */
	{ 0x0000001f, 0x0000001d, CHANGES_REGISTERS, 0 }, /* x29 where most have their result */
	{ 0x0000001f, 0x0000001e, CHANGES_REGISTERS, 0 }, /* or x30 */
	{ 0x00000000, 0x00000000, OTHER, 0 },
};

static enum action decode(struct cursor code, u64 offset, u64 *target)
{
	struct cursor bytes = cursor__slice(code, offset, INSTRUCTION_SIZE);
	const struct encoding *found = encodings;
	u32 word = cursor__u32(&bytes);

	while ((word & found->mask) != found->value)
		found++;
	if (found->offset_bits) {
		u32 shift = found->action == JUMPS ? 0 : 5, unused = 32 - found->offset_bits;
		s64 distance = (s32)(word >> shift << unused) >> unused;

		*target = offset + distance * INSTRUCTION_SIZE;
	}
	return found->action;
}

struct targets {
	u64 offsets[MAX_TARGETS];
	size_t count;
};

static void add_target(struct targets *targets, u64 offset)
{
	for (size_t i = 0; i < targets->count; i++)
		if (targets->offsets[i] == offset)
			return;
	if (targets->count < MAX_TARGETS)
		targets->offsets[targets->count++] = offset;
}

/* Whether some path reaches a return or a prologue with both registers as they are now. */
static bool keeps_registers(struct cursor code, u64 start)
{
	struct targets targets = { { start }, 1 };
	size_t budget = FORWARD_REACH;

	for (size_t i = 0; i < targets.count; i++) {
		for (u64 at = targets.offsets[i], target = 0; budget; at += INSTRUCTION_SIZE) {
			enum action action = decode(code, at, &target);

			budget--;
			if (action == JUMPS || action == MAY_JUMP)
				add_target(&targets, target);
			if (action == JUMPS || action == ENDS_PATH)
				break;
			if (action != OTHER && action != MAY_JUMP)
				return action == RETURNS || action == STORES_RECORD;
		}
	}
	return false;
}

/* An instruction has the same state on every path to it, so the one that falls into it will do. */
static enum frame_record last_change(struct cursor code, u64 offset)
{
	for (u64 back = 1, target; back <= BACKWARD_REACH; back++) {
		switch (decode(code, offset - back * INSTRUCTION_SIZE, &target)) {
		case OTHER:
		case MAY_JUMP:
			continue;
		case STORES_RECORD:
			return FRAME_RECORD_STORED;
		case LINKS_RECORD:
			return FRAME_RECORD_LINKED;
		case LOADS_RECORD:
			return FRAME_RECORD_ABSENT;
		default:
			return FRAME_RECORD_UNKNOWN;
		}
	}
	return FRAME_RECORD_UNKNOWN;
}

enum frame_record frame_record__state(struct cursor code, u64 offset)
{
	offset -= offset % INSTRUCTION_SIZE;
	return keeps_registers(code, offset) ? FRAME_RECORD_ABSENT : last_change(code, offset);
}
