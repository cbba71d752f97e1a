// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/map-walk.h"

#include <bpf/bpf.h>
#include <errno.h>

#define ELEMENT BPF_REG_6 /* the key and then the value, which the kernel copies in and out */

static void copy_words(instruction_vec *code, u8 to, int offset, u8 from, u32 size)
{
	for (int at = 0; at < (int)size; at += 8) {
		emit__load(code, 8, BPF_REG_1, from, at);
		emit__store(code, 8, to, offset + at, BPF_REG_1);
	}
}

struct error *map_taker__load(struct map_taker *taker, int_vec *owned)
{
	AUTO_VEC instruction_vec code = {};
	int key_slot = -(int)taker->key_size;

	emit__set_sum(&code, ELEMENT, BPF_REG_1, 0);
	copy_words(&code, FRAME_POINTER, key_slot, ELEMENT, taker->key_size);
	emit__call_on_key(&code, BPF_FUNC_map_lookup_elem, taker->map, key_slot);

	size_t exists = emit__jump_if(&code, BPF_REG_0, BPF_JNE, 0);

	emit__return(&code, false);
	emit__patch_jump(&code, exists);
	copy_words(&code, ELEMENT, (int)taker->key_size, BPF_REG_0, taker->value_size);
	emit__call_on_key(&code, BPF_FUNC_map_delete_elem, taker->map, key_slot);

	size_t is_deleted = emit__jump_if(&code, BPF_REG_0, BPF_JEQ, 0);

	emit__return(&code, false);
	emit__patch_jump(&code, is_deleted);
	emit__return(&code, true);
	return bpf__load_program("kperf_take", BPF_PROG_TYPE_SYSCALL, BPF_F_SLEEPABLE, &code, owned,
				 &taker->program);
}

struct error *map_taker__take_all(const struct map_taker *taker,
				  void (*visit)(void *context, const void *key, const void *value),
				  void *context)
{
	u32 size = taker->key_size + taker->value_size;
	AUTO_FREE u8 *element = xcalloc(1, size), *next = xcalloc(1, taker->key_size);

	for (int result = bpf_map_get_next_key(taker->map, NULL, next); result != -ENOENT;) {
		struct bpf_test_run_opts run = { sizeof(run), .ctx_in = element,
						 .ctx_size_in = size };

		if (result)
			return error__system("cannot read a BPF map");
		memcpy(element, next, taker->key_size);
		result = bpf_map_get_next_key(taker->map, element, next);
		if (bpf_prog_test_run_opts(taker->program, &run))
			return error__system("cannot read a BPF map");
		if (!run.retval)
			return error__new("cannot take an element out of a BPF map");
		visit(context, element, element + taker->key_size);
	}
	return NULL;
}

bool bpf__map_has_more_than(int map, u32 key_size, u64 count)
{
	AUTO_FREE u8 *key = xcalloc(1, key_size);

	for (u64 seen = 0; seen <= count; seen++)
		if (bpf_map_get_next_key(map, seen ? key : NULL, key))
			return false;
	return true;
}
