// SPDX-License-Identifier: GPL-2.0-or-later
/* Recordings store digests: changing how one is made changes their format. */
#include "elf/digest.h"

#include <endian.h>

#include "base/hashmap.h"
#include "base/text.h"

#define BLOCK_SIZE ((size_t)4096)
#define LARGEST_WHOLE_SECTION (1 << 20)
#define SAMPLED_BLOCKS 64

static u64 mix(u64 hash, u64 value)
{
	return hash__u64(hash ^ value) + 1;
}

/* Unlike hash__bytes(), this is the same in either byte order, and keeps four multipliers busy. */
static void hash_wide(const u8 *bytes, size_t size, u64 hash[2])
{
	u64 lanes[4] = { 1, 2, 3, 4 }, words[4];

	hash[0] = hash[1] = size;
	for (; size >= sizeof(words); size -= sizeof(words), bytes += sizeof(words)) {
		memcpy(words, bytes, sizeof(words));
		for (size_t i = 0; i < ARRAY_SIZE(lanes); i++)
			lanes[i] = mix(lanes[i], le64toh(words[i]));
	}
	memset(words, 0, sizeof(words));
	if (size)
		memcpy(words, bytes, size);
	for (size_t i = 0; i < ARRAY_SIZE(lanes); i++) {
		lanes[i] = mix(lanes[i], le64toh(words[i]));
		hash[0] = mix(hash[0], lanes[i]);
		hash[1] = mix(hash[1], __builtin_bswap64(lanes[i]));
	}
}

static u64 hash_block(const u8 *bytes, size_t size)
{
	u64 hash[2];

	hash_wide(bytes, size, hash);
	return hash[0];
}

struct build_id elf_file__id_of_contents(const struct elf_file *file)
{
	u64 hash[2];

	hash_wide(file->bytes.next, file->bytes.left, hash);
	return build_id__of_contents(hash);
}

static u64 hash_contents(struct cursor bytes)
{
	u64 hash = bytes.left;

	if (bytes.left <= LARGEST_WHOLE_SECTION)
		return hash_block(bytes.next, bytes.left);
	for (u64 i = 0; i < SAMPLED_BLOCKS; i++)
		hash = mix(hash, hash_block(bytes.next + (bytes.left - BLOCK_SIZE) * i /
								 (SAMPLED_BLOCKS - 1),
					    BLOCK_SIZE));
	return hash;
}

static u64 tag_hash(u64 hash, bool is_alternate)
{
	return hash ? ((hash | 2) & ~1ULL) | is_alternate : 0;
}

/* Gives a hash of each function and variable. Stripping the DWARF drops other symbols. */
static void hash_symbols(const struct elf_file *file, u64_vec *hashes)
{
	GElf_Shdr header;
	Elf_Scn *table = elf_file__find_section(file, ".symtab", &header);
	Elf_Data *data = table && header.sh_type == SHT_SYMTAB ? elf_getdata(table, NULL) : NULL;
	struct cursor names = data ? elf_file__section_at(file, header.sh_link) : (struct cursor){};
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *name = cursor__string_at(names, symbol.st_name);

		/* patchelf moves the notes and the dynamic section, and their symbols with them. */
		if (name && symbol.st_shndx != SHN_UNDEF &&
		    (type == STT_FUNC || type == STT_OBJECT))
			vec__push(hashes, mix(hash_block((const u8 *)name, strlen(name)),
					      type == STT_FUNC || (symbol.st_size && *name != '_') ?
						      symbol.st_value :
						      0));
	}
}

