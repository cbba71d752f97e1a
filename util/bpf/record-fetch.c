// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/record-fetch.h"

#include "arch/place.h"
#include "bpf/load.h"
#include "data/probe-field.h"
#include "probe/arguments/fields.h"

#define TEXT_SLOT RECORD_FETCH_LAST_SLOT
#define FAULT_TEXT "(fault)"
#define CUT_MARK 0x002e2e2e /* "..." and its terminator */

/* One argument of a site, with the text that it points into. */
struct argument {
	char *words;
	const char *fetch, *type;
};

static void argument__free(struct argument *argument)
{
	free(argument->words);
}

/* The kernel's own fields of a probe come before those of its arguments. */
static const struct format_field *first_argument(const struct record_fetch *fetch)
{
	return fetch->format->fields + fetch->format->common_count +
	       (fetch->sites->is_return ? 2 : 1);
}

/* @word is one of ->words. A fetch that the kernel cannot make is no trouble if it reads a task. */
static void split_word(struct argument *argument, char *word)
{
	word = strchr(word, '=') ? strchr(word, '=') + 1 : word;
	word += *word == DEFERRED_FETCH && strstr(word, FETCH_CURRENT);
	argument->fetch = strsep(&word, ":");
	argument->type = word;
}

static struct argument argument_of(const struct record_fetch *fetch,
				   const struct format_field *field)
{
	struct argument argument = { .words = xstrdup(fetch->assembler.def->arguments) };
	char *rest = argument.words, *word = text__next_word(&rest);

	for (const struct format_field *at = first_argument(fetch); at < field; at++)
		word = text__next_word(&rest);
	split_word(&argument, word);
	return argument;
}

static u32 fixed_size(const struct tracepoint *format)
{
	const struct format_field *last = &format->fields[format->field_count - 1];

	return ALIGN_UP(last->offset + last->size, 8);
}

u32 record_fetch__text_offset(const struct tracepoint *format, const struct format_field *field)
{
	u32 offset = fixed_size(format);

	for (const struct format_field *other = format->fields; other < field; other++)
		offset += other->storage ? RECORD_STRING_SIZE : 0;
	return offset;
}

u32 record_fetch__size(const struct tracepoint *format)
{
	return record_fetch__text_offset(format, format->fields + format->field_count);
}

static bool has_one_way(const struct record_fetch *fetch)
{
	for (size_t i = 1; i < fetch->site_count; i++)
		if (!streq(fetch->sites[i].arguments, fetch->sites->arguments) ||
		    strchr(fetch->sites->arguments, '@'))
			return false;
	return true;
}

struct error *record_fetch__at_each_site(struct record_fetch *fetch,
					 struct error *(*emit)(struct record_fetch *fetch,
							       const void *context),
					 const void *context)
{
	struct assembler *assembler = &fetch->assembler;
	AUTO_VEC jump_vec to_end = {};
	size_t count = has_one_way(fetch) ? 1 : fetch->site_count;

	assembler->arch = arch__native();
	assembler->code = fetch->code;
	for (size_t i = 0; i + 1 < count; i++) {
		assembler->def = &fetch->sites[i];
		assembler__load_register(assembler, assembler->arch->program_counter);
		emit__alu(fetch->code, BPF_AND, VALUE, PAGE_OFFSET_MASK);

		size_t is_another = emit__jump_if(fetch->code, VALUE, BPF_JNE,
						  (s32)probe_def__page_offset(assembler->def));

		TRY(emit(fetch, context));
		vec__push(&to_end, emit__jump(fetch->code));
		emit__patch_jump(fetch->code, is_another);
	}
	assembler->def = fetch->sites ? &fetch->sites[count - 1] : NULL;
	TRY(emit(fetch, context));
	emit__patch_jumps(fetch->code, &to_end);
	return NULL;
}

/* If a pointer on the way cannot be read, the value or the address is 0. */
static struct error *evaluate(struct record_fetch *fetch, const struct argument *argument)
{
	struct value_layout layout = value_layout__of(argument->type);

