// SPDX-License-Identifier: GPL-2.0-or-later
/* An ELF file's DWARF: the skimmer that indexes it, and what is then asked of each function. */
#include "dwarf/addr2line.h"
#include "dwarf/debuginfo.h"
#include "dwarf/scope/indexer.h"
#include "dwarf/scope/location.h"
#include "dwarf/scope/scope.h"
#include "dwarf/scope/statements.h"
#include "dwarf/scope/variables.h"
#include "fuzz.h"

static void read_variables(const struct scope *scope)
{
	AUTO_VEC variable_vec variables = {};
	AUTO_BUF struct buf type = {};
	struct place place;

	scope__variables(scope, true, &variables);
	vec__for_each(variable, &variables) {
		fuzz__touch(variable->name);
		variable->type.reader->name(&variable->type, &type);
		error__free(scope__locate(scope, variable, 0, 4, &place));
	}
}

static void read_instance(struct debuginfo *info, const struct instance *instance)
{
	const struct scope *scope = scope__of_instance(info, instance);
	AUTO_VEC statement_vec statements = {};

	fuzz__touch(debuginfo__line(info, instance->entry).file);
	for (const struct inlined_call *call = debuginfo__inlined_call(info, instance->entry); call;
	     call = inlined_call__outer(call)) {
		fuzz__touch(inlined_call__name(info, call));
		fuzz__touch(inlined_call__site(call).file);
	}
	if (!scope)
		return;
	statements__in_file(info, instance->unit, scope__function(scope).file ?: "", &statements);
	statements__line_of_scope(scope);
	scope__at_standard_entry(scope);
	scope__packs_result(scope);
	read_variables(scope__after_prologue(scope) ?: scope);
}

struct error *fuzz(struct cursor input)
{
	AUTO_ELF struct elf_file *file = NULL;
	AUTO_BUF struct buf block = {};
	struct debuginfo *info;
	struct name_index index;

	TRY(elf_file__open_image("input", input, &file));
	TRY(debuginfo__open(file, NULL, NULL, &info));
	debuginfo__build_index(info, &block);
	assert(name_index__open(&index, cursor__of(block.data, block.len),
				debuginfo__fingerprint(info)));
	debuginfo__set_index(info, &index);
	name_index__for_each(function, &index)
		read_instance(info, &index.instances[function->first]);
	debuginfo__close(info);
	return NULL;
}
