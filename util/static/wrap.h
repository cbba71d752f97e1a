/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The static binary's replacements for library functions; scripts/static.mk lists them for the
 * linker. */
#pragma once

/* Declares wrapped_NAME(), which gets all calls of a function, and real_NAME(), the original. */
#define WRAPS(name) \
	typeof(name) wrapped_##name __asm__("__wrap_" #name), real_##name __asm__("__real_" #name)
