// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/counted-text.h"

#include "probe/arguments/string-layout.h"

#define COUNTED_TEXT_SIZE 256 /* bytes, unless :char[N] says otherwise */

static struct error *locate_word(struct value value, s64 offset, struct place *place)
{
	value__advance(&value, offset);
	TRY(value__locate(&value, value__word_size(&value)));
	*place = value.place;
	return value__finish_place(&value, place, NULL);
}

static struct error *fetch_object(struct value *value, const char *cast,
				  const struct string_layout *layout, struct fetch *fetch)
{
	const char *limit = cast ? strchr(cast, '[') : NULL;
	struct value object = *value;
	s64 word = value__word_size(value);
	bool is_libstdcxx =
		layout->kind != STRING_LIBCXX && string_layout__is_std_string(&value->type);
	struct place *words = arena__alloc(value->arena, 3 * sizeof(*words));

	fetch->tag = TAG_TEXT;
	fetch->text_size =
		limit ? min(strtoull(limit + 1, NULL, 0), UINT16_MAX) : COUNTED_TEXT_SIZE;
	if (fetch->text_size < 3 * word)
		return error__new("needs room for at least %d characters", 3 * (int)word);
	value__advance(value, layout->pointer);
	value->type.size = word;
	TRY(value__follow_place(value));
	/* An object that cannot be read comes out as zeroes, which no string of libstdc++ has. */
	fetch->pointers =
		value__copy_pointers(is_libstdcxx ? value : &object, &fetch->pointer_count);
	fetch->words = words;
	if (layout->kind == STRING_LIBCXX) {
		for (fetch->word_count = 0; fetch->word_count < 3; fetch->word_count++)
			TRY(locate_word(object, fetch->word_count * word, words++));
		return NULL;
	}
	TRY(locate_word(layout->kind == STRING_SHARED ? *value : object, layout->length, words));
	/* A pointer that is kept only as a sum can be followed, but not fetched. */
	fetch->word_count = failed(locate_word(object, layout->pointer, &words[1])) ? 1 : 2;
	return NULL;
}

/* Rust's references are pointers to DWARF. A real pointer is followed only on request. */
static bool refers(const struct type *type, const char *cast)
{
	return type->kind == TYPE_REFERENCE ||
	       (type->kind == TYPE_POINTER && (cast || *type->reader->own_name(type) == '&'));
}

static bool find_layout(const struct value *value, const char *cast, struct string_layout *layout)
{
	struct type type =
		refers(&value->type, cast) ? value->type.reader->inner(&value->type) : value->type;

	return (!cast || ends_with(cast, "string") || starts_with(cast, "char[")) &&
	       string_layout__find(value->variables, &type, cast, layout);
}

bool counted_text__fits(const struct value *value, const char *cast)
{
	return find_layout(value, cast, &(struct string_layout){});
}

struct error *counted_text__fetch(struct value *value, const char *cast, struct fetch *fetch)
{
	struct string_layout layout = {};

	find_layout(value, cast, &layout);
	TRY(refers(&value->type, cast) ? value__follow(value) : NULL);
	return fetch_object(value, cast, &layout, fetch);
}
