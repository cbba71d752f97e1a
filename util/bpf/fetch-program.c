// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/fetch-program.h"

#include <elf.h>

#include "arch/place.h"
#include "bpf/assembler.h"
#include "bpf/load.h"
#include "probe/arguments/fields.h"

#define ADDRESS BPF_REG_8
#define PIECES_LEFT BPF_REG_9
#define PIECE_MAX 256 /* bytes; a piece is built on the stack, which has 512 */
#define STRING_PIECES 16
#define BYTES_SLOT (SCRATCH_SLOT - 8 - PIECE_MAX) /* with room for a terminator */
#define PIECE_SLOT (BYTES_SLOT - (int)sizeof(struct value_piece))
#define SLOT(member) (PIECE_SLOT + (int)offsetof(struct value_piece, member))

struct generator {
	struct assembler assembler;
	const struct fetch_program *program;
	int ring;
	instruction_vec *code;
	bool in_user_space; /* the field being fetched */
};

static void store_16(struct generator *gen, int slot, u32 value)
{
	emit__store_constant(gen->code, 2, FRAME_POINTER, slot, (s32)value);
}

/* Register 0 has the number of its bytes. */
static void write_piece(struct generator *gen)
{
	emit__store(gen->code, 2, FRAME_POINTER, SLOT(size), BPF_REG_0);
	emit__set_map(gen->code, BPF_REG_1, gen->ring);
	emit__set_sum(gen->code, BPF_REG_2, FRAME_POINTER, PIECE_SLOT);
	emit__set_sum(gen->code, BPF_REG_3, BPF_REG_0, sizeof(struct value_piece));
	emit__set(gen->code, BPF_REG_4, BPF_RB_NO_WAKEUP);
	emit__call(gen->code, BPF_FUNC_ringbuf_output);

	size_t written = emit__jump_if(gen->code, BPF_REG_0, BPF_JEQ, 0);

	emit__increment(gen->code, gen->program->dropped, 0);
	emit__return(gen->code, false);
	emit__patch_jump(gen->code, written);
}

static void write_bytes(struct generator *gen, u32 offset, u32 size)
{
	store_16(gen, SLOT(offset), offset);
	store_16(gen, SLOT(kind), PIECE_BYTES);
	emit__set(gen->code, BPF_REG_0, size);
	write_piece(gen);
}

/* If a pointer on the way could not be read, the value is 0. */
static void zero_on_error(struct generator *gen)
{
	size_t was_read = emit__jump_if(gen->code, ERROR, BPF_JEQ, 0);

	emit__set(gen->code, VALUE, 0);
	emit__patch_jump(gen->code, was_read);
}

static void copy(struct generator *gen, s32 helper, u32 from, u32 size)
{
	emit__set_sum(gen->code, BPF_REG_1, FRAME_POINTER, BYTES_SLOT);
	emit__set(gen->code, BPF_REG_2, size);
	emit__set_sum(gen->code, BPF_REG_3, ADDRESS, (s32)from);
	emit__call(gen->code, helper);
}

/* bpf_probe_read_user_str() does not fault a page in, so bpf_copy_from_user() touches it first. */
static void copy_string_with_faults(struct generator *gen)
{
	copy(gen, BPF_FUNC_copy_from_user, 0, 1);
	copy(gen, BPF_FUNC_probe_read_user_str, 0, PIECE_MAX + 1);

	size_t in_first_page = emit__jump_if(gen->code, BPF_REG_0, BPF_JSGE, 0);

	copy(gen, BPF_FUNC_copy_from_user, PIECE_MAX, 1);
	copy(gen, BPF_FUNC_probe_read_user_str, 0, PIECE_MAX + 1);
	emit__patch_jump(gen->code, in_first_page);
}

static void read_string_piece(struct generator *gen)
{
	if (gen->in_user_space && gen->assembler.may_sleep)
		copy_string_with_faults(gen);
	else
		copy(gen,
		     gen->in_user_space ? BPF_FUNC_probe_read_user_str :
					  BPF_FUNC_probe_read_kernel_str,
		     0, PIECE_MAX + 1);

	/* 6.1 does not count the terminator of an empty string. */
	size_t is_counted = emit__jump_if(gen->code, BPF_REG_0, BPF_JNE, 0);

	emit__set(gen->code, BPF_REG_0, 1);
	emit__patch_jump(gen->code, is_counted);

	size_t was_read = emit__jump_if(gen->code, BPF_REG_0, BPF_JLE, PIECE_MAX + 1);

	emit__set(gen->code, BPF_REG_0, 0);
	emit__patch_jump(gen->code, was_read);
}

