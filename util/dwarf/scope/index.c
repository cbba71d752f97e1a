// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/index.h"

#include "base/hashmap.h"
#include "base/text.h"

#define SUMMED_FROM offsetof(struct index_header, fingerprint)

static u64 checksum(struct cursor block)
{
	u64 lanes[4] = { 1, 2, 3, 4 }; /* the CPU works on them side by side */

	cursor__bytes(&block, SUMMED_FROM);
	while (block.left >= sizeof(lanes)) {
		const u64 *words = cursor__bytes(&block, sizeof(lanes));

		lanes[0] = hash__u64(lanes[0] ^ words[0]);
		lanes[1] = hash__u64(lanes[1] ^ words[1]);
		lanes[2] = hash__u64(lanes[2] ^ words[2]);
		lanes[3] = hash__u64(lanes[3] ^ words[3]);
	}
	return hash__bytes(lanes, sizeof(lanes)) ^ hash__bytes(block.next, block.left);
}

void name_index__set_checksum(struct buf *block)
{
	u64 sum = checksum(cursor__of(block->data, block->len));

	memcpy(block->data + offsetof(struct index_header, checksum), &sum, sizeof(sum));
}

bool name_index__open(struct name_index *index, struct cursor block, u64 fingerprint)
{
	struct index_header *header = &index->header;
	struct cursor at = block;

	cursor__copy(&at, header, sizeof(*header));
	index->units = (const void *)cursor__take_array(&at, header->unit_count, sizeof(u64)).next;
	index->instances = (const void *)cursor__take_array(&at, header->instance_count,
							    sizeof(struct instance))
				   .next;
	index->functions = (const void *)cursor__take_array(&at, header->function_count,
							    sizeof(struct indexed_function))
				   .next;
	index->names = cursor__bytes(&at, header->names_size);
	if (at.overrun || at.left || header->magic != INDEX_MAGIC ||
	    header->fingerprint != fingerprint || header->checksum != checksum(block) ||
	    !header->names_size || index->names[header->names_size - 1])
		return false;
	name_index__for_each(function, index)
		if (function->name >= header->names_size ||
		    !(function->count | function->dropped) ||
		    (u64)function->first + function->count + function->dropped >
			    header->instance_count)
			return false;
	for (u64 i = 0; i < header->instance_count; i++)
		if (index->instances[i].unit >= header->unit_count)
			return false;
	return true;
}

u32 name_index__hash_file(const char *path)
{
	const char *base = path__base(path);

	return hash__bytes(base, strlen(base));
}
