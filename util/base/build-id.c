// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/build-id.h"

#include <elf.h>
#include <endian.h>

#include "base/hashmap.h"

static const u8 contents_magic[] = { 'K', 'P', 'C', '1' };

struct build_id build_id__of(const void *bytes, size_t size)
{
	struct build_id id = { .size = min(size, BUILD_ID_MAX) };

	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id_text build_id__format(const struct build_id *id)
{
	struct build_id_text hex = {};

	for (size_t i = 0; i < id->size; i++) {
		hex.text[i * 2] = "0123456789abcdef"[id->bytes[i] >> 4];
		hex.text[i * 2 + 1] = "0123456789abcdef"[id->bytes[i] & 15];
	}
	return hex;
}

u64 build_id__hash(const struct build_id *id)
{
	return hash__bytes(id->bytes, min(id->size, BUILD_ID_RECORDED_MAX));
}

bool build_id__parse(const char *hex, struct build_id *id)
{
	size_t digits = strspn(hex, "0123456789abcdef");

	if (!digits || hex[digits] || digits % 2 || digits / 2 > BUILD_ID_MAX)
		return false;
	*id = (struct build_id){ .size = digits / 2 };
	for (size_t i = 0; i < digits; i++)
		id->bytes[i / 2] =
			id->bytes[i / 2] << 4 | (hex[i] - (hex[i] > '9' ? 'a' - 10 : '0'));
	return true;
}

bool build_id__is_known(const struct build_id *id)
{
	for (size_t i = 0; i < id->size; i++)
		if (id->bytes[i])
			return true;
	return false;
}

struct build_id build_id__of_contents(const u64 hash[2])
{
	u64 stored[] = { htole64(hash[0]), htole64(hash[1]) };
	struct build_id id = build_id__of(stored, sizeof(stored));

	memcpy(id.bytes + id.size, contents_magic, sizeof(contents_magic));
	id.size = BUILD_ID_RECORDED_MAX;
	return id;
}

bool build_id__is_of_contents(const struct build_id *id)
{
	return id->size == BUILD_ID_RECORDED_MAX &&
	       !memcmp(id->bytes + id->size - sizeof(contents_magic), contents_magic,
		       sizeof(contents_magic));
}

bool build_id__matches(const struct build_id *recorded, const struct build_id *actual)
{
	/* The bytes past a build-id's size are zero, which is also how old recordings pad it. */
	return actual->size &&
	       (recorded->size == actual->size || recorded->size == BUILD_ID_RECORDED_MAX) &&
	       memcmp(recorded->bytes, actual->bytes, recorded->size) == 0;
}

bool build_id__from_notes(struct cursor notes, struct build_id *id)
{
	while (notes.left) {
		u64 name_size = cursor__u32(&notes), size = cursor__u32(&notes);
		u32 type = cursor__u32(&notes);
		const char *name = cursor__bytes(&notes, ALIGN_UP(name_size, 4));
		const void *bytes = cursor__bytes(&notes, size);

		if (notes.overrun)
			break;
		if (type == NT_GNU_BUILD_ID && size && name_size == 4 && !memcmp(name, "GNU", 4)) {
			*id = build_id__of(bytes, size);
			return true;
		}
		cursor__bytes(&notes, -size % 4);
	}
	return false;
}