	if (*argument->fetch == DEFERRED_FETCH)
		return error__new("it cannot follow a pointer in the memory of a 32-bit program");
	if (!value_layout__is_valid(layout) || strstr(argument->type ?: "", "string[") ||
	    strpbrk(argument->type ?: "", "%") || streq(argument->type ?: "", "symstr"))
		return error__new("it cannot read the type '%s'", argument->type);
	emit__set(fetch->code, ERROR, 0);
	TRY(assembler__evaluate(&fetch->assembler, argument->fetch, layout.size));
	assembler__take_bits(&fetch->assembler, layout);
	if (!strpbrk(argument->fetch, "(@$"))
		return NULL;

	size_t was_read = emit__jump_if(fetch->code, ERROR, BPF_JEQ, 0);

	emit__set(fetch->code, VALUE, 0);
	emit__patch_jump(fetch->code, was_read);
	return NULL;
}

/* Reads from the address in VALUE. */
static void copy(struct record_fetch *fetch, s32 helper, u8 base, int offset, u32 size)
{
	emit__set_sum(fetch->code, BPF_REG_1, base, offset);
	emit__set(fetch->code, BPF_REG_2, size);
	emit__call(fetch->code, helper);
}

static bool is_in_user_space(const struct record_fetch *fetch, const struct argument *argument)
{
	return (fetch->sites->is_uprobe && !fetch->assembler.is_in_task) ||
	       argument->fetch[1] == 'u' || streq(argument->type, "ustring");
}

/* Like a kprobe's own fetches, the plain helper tells user addresses from the kernel's. */
static s32 string_helper(const struct record_fetch *fetch, const struct argument *argument)
{
	return is_in_user_space(fetch, argument) ? BPF_FUNC_probe_read_user_str :
						   BPF_FUNC_probe_read_str;
}

/* Register 0 has the outcome of reading the text into its room. */
static void store_text_location(struct record_fetch *fetch, const struct format_field *field)
{
	instruction_vec *code = fetch->code;
	u32 text = record_fetch__text_offset(fetch->format, field);
	u32 from = field->storage == STORED_REL_LOC ? field->offset + field->size : 0;
	int room = fetch->offset + (int)text;
	size_t was_read = emit__jump_if(code, BPF_REG_0, BPF_JSGE, 0);
	u64 fault;

	memcpy(&fault, FAULT_TEXT, sizeof(fault));
	emit__set(code, BPF_REG_1, fault);
	emit__store(code, 8, RECORD_BASE, room, BPF_REG_1);
	emit__patch_jump(code, was_read);

	size_t fits = emit__jump_if(code, BPF_REG_0, BPF_JNE, RECORD_STRING_SIZE);

	emit__store_constant(code, 4, RECORD_BASE, room + RECORD_STRING_SIZE - 4, CUT_MARK);
	emit__patch_jump(code, fits);
	emit__store_constant(code, 4, RECORD_BASE, fetch->offset + (int)field->offset,
			     (s32)(RECORD_STRING_SIZE << 16 | (text - from)));
}

/* The bytes from the first piece of a char array to its last. */
static u32 text_size(const struct format_field *first)
{
	const struct format_field *last = first;

	while (last[1].name && field_tag__parse(last[1].name).kind == TAG_TEXT &&
	       field_tag__parse(last[1].name).number)
		last++;
	return last->offset + last->size - first->offset;
}

/* The length of the string that @field is a piece of, or NULL. */
static const struct format_field *length_of(const struct format_field *field)
{
	struct field_tag tag = field_tag__parse(field->name);

	if (tag.kind != TAG_TEXT)
		return NULL;
	while (field_tag__parse(field->name).kind == TAG_TEXT &&
	       field_tag__parse(field->name).number)
		field--;
	field -= field_tag__parse(field->name).kind == TAG_TEXT;
	field -= field_tag__parse(field->name).kind == TAG_INLINE;
	return field_tag__parse(field->name).kind == TAG_LENGTH ? field : NULL;
}

