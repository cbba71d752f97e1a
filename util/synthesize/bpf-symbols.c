// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/bpf-symbols.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

/* The kernel allows a program 256 functions. */
#define MAX_FUNCTIONS 512

/* /proc/kallsyms has the same names, but takes 50 ms to get to them. */
static void synthesize_program(const struct record_maker *maker, int fd, u64_vec *code_starts)
{
	u64 starts[MAX_FUNCTIONS] = {};
	u32 sizes[MAX_FUNCTIONS] = {}, size = sizeof(struct bpf_prog_info);
	u8 tags[MAX_FUNCTIONS][BPF_TAG_SIZE] = {};
	struct bpf_func_info functions[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = {
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)tags,
		.nr_prog_tags = MAX_FUNCTIONS,
		.func_info = (uintptr_t)functions,
		.nr_func_info = MAX_FUNCTIONS,
		.func_info_rec_size = sizeof(*functions),
	};

	if (bpf_obj_get_info_by_fd(fd, &info, &size))
		return;

	struct btf *types = info.btf_id ? btf__load_from_kernel_by_id(info.btf_id) : NULL;

	for (u32 i = 0; i < min(info.nr_jited_ksyms, MAX_FUNCTIONS) && starts[i]; i++) {
		const struct btf_type *type = types && i < info.nr_func_info ?
						      btf__type_by_id(types, functions[i].type_id) :
						      NULL;
		const char *own = type ? btf__name_by_offset(types, type->name_off) :
				  i    ? "F" :
					 info.name;
		AUTO_BUF struct buf name = {};

		buf__puts(&name, "bpf_prog_");
		for (int byte = 0; byte < BPF_TAG_SIZE; byte++)
			buf__printf(&name, "%02x", i ? tags[i][byte] : info.tag[byte]);
		if (own && *own)
			buf__printf(&name, "_%s", own);
		vec__push(code_starts, starts[i]);
		ksymbol_record__encode(maker,
				       &(struct ksymbol_record){ starts[i], sizes[i],
								 PERF_RECORD_KSYMBOL_TYPE_BPF,
								 .name = buf__string(&name) });
	}
	btf__free(types);
}

void bpf_symbols__synthesize(const struct record_maker *maker, u64_vec *code_starts)
{
	for (u32 id = 0; bpf_prog_get_next_id(id, &id) == 0;) {
		AUTO_CLOSE int fd = bpf_prog_get_fd_by_id(id);

		if (fd >= 0)
			synthesize_program(maker, fd, code_starts);
	}
}
