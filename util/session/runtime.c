// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/runtime.h"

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

/* Older compilers leave no comment, but the panics of the standard library name its sources. */
static bool is_rust(const struct elf_file *file)
{
	return section_has(file, ".comment", "rustc ") ||
	       section_has(file, ".rodata", "/library/core/src/");
}

enum runtime runtime__of_binary(struct dso *dso, const struct dso_context *context)
{
	if (dso->kind != DSO_FILE)
		return RUNTIME_C;
	dso__load(dso, context);
	if (!dso->binary)
		return RUNTIME_C;
	return go__built(dso->binary) ? RUNTIME_GO :
	       is_rust(dso->binary)   ? RUNTIME_RUST :
					RUNTIME_C;
}

enum runtime runtime__of_process(const struct address_space *space)
{
	static const struct {
		const char *stem; /* of a file's name, before any version or extension */
		enum runtime runtime;
	} files[] = {
		{ "libjvm", RUNTIME_JVM },    { "node", RUNTIME_NODE },
		{ "nodejs", RUNTIME_NODE },   { "libnode", RUNTIME_NODE },
		{ "python", RUNTIME_PYTHON }, { "libpython", RUNTIME_PYTHON },
	};
	const char *rest;

	rb__for_each(node, &space->maps) {
		const char *name = container_of(node, struct map, node)->dso->short_name;

		for (size_t i = 0; i < ARRAY_SIZE(files); i++)
			if (skip_prefix(name, files[i].stem, &rest) &&
			    (!*rest || *rest == '.' || isdigit((u8)*rest)))
				return files[i].runtime;
	}
	return RUNTIME_C;
}