/* VALUE has its address. */
static void write_string(struct generator *gen, u32 offset)
{
	zero_on_error(gen);
	emit__set_sum(gen->code, ADDRESS, VALUE, 0);
	emit__set(gen->code, PIECES_LEFT, STRING_PIECES);
	store_16(gen, SLOT(offset), offset);
	store_16(gen, SLOT(kind), PIECE_STRING);

	int top = (int)gen->code->len;

	read_string_piece(gen);
	write_piece(gen);
	emit__load(gen->code, 2, BPF_REG_0, FRAME_POINTER, SLOT(size));

	size_t has_ended = emit__jump_if(gen->code, BPF_REG_0, BPF_JNE, PIECE_MAX + 1);

	store_16(gen, SLOT(kind), PIECE_STRING_CONTINUED);
	emit__alu(gen->code, BPF_ADD, ADDRESS, PIECE_MAX);
	emit__alu(gen->code, BPF_SUB, PIECES_LEFT, 1);
	emit__instruction(gen->code, BPF_JMP | BPF_JNE, PIECES_LEFT, 0,
			  top - (int)gen->code->len - 1, 0);
	emit__patch_jump(gen->code, has_ended);
}

/* VALUE has its bits. */
static void write_number(struct generator *gen, struct value_layout layout, u32 offset)
{
	assembler__take_bits(&gen->assembler, layout);
	zero_on_error(gen);
	emit__store(gen->code, 8, FRAME_POINTER, BYTES_SLOT, VALUE);
	write_bytes(gen, offset, layout.size);
}

/* VALUE has the address of @size bytes. */
static void write_array(struct generator *gen, u32 offset, u32 size)
{
	zero_on_error(gen);
	emit__set_sum(gen->code, ADDRESS, VALUE, 0);
	for (u32 at = 0; at < size; at += PIECE_MAX) {
		copy(gen, assembler__reading_helper(&gen->assembler, gen->in_user_space), at,
		     min(size - at, PIECE_MAX));
		write_bytes(gen, offset + at, min(size - at, PIECE_MAX));
	}
}

static struct error *evaluate(struct generator *gen, const char *fetch, u32 size)
{
	emit__set(gen->code, ERROR, 0);
	return assembler__evaluate(&gen->assembler, fetch, size);
}

/* Each has a __data_loc field of 4 bytes. */
static struct error *add_strings(struct generator *gen, const char *fetch, u32 offset, u32 count)
{
	for (u64 i = 0; i < count; i++) {
		TRY(evaluate(gen, fetch, 0));

		u32 word_size = assembler__word_size(&gen->assembler);

		assembler__add_constant(&gen->assembler, i * word_size);
		assembler__read_memory(&gen->assembler, word_size, gen->in_user_space);
		write_string(gen, offset + i * sizeof(u32));
	}
	return NULL;
}

static struct error *add_field(struct generator *gen, const char *text, u32 offset)
{
	AUTO_FREE char *words = xstrdup(text);
	char *length = words;
	const char *fetch = strsep(&length, ":");
	const char *element = strsep(&length, "[");
	struct value_layout layout = value_layout__of(element);
	u32 count = length ? strtoul(length, NULL, 0) : 0;

	if (!value_layout__is_valid(layout) ||
	    (count && layout.size && layout.bit_size != layout.size * 8))
		return error__new("it cannot read the type '%s'", element);
	gen->in_user_space =
		!strstr(fetch, FETCH_CURRENT) || fetch[1] == 'u' || streq(element, "ustring");
	if (count && !layout.size)
		return add_strings(gen, fetch, offset, count);
	TRY(evaluate(gen, fetch, count ? 0 : layout.size));
	if (count)
		write_array(gen, offset, count * layout.size);
	else if (layout.size)
		write_number(gen, layout, offset);
	else
		write_string(gen, offset);
	return NULL;
}

static struct error *add_saved_field(struct generator *gen, const char *word, u32 offset)
{
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	const struct format_field *field =
		entry_values__locate(gen->program->entry, name, gen->code);

	if (!field)
		return error__new("the entry has no value '%s'", name);
	emit__set(gen->code, ERROR, 0);
	gen->assembler.is_in_task = true;
	gen->in_user_space = false;
	if (field->storage)
		write_string(gen, offset);
	else
		write_array(gen, offset, field->size);
	return NULL;
}

static void finish(struct generator *gen)
{
	if (gen->program->entry)
		entry_values__release(gen->program->entry, gen->code);
	emit__return(gen->code, true);
}

/* @format is at the last of the kernel's own fields. One follows for each argument. */
static struct error *add_site(struct generator *gen, const struct probe_def *site,
			      const char *format)
{
	AUTO_FREE char *arguments = xstrdup(site->arguments);

	gen->assembler.def = site;
	for (char *rest = arguments, *word; (word = text__next_word(&rest));) {
		const char *line = format ? strstr(format, "\n\tfield:") : NULL;
		const char *fetch = fields__deferred_fetch(word);

		if (!line || !(format = strstr(line, "offset:")))
			return error__new("the event's format lacks a field");

		u32 offset = strtoul(format + strlen("offset:"), NULL, 10);

		if (fetch)
			TRY(starts_with(fetch, FETCH_ENTRY) ? add_saved_field(gen, word, offset) :
							      add_field(gen, fetch, offset));
	}
	finish(gen);
	return NULL;
}

