// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/sdt-probes.h"

#include <ctype.h>
#include <unistd.h>

#include "arch/operand.h"
#include "cache/local-search.h"
#include "elf/best-symbols.h"
#include "elf/sdt.h"
#include "probe-fields/probe-field.h"

#define NAME_MAX_LENGTH 56 /* the kernel's 63, less room for a number */

struct reader {
	const struct elf_file *binary;
	const char *path;
	const struct arch *arch;
	struct probe_file *probes;
	bool has_symbols;
	raw_symbol_vec symbols;
	struct elf_file *symbol_file;
};

/* The address of the one variable that has this name, or 0. */
static u64 find_variable(struct reader *reader, const char *name)
{
	u64 address = 0;

	if (!reader->has_symbols) {
		AUTO_SEARCH struct search search = { .path = reader->path,
						     .id = reader->binary->build_id,
						     .binary = reader->binary };

		if (!elf_file__has_symtab(reader->binary))
			reader->symbol_file = search__find_local(&search, NEED_SYMBOLS);
		best_symbols__read(reader->binary, &reader->symbol_file, &reader->symbols);
		reader->has_symbols = true;
	}
	vec__for_each(symbol, &reader->symbols) {
		if (!streq(symbol->name, name))
			continue;
		if (address && address != symbol->address)
			return 0;
		address = symbol->address;
	}
	return address;
}

/* Returns why the operand cannot be fetched, or NULL. */
static const char *add_operand(struct reader *reader, const struct sdt_note *note, const char *text,
			       int number, struct buf *out)
{
	char *rest;
	long size = strtol(text, &rest, 10);
	struct place place;
	u64 variable = 0;

	bool is_float = starts_with(rest, "f@");

	rest += is_float;
	size = is_float ? labs(size) : size;
	if (is_float && size != 4 && size != 8)
		return "it is floating-point, but neither float nor double";
	/* The oldest notes give no size. */
	if (*rest != '@')
		size = reader->arch ? reader->arch->word_size : 0;
	if (!operand__parse(reader->arch, *rest == '@' ? rest + 1 : text, &reader->probes->arena,
			    &place) ||
	    size < -8 || size > 8 || __builtin_popcountl(labs(size)) != 1)
		return "the kernel has no way to fetch it";
	if (labs(size) > reader->arch->word_size && place.base == BASE_REGISTER && !place.in_memory)
		return "it is in two registers, and the note names only one";
	if (place.base == BASE_SYMBOL && !(variable = find_variable(reader, place.symbol)))
		return "its symbol is stripped or has a namesake";

	AUTO_FREE char *address = xasprintf(
		"@+%" PRId64, (s64)(variable - note->address + note->offset + place.offset));

	buf__printf(out, " arg%d", number);
	if (is_float || (place.shift && size < 0))
		buf__printf(out, "__%c%ld", is_float ? TAG_FLOAT : TAG_SIGNED, labs(size) * 8);
	buf__putc(out, '=');
	place__format(&place, reader->arch, address, false, out);
	if (place.shift)
		buf__printf(out, ":b8@%u/16", place.shift);
	else
		buf__printf(out, ":%c%ld", is_float ? 'x' : size < 0 ? 's' : 'u', labs(size) * 8);
	return NULL;
}

/* Spaces separate operands, but arm64 also has one inside its brackets. */
static size_t operand_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (depth > 0 || text[length] != ' '); length++)
		depth += !!strchr("[(", text[length]) - !!strchr("])", text[length]);
	return length;
}

static const char *tracefs_name(struct arena *arena, const char *prefix, const char *name)
{
	char *copy =
		arena__printf(arena, "%s%s%s",
			      !*prefix && (!*name || isdigit((u8)*name)) ? "_" : "", prefix, name);

	for (char *c = copy; *c; c++)
		*c = isalnum((u8)*c) ? *c : '_';
	copy[strnlen(copy, NAME_MAX_LENGTH)] = '\0';
	return copy;
}

/*
 * The kernel increments a semaphore in the first writable mapping of its page, which may be the
 * wrong one.
 */
static bool is_mapped_twice(const struct elf_file *binary, u64 offset)
{
	u64 page = getpagesize();

	vec__for_each(segment, &binary->segments)
		if (segment->writable && offset >= segment->offset + segment->file_size &&
		    offset < ALIGN_UP(segment->offset + segment->file_size, page))
			return true;
	return false;
}

static void add_site(struct reader *reader, const struct sdt_note *note)
{
	struct arena *arena = &reader->probes->arena;
	const char *group = tracefs_name(arena, "sdt_", note->provider),
		   *event = tracefs_name(arena, "", note->name);
	struct cached_probe *probe = probe_file__get(
		reader->probes, true, arena__printf(arena, "%s:%s=%s", group, event, event));
	AUTO_BUF struct buf line = {};
	int number = 1;

	buf__printf(&line, "p:%s/%s %s:%#" PRIx64, group, event, reader->path, note->offset);
	if (note->semaphore_offset)
		buf__printf(&line, "(%#" PRIx64 ")", note->semaphore_offset);
	if (note->semaphore_offset && !probe->definitions.len &&
	    is_mapped_twice(reader->binary, note->semaphore_offset))
		vec__push(
			&probe->warnings,
			arena__printf(
				arena,
				"%s:%s fires only in processes that are already running: the page "
				"of its semaphore is mapped twice. Link with -Wl,-z,separate-loadable-segments.",
				group, event));
	for (const char *rest = note->operands; *(rest += strspn(rest, " ")); number++) {
		const char *text = arena__copy(arena, rest, operand_length(rest));
		const char *reason =
			streq(text, ":") ? NULL : add_operand(reader, note, text, number, &line);

		if (reason)
			vec__push(&probe->warnings,
				  arena__printf(arena,
						"%s:%s at %#" PRIx64
						" goes without arg%d, which is '%s': %s",
						group, event, note->offset, number, text, reason));
		rest += strlen(text);
	}
	vec__push(&probe->definitions, arena__copy(arena, line.data, line.len));
}

void sdt_probes__read(const struct elf_file *binary, const char *path, struct probe_file *probes)
{
	struct reader reader = { binary, path, arch__of_machine(binary->header.e_machine),
				 .probes = probes };
	AUTO_VEC sdt_note_vec notes = {};

	sdt__read_notes(binary, &notes);
	vec__for_each(note, &notes)
		add_site(&reader, note);
	vec__free(&reader.symbols);
	elf_file__close(reader.symbol_file);
}
