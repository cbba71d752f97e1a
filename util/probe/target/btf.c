// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/btf.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/text.h"

#define RUNNING_BTF "/sys/kernel/btf"
#define MAX_LINKS 64

enum {
	HANDLE_TYPES,
	HANDLE_BTF,
	HANDLE_ID
};

static const struct type_reader reader;

static const struct btf *btf_of(const struct type *type)
{
	return (const struct btf *)(uintptr_t)type->handle[HANDLE_BTF];
}

static const struct kernel_types *types_of(const struct type *type)
{
	return (const struct kernel_types *)(uintptr_t)type->handle[HANDLE_TYPES];
}

static const struct btf_type *skip_mods_and_typedefs(const struct btf *btf, u32 id)
{
	const struct btf_type *found = btf__type_by_id(btf, id);

	for (int i = 0; found && i < MAX_LINKS && (btf_is_mod(found) || btf_is_typedef(found)); i++)
		found = btf__type_by_id(btf, found->type);
	return found;
}

static struct type make_type(const struct kernel_types *types, const struct btf *btf, u32 id)
{
	struct type type = { TYPE_OTHER, .reader = &reader,
			     .handle = { (uintptr_t)types, (uintptr_t)btf, id } };
	const struct btf_type *found = skip_mods_and_typedefs(btf, id);
	s64 size = btf__resolve_size(btf, id);

	type.size = max(size, 0);
	if (!found || btf_is_void(found)) {
		type.kind = TYPE_VOID;
	} else if (btf_is_int(found) || btf_is_any_enum(found)) {
		type.kind = TYPE_INTEGER;
		type.is_signed = btf_is_int(found) ? btf_int_encoding(found) & BTF_INT_SIGNED :
						     btf_kflag(found);
	} else if (btf_is_float(found)) {
		type.kind = TYPE_FLOAT;
	} else if (btf_is_ptr(found)) {
		type.kind = TYPE_POINTER;
	} else if (btf_is_array(found)) {
		type.kind = TYPE_ARRAY;
		type.count = btf_array(found)->nelems;
	} else if (btf_is_composite(found) || btf_is_fwd(found)) {
		type.kind = TYPE_STRUCT;
	}
	return type;
}

static struct type inner(const struct type *type)
{
	const struct btf_type *found =
		skip_mods_and_typedefs(btf_of(type), type->handle[HANDLE_ID]);

	return make_type(types_of(type), btf_of(type),
			 btf_is_array(found) ? btf_array(found)->type : found->type);
}

static void members(const struct type *type, member_vec *out)
{
	const struct kernel_types *types = types_of(type);
	const struct btf *btf = btf_of(type);
	const struct btf_type *found = skip_mods_and_typedefs(btf, type->handle[HANDLE_ID]);

	/* A forward declaration, or a type from a module's .BTF.base, is looked up by name. */
	if (!btf_is_composite(found) || !btf_vlen(found)) {
		const char *name = btf__name_by_offset(btf, found->name_off) ?: "";
		bool is_union = btf_is_union(found) || (btf_is_fwd(found) && btf_kflag(found));

		btf = types->distilled ? types->base : btf;

		int id = btf && *name ?
				 btf__find_by_name_kind(
					 btf, name, is_union ? BTF_KIND_UNION : BTF_KIND_STRUCT) :
				 -1;

		if (id < 0)
			return;
		found = btf__type_by_id(btf, id);
	}
	for (u32 i = 0; i < btf_vlen(found); i++) {
		const struct btf_member *member = btf_members(found) + i;
		const char *name = btf__name_by_offset(btf, member->name_off);
		const struct btf_type *base = skip_mods_and_typedefs(btf, member->type);
		struct member *added = vec__push(out, { name && *name ? name : NULL,
							make_type(types, btf, member->type),
							btf_member_bit_offset(found, i),
							btf_member_bitfield_size(found, i) });

		/* Without the struct's kind_flag, the integer type describes a bit field. */
		if (!btf_kflag(found) && base && btf_is_int(base) &&
		    btf_int_bits(base) != base->size * 8ULL) {
			added->bit_offset += btf_int_offset(base);
			added->bit_size = btf_int_bits(base);
		}
	}
}

static void add_name(const struct btf *btf, u32 id, int depth, struct buf *out)
{
	const struct btf_type *found = btf__type_by_id(btf, id);

	if (!found || btf_is_void(found) || depth > MAX_LINKS) {
		buf__puts(out, "void");
	} else if (btf_is_ptr(found) || btf_is_array(found) || btf_is_func_proto(found) ||
		   btf_is_mod(found)) {
		buf__puts(out, btf_is_const(found)    ? "const " :
			       btf_is_volatile(found) ? "volatile " :
							"");
		add_name(btf, btf_is_array(found) ? btf_array(found)->type : found->type, depth + 1,
			 out);
		buf__puts(out, btf_is_ptr(found)   ? "*" :
			       btf_is_array(found) ? "[]" :
			       btf_is_mod(found)   ? "" :
						     "()");
	} else {
		buf__puts(out, btf_is_struct(found) || btf_is_fwd(found) ? "struct " :
			       btf_is_union(found)			 ? "union " :
			       btf_is_any_enum(found)			 ? "enum " :
									   "");
		buf__puts(out,
			  (found->name_off ? btf__name_by_offset(btf, found->name_off) : NULL) ?:
				  "{...}");
	}
}

