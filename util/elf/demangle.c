// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <ctype.h>
#include <setjmp.h>
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/buf.h"

/*
 * Substitutions let a short name expand to terabytes. libiberty's callbacks cannot fail, so
 * longjmp() ends it.
 */
#define MAX_DEMANGLED (256 << 10)

struct demangler_output {
	struct buf text;
	jmp_buf too_long;
};

static void append_text(const char *piece, size_t length, void *context)
{
	struct demangler_output *output = context;

	if (output->text.len + length > MAX_DEMANGLED)
		longjmp(output->too_long, 1);
	buf__add(&output->text, piece, length);
}

static bool run_demanglers(struct demangler_output *output, const char *mangled, int flags)
{
	if (setjmp(output->too_long))
		return false;
	/* Rust's older mangling is also valid C++, which would leave its hash and escapes in. */
	if (rust_demangle_callback(mangled, 0, append_text, output))
		return true;
	output->text.len = 0;
	return cplus_demangle_v3_callback(mangled, flags, append_text, output);
}

/* OCaml writes a sign, as in the name of an operator, as $ and two hexadecimal digits. */
static char *demangle_ocaml(const char *at)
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
		return demangle_ocaml(symbol + strlen("caml"));

	/* A version or @plt is no part of the mangling. */
	const char *tail = strchrnul(symbol, '@');
	AUTO_FREE char *mangled = xstrndup(symbol, tail - symbol);
	struct demangler_output output;

	output.text = (struct buf){};
	if (!run_demanglers(&output, mangled,
			    detail == DEMANGLE_NAME ? 0 :
						      DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP)) {
		buf__free(&output.text);
		return NULL;
	}
	buf__puts(&output.text, tail);
	return buf__detach(&output.text);
}