/* A read fails as a whole, so this one stops at the string's length. It fills all the pieces. */
static struct error *store_counted_text(struct record_fetch *fetch, const struct argument *argument,
					const struct format_field *first,
					const struct format_field *length)
{
	instruction_vec *code = fetch->code;

	emit__set(code, ERROR, 0);
	TRY(assembler__evaluate(&fetch->assembler, argument->fetch, 0));
	emit__load(code, length->size, BPF_REG_2, RECORD_BASE, fetch->offset + (int)length->offset);

	size_t fits = emit__jump_if(code, BPF_REG_2, BPF_JLE, (s32)text_size(first));

	emit__set(code, BPF_REG_2, text_size(first));
	emit__patch_jump(code, fits);
	emit__set_sum(code, BPF_REG_1, RECORD_BASE, fetch->offset + (int)first->offset);
	emit__call(code, assembler__reading_helper(&fetch->assembler, false));
	return NULL;
}

static struct error *store_argument(struct record_fetch *fetch, const struct format_field *field)
{
	GUARD(argument__free) struct argument argument = argument_of(fetch, field);
	int place = fetch->offset + (int)field->offset;

	if (length_of(field) && *argument.fetch != DEFERRED_FETCH)
		return field_tag__parse(field->name).number ?
			       NULL :
			       store_counted_text(fetch, &argument, field, length_of(field));
	TRY(evaluate(fetch, &argument));
	if (field->storage) {
		copy(fetch, string_helper(fetch, &argument), RECORD_BASE,
		     fetch->offset + (int)record_fetch__text_offset(fetch->format, field),
		     RECORD_STRING_SIZE);
		store_text_location(fetch, field);
	} else if (!value_layout__of(argument.type).size) {
		copy(fetch,
		     assembler__reading_helper(&fetch->assembler,
					       is_in_user_space(fetch, &argument)),
		     RECORD_BASE, place, field->size);
	} else {
		emit__store(fetch->code, field->size, RECORD_BASE, place, VALUE);
	}
	return NULL;
}

static struct error *store_arguments(struct record_fetch *fetch, const void *context UNUSED)
{
	for (const struct format_field *field = first_argument(fetch); field->name; field++)
		TRY(store_argument(fetch, field));
	return NULL;
}

/* Leaves in VALUE the address of a tracepoint's field, or of the data that it locates. */
static struct error *find_field(struct record_fetch *fetch, const struct format_field *field)
{
	instruction_vec *code = fetch->code;

	if (field->storage && (!format_field__is_text(field) || !strstr(field->type_name, "char") ||
			       streq(fetch->format->system, "syscalls")))
		return error__new("it cannot read the field '%s'", field->name);
	if (!field->storage) {
		emit__set_sum(code, VALUE, CONTEXT, (s32)field->offset);
		return NULL;
	}
	emit__load(code, 4, BPF_REG_1, CONTEXT, (int)field->offset);
	emit__alu(code, BPF_AND, BPF_REG_1, 0xffff);
	emit__set_sum(code, VALUE, CONTEXT,
		      field->storage == STORED_REL_LOC ? (s32)(field->offset + field->size) : 0);
	emit__alu_register(code, BPF_ADD, VALUE, BPF_REG_1);
	return NULL;
}

static struct error *store_fields(struct record_fetch *fetch)
{
	tracepoint__for_each_own_field(field, fetch->format) {
		TRY(find_field(fetch, field));
		if (field->storage) {
			copy(fetch, BPF_FUNC_probe_read_kernel_str, RECORD_BASE,
			     fetch->offset + (int)record_fetch__text_offset(fetch->format, field),
			     RECORD_STRING_SIZE);
			store_text_location(fetch, field);
		} else if (field->size) {
			copy(fetch,
			     format_field__is_text(field) && strstr(field->type_name, "char") &&
					     !strstr(field->type_name, "unsigned") ?
				     BPF_FUNC_probe_read_kernel_str :
				     BPF_FUNC_probe_read_kernel,
			     RECORD_BASE, fetch->offset + (int)field->offset, field->size);
		}
	}
	return NULL;
}

struct error *record_fetch__all(struct record_fetch *fetch)
{
	return fetch->sites ? record_fetch__at_each_site(fetch, store_arguments, NULL) :
			      store_fields(fetch);
}

