// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/kallsyms.h"

#include <ctype.h>
#include <endian.h>
#include <unistd.h>

#include "io/file.h"

#define NAME_COLUMN 19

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

static inline void set_type(struct raw_symbol *symbol, u8 type)
{
	u8 lower = type | ('a' - 'A');

	symbol->is_code = lower == 't' || lower == 'w';
	symbol->type = symbol->is_code		    ? STT_FUNC :
		       lower == 'b' || lower == 'd' ? STT_OBJECT :
						      STT_NOTYPE;
	symbol->binding = type == 'W'		     ? STB_WEAK :
			  type >= 'A' && type <= 'Z' ? STB_GLOBAL :
						       STB_LOCAL;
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
	set_type(symbol, type);
	return true;
}

/* Eight lower-case hexadecimal digits at once. Returns false if they are something else. */
static inline bool parse_digits(const char *text, u64 *value)
{
	const u64 ones = 0x0101010101010101;
	u64 word;

	memcpy(&word, text, sizeof(word));
	word = be64toh(word);

	u64 letters = word >> 6 & ones, digits = (word & 0x0f * ones) + 9 * letters;
	u64 from_ten = (digits + 6 * ones) >> 4 & ones;

	*value = (digits | digits >> 4) & 0x00ff00ff00ff00ff;
	*value = (*value | *value >> 8) & 0x0000ffff0000ffff;
	*value = (u32)(*value | *value >> 16);
	return !(digits & 0xf0 * ones) && word == digits + '0' * ones + ('a' - '0' - 10) * from_ten;
}

/*
 * Nearly every line is as a 64-bit kernel prints it, and of no module. This takes the next if it is
 * such a one. @end is that of the text.
 */
static inline bool take_plain_line(char **rest, const char *end, struct raw_symbol *symbol)
{
	char *line = *rest, *after;
	u64 upper, lower;

	if (end - line <= NAME_COLUMN || !parse_digits(line, &upper) ||
	    !parse_digits(line + 8, &lower) || line[NAME_COLUMN - 3] != ' ' ||
	    line[NAME_COLUMN - 2] <= ' ' || line[NAME_COLUMN - 1] != ' ')
		return false;
	after = line + NAME_COLUMN + strcspn(line + NAME_COLUMN, " \t\r\n");
	if (*after != '\n' || after == line + NAME_COLUMN)
		return false;
	*after = '\0';
	*rest = after + 1;
	symbol->address = upper << 32 | lower;
	symbol->name = line + NAME_COLUMN;
	set_type(symbol, line[NAME_COLUMN - 2]);
	return true;
}

/* A kernel whose .data is linked as executable, as Debian's 7.3 is, lists its variables as code. */
static void mark_variables(struct kallsyms *kallsyms)
{
	const struct raw_symbol *first = kallsyms__find(&kallsyms->symbols, "_sdata");
	const struct raw_symbol *last =
		first && first->is_code ? kallsyms__find(&kallsyms->symbols, "_edata") : NULL;

	if (!last)
		return;
	vec__for_each(symbol, &kallsyms->symbols) {
		if (kallsyms->hidden ?
			    symbol < first || symbol > last :
			    symbol->address < first->address || symbol->address > last->address)
			continue;
		symbol->is_code = false;
		symbol->type = STT_OBJECT;
	}
}

struct error *kallsyms__read(struct kallsyms *kallsyms, const char *path)
{
	TRY(file__read_raw_lines(path, &kallsyms->text));

	char *rest = buf__string(&kallsyms->text);

	kallsyms->hidden = true;
	vec__reserve(&kallsyms->symbols, kallsyms->text.len / 36);
	for (const char *end = rest + kallsyms->text.len; rest < end;) {
		struct raw_symbol symbol = {};

		if (!take_plain_line(&rest, end, &symbol)) {
			char *line = text__next_line(&rest);

			if (!line)
				break;
			if (!parse_line(line, &symbol))
				continue;
		}
		kallsyms->hidden &= !symbol.address;
		vec__push(&kallsyms->symbols, symbol);
	}
	if (!kallsyms->symbols.len)
		return error__new("%s has no lines of the form 'ADDRESS TYPE NAME'", path);
	mark_variables(kallsyms);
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

/* Looks through whole lines, and changes those that it looks at more closely. */
static bool find_line(char *text, const char *name, u64 *address)
{
	for (char *found; (found = strstr(text, name));) {
		char *newline = memrchr(text, '\n', found - text);
		struct raw_symbol symbol = {};

		text = newline ? newline + 1 : text;

		char *line = text__next_line(&text);

		if (!line)
			break;
		if (parse_line(line, &symbol) && !symbol.qualifier && streq(symbol.name, name)) {
			*address = symbol.address;
			return true;
		}
	}
	return false;
}

u64 kallsyms__peek(const char *path, const char *name)
{
	AUTO_CLOSE int fd = -1;
	char window[1 << 15];
	struct stat st;
	u64 address = 0;

	if (failed(file__open_regular(path, &fd, &st)))
		return 0;
	for (size_t kept = 0;;) {
		ssize_t got = read(fd, window + kept, sizeof(window) - 1 - kept);
		char *end = window + kept + max(got, 0);
		char *cut = got > 0 ? memrchr(window, '\n', end - window) : end;

		if (!cut) {
			kept = end - window;
			continue;
		}
		*cut = '\0';
		if (find_line(window, name, &address) || got <= 0)
			return address;
		kept = end - cut - 1;
		memmove(window, cut + 1, kept);
	}
}

u64 kallsyms__peek_ref_symbol(const char *path, const char **name)
{
	u64 address = kallsyms__peek(path, *name = "_text");

	/* A kernel built without KALLSYMS_ALL lists nothing before its text. */
	return address ?: kallsyms__peek(path, *name = "_stext");
}
