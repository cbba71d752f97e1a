// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/fields.h"

#include <errno.h>

#include "probe/arguments/short-pointers.h"
#include "probe/arguments/tracefs-syntax.h"

/* The start of a char array is fetched as single numbers, since a filter can compare only those. */
#define TEXT_SCALAR_BYTES 64
/* The kernel builds a hit in one page, which must also hold the numbers and strings. */
#define TEXT_TOTAL_MAX 3072

struct field_writer {
	struct probe_target *target;
	const struct site *site;
	const char *name; /* may be NULL for a field with no tag */
	struct buf text;
};

/* The size of the piece of a char array that starts at @offset. */
static u32 piece_size(u32 offset, u32 text_size)
{
	u32 left = text_size - offset;

	if (offset >= TEXT_SCALAR_BYTES && left >= 8)
		return min(left / 8, FETCH_ARRAY_MAX) * 8;
	return left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
}

static size_t count_fields(const struct fetch *fetch)
{
	size_t count = fetch->pointer_count;

	for (u32 at = 0; at < fetch->text_size; at += piece_size(at, fetch->text_size))
		count++;
	return count ?: 1 + (fetch->tag == TAG_HIGH_HALF);
}

static struct error *add_field(struct field_writer *writer, const struct fetch *fetch,
			       enum field_tag_kind tag, u32 number)
{
	struct buf *text = &writer->text;

	buf__printf(text, " %s", writer->name ?: "");
	if (tag)
		buf__printf(text, "__%c%u", tag, number);
	buf__puts(text, writer->name ? "=" : "");
	if (!fetch->raw && short_pointers__are_loaded(writer->target, &fetch->place, fetch->type))
		buf__putc(text, DEFERRED_FETCH);
	if (fetch->raw)
		buf__puts(text, fetch->raw);
	else
		TRY(tracefs_syntax__fetch(writer->target, writer->site, fetch, text));
	buf__printf(text, "%s%s", fetch->type ? ":" : "", fetch->type ?: "");
	return NULL;
}

/*
 * A number that cannot be read shows as 0 or as an earlier hit's, so a reader checks the pointers.
 */
static struct error *add_pointers(struct field_writer *writer, const struct fetch *fetch)
{
	const struct arch *arch = writer->target->arch;

	for (u32 i = 0; i < fetch->pointer_count; i++)
		TRY(add_field(
			writer,
			&(struct fetch){ .place = fetch->pointers[i],
					 .type = arch && arch->word_size == 4 ? "x32" : "x64" },
			TAG_POINTER, i));
	return NULL;
}

static struct error *add_text(struct field_writer *writer, const struct fetch *fetch)
{
	struct fetch piece = *fetch;

	TRY(add_pointers(writer, fetch));
	for (u32 at = 0, number = 0; at < fetch->text_size; number++) {
		u32 size = piece_size(at, fetch->text_size);
		AUTO_FREE char *type =
			size > 8 ? xasprintf("x64[%u]", size / 8) : xasprintf("x%u", size * 8);

		piece.type = type;
		TRY(add_field(writer, &piece, TAG_TEXT, number));
		place__add(&piece.place, size);
		at += size;
	}
	return NULL;
}

static struct error *add_halves(struct field_writer *writer, const struct fetch *fetch)
{
	struct fetch low = *fetch, high = *fetch;

	low.type = "x32";
	high.place = fetch->high_half;
	TRY(add_field(writer, &low, TAG_LOW_HALF, 32));
	return add_field(writer, &high, TAG_HIGH_HALF, 32);
}

static struct error *check_room(const struct fetch *fetch, const fetch_vec *earlier)
{
	size_t fields = count_fields(fetch), text = fetch->text_size;

	vec__for_each(other, earlier) {
		fields += count_fields(other);
		text += other->text_size;
	}
	if (fields > PROBE_ARGUMENTS_MAX)
		return error__coded(ENOTSUP, "is past the kernel's limit of %d fields in a probe",
				    PROBE_ARGUMENTS_MAX);
	if (text > TEXT_TOTAL_MAX)
		return error__coded(ENOTSUP,
				    "is past the limit of %d bytes of char arrays in a probe; "
				    "add :x8[64] to see its first bytes",
				    TEXT_TOTAL_MAX);
	if (fetch->tag && fetch->name &&
	    strlen(fetch->name) > PROBE_ARGUMENT_NAME_MAX - FIELD_TAG_MAX_LENGTH)
		return error__coded(ENOTSUP, "needs a name of at most %d characters for its type",
				    PROBE_ARGUMENT_NAME_MAX - FIELD_TAG_MAX_LENGTH);
	return NULL;
}

/* The kernel names a field after its position, which a value with several would shift. */
static bool needs_name(const struct fetch *fetch, const fetch_vec *earlier)
{
	vec__for_each(other, earlier)
		if (count_fields(other) > 1)
			return true;
	return fetch->tag;
}

struct error *fields__format(struct probe_target *target, const struct site *site,
			     const struct fetch *fetch, const fetch_vec *earlier, struct buf *out)
{
	AUTO_FREE char *numbered =
		needs_name(fetch, earlier) ? xasprintf("arg%zu", earlier->len + 1) : NULL;
	struct field_writer writer = { target, site, .name = fetch->name ?: numbered };

	TRY(check_room(fetch, earlier));

	struct error *err = fetch->text_size ?
				    add_text(&writer, fetch) :
			    fetch->tag == TAG_HIGH_HALF ?
				    add_halves(&writer, fetch) :
				    add_field(&writer, fetch, fetch->tag, fetch->tag_number);

	if (!err)
		buf__add(out, writer.text.data, writer.text.len);
	buf__free(&writer.text);
	return err;
}

const char *fields__deferred_fetch(const char *word)
{
	const char *fetch = strchr(word, '=') ? strchr(word, '=') + 1 : word;

	return *fetch == DEFERRED_FETCH ? fetch + 1 : NULL;
}

void fields__reserve_deferred(const char *arguments, struct buf *out)
{
	AUTO_FREE char *words = xstrdup(arguments);

	for (char *rest = words, *word; (word = text__next_word(&rest));) {
		const char *fetch = fields__deferred_fetch(word);
		const char *type = fetch ? strchrnul(fetch, ':') : NULL;

		/* The kernel takes a string or an array only from memory. */
		if (fetch)
			buf__printf(out, " %.*s%s%s", (int)(fetch - 1 - word), word,
				    strstr(type, "string") || strchr(type, '[') ? "+0(\\0)" : "\\0",
				    type);
		else
			buf__printf(out, " %s", word);
	}
}
