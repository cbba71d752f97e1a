// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/record-hash.h"

#include "probe-fields/probe-field.h"

#define TEXT_SLOT RECORD_FETCH_LAST_SLOT

static void hash_stack(struct site_fetch *fetch)
{
	emit__set(fetch->code, VALUE, 1);
	emit__hash_memory(fetch->code, VALUE, FRAME_POINTER, TEXT_SLOT, RECORD_STRING_SIZE);
}

/* VALUE has its address. */
static void read_text(struct site_fetch *fetch, s32 helper, u32 size)
{
	emit__clear(fetch->code, FRAME_POINTER, TEXT_SLOT, RECORD_STRING_SIZE);
	site_fetch__copy(fetch, helper, FRAME_POINTER, TEXT_SLOT, min(size, RECORD_STRING_SIZE));
}

/* Register 0 has the result of the helper that read it. */
static void hash_key_text(struct site_fetch *fetch)
{
	size_t was_read = emit__jump_if(fetch->code, BPF_REG_0, BPF_JSGE, 0);

	emit__set(fetch->code, ERROR, 1);
	emit__patch_jump(fetch->code, was_read);
	hash_stack(fetch);
}

static void text_key(struct site_fetch *fetch, s32 helper, u32 size)
{
	read_text(fetch, helper, size);
	hash_key_text(fetch);
}

/* What lies after the end of a char array's text would make equal texts differ. */
static void hash_array(struct site_fetch *fetch, const struct format_field *first, u8 hash)
{
	int place = fetch->offset + (int)first->offset;
	u32 size = text_pieces__size(first);

	if (size >= RECORD_STRING_SIZE || text_pieces__length(first)) {
		emit__hash_memory(fetch->code, hash, RECORD_BASE, place, size);
		return;
	}
	emit__set_sum(fetch->code, VALUE, RECORD_BASE, place);
	read_text(fetch, BPF_FUNC_probe_read_kernel_str, size + 1);
	hash_stack(fetch);
	emit__hash(fetch->code, hash, VALUE);
}

void record_hash__add_field(struct site_fetch *fetch, const struct format_field *field, u8 hash)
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

static struct error *field_key(struct site_fetch *fetch, const struct format_field *field)
{
	emit__set(fetch->code, ERROR, 0);
	TRY(site_fetch__find_field(fetch, field));
	if (!format_field__is_number(field)) {
		text_key(fetch, BPF_FUNC_probe_read_kernel_str,
			 field->storage ? RECORD_STRING_SIZE : field->size + 1);
		return NULL;
	}
	emit__store_constant(fetch->code, 8, FRAME_POINTER, SCRATCH_SLOT, 0);
	site_fetch__copy(fetch, BPF_FUNC_probe_read_kernel, FRAME_POINTER, SCRATCH_SLOT,
			 field->size);
	emit__load(fetch->code, 8, VALUE, FRAME_POINTER, SCRATCH_SLOT);
	assembler__take_bits(
		&fetch->assembler,
		(struct value_layout){ field->size, 0, 8 * field->size, field->type.is_signed });
	return NULL;
}

/* A char array, or a string with a length. Equal texts have the hash of a :string. */
static struct error *pieces_key(struct site_fetch *fetch, const struct format_field *first)
{
	const struct format_field *length = text_pieces__length(first);
	GUARD(fetch_word__free) struct fetch_word text = site_fetch__word(fetch, first);
	instruction_vec *code = fetch->code;

	text.type = "string";
	if (!length) {
		TRY(site_fetch__evaluate(fetch, &text));
		text_key(fetch, site_fetch__string_helper(fetch, &text),
			 text_pieces__size(first) + 1);
		return NULL;
	}
	TRY(site_fetch__named(fetch, length->name));
	emit__set_sum(code, RECORD_BASE, VALUE, 0);
	TRY(site_fetch__evaluate(fetch, &text));

	size_t fits = emit__jump_if(code, RECORD_BASE, BPF_JLT, RECORD_STRING_SIZE);

	emit__set(code, RECORD_BASE, RECORD_STRING_SIZE - 1);
	emit__patch_jump(code, fits);
	emit__clear(code, FRAME_POINTER, TEXT_SLOT, RECORD_STRING_SIZE);
	emit__set_sum(code, BPF_REG_1, FRAME_POINTER, TEXT_SLOT);
	emit__set_sum(code, BPF_REG_2, RECORD_BASE, 0);
	emit__call(code, assembler__reading_helper(&fetch->assembler, false));
	hash_key_text(fetch);
	return NULL;
}

struct error *record_hash__key(struct site_fetch *fetch, const struct format_field *field)
{
	if (!fetch->sites)
		return field_key(fetch, field);
	if (field_tag__parse(field->name).kind == TAG_TEXT)
		return pieces_key(fetch, field);

	GUARD(fetch_word__free) struct fetch_word argument = site_fetch__word(fetch, field);

	TRY(site_fetch__evaluate(fetch, &argument));
	if (field->storage)
		text_key(fetch, site_fetch__string_helper(fetch, &argument), RECORD_STRING_SIZE);
	return NULL;
}
