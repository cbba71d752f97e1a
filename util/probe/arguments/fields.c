// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/fields.h"

#include <errno.h>

#include "probe-fields/probe-label.h"
#include "probe/arguments/short-pointers.h"
#include "probe/arguments/tracefs-syntax.h"

/* The start of a char array is fetched as single numbers, since a filter can compare only those. */
#define TEXT_SCALAR_BYTES 64
/* The kernel builds a hit in one page, which must also hold the numbers and strings. */
#define TEXT_TOTAL_MAX 3072
/* tracefs takes a line of 4094 bytes, which also has the event's name and its place. */
#define DEFINITION_MAX 3800
#define USUAL_FIELD_LENGTH 28

struct field_writer {
	struct probe_target *target;
	const struct site *site;
	const char *name; /* may be NULL for a field with no tag */
	struct buf *text;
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
	size_t count = fetch->pointer_count + fetch->word_count;

	for (u32 at = 0; at < fetch->text_size; at += piece_size(at, fetch->text_size))
		count++;
	return count ?: 1U + (fetch->tag == TAG_HIGH_HALF || fetch->tag == TAG_ADDEND);
}

static struct error *add_field(struct field_writer *writer, const struct fetch *fetch,
			       enum field_tag_kind tag, u32 number)
{
	struct buf *text = writer->text;

	buf__printf(text, " %s", writer->name ?: "");
	if (tag)
		buf__printf(text, "__%c%u", tag, number);
	buf__puts(text, writer->name ? "=" : "");
	if (!fetch->raw && (fetch->place.base == BASE_CURRENT ||
			    short_pointers__are_loaded(writer->target, &fetch->place, fetch->type)))
		buf__putc(text, DEFERRED_FETCH);
	if (fetch->raw)
		buf__puts(text, fetch->raw);
	else
		TRY(tracefs_syntax__fetch(writer->target, writer->site, fetch, text));
	buf__printf(text, "%s%s", fetch->type ? ":" : "", fetch->type ?: "");
	return NULL;
}

static struct error *add_word(struct field_writer *writer, const struct place *place, char letter,
			      enum field_tag_kind tag, u32 number)
{
	const struct arch *arch = writer->target->arch;
	bool is_short = arch && arch->word_size == 4 && place->base != BASE_CURRENT;
	AUTO_FREE char *type = xasprintf("%c%d", letter, is_short ? 32 : 64);

	return add_field(writer, &(struct fetch){ .place = *place, .type = type }, tag, number);
}

/*
 * A number that cannot be read shows as 0 or as an earlier hit's, so a reader checks the pointers.
 */
static struct error *add_auxiliary(struct field_writer *writer, const struct fetch *fetch)
{
	for (u32 i = 0; i < fetch->pointer_count; i++)
		TRY(add_word(writer, &fetch->pointers[i], 'x', TAG_POINTER, i));
	for (u32 i = 0, length = fetch->word_count == 3; i < fetch->word_count; i++)
		TRY(i == length ? add_word(writer, &fetch->words[i], 'u', TAG_LENGTH, 0) :
				  add_word(writer, &fetch->words[i], 'x', TAG_INLINE, i > length));
	return NULL;
}

static struct error *add_text(struct field_writer *writer, const struct fetch *fetch)
{
	struct fetch piece = *fetch;

	TRY(add_auxiliary(writer, fetch));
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

static struct error *add_sum(struct field_writer *writer, const struct fetch *fetch)
{
	struct fetch addend = { .place = { BASE_CONSTANT, .number = fetch->addend },
				.type = "s64" };

	TRY(add_field(writer, fetch, TAG_BASE, 0));
	return add_field(writer, &addend, TAG_ADDEND, 0);
}

static struct error *add_fields(struct field_writer *writer, const struct fetch *fetch)
{
	if (fetch->text_size)
		return add_text(writer, fetch);
	if (fetch->tag == TAG_HIGH_HALF)
		return add_halves(writer, fetch);
	if (fetch->tag == TAG_ADDEND)
		return add_sum(writer, fetch);
	return add_field(writer, fetch, fetch->tag, fetch->tag_number);
}

static void add_labels(const struct fetch *fetch, const char *name, struct buf *out)
{
	if (fetch->path)
		buf__printf(out, " %s=" LABEL_MEMBER ":%s", name, fetch->path);
	if (fetch->errno_signs)
		buf__printf(out, " %s=" LABEL_ERRNO ":%s", name, fetch->errno_signs);
	if (fetch->value_names)
		buf__printf(out, " %s=" LABEL_ENUM ":%s", name, fetch->value_names);
}

static struct error *check_room(const struct fetch *fetch, const fetch_vec *earlier, size_t kept)
{
	size_t fields = count_fields(fetch) + kept, text = fetch->text_size;

	vec__for_each(other, earlier) {
		fields += count_fields(other);
		text += other->text_size;
	}
	if (fields > PROBE_ARGUMENTS_MAX)
		return error__coded(ENOTSUP, "is past the kernel's limit of %d fields in a probe",
				    PROBE_ARGUMENTS_MAX);
	if (text > TEXT_TOTAL_MAX)
		return error__coded(
			ENOTSUP,
			"is past the limit of %d bytes of char arrays and strings in a probe; "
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
		if (count_fields(other) > 1 || other->path)
			return true;
	return fetch->tag || fetch->errno_signs;
}

/* The position of the next argument, where a struct counts once. */
static size_t next_position(const fetch_vec *earlier)
{
	size_t position = 1;

	vec__for_each(fetch, earlier)
		position += !fetch->path || fetch == earlier->items || !fetch[-1].path ||
			    strncmp(fetch->path, fetch[-1].path, strcspn(fetch->path, ".") + 1);
	return position;
}

struct error *fields__add(struct fields *fields, struct probe_target *target,
			  const struct site *site, const struct fetch *fetch)
{
	const fetch_vec *earlier = &fields->fetches;
	AUTO_FREE char *numbered =
		needs_name(fetch, earlier) ? xasprintf("arg%zu", next_position(earlier)) : NULL;
	struct field_writer writer = { target, site, fetch->name ?: numbered, &fields->text };
	bool is_composite = fetch->path || fetch->word_count;

	TRY(check_room(fetch, earlier, is_composite ? fields->kept : 0));
	TRY(add_fields(&writer, fetch));
	add_labels(fetch, writer.name, &fields->labels);
	vec__push(&fields->fetches, *fetch);
	if (is_composite && fields->text.len + fields->kept * USUAL_FIELD_LENGTH > DEFINITION_MAX)
		return error__coded(
			ENOTSUP,
			"is past the kernel's limit on the length of a probe's definition");
	if (fields->labels.len > PROBE_LABELS_MAX)
		return error__coded(
			ENOTSUP,
			"is past the limit of %d bytes of enums' names in a probe; add :u or :s to see its number",
			PROBE_LABELS_MAX);
	return NULL;
}

struct fields_mark fields__mark(const struct fields *fields)
{
	return (struct fields_mark){ fields->fetches.len, fields->text.len, fields->labels.len };
}

void fields__truncate(struct fields *fields, struct fields_mark mark)
{
	fields->fetches.len = mark.fetches;
	fields->text.len = mark.text;
	fields->labels.len = mark.labels;
}

void fields__free(struct fields *fields)
{
	vec__free(&fields->fetches);
	buf__free(&fields->text);
	buf__free(&fields->labels);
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
