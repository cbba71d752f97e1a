// SPDX-License-Identifier: GPL-2.0-or-later
/* The search among a jitdump's loads, against a plain scan of them. */
#include "binary/jitdump.h"

#include "unit.h"

struct load {
	u64 start, size, time, offset;
};

static void add_header(struct buf *file)
{
	buf__u32(file, 0x4a695444);
	buf__u32(file, 1);
	buf__u32(file, JITDUMP_HEADER_SIZE);
	buf__fill(file, 0, JITDUMP_HEADER_SIZE - file->len);
}

static void add_load(struct buf *file, struct load *load)
{
	buf__u32(file, 0);
	buf__u32(file, 56 + 2 + load->size);
	buf__u64(file, load->time);
	buf__fill(file, 0, 16);
	buf__u64(file, load->start);
	buf__u64(file, load->size);
	buf__u64(file, file->len);
	buf__add(file, "f", 2);
	load->offset = file->len;
	buf__fill(file, 0, load->size);
}

/* The latest by that time, else the first after it; the later in the file among equals. */
static const struct load *scan(const struct load *loads, size_t count, u64 time, u64 address)
{
	const struct load *before = NULL, *after = NULL;

	for (const struct load *load = loads; load < loads + count; load++) {
		if (address - load->start >= load->size)
			continue;
		if (load->time <= time && (!before || load->time >= before->time))
			before = load;
		if (load->time > time && (!after || load->time <= after->time))
			after = load;
	}
	return before ?: after;
}

TEST(finds_the_load_of_that_time)
{
	for (unsigned int seed = 0; seed < 200; seed++) {
		GUARD(jitdump__free) struct jitdump dump = {};
		AUTO_VEC raw_symbol_vec symbols = {};
		AUTO_BUF struct buf file = {};
		u64 random = seed;
		struct load loads[40];
		size_t count = seed % ARRAY_SIZE(loads);

		add_header(&file);
		for (size_t i = 0; i < count; i++) {
			loads[i] = (struct load){ 10 + next_random(&random) % 60,
						  1 + next_random(&random) % 30,
						  .time = 1 + next_random(&random) % 20 };
			add_load(&file, &loads[i]);
		}
		jitdump__parse(&dump, cursor__of(file.data, file.len), &symbols);
		for (u64 query = 0; query < 110 * 23ULL; query++) {
			u64 time = query / 110, address = query % 110, found = address;
			const struct load *load = scan(loads, count, time, address);

			assert_int_equal(jitdump__locate(&dump, time, &found), load != NULL);
			assert_int_equal(found,
					 load ? load->offset + address - load->start : address);
		}
	}
}

RUN_TESTS(T(finds_the_load_of_that_time))