/* VALUE has its address. */
static void hash_text(struct record_fetch *fetch, s32 helper, u32 size)
{
	emit__clear(fetch->code, FRAME_POINTER, TEXT_SLOT, RECORD_STRING_SIZE);
	copy(fetch, helper, FRAME_POINTER, TEXT_SLOT, min(size, RECORD_STRING_SIZE));
	emit__set(fetch->code, VALUE, 1);
	emit__hash_memory(fetch->code, VALUE, FRAME_POINTER, TEXT_SLOT, RECORD_STRING_SIZE);
}

/* What lies after the end of the text would make equal texts differ. */
static void hash_array(struct record_fetch *fetch, const struct format_field *first, u8 hash)
{
	instruction_vec *code = fetch->code;
	enum field_tag_kind before = field_tag__parse(first[-1].name).kind;
	int place = fetch->offset + (int)first->offset;
	u32 size = text_size(first), used = ALIGN_UP(size + 1, 8);

	if (size > RECORD_STRING_SIZE || before == TAG_INLINE ||
	    (before != TAG_LENGTH && used > RECORD_STRING_SIZE)) {
		emit__hash_memory(code, hash, RECORD_BASE, place, size);
		return;
	}
	used = min(used, RECORD_STRING_SIZE);
	emit__clear(code, FRAME_POINTER, TEXT_SLOT, used);
	emit__set(code, BPF_REG_2, size + (before != TAG_LENGTH));
	if (before == TAG_LENGTH) {
		emit__load(code, first[-1].size, BPF_REG_1, RECORD_BASE,
			   fetch->offset + (int)first[-1].offset);

		size_t is_cut = emit__jump_if(code, BPF_REG_1, BPF_JGT, (s32)size);

		emit__set_sum(code, BPF_REG_2, BPF_REG_1, 0);
		emit__patch_jump(code, is_cut);
	}
	emit__set_sum(code, BPF_REG_1, FRAME_POINTER, TEXT_SLOT);
	emit__set_sum(code, BPF_REG_3, RECORD_BASE, place);
	emit__call(code, before == TAG_LENGTH ? BPF_FUNC_probe_read_kernel :
						BPF_FUNC_probe_read_kernel_str);
	emit__hash_memory(code, hash, FRAME_POINTER, TEXT_SLOT, used);
}

void record_fetch__hash_field(struct record_fetch *fetch, const struct format_field *field, u8 hash)
{
	instruction_vec *code = fetch->code;
	struct field_tag tag = fetch->sites ? field_tag__parse(field->name) : (struct field_tag){};

	if (field->storage) {
		emit__hash_memory(code, hash, RECORD_BASE,
				  fetch->offset +
					  (int)record_fetch__text_offset(fetch->format, field),
				  RECORD_STRING_SIZE);
	} else if (tag.kind == TAG_POINTER) {
		/* It only says whether the text can be read. */
		emit__load(code, field->size, BPF_REG_1, RECORD_BASE,
			   fetch->offset + (int)field->offset);

		size_t is_null = emit__jump_if(code, BPF_REG_1, BPF_JEQ, 0);

		emit__set(code, BPF_REG_1, 1);
		emit__patch_jump(code, is_null);
		emit__hash(code, hash, BPF_REG_1);
	} else if (tag.kind != TAG_TEXT) {
		emit__hash_memory(code, hash, RECORD_BASE, fetch->offset + (int)field->offset,
				  field->size);
	} else if (!tag.number) {
		hash_array(fetch, field, hash);
	}
}

static struct error *field_key(struct record_fetch *fetch, const struct format_field *field)
{
	TRY(find_field(fetch, field));
	if (!format_field__is_number(field)) {
		hash_text(fetch, BPF_FUNC_probe_read_kernel_str,
			  field->storage ? RECORD_STRING_SIZE : field->size + 1);
		return NULL;
	}
	emit__store_constant(fetch->code, 8, FRAME_POINTER, SCRATCH_SLOT, 0);
	copy(fetch, BPF_FUNC_probe_read_kernel, FRAME_POINTER, SCRATCH_SLOT, field->size);
	emit__load(fetch->code, 8, VALUE, FRAME_POINTER, SCRATCH_SLOT);
	assembler__take_bits(
		&fetch->assembler,
		(struct value_layout){ field->size, 0, 8 * field->size, field->type.is_signed });
	return NULL;
}

