// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/indexer.h"

#include "base/intern.h"
#include "dwarf/die-scanner.h"
#include "dwarf/die.h"
#include "dwarf/entry-pc.h"
#include "dwarf/line-header.h"
#include "dwarf/scope/types.h"
#include "dwarf/units.h"
#include "elf/demangle.h"

#define MAX_ORIGINS 16

/* What one pass over a function's DIE, and then over those that it refers to, has found. */
struct function_attrs {
	const char *name, *linkage_name;
	Dwarf_Attribute origin, file;
	u64 line, column, call_line, call_column;
	Dwarf_Die declaration; /* the last of the DIEs, which stands in the function's scope */
};

struct origin {
	u32 function; /* plus one; 0 if it has no name */
	u32 line, column;
};

struct found_instance {
	struct instance instance;
	u32 function;
	bool is_dropped;
};

/* An out-of-line function whose DIE the indexer is inside. */
struct host {
	uintptr_t end;
	u64 function;
	bool is_dropped;
};

struct indexer {
	struct debuginfo *info;
	struct die_scanner scanner;
	u64_vec units;
	VEC(struct found_instance) instances;
	VEC(struct host) hosts;
	struct hashmap entries;	       /* of the out-of-line functions so far */
	struct intern_table functions; /* each the file, the line and the name */
	VEC(struct origin) origins;
	struct hashmap origin_numbers; /* by the address of the DIE */
	u32_vec file_hashes;
	struct hashmap file_lists; /* by Dwarf_CU: where its hashes start, and how many */
	struct buf key;
};

static void first_number(Dwarf_Attribute *attribute, u64 *value)
{
	if (!*value)
		dwarf_formudata(attribute, value);
}

static int note_attribute(Dwarf_Attribute *attribute, void *context)
{
	struct function_attrs *attrs = context;

	switch (attribute->code) {
	case DW_AT_name:
		attrs->name = attrs->name ?: dwarf_formstring(attribute);
		break;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		attrs->linkage_name = attrs->linkage_name ?: dwarf_formstring(attribute);
		break;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		attrs->origin = *attribute;
		break;
	case DW_AT_decl_file:
		if (!attrs->file.code)
			attrs->file = *attribute;
		break;
	case DW_AT_decl_line:
		first_number(attribute, &attrs->line);
		break;
	case DW_AT_decl_column:
		first_number(attribute, &attrs->column);
		break;
	case DW_AT_call_line:
		first_number(attribute, &attrs->call_line);
		break;
	case DW_AT_call_column:
		first_number(attribute, &attrs->call_column);
		break;
	}
	return DWARF_CB_OK;
}

/* Appends a hash of the base name of each file in a unit's line table, by file number. */
static void hash_file_names(Dwarf_Die *unit, u32_vec *hashes)
{
	GUARD(line_header__free) struct line_header header = {};

	line_header__read(&header, unit);
	vec__for_each(file, &header.files)
		vec__push(hashes, file->name ? name_index__hash_file(file->name) : 0);
}

static u32 file_hash(struct indexer *indexer, Dwarf_Attribute *file)
{
	u64 list = hashmap__get(&indexer->file_lists, (uintptr_t)file->cu), number;
	Dwarf_Die unit;

	if (!file->code || dwarf_formudata(file, &number))
		return 0;
	if (!list && dwarf_cu_die(file->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL)) {
		u64 start = indexer->file_hashes.len;

		hash_file_names(&unit, &indexer->file_hashes);
		list = (start + 1) << 32 | (indexer->file_hashes.len - start);
		hashmap__set(&indexer->file_lists, (uintptr_t)file->cu, list);
	}
	return number < (u32)list ? indexer->file_hashes.items[(list >> 32) - 1 + number] : 0;
}

static void add_parameters(struct indexer *indexer, Dwarf_Die *function)
{
	const char *lead = "";

	buf__putc(&indexer->key, '(');
	die__for_each_child(child, function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    die__flag(&child, DW_AT_artificial))
			continue;

		struct type type = die__type(indexer->info, &child);

		buf__puts(&indexer->key, lead);
		type.reader->name(&type, &indexer->key);
		lead = ", ";
	}
	buf__putc(&indexer->key, ')');
}