static void start(struct generator *gen)
{
	emit__call(gen->code, BPF_FUNC_ktime_get_ns);
	emit__store(gen->code, 8, FRAME_POINTER, SLOT(time), BPF_REG_0);
	emit__call(gen->code, BPF_FUNC_get_current_pid_tgid);

	size_t is_busy = emit__jump_if(gen->code, BPF_REG_0, BPF_JNE, 0);

	emit__call(gen->code, BPF_FUNC_get_smp_processor_id);
	emit__alu(gen->code, BPF_XOR, BPF_REG_0, -1);
	emit__patch_jump(gen->code, is_busy);
	emit__store(gen->code, 4, FRAME_POINTER, SLOT(tid), BPF_REG_0);
	emit__store_constant(gen->code, 4, FRAME_POINTER, SLOT(event), (s32)gen->program->event);
	emit__store_constant(gen->code, 8, FRAME_POINTER, SLOT(offset), 0);
}

static struct error *check_distinct(const struct probe_def *site, const struct probe_def *sites,
				    size_t count)
{
	for (const struct probe_def *other = sites; other < sites + count; other++)
		if (other != site && !other->skipped &&
		    (site->is_return ||
		     probe_def__page_offset(other) == probe_def__page_offset(site)))
			return error__new(
				"it cannot tell the sites at %s and %s apart; probe one function or line",
				site->location, other->location);
	return NULL;
}

/* Whether a site defers a fetch from the program's own memory. The others are the same at all. */
static bool reads_program(const struct probe_def *sites, size_t count)
{
	for (const struct probe_def *site = sites; site < sites + count; site++) {
		AUTO_FREE char *words = xstrdup(site->arguments);

		for (char *rest = words, *word; (word = text__next_word(&rest));)
			if (fields__deferred_fetch(word) && !strstr(word, FETCH_CURRENT) &&
			    !strstr(word, FETCH_ENTRY))
				return true;
	}
	return false;
}

static struct error *generate(struct generator *gen, const struct probe_def *sites, size_t count,
			      const char *format)
{
	const char *fields = strstr(format, sites->is_return ? " __probe_ret_ip;" : " __probe_ip;");

	emit__set_sum(gen->code, CONTEXT, BPF_REG_1, 0);
	if (sites->frame && !gen->program->entry)
		return error__new("the kernel has refused the probe at the entry");
	TRY(sites->frame ? entry_values__find(gen->program->entry, sites, count, gen->code) : NULL);
	start(gen);
	if (count == 1 || !gen->assembler.may_sleep)
		return add_site(gen, sites, fields);
	for (const struct probe_def *site = sites; site < sites + count; site++) {
		if (site->skipped || !probe_def__defers(site))
			continue;
		TRY(check_distinct(site, sites, count));
		assembler__load_register(&gen->assembler, gen->assembler.arch->program_counter);
		emit__alu(gen->code, BPF_AND, VALUE, PAGE_OFFSET_MASK);

		size_t is_another =
			emit__jump_if(gen->code, VALUE, BPF_JNE, (s32)probe_def__page_offset(site));

		TRY(add_site(gen, site, fields));
		emit__patch_jump(gen->code, is_another);
	}
	write_bytes(gen, 0, 0);
	finish(gen);
	return emit__is_too_long(gen->code) ? error__new("it is too long; fetch fewer values") :
					      NULL;
}

struct error *fetch_program__load(struct fetch_program *program, const struct probe_def *sites,
				  size_t count, const char *format, int ring)
{
	AUTO_VEC instruction_vec code = {};
	bool is_32_bit = reads_program(sites, count);
	struct generator gen = { { sites, is_32_bit ? arch__of_machine(EM_386) : arch__native(),
				   &code, .may_sleep = is_32_bit },
				 program,
				 ring,
				 .code = &code };

	TRY(bpf__create_map(single_value_map("kperf_dropped", sizeof(u64)), &program->fds,
			    &program->dropped));
	TRY(generate(&gen, sites, count, format));
	return error__append(bpf__load_program("kperf_fetch", BPF_PROG_TYPE_KPROBE,
					       is_32_bit ? BPF_F_SLEEPABLE : 0, &code,
					       &program->fds, &program->fd),
			     ". It needs Linux %s or later.", is_32_bit ? "6.0" : "5.12");
}

u64 fetch_program__dropped(const struct fetch_program *program)
{
	u64 count = 0;

	bpf__get_element(program->dropped, &(u32){ 0 }, &count);
	return count + (program->entry ? entry_values__lost(program->entry) : 0);
}

void fetch_program__close(struct fetch_program *program)
{
	bpf__close_all(&program->fds);
}
