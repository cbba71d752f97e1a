// SPDX-License-Identifier: GPL-2.0-or-later
/* One operand of an SDT marker, or a whole ELF file with its notes and symbols. */
#include "arch/operand.h"
#include "binary/symbol.h"
#include "cache/sdt-probes.h"
#include "elf/go.h"
#include "elf/module.h"
#include "elf/plt.h"
#include "fuzz.h"

static void parse_operand(const struct arch *arch, const char *text)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_BUF struct buf out = {};
	struct place place;

	if (operand__parse(arch, text, &arena, &place))
		place__format(&place, arch, "@+0", false, &out);
}

static void read_symbols(const struct elf_file *file)
{
	GUARD(symbol_table__free) struct symbol_table table = {};
	AUTO_VEC raw_symbol_vec symbols = {};
	AUTO_ARENA struct arena names = {};

	symtab__read(file, SHT_SYMTAB, &symbols);
	symtab__read(file, SHT_DYNSYM, &symbols);
	plt__read_symbols(file, &names, &symbols);
	symtab__read_stub_labels(file, &names, &symbols);
	go__read_functions(file, &symbols);
	symbol_table__build(&table, &symbols, file);
	vec__for_each(symbol, &symbols) {
		fuzz__touch(symbol->name);
		symbol_table__find(&table, symbol->address);
	}
}

struct error *fuzz(struct cursor input)
{
	AUTO_PROBE_FILE struct probe_file probes = {};
	AUTO_FREE char *text = fuzz__text(input);
	AUTO_ELF struct elf_file *file = NULL;
	const char *name;

	parse_operand(arch__of_machine(EM_X86_64), text);
	parse_operand(arch__of_machine(EM_AARCH64), text);
	TRY(elf_file__open_image("input", input, &file));
	sdt_probes__read(file, "input", &probes);
	vec__for_each(probe, &probes.all)
		vec__for_each(definition, &probe->definitions)
			assert(!strchr(*definition, '\n'));
	read_symbols(file);
	return module__read_name(file, &name);
}
