// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html/document.h"

#include "base/text.h"
#include "export/chunks.h"
#include "export/encode.h"

EMBED_PAGE_FILES(common_head, "common/head.html");
EMBED_PAGE_FILES(common_style, "common/base.css");
EMBED_PAGE_FILES(common_modules, "common/dom.js common/format.js common/names.js common/theme.js "
				 "common/unpack.js common/url-state.js");

static void add_without_imports(struct buf *out, const char *modules)
{
	for (const char *line = modules, *end; (end = strchr(line, '\n')); line = end + 1)
		if (!starts_with(line, "import "))
			buf__add(out, line, end + 1 - line);
}

void html_page__write(const struct html_page *page, const struct buf *data, struct buf *out)
{
	AUTO_BUF struct buf packed = {};
	struct gzip gzip = gzip__begin(&packed, GZIP_SMALL);

	gzip__add(&gzip, data);
	gzip__finish(&gzip);
	buf__printf(out, "%s<style>\n%s%s</style>\n</head>\n<body aria-busy=\"true\">\n%s",
		    common_head, common_style, page->style, page->body);
	buf__puts(out, "<script id=\"data\" type=\"text/plain\">");
	encode__base64(out, &packed);
	buf__puts(out, "</script>\n<script type=\"module\">\n");
	add_without_imports(out, common_modules);
	add_without_imports(out, page->modules);
	buf__puts(out, "</script>\n</body>\n</html>\n");
}