/* gcc gives no mangled name to a C++ function that is private to its file, so it is spelled out. */
static void add_name(struct indexer *indexer, struct function_attrs *attrs)
{
	Dwarf_Die unit;

	if (attrs->linkage_name && demangle__applies(attrs->linkage_name)) {
		buf__puts(&indexer->key, attrs->linkage_name);
		return;
	}

	int language = dwarf_srclang(dwarf_diecu(&attrs->declaration, &unit, NULL, NULL));
	bool is_private_cxx =
		(language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
		 language == DW_LANG_C_plus_plus_14) &&
		!die__flag(&attrs->declaration, DW_AT_external);

	if (language != DW_LANG_Rust &&
	    dwarf_cu_getdwarf(attrs->declaration.cu) == indexer->scanner.dwarf)
		die__add_scopes(indexer->scanner.dwarf, &indexer->scanner.parents,
				dwarf_dieoffset(&attrs->declaration), &indexer->key);
	buf__puts(&indexer->key, attrs->name);
	if (is_private_cxx)
		add_parameters(indexer, &attrs->declaration);
}

static struct origin describe(struct indexer *indexer, Dwarf_Die *die)
{
	struct function_attrs attrs = { .declaration = *die };

	for (int i = 0; i < MAX_ORIGINS; i++) {
		attrs.origin.code = 0;
		dwarf_getattrs(&attrs.declaration, note_attribute, &attrs, 0);
		if (!attrs.origin.code || !dwarf_formref_die(&attrs.origin, &attrs.declaration))
			break;
	}
	attrs.name = attrs.name ?: attrs.linkage_name;
	if (!attrs.name)
		return (struct origin){};
	if (!attrs.file.code)
		die__file_attribute(die, DW_AT_decl_file, &attrs.file);
	indexer->key.len = 0;
	buf__u32(&indexer->key, file_hash(indexer, &attrs.file));
	buf__u32(&indexer->key, attrs.line);
	add_name(indexer, &attrs);
	return (struct origin){ 1 + intern__add(&indexer->functions, indexer->key.data,
						indexer->key.len),
				attrs.line, attrs.column };
}

static struct origin origin_of(struct indexer *indexer, Dwarf_Die *die)
{
	u64 number = hashmap__get(&indexer->origin_numbers, (uintptr_t)die->addr);

	if (!number) {
		vec__push(&indexer->origins, describe(indexer, die));
		hashmap__set(&indexer->origin_numbers, (uintptr_t)die->addr,
			     number = indexer->origins.len);
	}
	return indexer->origins.items[number - 1];
}

/* Notes a function that has code of its own, and says whether the linker kept that code. */
static bool is_kept(struct indexer *indexer, Dwarf_Die *die)
{
	Dwarf_Die unit;
	u64 entry;

	if (!die__entry(indexer->info, die, &entry) || !debuginfo__is_code(indexer->info, entry))
		return false;
	/* A linker may point a copy that it dropped at the one it kept. Assembly has aliases. */
	if (hashmap__get(&indexer->entries, entry))
		return dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)) == DW_LANG_Mips_Assembler;
	hashmap__set(&indexer->entries, entry, true);
	return true;
}

/*
 * What was inlined into a dropped function keeps its offset from address 0, and so may seem to lie
 * in live code. Finding where a DIE ends is slow, so only those that matter are listed.
 */
static void enter_host(struct indexer *indexer, Dwarf_Die *die, u32 function)
{
	bool kept = is_kept(indexer, die);
	Dwarf_Die next = {};

	if (kept && !indexer->hosts.len)
		return;
	dwarf_siblingof(die, &next);
	vec__push(&indexer->hosts,
		  { next.addr ? (uintptr_t)next.addr : UINTPTR_MAX, (u64)function - 1, !kept });
}

