// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit-map.h"

#include <ctype.h>

#include "base/text.h"

void jit_map__parse(char *text, raw_symbol_vec *symbols)
{
	for (char *line; (line = text__next_line(&text));) {
		struct raw_symbol symbol = { strtoull(line, &line, 16), .type = STT_FUNC,
					     .is_code = true };

		symbol.size = isblank((u8)*line) ? strtoull(line, &line, 16) : 0;
		symbol.name = line + strspn(line, " \t");
		if (symbol.size && symbol.name > line)
			vec__push(symbols, symbol);
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return compare(((const struct raw_symbol *)a)->address,
		       ((const struct raw_symbol *)b)->address);
}

static void add_symbols_in_gaps(struct buf *text, char *later)
{
	AUTO_FREE char *copy = xstrdup(buf__string(text));
	AUTO_VEC raw_symbol_vec known = {}, more = {};
	size_t next = 0;
	u64 reach = 0;

	jit_map__parse(copy, &known);
	jit_map__parse(later, &more);
	vec__sort(&known, compare_addresses);
	vec__sort(&more, compare_addresses);
	vec__for_each(symbol, &more) {
		for (; next < known.len && known.items[next].address <= symbol->address; next++)
			reach = max(reach, known.items[next].address + known.items[next].size);
		if (symbol->address >= reach &&
		    (next == known.len ||
		     known.items[next].address - symbol->address >= symbol->size))
			buf__printf(text, "%" PRIx64 " %" PRIx64 " %s\n", symbol->address,
				    symbol->size, symbol->name);
	}
}

void jit_map__extend(struct buf *saved, struct buf *later)
{
	const char *old = buf__string(saved), *new = buf__string(later);
	bool is_continued = later->len >= saved->len && !memcmp(old, new, saved->len);
	const char *last = memrchr(old, '\n', saved->len);
	size_t whole = last ? (size_t)(last + 1 - old) : 0;

	if (is_continued && later->len > saved->len) {
		/* A runtime that buffers its output had written only a part of the last line. */
		saved->len = whole;
		add_symbols_in_gaps(saved, later->data + whole);
	} else if (!is_continued && whole && memmem(new, later->len, old, strcspn(old, "\n") + 1)) {
		buf__puts(saved, whole < saved->len ? "\n" : "");
		add_symbols_in_gaps(saved, later->data);
	}
}
