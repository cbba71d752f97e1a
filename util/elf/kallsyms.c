// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/kallsyms.h"

#include <ctype.h>
#include <unistd.h>

#include "base/file.h"

static bool parse_address(char **text, u64 *address)
{
	char *next = *text;

	for (*address = 0;; next++) {
		unsigned int digit = (u8)*next - '0', letter = ((u8)*next | 0x20) - 'a';

		if (digit > 9 && letter > 5)
			break;
		*address = *address << 4 | (digit <= 9 ? digit : letter + 10);
	}
	*text = next;
	return isblank((u8)*next);
}

/* A line is "ADDRESS TYPE NAME", and then "[MODULE]" for a module's symbol. */
static bool parse_line(char *line, struct raw_symbol *symbol)
{
	if (!parse_address(&line, &symbol->address))
		return false;
	while (isblank((u8)*line))
		line++;

	u8 type = *line;

	if (!type || !isblank((u8)line[1]))
		return false;
	for (line++; isblank((u8)*line);)
		line++;
	symbol->name = line;
	line += strcspn(line, " \t");
	if (*line) {
		*line++ = '\0';
		line += strspn(line, " \t[");
		*strchrnul(line, ']') = '\0';
		symbol->qualifier = line;
	}
	symbol->is_code = tolower(type) == 't' || tolower(type) == 'w';
	symbol->type = symbol->is_code ? STT_FUNC : strchr("bBdD", type) ? STT_OBJECT : STT_NOTYPE;
	symbol->binding = type == 'W' ? STB_WEAK : isupper(type) ? STB_GLOBAL : STB_LOCAL;
	return true;
}

struct error *kallsyms__read(struct kallsyms *kallsyms, const char *path)
{
	TRY(file__read(path, &kallsyms->text));

	char *rest = buf__string(&kallsyms->text);

	kallsyms->hidden = true;
	vec__reserve(&kallsyms->symbols, kallsyms->text.len / 36);
	for (char *line; (line = text__next_line(&rest));) {
		struct raw_symbol symbol = {};

		if (!parse_line(line, &symbol))
			continue;
		kallsyms->hidden &= !symbol.address;
		vec__push(&kallsyms->symbols, symbol);
	}
	if (!kallsyms->symbols.len)
		return error__new("%s has no lines of the form 'ADDRESS TYPE NAME'", path);
	return NULL;
}

void kallsyms__free(struct kallsyms *kallsyms)
{
	buf__free(&kallsyms->text);
	vec__free(&kallsyms->symbols);
}

const struct raw_symbol *kallsyms__find(const raw_symbol_vec *symbols, const char *name)
{
	vec__for_each(symbol, symbols)
		if (!symbol->qualifier && *symbol->name == *name && streq(symbol->name, name))
			return symbol;
	return NULL;
}

u64 kallsyms__peek(const char *path, const char *name)
{
	AUTO_FREE char *ending = xasprintf(" %s\n", name);
	AUTO_CLOSE int fd = -1;
	char window[1 << 15];
	struct stat st;
	size_t kept = 0;

	if (failed(file__open_regular(path, &fd, &st)))
		return 0;
	for (ssize_t got; (got = read(fd, window + kept, sizeof(window) - kept)) > 0;) {
		char *end = window + kept + got;
		char *found = memmem(window, end - window, ending, strlen(ending));
		char *newline = memrchr(window, '\n', (found ?: end) - window);
		char *line = newline ? newline + 1 : window;

		if (found)
			return strtoull(line, NULL, 16);
		kept = end - line;
		memmove(window, line, kept);
	}
	return 0;
}

u64 kallsyms__peek_anchor(const char *path, const char **name)
{
	u64 address = kallsyms__peek(path, *name = "_text");

	/* A kernel built without KALLSYMS_ALL lists nothing before its text. */
	return address ?: kallsyms__peek(path, *name = "_stext");
}
