// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/deflate.h"

#include <endian.h>

#define WINDOW 32768
#define MIN_MATCH 5
#define MAX_MATCH 257 /* 258 would need a symbol of its own */
#define MAX_CODE_BITS 15
#define END_OF_BLOCK 256
#define LITERAL_SYMBOLS 286
#define DISTANCE_SYMBOLS 30
#define MAX_HEADER_SIZE 256

/*
 * A token is a byte or a match. Its lowest bits have the byte, or 256 and the length less 3. Above
 * those are the symbol of the distance and the rest of it. So no branch is needed to write one.
 */
#define TOKEN_KINDS 512
#define TOKEN_DISTANCE_SHIFT 9
#define TOKEN_REST_SHIFT 14
#define NO_DISTANCE DISTANCE_SYMBOLS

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

static struct symbol_with_rest split_kind(u32 kind)
{
	if (kind < 256)
		return (struct symbol_with_rest){ .symbol = kind };

	struct symbol_with_rest parts = split(kind - 256, 2);

	parts.symbol += END_OF_BLOCK + 1;
	return parts;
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

static inline u32 byte_token(u8 byte)
{
	return byte | NO_DISTANCE << TOKEN_DISTANCE_SHIFT;
}

static inline u32 match_token(u32 length, u32 distance)
{
	struct symbol_with_rest parts = split(distance - 1, 1);

	return (256 + length - 3) | parts.symbol << TOKEN_DISTANCE_SHIFT |
	       parts.rest << TOKEN_REST_SHIFT;
}

static inline u32 token__distance_symbol(u32 token)
{
	return token % (1 << TOKEN_REST_SHIFT) >> TOKEN_DISTANCE_SHIFT;
}

static void find_tokens(struct deflater *deflater, const u8 *in, u32 size)
{
	u32 at = 0;

	memset(deflater->latest, 0, sizeof(deflater->latest));
	vec__reserve(&deflater->tokens, size);

	u32 *next = deflater->tokens.items;

	while (size - at >= sizeof(u64)) {
		u32 *latest = &deflater->latest[hash_start(in + at)], earlier = *latest;

		*latest = at;
		if (((u32)load_word(in + at) != (u32)load_word(in + earlier)) |
		    (at - earlier - 1 >= WINDOW)) {
			*next++ = byte_token(in[at++]);
			continue;
		}

		u32 length = common_length(in + at, in + earlier, min(size - at, MAX_MATCH));

		*next++ = match_token(length, at - earlier);
		at += length;
	}
	while (at < size)
		*next++ = byte_token(in[at++]);
	deflater->tokens.len = next - deflater->tokens.items;
}

static void count_symbols(const u32_vec *tokens, struct code *literals, struct code *distances)
{
	u32 kinds[TOKEN_KINDS] = {};

	/* The count for NO_DISTANCE is spread, or each byte would wait for the one before it. */
	for (const u32 *token = tokens->items, *end = token + tokens->len; token < end; token++) {
		u32 kind = *token % TOKEN_KINDS;

		kinds[kind]++;
		distances->counts[token__distance_symbol(*token) + (kind < 256 ? kind : 0)]++;
	}
	for (u32 kind = 0; kind < TOKEN_KINDS; kind++)
		literals->counts[split_kind(kind).symbol] += kinds[kind];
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
	u64 weights[2 * LITERAL_SYMBOLS] = {};
	u16 parents[2 * LITERAL_SYMBOLS] = {}, depths[2 * LITERAL_SYMBOLS] = {};
	u32 root = 2 * count - 2;

	for (u32 i = 0; i < count; i++)
		weights[i] = (leaves[i] >> 16 >> shift) + 1;
	for (u32 leaf = 0, node = count, made = count; made <= root; made++) {
		for (int child = 0; child < 2; child++) {
			bool takes_leaf =
				leaf < count && (node == made || weights[leaf] <= weights[node]);
			u32 taken = takes_leaf ? leaf++ : node++;

			weights[made] += weights[taken];
			parents[taken] = made;
		}
	}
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

static inline void put_tokens(struct bit_writer *writer, const u32_vec *tokens,
			      const struct code *literals, const struct code *distances)
{
	struct {
		u32 bits, size;
	} kinds[TOKEN_KINDS];
	u8 distance_sizes[NO_DISTANCE + 1] = {};

	for (u32 kind = 0; kind < TOKEN_KINDS; kind++) {
		struct symbol_with_rest parts = split_kind(kind);
		u32 size = literals->sizes[parts.symbol];

		kinds[kind].bits = literals->bits[parts.symbol] | parts.rest << size;
		kinds[kind].size = size + parts.rest_size;
	}
	for (u32 symbol = 0; symbol < DISTANCE_SYMBOLS; symbol++)
		distance_sizes[symbol] = distances->sizes[symbol] + max(symbol / 2, 1) - 1;
	for (const u32 *at = tokens->items, *end = at + tokens->len; at < end; at++) {
		u32 token = *at, kind = token % TOKEN_KINDS, symbol = token__distance_symbol(token);
		u64 distance = distances->bits[symbol] |
			       token >> TOKEN_REST_SHIFT << distances->sizes[symbol];

		put_bits(writer, kinds[kind].bits | distance << kinds[kind].size,
			 kinds[kind].size + distance_sizes[symbol]);
	}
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

	if (!in->len)
		return;

	/* No byte takes more than two. */
	struct bit_writer writer = { .next = (u8 *)buf__reserve(out,
								2 * in->len + MAX_HEADER_SIZE) };

	find_tokens(deflater, (const u8 *)in->data, in->len);
	count_symbols(&deflater->tokens, &literals, &distances);
	build_code(&literals, LITERAL_SYMBOLS);
	build_code(&distances, DISTANCE_SYMBOLS);
	put_header(&writer, &literals, &distances);
	put_tokens(&writer, &deflater->tokens, &literals, &distances);
	put_bits(&writer, literals.bits[END_OF_BLOCK], literals.sizes[END_OF_BLOCK]);
	/* An empty stored block ends at a whole byte. */
	put_bits(&writer, 0, 3);
	put_bits(&writer, 0, -writer.count % 8);
	put_bits(&writer, 0xffff0000, 32);
	out->len = (char *)writer.next - out->data;
}

void deflater__free(struct deflater *deflater)
{
	vec__free(&deflater->tokens);
}