struct error *record_fetch__key(struct record_fetch *fetch, const struct format_field *field)
{
	if (!fetch->sites)
		return field_key(fetch, field);

	GUARD(argument__free) struct argument argument = argument_of(fetch, field);

	TRY(evaluate(fetch, &argument));
	if (field->storage)
		hash_text(fetch, string_helper(fetch, &argument), RECORD_STRING_SIZE);
	return NULL;
}

struct error *record_fetch__named(struct record_fetch *fetch, const char *name)
{
	GUARD(argument__free)
	struct argument argument = { .words = xstrdup(fetch->assembler.def->arguments) };

	for (char *rest = argument.words, *word; (word = text__next_word(&rest));) {
		if (starts_with(word, name) && word[strlen(name)] == '=') {
			split_word(&argument, word);
			return evaluate(fetch, &argument);
		}
	}
	emit__set(fetch->code, VALUE, 0);
	return NULL;
}

/* The frame and the goroutine are in memory, since the function is using them. */
static bool may_fault(const struct record_fetch *fetch, const struct format_field *field)
{
	GUARD(argument__free) struct argument argument = argument_of(fetch, field);

	return !starts_with(field->name, HIDDEN_FIELD_PREFIX) &&
	       !strstr(argument.fetch, FETCH_CURRENT) &&
	       (field->storage || strpbrk(argument.fetch, "(@"));
}

/* Of the @size bytes at the address in VALUE. */
static void touch_ends(struct record_fetch *fetch, u32 size)
{
	emit__set_sum(fetch->code, RECORD_BASE, VALUE, 0);
	copy(fetch, BPF_FUNC_copy_from_user, FRAME_POINTER, SCRATCH_SLOT, 1);
	emit__set_sum(fetch->code, VALUE, RECORD_BASE, (s32)size - 1);
	copy(fetch, BPF_FUNC_copy_from_user, FRAME_POINTER, SCRATCH_SLOT, 1);
}

static struct error *touch_arguments(struct record_fetch *fetch, const void *context UNUSED)
{
	for (const struct format_field *field = first_argument(fetch); field->name; field++) {
		GUARD(argument__free) struct argument argument = argument_of(fetch, field);

		if (!may_fault(fetch, field))
			continue;
		TRY(evaluate(fetch, &argument));
		if (!value_layout__of(argument.type).size)
			touch_ends(fetch, field->storage ? RECORD_STRING_SIZE : field->size);
	}
	return NULL;
}

static struct error *generate_prefault(struct record_fetch *fetch)
{
	bool is_needed = false;

	for (size_t i = 0; i < fetch->site_count; i++) {
		fetch->assembler.def = &fetch->sites[i];
		for (const struct format_field *field = first_argument(fetch); field->name; field++)
			is_needed |= may_fault(fetch, field);
	}
	if (!is_needed)
		return NULL;
	fetch->assembler.may_sleep = true;
	emit__set_sum(fetch->code, CONTEXT, BPF_REG_1, 0);
	TRY(record_fetch__at_each_site(fetch, touch_arguments, NULL));
	emit__return(fetch->code, 0);
	return NULL;
}

struct error *record_fetch__load_prefault(const struct tracepoint *format,
					  const struct probe_def *sites, size_t site_count, int *fd)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(record_fetch__free)
	struct record_fetch fetch = { format, sites, site_count, .code = &code };

	TRY(sites->is_uprobe ? generate_prefault(&fetch) : NULL);
	return code.len ? bpf__load_program("kperf_prefault", BPF_PROG_TYPE_KPROBE, BPF_F_SLEEPABLE,
					    &code, fd) :
			  NULL;
}

void record_fetch__free(struct record_fetch *fetch)
{
	kallsyms__free(&fetch->assembler.kallsyms);
}
