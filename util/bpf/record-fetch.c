// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/record-fetch.h"

#include "probe-fields/probe-field.h"
#include "probe/arguments/fields.h"

#define FAULT_TEXT "(fault)"
#define CUT_MARK 0x002e2e2e /* "..." and its terminator */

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

/* Register 0 has the outcome of reading the text into its room. */
static void store_text_location(struct site_fetch *fetch, const struct format_field *field)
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

/* A read fails as a whole, so this one stops at the string's length. It fills all the pieces. */
static struct error *store_counted_text(struct site_fetch *fetch, const struct fetch_word *argument,
					const struct format_field *first,
					const struct format_field *length)
{
	instruction_vec *code = fetch->code;

	emit__set(code, ERROR, 0);
	TRY(assembler__evaluate(&fetch->assembler, argument->fetch, 0));
	emit__load(code, length->size, BPF_REG_2, RECORD_BASE, fetch->offset + (int)length->offset);

	size_t fits = emit__jump_if(code, BPF_REG_2, BPF_JLE, (s32)text_pieces__size(first));

	emit__set(code, BPF_REG_2, text_pieces__size(first));
	emit__patch_jump(code, fits);
	emit__set_sum(code, BPF_REG_1, RECORD_BASE, fetch->offset + (int)first->offset);
	emit__call(code, assembler__reading_helper(&fetch->assembler, false));
	return NULL;
}

/* It would only make equal texts differ: store_counted_text() leaves no text half read. */
static bool is_text_address(const struct format_field *field)
{
	struct field_tag tag = field_tag__parse(field->name);

	return tag.kind == TAG_INLINE && tag.number && !text_pieces__may_be_inline(field - 1);
}

static struct error *store_argument(struct site_fetch *fetch, const struct format_field *field)
{
	GUARD(fetch_word__free) struct fetch_word argument = site_fetch__word(fetch, field);
	int place = fetch->offset + (int)field->offset;

	if (is_text_address(field))
		return NULL;
	if (text_pieces__length(field) && *argument.fetch != DEFERRED_FETCH)
		return field_tag__parse(field->name).number ?
			       NULL :
			       store_counted_text(fetch, &argument, field,
						  text_pieces__length(field));
	TRY(site_fetch__evaluate(fetch, &argument));
	if (field->storage) {
		site_fetch__copy(fetch, site_fetch__string_helper(fetch, &argument), RECORD_BASE,
				 fetch->offset +
					 (int)record_fetch__text_offset(fetch->format, field),
				 RECORD_STRING_SIZE);
		store_text_location(fetch, field);
	} else if (!value_layout__of(argument.type).size) {
		site_fetch__copy(
			fetch,
			assembler__reading_helper(&fetch->assembler,
						  site_fetch__is_in_user_space(fetch, &argument)),
			RECORD_BASE, place, field->size);
	} else {
		emit__store(fetch->code, field->size, RECORD_BASE, place, VALUE);
	}
	return NULL;
}

static struct error *store_arguments(struct site_fetch *fetch, const void *context UNUSED)
{
	for (const struct format_field *field = site_fetch__first_field(fetch); field->name;
	     field++)
		TRY(store_argument(fetch, field));
	return NULL;
}

static struct error *store_fields(struct site_fetch *fetch)
{
	tracepoint__for_each_own_field(field, fetch->format) {
		TRY(site_fetch__find_field(fetch, field));
		if (field->storage) {
			site_fetch__copy(fetch, BPF_FUNC_probe_read_kernel_str, RECORD_BASE,
					 fetch->offset + (int)record_fetch__text_offset(
								 fetch->format, field),
					 RECORD_STRING_SIZE);
			store_text_location(fetch, field);
		} else if (field->size) {
			site_fetch__copy(
				fetch,
				format_field__is_text(field) && strstr(field->type_name, "char") &&
						!strstr(field->type_name, "unsigned") ?
					BPF_FUNC_probe_read_kernel_str :
					BPF_FUNC_probe_read_kernel,
				RECORD_BASE, fetch->offset + (int)field->offset, field->size);
		}
	}
	return NULL;
}

struct error *record_fetch__all(struct site_fetch *fetch)
{
	return fetch->sites ? site_fetch__at_each_site(fetch, store_arguments, NULL) :
			      store_fields(fetch);
}
