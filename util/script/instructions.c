// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/instructions.h"

#include "arch/code.h"
#include "binary/image.h"
#include "io/log.h"
#include "resolve/source.h"

static struct error *decode(struct locations *locations, u32 id, struct decoded *decoded)
{
	const struct location *location = locations__resolve(locations, id);
	AUTO_CODE struct code code = { .skips_effects = true };
	struct image image;

	TRY(dso__image(location->dso, &locations->dsos->context, &image));

	const struct arch *arch = arch__of_machine(image.file->header.e_machine);
	u64 address = dso__link_address(location->dso, location->address) + image.shift;
	struct cursor bytes = { .overrun = true };

	if (!arch)
		return error__new("%s is neither x86 nor arm64 code", image.file->path);
	/* The code may end sooner. */
	for (size_t size = MAX_INSTRUCTION_SIZE; size && (bytes.overrun || !bytes.left); size--)
		bytes = elf_file__read(image.file, address, size);
	if (!bytes.overrun)
		code__decode(&code, arch, bytes, address);

	const struct instruction *first = code.all.items;

	if (!code.all.len || (first->flow == FLOW_UNKNOWN && first->size == 1))
		return NULL;
	decoded->size = min(first->size, bytes.left);
	decoded->always_branches =
		first->flow == FLOW_CALL || first->flow == FLOW_JUMP || first->flow == FLOW_RETURN;
	memcpy(decoded->bytes, bytes.next, decoded->size);
	return NULL;
}

struct decoded instructions__at(struct instructions *instructions, u32 location)
{
	struct locations *locations = &instructions->names->session->locations;
	const struct dso *dso = locations__dso(locations, location);
	u32 id;

	if (location >= instructions->by_location.len)
		vec__resize(&instructions->by_location, location + 1ULL);

	struct decoded *decoded = &instructions->by_location.items[location];

	if (decoded->is_known || !dso__has_code(dso))
		return *decoded;
	decoded->is_known = true;

	AUTO_ERROR struct error *err = decode(locations, location, decoded);

	if (err &&
	    intern__insert(&instructions->missing, dso->key.path, strlen(dso->key.path), &id))
		log__warn_error(error__prefix(take(err), "instructions are left out"));
	return *decoded;
}

void decoded__print_bytes(const struct decoded *code, struct buf *out)
{
	buf__puts(out, "insn:");
	for (size_t i = 0; i < code->size; i++)
		buf__printf(out, " %02x", code->bytes[i]);
}

void instructions__free(struct instructions *instructions)
{
	vec__free(&instructions->by_location);
	intern__free(&instructions->missing);
}

static u32 read_file(struct source_lines *sources, struct source_line line)
{
	struct source_dirs dirs = { .root = sources->locations->dsos->context.paths.root };
	AUTO_FREE char *key = xasprintf("%s\n%s", line.comp_dir ?: "", line.file);
	u32 id;

	if (intern__insert(&sources->paths, key, strlen(key), &id))
		log__warn_error(error__prefix(source_file__read(vec__push(&sources->files, {}),
								line.file, line.comp_dir, dirs),
					      "source lines are left out"));
	return id;
}

/* Tabs are the only control codes that are kept. */
static void add_source_text(struct buf *out, const char *text)
{
	for (size_t length;; text += length + 1) {
		buf__escape(out, text, length = strcspn(text, "\t"));
		if (!text[length])
			return;
		buf__putc(out, '\t');
	}
}

void source_lines__print(struct source_lines *sources, s32 tid, u32 location, struct buf *out)
{
	struct source_line line = locations__source(sources->locations, location);

	if (!line.file || !line.line)
		return;

	u32 file = read_file(sources, line);
	const string_vec *lines = &sources->files.items[file].lines;
	u64 place = (u64)file << 32 | line.line;

	if (line.line > lines->len || hashmap__get(&sources->last, tid) == place)
		return;
	hashmap__set(&sources->last, tid, place);
	buf__printf(out, "|%-8u ", line.line);
	add_source_text(out, lines->items[line.line - 1]);
	buf__putc(out, '\n');
}

void source_lines__free(struct source_lines *sources)
{
	vec__for_each(file, &sources->files)
		source_file__free(file);
	vec__free(&sources->files);
	intern__free(&sources->paths);
	hashmap__free(&sources->last);
}
