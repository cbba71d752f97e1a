// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/source-file.h"

#include "base/utf8.h"
#include "io/file.h"
#include "io/root.h"

#define TAB_WIDTH 8

static bool try_path(struct source_file *source, const char *directory, const char *path,
		     struct buf *tried)
{
	free(source->path);
	source->path =
		directory ? xasprintf("%s/%s", directory, path + (*path == '/')) : xstrdup(path);
	source->text.len = 0;
	buf__printf(tried, "\n  %s", source->path);
	return !failed(file__read(source->path, &source->text));
}

/* The file's own name is always kept. */
static const char *without_directories(const char *path, u64 count)
{
	for (; count && *path && strchr(path + 1, '/'); count--)
		path = strchr(path + 1, '/');
	return path;
}

static bool find(struct source_file *source, const char *path, const char *comp_dir,
		 struct source_dirs dirs, struct buf *tried)
{
	AUTO_FREE char *full =
		*path == '/' || !comp_dir ? xstrdup(path) : xasprintf("%s/%s", comp_dir, path);
	AUTO_FREE char *under_root = dirs.root ? root__resolve(dirs.root, full) : NULL;

	if (!dirs.tree)
		return (under_root && try_path(source, NULL, under_root, tried)) ||
		       try_path(source, NULL, full, tried) ||
		       (*path != '/' && comp_dir && try_path(source, NULL, path, tried));
	if (dirs.strip)
		return try_path(source, dirs.tree, without_directories(full, dirs.strip), tried);
	/* The tree may start at any directory of the path that the file was compiled under. */
	for (const char *rest = full; rest; rest = strchr(rest + 1, '/'))
		if (try_path(source, dirs.tree, rest, tried))
			return true;
	return false;
}

struct error *source_file__read(struct source_file *source, const char *path, const char *comp_dir,
				struct source_dirs dirs)
{
	AUTO_BUF struct buf tried = {};

	if (!find(source, path, comp_dir, dirs, &tried))
		return error__new(
			"cannot find the source file %s. Looked for:%s\nName the source tree with -s.",
			path, buf__string(&tried));

	char *rest = buf__string(&source->text);

	rest += starts_with(rest, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
	for (char *line; rest && *rest && (line = strsep(&rest, "\n"));) {
		*strchrnul(line, '\r') = '\0';
		vec__push(&source->lines, line);
	}
	return NULL;
}

void source_file__free(struct source_file *source)
{
	free(source->path);
	buf__free(&source->text);
	vec__free(&source->lines);
}

void source_file__add_line(struct buf *out, const char *text)
{
	for (size_t start = out->len, length;; text += length + 1) {
		buf__escape(out, text, length = strcspn(text, "\t"));
		if (!text[length])
			return;
		buf__fill(out, ' ', TAB_WIDTH - (out->len - start) % TAB_WIDTH);
	}
}
