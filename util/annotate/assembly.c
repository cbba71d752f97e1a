// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate/assembly.h"

#include "base/pool.h"
#include "binary/image.h"
#include "elf/relocations.h"
#include "resolve/source.h"

#define MNEMONIC_WIDTH 6
#define LEAST_PARALLEL_SIZE 256
/* Well above the largest functions that generators write. */
#define MAX_FUNCTION_SIZE (16 << 20)

struct reader {
	struct resolver *resolver;
	struct locations *locations;
	struct dso *dso;
	struct image image;
	u64 to_location; /* added to an address in the image */
	relocation_vec relocations, slots;
	size_t next_relocation;
	struct buf text;
};

static u32 locate(struct reader *reader, u64 address)
{
	if (reader->image.has_runtime_addresses)
		return resolver__locate(reader->resolver, PERF_RECORD_MISC_KERNEL, address);
	return locations__in(reader->locations, reader->dso, address + reader->to_location);
}

/* Appends "ADDRESS <NAME+OFFSET>". Data need not lie in a file, so it is no location. */
static void name_address(struct reader *reader, u64 address)
{
	struct dso *dso = reader->dso;
	u64 own = address - reader->image.shift;

	if (reader->image.has_runtime_addresses) {
		dso = locations__resolve(reader->locations, locate(reader, address))->dso;
		own = dso__link_address(dso, address);
	}

	const struct symbol *symbol = symbol_table__find(&dso->symbols, own);

	buf__hex(&reader->text, address, 0);
	if (!symbol)
		return;
	buf__puts(&reader->text, " <");
	buf__puts(&reader->text, locations__display_name(reader->locations, dso, symbol->name));
	if (own != symbol->start) {
		buf__puts(&reader->text, "+0x");
		buf__hex(&reader->text, own - symbol->start, 0);
	}
	buf__putc(&reader->text, '>');
}

/*
 * Applies a module's relocations to the instruction. Returns the name of an undefined symbol, or
 * NULL.
 */
static const char *relocate(struct reader *reader, struct instruction *in)
{
	const char *name = NULL;
	u64 end = in->address + in->size;

	for (; reader->next_relocation < reader->relocations.len; reader->next_relocation++) {
		const struct relocation *relocation =
			&reader->relocations.items[reader->next_relocation];

		if (relocation->address >= end)
			break;
		name = relocation->name;
		*(in->target ? &in->target : &in->reference) =
			relocation->value +
			(relocation->is_relative ? end - relocation->address : 0);
	}
	return name;
}

static bool goes_through_slot(const struct instruction *in)
{
	return in->reference && (in->flow == FLOW_CALL || in->flow == FLOW_JUMP);
}

/* Code that is built without a PLT, as all Rust is, calls through GOT slots. */
static void read_slots(struct reader *reader, const struct code *code)
{
	u64 first = UINT64_MAX, last = 0;

	vec__for_each(in, &code->all) {
		if (goes_through_slot(in)) {
			first = min(first, in->reference);
			last = max(last, in->reference);
		}
	}
	if (last)
		relocations__read(reader->image.file, first, last - first + 1, &reader->slots);
}

/* A slot that has a symbol is a function pointer variable, not a GOT entry. */
static const struct relocation *find_slot(const struct reader *reader, const struct instruction *in)
{
	if (!goes_through_slot(in) || symbol_table__find(&reader->dso->symbols, in->reference))
		return NULL;
	return relocations__at(&reader->slots, in->reference);
}

