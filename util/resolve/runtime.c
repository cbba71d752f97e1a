// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/runtime.h"

#include <ctype.h>

#include "base/text.h"
#include "elf/go.h"

/* Whether the section has a string in which something follows @text. */
static bool section_has(const struct elf_file *file, const char *name, const char *text)
{
	struct cursor bytes = elf_file__section(file, name);
	const u8 *found =
		bytes.left ? memmem(bytes.next, bytes.left - 1, text, strlen(text)) : NULL;

	return found && found[strlen(text)];
}

/* Older rustc writes no .comment, but the standard library's panic messages name its sources. */
static bool is_rust(const struct elf_file *file)
{
	return section_has(file, ".comment", "rustc ") ||
	       section_has(file, ".rodata", "/library/core/src/");
}

enum runtime runtime__of_binary(struct dso *dso, const struct dso_context *context)
{
	LOCK_DSO(dso);

	if (dso->kind != DSO_FILE)
		return RUNTIME_C;
	dso__load(dso, context);
	if (!dso->binary)
		return RUNTIME_C;
	if (!dso->compiler_runtime)
		dso->compiler_runtime = 1 + (go__built(dso->binary) ? RUNTIME_GO :
					     is_rust(dso->binary)   ? RUNTIME_RUST :
								      RUNTIME_C);
	return dso->compiler_runtime - 1;
}

/* Any program may be called node, so check its symbols. A missing file is judged by name alone. */
static bool may_have_symbol(struct dso *dso, const struct dso_context *context, const char *prefix)
{
	LOCK_DSO(dso);

	dso__load(dso, context);
	if (!dso->has_runtime_symbol)
		dso->has_runtime_symbol =
			1 + (!dso->binary || section_has(dso->binary, ".dynstr", prefix) ||
			     section_has(dso->binary, ".strtab", prefix));
	return dso->has_runtime_symbol - 1;
}

enum runtime runtime__of_process(const struct address_space *space,
				 const struct dso_context *context)
{
	static const struct {
		const char *stem; /* of a file's name, before any version or extension */
		enum runtime runtime;
	} files[] = {
		{ "libjvm", RUNTIME_JVM },    { "node", RUNTIME_NODE },
		{ "nodejs", RUNTIME_NODE },   { "libnode", RUNTIME_NODE },
		{ "python", RUNTIME_PYTHON }, { "libpython", RUNTIME_PYTHON },
	};
	static const char *const symbols[RUNTIME_COUNT] = {
		[RUNTIME_JVM] = "JNI_Create",
		[RUNTIME_NODE] = "node_module_",
		[RUNTIME_PYTHON] = "Py_Init",
	};
	const char *rest;

	rb__for_each(node, &space->maps) {
		struct dso *dso = container_of(node, struct map, node)->dso;

		for (size_t i = 0; i < ARRAY_SIZE(files); i++)
			if (skip_prefix(dso->short_name, files[i].stem, &rest) &&
			    (!*rest || *rest == '.' || isdigit((u8)*rest)) &&
			    may_have_symbol(dso, context, symbols[files[i].runtime]))
				return files[i].runtime;
	}
	return RUNTIME_C;
}

bool runtime__is_libc(const struct dso *dso)
{
	static const char *const prefixes[] = { "libc.", "libc-", "libpthread", "ld-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(dso->short_name, prefixes[i]))
			return true;
	return false;
}
