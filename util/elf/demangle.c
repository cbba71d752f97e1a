// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buf.h"

/* A name refers back to its own parts, so a short one can stand for terabytes. */
#define MAX_DEMANGLED (256 << 10)

struct spelling {
	struct buf text;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *context)
{
	struct spelling *spelling = context;

	if (spelling->text.len + length > MAX_DEMANGLED)
		longjmp(spelling->too_long, 1);
	buf__add(&spelling->text, piece, length);
}

static bool spell(struct spelling *spelling, const char *mangled, int flags)
{
	if (setjmp(spelling->too_long))
		return false;
	/* Rust's older mangling is also valid C++, which would leave its hash and escapes in. */
	if (rust_demangle_callback(mangled, 0, add_piece, spelling))
		return true;
	spelling->text.len = 0;
	return cplus_demangle_v3_callback(mangled, flags, add_piece, spelling);
}

/* OCaml writes a sign, as in the name of an operator, as $ and two hexadecimal digits. */
static char *spell_ocaml(const char *at)
{
	struct buf text = {};

	while (*at) {
		if (at[0] == '$' && isxdigit((u8)at[1]) && isxdigit((u8)at[2]) && at[1] >= '2') {
			buf__putc(&text, (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16));
			at += 3;
		} else if (at[0] == '_' && at[1] == '_') {
			buf__putc(&text, '.');
			at += 2;
		} else {
			buf__putc(&text, *at++);
		}
	}
	return buf__detach(&text);
}

char *demangle(const char *symbol, enum demangle_detail detail)
{
	if (!demangle__applies(symbol))
		return NULL;
	if (demangle__is_ocaml(symbol))
		return spell_ocaml(symbol + strlen("caml"));

	/* A version or @plt is no part of the mangling. */
	const char *tail = strchrnul(symbol, '@');
	AUTO_FREE char *mangled = xstrndup(symbol, tail - symbol);
	struct spelling spelling;

	spelling.text = (struct buf){};
	if (!spell(&spelling, mangled,
		   detail == DEMANGLE_NAME ? 0 : DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP)) {
		buf__free(&spelling.text);
		return NULL;
	}
	buf__puts(&spelling.text, tail);
	return buf__detach(&spelling.text);
}

size_t demangle__length_without_clone(const char *name)
{
	static const char *const marks[] = { ".isra.", ".constprop.", ".part.",
					     ".llvm.", ".lto_priv.",  ".__uniq." };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *mark = strstr(name, marks[i]);

		if (mark)
			length = min(length, (size_t)(mark - name));
	}
	return length;
}
