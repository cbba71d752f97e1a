// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate/assembly.h"

#include "base/pool.h"
#include "binary/image.h"
#include "binary/jit-code.h"
#include "elf/relocations.h"
#include "resolve/source.h"

#define MNEMONIC_WIDTH 6
#define X86_BYTES_WIDTH 24
#define LEAST_PARALLEL_SIZE 256
/* Well above the largest functions that generators write. */
#define MAX_FUNCTION_SIZE (16 << 20)

struct reader {
	struct resolver *resolver;
	struct locations *locations;
	const struct annotation_options *options;
	struct dso *dso;
	struct image image;	   /* zeroed for generated code */
	struct jit_code generated; /* zeroed for other code */
	const struct arch *arch;
	struct cursor bytes; /* of the function */
	u64 start;	     /* its address in the image, or where it was generated */
	u64 to_location;     /* added to such an address */
	relocation_vec relocations, slots;
	size_t next_relocation;
	struct hashmap jump_targets;
	struct buf text;
};

static void reader__free(struct reader *reader)
{
	vec__free(&reader->relocations);
	vec__free(&reader->slots);
	hashmap__free(&reader->jump_targets);
	buf__free(&reader->generated.bytes);
	buf__free(&reader->text);
}

static bool is_inside(const struct reader *reader, u64 address)
{
	return address - reader->start < reader->bytes.left;
}

static u32 locate_own(struct reader *reader, u64 address)
{
	return locations__in(reader->locations, reader->dso, address + reader->to_location);
}

static u32 locate(struct reader *reader, u64 address)
{
	/* The resolver no longer has the mappings of a recording that is closed. */
	if (reader->image.has_runtime_addresses && !reader->dso->context)
		return resolver__locate(reader->resolver, PERF_RECORD_MISC_KERNEL, address);
	if (!reader->generated.load || is_inside(reader, address))
		return locate_own(reader, address);
	return jitdump__locate(&reader->dso->jitdump, reader->generated.load->time, &address) ?
		       locations__in(reader->locations, reader->dso, address) :
		       NO_LOCATION;
}

/* Data need not lie in a file, so it is no location. */
static const struct symbol *find_symbol(struct reader *reader, u64 address, u64 *offset)
{
	if (reader->image.has_runtime_addresses || reader->generated.load) {
		u32 id = locate(reader, address);
		const struct location *location =
			id == NO_LOCATION ? NULL : locations__resolve(reader->locations, id);

		*offset = location ? location->offset : 0;
		return location ? location->symbol : NULL;
	}

	u64 own = address - reader->image.shift;
	const struct symbol *symbol = symbol_table__find(&reader->dso->symbols, own);

	*offset = symbol ? own - symbol->start : 0;
	return symbol;
}

