// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/load.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "io/log.h"
#include "sys/kernel.h"

#define LOG_SIZE (16 << 20)
#define ELEMENTS_PER_READ 256

struct error *bpf__check_library(void)
{
	return NULL;
}

u32 bpf__possible_cpus(void)
{
	return max(libbpf_num_possible_cpus(), 1);
}

struct error *bpf__create_map(struct map_shape shape, int_vec *owned, int *fd)
{
	struct bpf_map_create_opts options = { sizeof(options), .inner_map_fd = shape.inner,
					       .map_flags = shape.flags };

	*fd = bpf_map_create(shape.type, shape.name, shape.key_size, shape.value_size,
			     shape.entries, &options);
	if (*fd < 0)
		return error__system("cannot create a BPF map");
	vec__push(owned, *fd);
	return NULL;
}

/*
 * Since Linux 6.13 a probe's program has one stack for each CPU in place of the task's. A uprobe's
 * program can be preempted, and then finds there what another thread's hit has left. A program
 * with a tail call is exempt, even if the verifier then drops the call as dead code.
 */
void bpf__keep_task_stack(instruction_vec *code)
{
	if (!kernel__is_at_least("6.13"))
		return;
	emit__set(code, BPF_REG_0, 0);

	size_t always = emit__jump_if(code, BPF_REG_0, BPF_JEQ, 0);

	emit__call(code, BPF_FUNC_tail_call);
	emit__patch_jump(code, always);
}

struct error *bpf__load_program(const char *name, enum bpf_prog_type type, u32 flags,
				const instruction_vec *code, int_vec *owned, int *fd)
{
	AUTO_FREE char *log = log__is_verbose() ? xcalloc(LOG_SIZE, 1) : NULL;
	struct bpf_prog_load_opts options = { sizeof(options), .prog_flags = flags,
					      .log_size = log ? LOG_SIZE : 0, .log_buf = log };
	AUTO_VEC instruction_vec whole = {};

	if (type == BPF_PROG_TYPE_KPROBE)
		bpf__keep_task_stack(&whole);
	vec__for_each(instruction, code)
		vec__push(&whole, *instruction);
	*fd = bpf_prog_load(type, name, "GPL", whole.items, whole.len, &options);

	struct error *err = *fd < 0 ? error__system("cannot load a BPF program") : NULL;

	if (!err)
		vec__push(owned, *fd);
	else if (log)
		log__debug("%s", log);
	return err;
}

struct error *bpf__attach_raw_tracepoint(const char *name, int program, int_vec *owned)
{
	int link = bpf_raw_tracepoint_open(name, program);

	if (link < 0)
		return error__system("cannot attach a BPF program to %s", name);
	vec__push(owned, link);
	return NULL;
}

u64 bpf__count_misses(int program)
{
	struct bpf_prog_info info = {};

	bpf_obj_get_info_by_fd(program, &info, &(u32){ sizeof(info) });
	return info.recursion_misses;
}

bool bpf__get_element(int map, const void *key, void *value)
{
	return !bpf_map_lookup_elem(map, key, value);
}

bool bpf__set_element(int map, const void *key, const void *value)
{
	return !bpf_map_update_elem(map, key, value, BPF_ANY);
}

bool bpf__delete_element(int map, const void *key)
{
	return !bpf_map_delete_elem(map, key);
}

struct error *bpf__read_map(int fd, bool empties,
			    void (*visit)(void *context, const void *key, const void *value),
			    void *context)
{
	struct bpf_map_info map = {};
	u64 position;

	if (bpf_obj_get_info_by_fd(fd, &map, &(u32){ sizeof(map) }))
		return error__system("cannot read a BPF map");

	AUTO_FREE u8 *keys = xcalloc(ELEMENTS_PER_READ, map.key_size);
	AUTO_FREE u8 *values = xcalloc(ELEMENTS_PER_READ, map.value_size);

	for (u64 *from = NULL;; from = &position) {
		u32 count = ELEMENTS_PER_READ;
		int result = (empties ? bpf_map_lookup_and_delete_batch : bpf_map_lookup_batch)(
			fd, from, &position, keys, values, &count, NULL);

		if (result && errno != ENOENT)
			return error__system("cannot read a BPF map");
		for (size_t i = 0; i < count; i++)
			visit(context, keys + i * map.key_size, values + i * map.value_size);
		if (result)
			return NULL;
	}
}
