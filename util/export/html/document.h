/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One HTML file that loads nothing else. Its markup, style and scripts are the files of page/. Its
 * data is gzipped and in base64, so no name in it can be taken for markup.
 */
#pragma once

#include "base/buf.h"

/* Defines a string with those files of page/, one after the other. Spaces separate their names. */
#define EMBED_PAGE_FILES(name, files)                                                \
	__asm__(".pushsection .rodata\n" #name ":\n.irp file, " files "\n"           \
		".incbin \"util/export/page/\\file\"\n.endr\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")))

/* What a page adds to page/common/. */
struct html_page {
	const char *body, *style;
	/* They become one script without their imports, so each comes after those that it needs. */
	const char *modules;
};

/* @data starts with a line of JSON. page/common/unpack.js reads it. */
void html_page__write(const struct html_page *page, const struct buf *data, struct buf *out);