/* Appends "ADDRESS <NAME+OFFSET>", or in the compact layout "NAME+OFFSET". */
static void name_address(struct reader *reader, u64 address)
{
	bool compact = reader->options->compact;
	u64 offset;
	const struct symbol *symbol = find_symbol(reader, address, &offset);

	if (!symbol || !compact)
		buf__hex(&reader->text, address, 0);
	if (!symbol)
		return;
	buf__puts(&reader->text, compact ? "" : " <");
	buf__puts(&reader->text,
		  locations__display_name(reader->locations, reader->dso, symbol->name));
	if (offset) {
		buf__puts(&reader->text, "+0x");
		buf__hex(&reader->text, offset, 0);
	}
	buf__puts(&reader->text, compact ? "" : ">");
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

/* As objdump has them: bytes for x86, and words for arm64. */
static void add_raw_bytes(struct reader *reader, const struct instruction *in)
{
	struct cursor bytes = reader->bytes;
	struct buf *text = &reader->text;

	cursor__bytes(&bytes, in->address - reader->start);
	if (!arch__is_x86(reader->arch) && in->size == sizeof(u32)) {
		bytes.swap = __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__;
		buf__printf(text, "%08x        ", cursor__u32(&bytes));
		return;
	}
	for (u32 i = 0; i < in->size; i++)
		buf__printf(text, "%02x ", cursor__u8(&bytes));
	buf__fill(text, ' ', X86_BYTES_WIDTH - min(text->len, X86_BYTES_WIDTH));
}

static void add_mnemonic(struct buf *text, const struct instruction *in)
{
	buf__puts(text, in->mnemonic);
	if (*in->operands)
		buf__fill(text, ' ',
			  MNEMONIC_WIDTH + 1 - min(strlen(in->mnemonic), MNEMONIC_WIDTH));
}

static struct assembly_line format_instruction(struct reader *reader, struct instruction in)
{
	struct assembly_line line = { in.address, locate_own(reader, in.address), in.size,
				      NO_LOCATION, .flow = in.flow };
	struct buf *text = &reader->text;
	bool is_direct = in.target;
	const char *external = relocate(reader, &in), *last = strrchr(in.operands, ' ');
	const struct relocation *slot = find_slot(reader, &in);

	if (slot) {
		external = slot->name;
		in.target = slot->value;
	}
	if ((is_direct || slot) && !external)
		line.target = locate(reader, in.target);
	if (is_direct && !external && in.flow != FLOW_CALL && is_inside(reader, in.target)) {
		line.direction = in.target > in.address ? 1 : -1;
		hashmap__set(&reader->jump_targets, in.target, true);
	}
	text->len = 0;
	if (reader->options->raw_bytes)
		add_raw_bytes(reader, &in);
	add_mnemonic(text, &in);
	/* A direct target is the last operand, and gives way to its name. */
	buf__add(text, in.operands,
		 !is_direct ? strlen(in.operands) :
		 last	    ? (size_t)(last + 1 - in.operands) :
			      0);
	if (!is_direct && (in.reference || external))
		buf__puts(text, "        # ");
	if (external)
		buf__printf(text, reader->options->compact ? "%s" : "<%s>",
			    locations__display_name(reader->locations, reader->dso, external));
	else if (line.direction && reader->options->compact)
		buf__hex(text, in.target - reader->start, 0);
	else if (is_direct || in.reference)
		name_address(reader, is_direct || slot ? in.target : in.reference);
	return line;
}

/* A constant that is moved into a register is taken for an address only if something is there. */
static void drop_constant(const struct reader *reader, struct instruction *in)
{
	u64 own = in->reference - reader->image.shift;

	if (arch__is_x86(reader->arch) && !strstr(in->operands, "rip") &&
	    (reader->generated.load || reader->image.file->header.e_type != ET_EXEC ||
	     !symbol_table__find(&reader->dso->symbols, own)))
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

static struct error *find_generated_code(struct reader *reader, const struct location *location)
{
	struct dso *dso = location->dso;

	TRY(dso__jit_code(dso, &reader->locations->dsos->context, location->symbol->start,
			  &reader->generated));
	reader->arch = arch__of_machine(reader->generated.machine);
	reader->start = reader->generated.load->start;
	reader->bytes = cursor__of(reader->generated.bytes.data, reader->generated.bytes.len);
	return NULL;
}

static struct error *find_code(struct reader *reader, const struct location *location)
{
	TRY(dso__image(location->dso, &reader->locations->dsos->context, &reader->image));

	const struct elf_file *file = reader->image.file;

	reader->arch = arch__of_machine(file->header.e_machine);
	reader->start = location->symbol->start + reader->image.shift;
	reader->bytes = elf_file__read(file, reader->start,
				       location->symbol->end - location->symbol->start);
	if (reader->arch && (reader->bytes.overrun || !reader->bytes.left))
		return error__new("%s does not hold the code of %s", file->path, location->name);
	return NULL;
}

static void read_relocations(struct reader *reader, const struct code *code)
{
	if (reader->generated.load)
		return;
	if (reader->image.file->header.e_type == ET_REL)
		relocations__read(reader->image.file, reader->start, reader->bytes.left,
				  &reader->relocations);
	else if (!dso__in_kernel(reader->dso))
		read_slots(reader, code);
}

struct error *assembly__read(struct assembly *assembly, struct resolver *resolver, u32 id,
			     const struct annotation_options *options)
{
	struct locations *locations = resolver->locations;
	struct location location = *locations__resolve(locations, id);
	GUARD(reader__free)
	struct reader reader = { resolver, locations, options, .dso = location.dso };
	u64 size = location.symbol->end - location.symbol->start;
	AUTO_CODE struct code code = { .skips_effects = true,
				       .intel_syntax = options->intel_syntax };

	TRY(code__check_decoder());
	if (size > MAX_FUNCTION_SIZE)
		return error__new("%s is larger than the limit of %d MiB for a function",
				  location.name, MAX_FUNCTION_SIZE >> 20);
	TRY(location.dso->kind == DSO_JITDUMP ? find_generated_code(&reader, &location) :
						find_code(&reader, &location));
	if (!reader.arch)
		return error__new("%s is neither x86-64 nor arm64 code",
				  reader.generated.load ? location.dso->key.path :
							  reader.image.file->path);
	pool__for_each(2, size >= LEAST_PARALLEL_SIZE ? 2 : 1, decode_or_load,
		       &(struct decode_job){ &code, reader.arch, reader.bytes, reader.start,
					     locations, id });
	if (!code.all.len)
		return error__new("cannot decode %s", location.name);
	reader.to_location = location.address - location.offset - reader.start;
	read_relocations(&reader, &code);
	vec__for_each(in, &code.all) {
		drop_constant(&reader, in);

		struct assembly_line line = format_instruction(&reader, *in);

		line.text = arena__copy(&assembly->arena, reader.text.data, reader.text.len);
		vec__push(&assembly->lines, line);
	}
	vec__for_each(line, &assembly->lines)
		line->is_jump_target = hashmap__get(&reader.jump_targets, line->address);
	return NULL;
}

void assembly__free(struct assembly *assembly)
{
	vec__free(&assembly->lines);
	arena__free(&assembly->arena);
}
