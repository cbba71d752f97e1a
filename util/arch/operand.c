// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/operand.h"

#include <ctype.h>

#include "base/text.h"

#define ARM64_FRAME_POINTER 29
#define ARM64_LINK_REGISTER 30

static bool take_number(const char **rest, s64 *value)
{
	bool negative = **rest == '-';
	const char *digits = *rest + (negative || **rest == '+');
	char *end;

	if (!isdigit((u8)*digits))
		return false;

	u64 magnitude = strtoull(digits, &end, 0);

	*value = (s64)(negative ? -magnitude : magnitude);
	*rest = end;
	return true;
}

/* Takes any of the names that the parts of a register have, such as rax, eax, ax, al and ah. */
static bool take_x86_register(const struct arch *arch, const char **rest, struct place *place)
{
	if (!skip_prefix(*rest, "%", rest))
		return false;

	size_t length = strspn(*rest, "abcdefghijklmnopqrstuvwxyz0123456789");
	AUTO_FREE char *typed = xstrndup(*rest, length);

	*rest += length;
	for (u32 i = 0; i < arch->register_count; i++) {
		const char *name = arch->registers[i].name, *tail;
		bool has_bytes = name[1] == 'x' && *typed == *name && length == 2;

		*place = (struct place){ BASE_REGISTER, i,
					 .shift = has_bytes && typed[1] == 'h' ? 8 : 0 };
		if ((skip_prefix(typed, name, &tail) &&
		     (!*tail || (!tail[1] && strchr("dwbl", *tail)))) ||
		    (*name != 'r' && length == 3 && strchr("er", *typed) &&
		     streq(typed + 1, name)) ||
		    (has_bytes && strchr("lh", typed[1])))
			return true;
	}
	return false;
}

/* A sum of numbers and at most one symbol. */
static void take_displacement(const char **rest, struct arena *arena, const char **symbol,
			      s64 *offset)
{
	for (s64 number;;) {
		const char *name = *rest + (**rest == '+');
		size_t length = strcspn(name, "+-(),%@:$ ");

		if (take_number(rest, &number)) {
			*offset = (s64)((u64)*offset + number);
		} else if (length && !*symbol) {
			*symbol = arena__copy(arena, name, length);
			*rest = name + length;
		} else {
			return;
		}
	}
}

static bool parse_x86(const struct arch *arch, const char *text, struct arena *arena,
		      struct place *place)
{
	const char *symbol = NULL;
	s64 offset = 0;

	if (*text == '%')
		return take_x86_register(arch, &text, place) && !*text;
	if (skip_prefix(text, "$", &text)) {
		*place = (struct place){ .base = BASE_CONSTANT };
		return take_number(&text, (s64 *)&place->number) && !*text;
	}
	take_displacement(&text, arena, &symbol, &offset);
	if (symbol) {
		/* The register then holds the address of the GOT, so the sum is the symbol's. */
		bool is_from_got = skip_prefix(text, "@GOTOFF", &text);

		take_displacement(&text, arena, &symbol, &offset);
		*place = (struct place){ BASE_SYMBOL, .symbol = symbol, .offset = offset,
					 .in_memory = true };
		return is_from_got ? glob__matches("(%e[a-s][ipx])", text) :
				     !*text || streq(text, "(%rip)");
	}
	if (!skip_prefix(text, "(", &text) || !take_x86_register(arch, &text, place))
		return false;
	place->offset = offset;
	place->in_memory = true;
	return streq(text, ")") && place->number != arch->program_counter;
}

static bool take_arm64_register(const struct arch *arch, const char **rest, struct place *place)
{
	s64 number = -1;

	if (skip_prefix(*rest, "sp", rest))
		number = arch->stack_pointer;
	else if (skip_prefix(*rest, "fp", rest))
		number = ARM64_FRAME_POINTER;
	else if (skip_prefix(*rest, "lr", rest))
		number = ARM64_LINK_REGISTER;
	else if (!(skip_prefix(*rest, "x", rest) || skip_prefix(*rest, "w", rest)) ||
		 !take_number(rest, &number) || number > ARM64_LINK_REGISTER)
		return false;
	*place = (struct place){ BASE_REGISTER, .number = number };
	return number >= 0;
}

static bool parse_arm64(const struct arch *arch, const char *text, struct place *place)
{
	*place = (struct place){ .base = BASE_CONSTANT };
	text += *text == '#';
	if (streq(text, "xzr") || streq(text, "wzr"))
		return true;
	if (take_number(&text, (s64 *)&place->number))
		return !*text;
	if (!skip_prefix(text, "[", &text))
		return take_arm64_register(arch, &text, place) && !*text;
	if (!take_arm64_register(arch, &text, place))
		return false;
	place->in_memory = true;
	text += strspn(text, ", #");
	take_number(&text, &place->offset);
	return streq(text, "]");
}

bool operand__parse(const struct arch *arch, const char *text, struct arena *arena,
		    struct place *place)
{
	return arch && (arch__is_x86(arch) ? parse_x86(arch, text, arena, place) :
					     parse_arm64(arch, text, place));
}
