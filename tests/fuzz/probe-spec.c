// SPDX-License-Identifier: GPL-2.0-or-later
/* A probe or a range of lines, and after a newline a symbol to match its function against. */
#include "base/pattern.h"
#include "fuzz.h"
#include "probe/spec/names.h"
#include "probe/spec/spec.h"

static void match(const char *function, const char *symbol)
{
	AUTO_PATTERN struct name_pattern pattern = {};
	AUTO_FREE char *readable = name__readable(symbol, true);
	AUTO_BUF struct buf name = {};

	name_pattern__init(&pattern, function);
	for (pattern.mode = 0; pattern.mode < NAME_MODE_COUNT; pattern.mode++)
		name_pattern__match(&pattern, symbol);
	name__add_identifier(&name, readable, PROBE_NAME_MAX - 1);
	assert(probe__is_identifier(buf__string(&name)) && name.len <= PROBE_NAME_MAX);
}

struct error *fuzz(struct cursor input)
{
	AUTO_SPEC struct probe_spec spec = {}, range = {}, dressed = {};
	AUTO_FREE char *copy = fuzz__text(input);
	char *symbol = copy, *text = strsep(&symbol, "\n");

	error__free(probe_spec__parse_range(&range, text));
	TRY(probe_spec__parse(&spec, text));

	AUTO_FREE char *as_saved = xasprintf("\xef\xbb\xbf %s \r\n", text);

	assert(!failed(probe_spec__parse(&dressed, as_saved)));
	assert(streq(spec.point, dressed.point) && spec.arguments.len == dressed.arguments.len);
	vec__for_each(argument, &spec.arguments)
		assert(*argument->expression && !strpbrk(argument->text, "\n#"));
	if (spec.cached_name)
		pattern__matches(spec.cached_name, symbol ?: "", NULL);
	if (spec.function)
		match(spec.function, symbol ?: spec.function);
	return NULL;
}