static void add_instance(struct indexer *indexer, u64 offset)
{
	struct instance instance = { .die = offset, .unit = indexer->units.len - 1 };
	struct function_attrs own = {};
	Dwarf_Die die, abstract;

	if (!dwarf_offdie(indexer->scanner.dwarf, offset, &die))
		return;
	while (indexer->hosts.len && vec__last(&indexer->hosts)->end <= (uintptr_t)die.addr)
		indexer->hosts.len--;
	instance.is_inlined = dwarf_tag(&die) == DW_TAG_inlined_subroutine;
	if (instance.is_inlined) {
		dwarf_getattrs(&die, note_attribute, &own, 0);
		if (!own.origin.code || !dwarf_formref_die(&own.origin, &abstract))
			return;
	}

	struct origin origin =
		instance.is_inlined ? origin_of(indexer, &abstract) : describe(indexer, &die);

	if (!instance.is_inlined)
		enter_host(indexer, &die, origin.function);

	bool is_dropped = indexer->hosts.len && vec__last(&indexer->hosts)->is_dropped;

	if (is_dropped)
		instance.entry = vec__last(&indexer->hosts)->function;
	else if (!die__entry(indexer->info, &die, &instance.entry))
		return;
	/* gcc describes such a piece as a call that stands where the function's own name does. */
	instance.is_piece =
		origin.column && own.call_line == origin.line && own.call_column == origin.column;
	if (origin.function)
		vec__push(&indexer->instances, { instance, origin.function - 1, is_dropped });
}

static void write_block(struct indexer *indexer, struct buf *out)
{
	size_t count = intern__count(&indexer->functions),
	       size = indexer->instances.len * sizeof(struct instance);
	AUTO_FREE struct indexed_function *functions = xcalloc(count, sizeof(*functions));
	AUTO_BUF struct buf names = {};
	u32 first = 0;

	buf__putc(&names, '\0');
	vec__for_each(found, &indexer->instances)
		functions[found->function].first++;
	for (u32 i = 0; i < count; i++) {
		const u32 *key = intern__get(&indexer->functions, i);
		u32 instances = functions[i].first;

		functions[i] =
			(struct indexed_function){ names.len, key[0], key[1], .first = first };
		buf__add(&names, key + 2,
			 intern__size(&indexer->functions, i) - 2 * sizeof(*key) + 1);
		first += instances;
	}

	struct index_header header = { INDEX_MAGIC,
				       0,
				       debuginfo__fingerprint(indexer->info),
				       indexer->units.len,
				       indexer->instances.len,
				       count,
				       names.len };

	buf__add(out, &header, sizeof(header));
	buf__add(out, indexer->units.items, indexer->units.len * sizeof(u64));

	struct instance *sorted =
		(void *)buf__reserve(out, size + count * sizeof(*functions) + names.len);

	vec__for_each(found, &indexer->instances) {
		struct indexed_function *function = &functions[found->function];

		if (!found->is_dropped)
			sorted[function->first + function->count++] = found->instance;
	}
	vec__for_each(found, &indexer->instances) {
		struct indexed_function *function = &functions[found->function];

		if (found->is_dropped)
			sorted[function->first + function->count + function->dropped++] =
				found->instance;
	}
	out->len += size;
	buf__add(out, functions, count * sizeof(*functions));
	buf__add(out, names.data, names.len);
	name_index__set_checksum(out);
}

static void indexer__free(struct indexer *indexer)
{
	die_scanner__free(&indexer->scanner);
	vec__free(&indexer->units);
	vec__free(&indexer->instances);
	vec__free(&indexer->hosts);
	hashmap__free(&indexer->entries);
	vec__free(&indexer->origins);
	vec__free(&indexer->file_hashes);
	intern__free(&indexer->functions);
	hashmap__free(&indexer->origin_numbers);
	hashmap__free(&indexer->file_lists);
	buf__free(&indexer->key);
}

void debuginfo__build_index(struct debuginfo *info, struct buf *out)
{
	GUARD(indexer__free) struct indexer indexer = { .info = info };

	Dwarf_Die unit;
	u8 type;

	for (Dwarf_CU *cu = NULL; units__next(info->dwarf, &cu, &type, &unit);) {
		Dwarf_Die contents = units__contents(info, &unit);

		if (type != DW_UT_compile && type != DW_UT_partial && contents.cu == unit.cu)
			continue;
		vec__push(&indexer.units, dwarf_dieoffset(&unit));
		die_scanner__run(&indexer.scanner, &contents);
		vec__for_each(offset, &indexer.scanner.functions)
			add_instance(&indexer, *offset);
		/* Most origins are in their own unit, and a small table stays in cache. */
		hashmap__free(&indexer.origin_numbers);
		indexer.origins.len = indexer.hosts.len = 0;
	}
	write_block(&indexer, out);
}
