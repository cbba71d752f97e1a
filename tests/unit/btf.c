// SPDX-License-Identifier: GPL-2.0-or-later
/* BTF as only older tools write it. */
#include "unit.h"

#include <bpf/btf.h>

#include "probe/target/btf.h"

TEST(a_bit_field_may_be_described_by_its_integer_type)
{
	struct btf *btf = btf__new_empty();
	int narrow = btf__add_int(btf, "int", 4, 0), holder = btf__add_struct(btf, "holder", 8);
	struct kernel_types types = { .own = btf };
	AUTO_VEC variable_vec parameters = {};
	AUTO_VEC member_vec members = {};
	struct type result;

	assert_int_equal(btf__add_field(btf, "bits", narrow, 32, 0), 0);
	assert_true(btf__add_func(btf, "f", BTF_FUNC_GLOBAL, btf__add_func_proto(btf, holder)) > 0);
	/* Five bits, from the third on. */
	*(u32 *)(btf__type_by_id(btf, narrow) + 1) = 2 << 16 | 5;
	assert_true(kernel_types__function(&types, "f", &parameters, &result));
	result.reader->members(&result, &members);
	assert_int_equal(members.len, 1);
	assert_int_equal(members.items->bit_offset, 34);
	assert_int_equal(members.items->bit_size, 5);
	kernel_types__free(&types);
}

RUN_TESTS(T(a_bit_field_may_be_described_by_its_integer_type))
