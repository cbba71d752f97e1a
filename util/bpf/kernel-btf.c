// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/kernel-btf.h"

#include <bpf/btf.h>

#include "base/text.h"

struct error *kernel_btf__open(struct btf **btf)
{
	*btf = btf__parse_raw("/sys/kernel/btf/vmlinux");
	return *btf ? NULL :
		      error__append(error__system("cannot read the kernel's BTF"),
				    ". It needs CONFIG_DEBUG_INFO_BTF.");
}

void kernel_btf__close(struct btf *btf)
{
	btf__free(btf);
}

int kernel_btf__variable(const struct btf *btf, const char *name)
{
	return btf__find_by_name_kind(btf, name, BTF_KIND_VAR);
}

static int offset_in(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		int inner = member->name_off ?
				    -1 :
				    offset_in(btf, btf__type_by_id(btf, member->type), name);

		if (inner >= 0 || streq(btf__name_by_offset(btf, member->name_off), name))
			return (int)btf_member_bit_offset(type, i) / 8 + max(inner, 0);
	}
	return -1;
}

int kernel_btf__offset_of(const struct btf *btf, const char *structure, const char *member)
{
	int id = btf__find_by_name_kind(btf, structure, BTF_KIND_STRUCT);

	return id > 0 ? offset_in(btf, btf__type_by_id(btf, id), member) : -1;
}