static void add_sections(const struct elf_file *file, u64 *parts)
{
	bool is_repacked = false;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_file__section_name(file, elf_ndxscn(section)) ?: "";
		struct cursor bytes = elf_file__section_at(file, elf_ndxscn(section));

		if (header.sh_flags & SHF_EXECINSTR && header.sh_size) {
			parts[DIGEST_LAYOUT] += mix(mix(0, header.sh_addr), header.sh_size);
			parts[DIGEST_CODE] += bytes.left ? hash_contents(bytes) : 0;
			if (bytes.left && file->segments.len)
				parts[DIGEST_OFFSETS] +=
					mix(mix(0, header.sh_addr), header.sh_offset);
		} else if (streq(name, ".debug_info") || streq(name, ".debug_line") ||
			   streq(name, ".debug_str")) {
			parts[DIGEST_DWARF] += hash_contents(bytes);
			is_repacked |= !!(header.sh_flags & SHF_COMPRESSED);
		} else if (streq(name, ".gnu_debuglink") && bytes.left >= sizeof(u32)) {
			parts[DIGEST_DEBUG_LINK] =
				hash_block(bytes.next + bytes.left - sizeof(u32), sizeof(u32));
		}
		is_repacked |= streq(name, ".gnu_debugaltlink");
	}
	for (size_t i = 0; i < DIGEST_PARTS; i++)
		parts[i] = tag_hash(parts[i], i == DIGEST_DWARF && is_repacked);
	if (!elf_file__has_dwarf(file))
		parts[DIGEST_DWARF] = 0;
}

/* For a file without section headers. */
static u64 hash_segments(const struct elf_file *file)
{
	u64 hash = 0;

	vec__for_each(segment, &file->segments)
		if (segment->executable && segment->file_size)
			hash += mix(segment->offset,
				    hash_contents(cursor__slice(file->bytes, segment->offset,
								segment->file_size)));
	return tag_hash(hash, true);
}

static u64 sum(const u64_vec *hashes)
{
	u64 total = 0;

	vec__for_each(hash, hashes)
		total += *hash;
	return tag_hash(total, false);
}

static struct digest without_symbols(const struct elf_file *file)
{
	struct digest digest = {};

	add_sections(file, digest.parts);
	if (!digest.parts[DIGEST_LAYOUT])
		digest.parts[DIGEST_CODE] = hash_segments(file);
	return digest;
}

struct digest elf_file__digest(const struct elf_file *file)
{
	struct digest digest = without_symbols(file);
	AUTO_VEC u64_vec symbols = {};

	hash_symbols(file, &symbols);
	digest.parts[DIGEST_SYMBOLS] = sum(&symbols);
	return digest;
}

static bool includes(const u64_vec *all, const u64_vec *some)
{
	AUTO_HASHMAP struct hashmap set = {};

	vec__for_each(hash, all)
		hashmap__set(&set, *hash, true);
	vec__for_each(hash, some)
		if (!hashmap__get(&set, *hash))
			return false;
	return true;
}

/* A copy may have been stripped of just some symbols, such as the local ones. */
static bool symbols_conflict(const struct elf_file *a, const struct elf_file *b)
{
	AUTO_VEC u64_vec first = {}, second = {};

	hash_symbols(a, &first);
	hash_symbols(b, &second);
	return sum(&first) != sum(&second) &&
	       !(first.len < second.len ? includes(&second, &first) : includes(&first, &second));
}

bool known_binary__conflicts(const struct known_binary *known, const struct elf_file *file,
			     bool same_offsets)
{
	bool has_symbols = known->file && elf_file__has_symtab(known->file);

	if (known->file == file || (!known->file && !digest__is_known(&known->recorded)))
		return false;

	struct digest theirs = has_symbols || !known->recorded.parts[DIGEST_SYMBOLS] ?
				       without_symbols(file) :
				       elf_file__digest(file);
	struct digest ours = known->file ? without_symbols(known->file) : (struct digest){};

	if (!same_offsets)
		theirs.parts[DIGEST_OFFSETS] = 0;
	return digest__conflicts(&known->recorded, &theirs) || digest__conflicts(&ours, &theirs) ||
	       (has_symbols && elf_file__has_symtab(file) && symbols_conflict(known->file, file));
}
