// SPDX-License-Identifier: GPL-2.0-or-later
/* Build-ids as text, in notes and in recordings. */
#include "unit.h"

#include <elf.h>

#include "base/buf.h"
#include "base/build-id.h"

TEST(hex_goes_there_and_back)
{
	const char *bad[] = { "", "abc", "0g", "../ab" };
	struct build_id id;

	assert_true(build_id__parse("00ff9a", &id));
	assert_int_equal(id.size, 3);
	assert_string_equal(build_id__hex(&id), "00ff9a");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(build_id__parse(bad[i], &id));
}

TEST(a_recorded_id_may_be_cut_or_padded)
{
	const char bytes[32] = "0123456789abcdef";
	struct build_id recorded = build_id__of(bytes, 20), none = {};
	struct build_id longer = build_id__of(bytes, 32), shorter = build_id__of(bytes, 16);
	struct build_id prefix = build_id__of(bytes, 8);

	assert_true(build_id__matches(&recorded, &longer));
	assert_true(build_id__matches(&recorded, &shorter));
	assert_false(build_id__matches(&recorded, &prefix));
	assert_false(build_id__matches(&prefix, &recorded));
	assert_false(build_id__matches(&none, &none));
}

static void add_note(struct buf *notes, const char *owner, const char *contents)
{
	buf__u32(notes, 4);
	buf__u32(notes, strlen(contents));
	buf__u32(notes, NT_GNU_BUILD_ID);
	buf__add(notes, owner, 4);
	buf__puts(notes, contents);
	buf__fill(notes, 0, -notes->len % 4);
}

TEST(only_a_whole_gnu_note_counts)
{
	AUTO_BUF struct buf notes = {};
	struct build_id id;

	add_note(&notes, "Xen", "other");
	add_note(&notes, "GNU", "\x01\x02\x03\x04");
	assert_true(build_id__from_notes(cursor__of(notes.data, notes.len), &id));
	assert_string_equal(build_id__hex(&id), "01020304");
	for (size_t size = 0; size < notes.len; size++)
		assert_false(build_id__from_notes(cursor__of(notes.data, size), &id));
}

RUN_TESTS(T(hex_goes_there_and_back), T(a_recorded_id_may_be_cut_or_padded),
	  T(only_a_whole_gnu_note_counts))