static void name(const struct type *type, struct buf *out)
{
	add_name(btf_of(type), type->handle[HANDLE_ID], 0, out);
}

static void enumerators(const struct type *type, enumerator_vec *out)
{
	const struct btf *btf = btf_of(type);
	const struct btf_type *found = skip_mods_and_typedefs(btf, type->handle[HANDLE_ID]);

	for (u32 i = 0; found && btf_is_any_enum(found) && i < btf_vlen(found); i++) {
		bool is_wide = btf_is_enum64(found);
		/* A name and two halves. Headers before Linux 6.0 have no struct for it. */
		const u32 *wide = (const u32 *)(found + 1) + (size_t)(is_wide ? 3 * i : 0);
		u32 name = is_wide ? wide[0] : btf_enum(found)[i].name_off;

		vec__push(out,
			  { btf__name_by_offset(btf, name) ?: "",
			    is_wide ? (u64)wide[2] << 32 | wide[1] : (u64)btf_enum(found)[i].val });
	}
}

static const char *own_name(const struct type *type)
{
	const struct btf_type *found =
		skip_mods_and_typedefs(btf_of(type), type->handle[HANDLE_ID]);

	return (found ? btf__name_by_offset(btf_of(type), found->name_off) : NULL) ?: "";
}

static const char *namespace_name(const struct type *type)
{
	(void)type;
	return "";
}

static const struct type_reader reader = { inner,    members,	     name, enumerators,
					   own_name, namespace_name, NULL };

static struct btf *parse_section(const struct elf_file *file, const char *section)
{
	struct cursor bytes = elf_file__section(file, section);

	return bytes.left ? btf__new(bytes.next, bytes.left) : NULL;
}

void kernel_types__load(struct kernel_types *types, const struct elf_file *vmlinux)
{
	libbpf_set_print(NULL);
	types->own =
		vmlinux ? parse_section(vmlinux, ".BTF") : btf__parse(RUNNING_BTF "/vmlinux", NULL);
}

void kernel_types__load_module(struct kernel_types *types, const char *module, bool is_loaded,
			       const struct elf_file *file)
{
	AUTO_FREE char *in_sysfs = xasprintf(RUNNING_BTF "/%s", module);

	libbpf_set_print(NULL);
	types->base = btf__parse(RUNNING_BTF "/vmlinux", NULL);
	if (types->base && is_loaded)
		types->own = btf__parse_split(in_sysfs, types->base);
	if (!types->base || types->own || !file)
		return;

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file->fd);

	types->distilled = parse_section(file, ".BTF.base");
	types->own = btf__parse_elf_split(path, types->distilled ?: types->base);
}

bool kernel_types__function(const struct kernel_types *types, const char *name,
			    variable_vec *parameters, struct type *result)
{
	const struct btf *btf = types->own, *base_btf = btf ? btf__base_btf(btf) : NULL;

	/*
	 * vmlinux may have a function of the same name, so a module's search skips the base types.
	 */
	for (u32 id = base_btf ? btf__type_cnt(base_btf) : 1; btf && id < btf__type_cnt(btf);
	     id++) {
		const struct btf_type *function = btf__type_by_id(btf, id);

		if (!btf_is_func(function) ||
		    !streq(btf__name_by_offset(btf, function->name_off) ?: "", name))
			continue;

		const struct btf_type *prototype = btf__type_by_id(btf, function->type);

		if (!prototype || !btf_is_func_proto(prototype))
			return false;
		for (const struct btf_param *it = btf_params(prototype);
		     it < btf_params(prototype) + btf_vlen(prototype); it++)
			if (it->type)
				vec__push(parameters,
					  { btf__name_by_offset(btf, it->name_off) ?: "",
					    make_type(types, btf, it->type),
					    .is_parameter = true });
		*result = make_type(types, btf, prototype->type);
		return true;
	}
	return false;
}

static bool fits_keyword(const struct btf_type *type, enum type_keyword keyword)
{
	if (btf_is_struct(type))
		return !keyword || keyword == KEYWORD_STRUCT;
	if (btf_is_union(type))
		return !keyword || keyword == KEYWORD_UNION;
	if (btf_is_any_enum(type))
		return !keyword || keyword == KEYWORD_ENUM;
	return !keyword && btf_is_typedef(type);
}

/* Looks among the types that @btf adds to its base. */
static int find_own(const struct kernel_types *types, const struct btf *btf,
		    enum type_keyword keyword, const char *name, struct type *type)
{
	const struct btf *base_btf = btf ? btf__base_btf(btf) : NULL;
	int count = 0;

	for (u32 id = base_btf ? btf__type_cnt(base_btf) : 1; btf && id < btf__type_cnt(btf);
	     id++) {
		const struct btf_type *candidate = btf__type_by_id(btf, id);

		if (!fits_keyword(candidate, keyword) ||
		    !streq(btf__name_by_offset(btf, candidate->name_off) ?: "", name))
			continue;

		struct type found = make_type(types, btf, id);

		if (count && (found.size != type->size || found.kind != type->kind))
			return 2;
		if (!count++)
			*type = found;
	}
	return !!count;
}

int kernel_types__find(const struct kernel_types *types, enum type_keyword keyword,
		       const char *name, struct type *type)
{
	return find_own(types, types->own, keyword, name, type) ?:
		       find_own(types, types->base, keyword, name, type);
}

void kernel_types__free(struct kernel_types *types)
{
	btf__free(types->own);
	btf__free(types->distilled);
	btf__free(types->base);
}
