// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/count-program.h"

#define COUNT_KEY_SLOT (DURATION_SLOT - (int)sizeof(struct count_key))
#define SUM_SLOT (COUNT_KEY_SLOT - (int)sizeof(struct duration_sum))
#define IN_COUNT_KEY(member) (COUNT_KEY_SLOT + (int)offsetof(struct count_key, member))

void count_program__load_state(instruction_vec *code, const struct pairing_maps *maps)
{
	emit__set_map_value(code, BPF_REG_1, maps->state, 0);
	emit__load(code, 4, BPF_REG_1, BPF_REG_1, 0);
}

/* Leaves the sum for COUNT_KEY_SLOT in register 0, which is 0 if there is no room. */
static void find_sum(instruction_vec *code, int map)
{
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, map, COUNT_KEY_SLOT);

	size_t exists = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__clear(code, FRAME_POINTER, SUM_SLOT, sizeof(struct duration_sum));
	emit__set_sum(code, BPF_REG_3, FRAME_POINTER, SUM_SLOT);
	emit__set(code, BPF_REG_4, BPF_NOEXIST);
	emit__call_on_key(code, BPF_FUNC_map_update_elem, map, COUNT_KEY_SLOT);
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, map, COUNT_KEY_SLOT);
	emit__patch_jump(code, exists);
}

/* Two CPUs may race for the maximum, but only with durations of one bucket. */
static void add_to_sum(instruction_vec *code)
{
	emit__set(code, BPF_REG_1, 1);
	emit__atomic_add(code, BPF_REG_0, offsetof(struct duration_sum, calls), BPF_REG_1);
	emit__load(code, 8, BPF_REG_1, FRAME_POINTER, DURATION_SLOT);
	emit__atomic_add(code, BPF_REG_0, offsetof(struct duration_sum, total), BPF_REG_1);
	emit__load(code, 8, BPF_REG_2, BPF_REG_0, offsetof(struct duration_sum, max));

	size_t is_less = emit__jump_if_register(code, BPF_REG_1, BPF_JLE, BPF_REG_2);

	emit__store(code, 8, BPF_REG_0, offsetof(struct duration_sum, max), BPF_REG_1);
	emit__patch_jump(code, is_less);
}

void count_program__count(instruction_vec *code, const struct pairing_maps *maps)
{
	count_program__load_state(code, maps);

	size_t uses_second = emit__jump_if(code, BPF_REG_1, BPF_JEQ, 2);

	find_sum(code, maps->counts[0]);

	size_t has_looked = emit__jump(code);

	emit__patch_jump(code, uses_second);
	find_sum(code, maps->counts[1]);
	emit__patch_jump(code, has_looked);

	size_t has_room = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	INCREMENT(code, maps, uncounted);

	size_t is_done = emit__jump(code);

	emit__patch_jump(code, has_room);
	add_to_sum(code);
	emit__patch_jump(code, is_done);
}

static void set_group(instruction_vec *code, u32 function)
{
	emit__store_constant(code, 4, FRAME_POINTER, IN_COUNT_KEY(function), (s32)function);
	for (int at = 0; at < SIDE_COUNT * 8; at += 8) {
		emit__load(code, 8, BPF_REG_1, CALL, IN_CALL(hashes) + at);
		emit__store(code, 8, FRAME_POINTER, IN_COUNT_KEY(hashes) + at, BPF_REG_1);
	}
}

void count_program__count_apart(instruction_vec *code, const struct pairing_maps *maps,
				u32 function, s32 bucket)
{
	set_group(code, function);
	emit__store_constant(code, 4, FRAME_POINTER, IN_COUNT_KEY(bucket), bucket);
	emit__store_constant(code, 8, FRAME_POINTER, DURATION_SLOT, 0);
	count_program__count(code, maps);
}

/* As histogram__bucket_of(), by a binary search. */
static void set_bucket(instruction_vec *code)
{
	const u8 rest = BPF_REG_1, shift = BPF_REG_2, limit = BPF_REG_3;

	emit__load(code, 8, rest, FRAME_POINTER, DURATION_SLOT);
	emit__set(code, shift, 0);
	for (int bits = 32; bits; bits /= 2) {
		emit__set(code, limit, 1ULL << (bits + BUCKET_BITS));

		size_t fits = emit__jump_if_register(code, rest, BPF_JLT, limit);

		emit__alu(code, BPF_RSH, rest, bits);
		emit__alu(code, BPF_ADD, shift, bits);
		emit__patch_jump(code, fits);
	}
	emit__alu(code, BPF_LSH, shift, BUCKET_BITS);
	emit__alu_register(code, BPF_ADD, rest, shift);
	emit__store(code, 4, FRAME_POINTER, IN_COUNT_KEY(bucket), rest);
}

void count_program__set_key(instruction_vec *code, u32 function)
{
	set_group(code, function);
	set_bucket(code);
}
