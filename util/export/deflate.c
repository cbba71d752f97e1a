// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/deflate.h"

#include <endian.h>

#define WINDOW 32768
#define MIN_MATCH 4
#define MAX_MATCH 257 /* 258 would need a symbol of its own */
#define MAX_CODE_BITS 15
#define END_OF_BLOCK 256
#define LITERAL_SYMBOLS 286
#define DISTANCE_SYMBOLS 30
#define MAX_HEADER_SIZE 256

struct code {
	u32 counts[LITERAL_SYMBOLS];
	u16 bits[LITERAL_SYMBOLS];
	u8 sizes[LITERAL_SYMBOLS];
};

/* A length or a distance is a symbol for its highest bits, and then the rest as they are. */
struct symbol_with_rest {
	u32 symbol, rest, rest_size;
};

struct bit_writer {
	u8 *next;
	u64 bits;
	u32 count; /* below 8 between two calls */
};

static inline u64 load_word(const u8 *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

static inline struct symbol_with_rest split(u32 value, u32 kept_bits)
{
	u32 size = 31 - __builtin_clz(value | 1 << kept_bits) - kept_bits;

	return (struct symbol_with_rest){ (size << kept_bits) + (value >> size),
					  value & ((1 << size) - 1), size };
}

static inline struct symbol_with_rest split_length(u32 length)
{
	struct symbol_with_rest parts = split(length - 3, 2);

	parts.symbol += END_OF_BLOCK + 1;
	return parts;
}

static inline struct symbol_with_rest split_distance(u32 distance)
{
	return split(distance - 1, 1);
}

/* Reads whole words, none of which may pass @limit bytes. */
static inline u32 common_length(const u8 *a, const u8 *b, size_t limit)
{
	u32 length = 0;

	for (; length + sizeof(u64) <= limit; length += sizeof(u64)) {
		u64 difference = load_word(a + length) ^ load_word(b + length);

		if (difference)
			return length + __builtin_ctzll(difference) / 8;
	}
	return length;
}

static inline u32 hash_start(const u8 *bytes)
{
	return (load_word(bytes) << (64 - 8 * MIN_MATCH)) * 0x9e3779b97f4a7c15 >>
	       (64 - DEFLATE_HASH_BITS);
}

/* The last match has no length. */
static void find_matches(struct deflater *deflater, const u8 *in, u32 size, struct code *literals,
			 struct code *distances)
{
	u32 start = 0, at = 0;

	memset(deflater->latest, 0, sizeof(deflater->latest));
	deflater->matches.len = 0;
	while (size - at >= sizeof(u64)) {
		u32 *latest = &deflater->latest[hash_start(in + at)], distance = at - *latest;

		*latest = at;
		if (distance - 1 >= WINDOW ||
		    (u32)load_word(in + at) != (u32)load_word(in + at - distance)) {
			literals->counts[in[at++]]++;
			continue;
		}

		u32 length = common_length(in + at, in + at - distance, min(size - at, MAX_MATCH));

		vec__push(&deflater->matches, { at - start, length, distance });
		literals->counts[split_length(length).symbol]++;
		distances->counts[split_distance(distance).symbol]++;
		start = at += length;
	}
	vec__push(&deflater->matches, { .literals = size - start });
	while (at < size)
		literals->counts[in[at++]]++;
}

static int compare_words(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

/*
 * Huffman's tree, with each count cut by @shift bits. @leaves are in ascending order, and so are
 * the nodes as they are made. Returns false if a code is too long.
 */
static bool size_codes(struct code *code, const u64 *leaves, u32 count, u32 shift)
{
	u64 weights[2 * LITERAL_SYMBOLS];
	u16 parents[2 * LITERAL_SYMBOLS], depths[2 * LITERAL_SYMBOLS];
	u32 root = 2 * count - 2;

	for (u32 i = 0; i < count; i++)
		weights[i] = (leaves[i] >> 16 >> shift) + 1;
	for (u32 leaf = 0, node = count, made = count; made <= root; made++) {
		weights[made] = 0;
		for (int child = 0; child < 2; child++) {
			bool takes_leaf =
				leaf < count && (node == made || weights[leaf] <= weights[node]);
			u32 taken = takes_leaf ? leaf++ : node++;

			weights[made] += weights[taken];
			parents[taken] = made;
		}
	}
	depths[root] = 0;
	for (u32 i = root; i--;) {
		depths[i] = depths[parents[i]] + 1;
		if (depths[i] > MAX_CODE_BITS)
			return false;
		if (i < count)
			code->sizes[(u16)leaves[i]] = depths[i];
	}
	return true;
}

static u32 reverse_bits(u32 value, u32 size)
{
	u32 reversed = 0;

	for (; size--; value >>= 1)
		reversed = reversed << 1 | (value & 1);
	return reversed;
}

/* The first two symbols always get a code, since readers refuse a tree that is not complete. */
static void build_code(struct code *code, u32 symbols)
{
	u64 leaves[LITERAL_SYMBOLS];
	u32 count = 0, next = 0;

	for (u32 symbol = 0; symbol < symbols; symbol++)
		if (code->counts[symbol] || symbol < 2)
			leaves[count++] = (u64)code->counts[symbol] << 16 | symbol;
	qsort(leaves, count, sizeof(*leaves), compare_words);
	for (u32 shift = 0; !size_codes(code, leaves, count, shift);)
		shift++;
	for (u32 size = 1; size <= MAX_CODE_BITS; size++, next *= 2)
		for (u32 symbol = 0; symbol < symbols; symbol++)
			if (code->sizes[symbol] == size)
				code->bits[symbol] = reverse_bits(next++, size);
}

/* Takes at most 56 bits, and writes a whole word. */
static inline void put_bits(struct bit_writer *writer, u64 bits, u32 count)
{
	writer->bits |= bits << writer->count;
	writer->count += count;
	memcpy(writer->next, &(u64){ htole64(writer->bits) }, sizeof(u64));
	writer->next += writer->count / 8;
	writer->bits >>= writer->count & ~7;
	writer->count %= 8;
}

static inline void put_symbol(struct bit_writer *writer, const struct code *code,
			      struct symbol_with_rest parts)
{
	u32 size = code->sizes[parts.symbol];

	put_bits(writer, code->bits[parts.symbol] | (u64)parts.rest << size,
		 size + parts.rest_size);
}

/* The size of each code takes four bits; the three symbols that repeat a size are not used. */
static inline void put_header(struct bit_writer *writer, const struct code *literals,
			      const struct code *distances)
{
	put_bits(writer, 2 << 1, 3); /* not the last block, and with codes of its own */
	put_bits(writer, LITERAL_SYMBOLS - 257, 5);
	put_bits(writer, DISTANCE_SYMBOLS - 1, 5);
	put_bits(writer, 19 - 4, 4);
	for (int i = 0; i < 19; i++)
		put_bits(writer, i < 3 ? 0 : 4, 3);
	for (int i = 0; i < LITERAL_SYMBOLS; i++)
		put_bits(writer, reverse_bits(literals->sizes[i], 4), 4);
	for (int i = 0; i < DISTANCE_SYMBOLS; i++)
		put_bits(writer, reverse_bits(distances->sizes[i], 4), 4);
}

void deflater__add(struct deflater *deflater, const struct buf *in, struct buf *out)
{
	struct code literals = { .counts[END_OF_BLOCK] = 1 }, distances = {};
	const u8 *next = (const u8 *)in->data;

	if (!in->len)
		return;

	/* No byte takes more than two. */
	struct bit_writer writer = { .next = (u8 *)buf__reserve(out,
								2 * in->len + MAX_HEADER_SIZE) };

	find_matches(deflater, next, in->len, &literals, &distances);
	build_code(&literals, LITERAL_SYMBOLS);
	build_code(&distances, DISTANCE_SYMBOLS);
	put_header(&writer, &literals, &distances);
	for (const struct deflate_match *match = deflater->matches.items;; match++) {
		for (const u8 *end = next + match->literals; next < end; next++)
			put_bits(&writer, literals.bits[*next], literals.sizes[*next]);
		if (!match->length)
			break;
		put_symbol(&writer, &literals, split_length(match->length));
		put_symbol(&writer, &distances, split_distance(match->distance));
		next += match->length;
	}
	put_bits(&writer, literals.bits[END_OF_BLOCK], literals.sizes[END_OF_BLOCK]);
	/* An empty stored block ends at a whole byte. */
	put_bits(&writer, 0, 3);
	put_bits(&writer, 0, -writer.count % 8);
	put_bits(&writer, 0xffff0000, 32);
	out->len = (char *)writer.next - out->data;
}

void deflater__free(struct deflater *deflater)
{
	vec__free(&deflater->matches);
}