static u32 format_instruction(struct reader *reader, struct instruction in)
{
	struct buf *text = &reader->text;
	bool is_direct = in.target;
	const char *external = relocate(reader, &in), *last = strrchr(in.operands, ' ');
	const struct relocation *slot = find_slot(reader, &in);

	if (slot) {
		external = slot->name;
		in.target = slot->value;
	}
	text->len = 0;
	buf__puts(text, in.mnemonic);
	buf__fill(text, ' ',
		  *in.operands ? MNEMONIC_WIDTH + 1 - min(text->len, MNEMONIC_WIDTH) : 0);
	/* A direct target is the last operand, and gives way to its name. */
	buf__add(text, in.operands,
		 !is_direct ? strlen(in.operands) :
		 last	    ? (size_t)(last + 1 - in.operands) :
			      0);
	if (!is_direct && (in.reference || external))
		buf__puts(text, "        # ");
	if (external)
		buf__printf(text, "<%s>",
			    locations__display_name(reader->locations, reader->dso, external));
	else if (is_direct || in.reference)
		name_address(reader, is_direct || slot ? in.target : in.reference);
	return (is_direct || slot) && !external ? locate(reader, in.target) : NO_LOCATION;
}

/* A constant that is moved into a register is taken for an address only if something is there. */
static void drop_constant(const struct reader *reader, struct instruction *in)
{
	u64 own = in->reference - reader->image.shift;

	if (!strstr(in->operands, "%rip") &&
	    (reader->image.file->header.e_type != ET_EXEC ||
	     !symbol_table__find(&reader->dso->symbols, own)) &&
	    *in->operands == '$')
		in->reference = 0;
}

struct decode_job {
	struct code *code;
	const struct arch *arch;
	struct cursor bytes;
	u64 start;
	struct locations *locations;
	u32 id;
};

/* Decoding takes about as long as loading the debug information, which is needed next. */
static void decode_or_load(void *context, size_t job)
{
	const struct decode_job *work = context;

	if (job) {
		code__decode(work->code, work->arch, work->bytes, work->start);
	} else {
		locations__source(work->locations, work->id);
		locations__frames(work->locations, work->id);
	}
}

struct error *assembly__read(struct assembly *assembly, struct resolver *resolver, u32 id)
{
	struct locations *locations = resolver->locations;
	struct location location = *locations__resolve(locations, id);
	struct reader reader = { resolver, locations, .dso = location.dso };
	u64 size = location.symbol->end - location.symbol->start;
	AUTO_CODE struct code code = { .skips_effects = true };

	TRY(dso__image(location.dso, &locations->dsos->context, &reader.image));

	const struct elf_file *file = reader.image.file;
	const struct arch *arch = arch__of_machine(file->header.e_machine);
	u64 start = location.symbol->start + reader.image.shift;
	struct cursor bytes = elf_file__read(file, start, size);

	if (!arch)
		return error__new("%s is neither x86-64 nor arm64 code", file->path);
	if (size > MAX_FUNCTION_SIZE)
		return error__new("%s is larger than the limit of %d MiB for a function",
				  location.name, MAX_FUNCTION_SIZE >> 20);
	if (bytes.overrun || !bytes.left)
		return error__new("%s does not hold the code of %s", file->path, location.name);
	pool__for_each(2, size >= LEAST_PARALLEL_SIZE ? 2 : 1, decode_or_load,
		       &(struct decode_job){ &code, arch, bytes, start, locations, id });
	if (!code.all.len)
		return error__new("cannot decode %s", location.name);
	reader.to_location = location.address - location.offset - start;
	if (file->header.e_type == ET_REL)
		relocations__read(file, start, size, &reader.relocations);
	else if (!dso__in_kernel(location.dso))
		read_slots(&reader, &code);
	vec__for_each(in, &code.all) {
		drop_constant(&reader, in);

		u32 target = format_instruction(&reader, *in);

		vec__push(
			&assembly->lines,
			{ in->address,
			  locations__in(locations, location.dso, in->address + reader.to_location),
			  in->size, target,
			  arena__copy(&assembly->arena, reader.text.data, reader.text.len) });
	}
	vec__free(&reader.relocations);
	vec__free(&reader.slots);
	buf__free(&reader.text);
	return NULL;
}

void assembly__free(struct assembly *assembly)
{
	vec__free(&assembly->lines);
	arena__free(&assembly->arena);
}
