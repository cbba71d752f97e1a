// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/memory-layout.h"

#include "io/file.h"
#include "sys/cpus.h"

#define SYSTEM_DIR "/sys/devices/system/"
#define VERSION 1
#define WORD_BITS 64

/* A node is its number, its number of blocks twice, and a bit for each block. */
static void encode_node(int node, struct buf *feature)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	AUTO_VEC VEC(u64) words = {};
	const char *number;
	u64 block;

	error__free(file__list_directory(arena__printf(&arena, SYSTEM_DIR "node/node%d", node),
					 &arena, &names));
	vec__for_each(name, &names) {
		if (!skip_prefix(*name, "memory", &number) || !text__to_u64(number, &block))
			continue;
		while (block / WORD_BITS >= words.len)
			vec__push(&words, 0);
		words.items[block / WORD_BITS] |= 1ULL << block % WORD_BITS;
	}
	buf__u64(feature, node);
	buf__u64(feature, words.len * WORD_BITS);
	buf__u64(feature, words.len * WORD_BITS);
	buf__add(feature, words.items, words.len * sizeof(u64));
}

void memory_layout__encode_sysfs(struct buf *feature)
{
	AUTO_FREE char *block_size = file__read_text(SYSTEM_DIR "memory/block_size_bytes");
	AUTO_FREE char *online = file__read_text(SYSTEM_DIR "node/online");
	AUTO_VEC int_vec nodes = {};

	if (!block_size || !online || failed(cpus__parse(online, &nodes)))
		return;
	buf__u64(feature, VERSION);
	buf__u64(feature, strtoull(block_size, NULL, 16));
	buf__u64(feature, nodes.len);
	vec__for_each(node, &nodes)
		encode_node(*node, feature);
}

int memory_layout__find_node(struct cursor feature, u64 address)
{
	u64 version = cursor__u64(&feature), block_size = cursor__u64(&feature);

	if (version != VERSION || !block_size)
		return -1;
	for (u64 left = cursor__u64(&feature); left && !feature.overrun; left--) {
		u64 node = cursor__u64(&feature), block = address / block_size;

		cursor__u64(&feature);

		u64 bits = cursor__u64(&feature);
		struct cursor words =
			cursor__take_array(&feature, bits / WORD_BITS + !!(bits % WORD_BITS), 8);

		cursor__take_array(&words, block / WORD_BITS, 8);
		if (block < bits && node <= UINT16_MAX &&
		    cursor__u64(&words) >> block % WORD_BITS & 1)
			return (int)node;
	}
	return -1;
}
