// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/string-layout.h"

#include "dwarf/scope/producer.h"

#define MAX_VISITS 256

/* A member at any depth, by its name or, with NULL, the first that is a pointer. */
static bool find_deep(const struct type *type, const char *name, int *budget, struct member *found)
{
	AUTO_VEC member_vec members = {};

	if (type->kind != TYPE_STRUCT || --*budget < 0)
		return false;
	type->reader->members(type, &members);
	vec__for_each(member, &members) {
		*found = *member;
		if (name ? streq(member->name ?: "", name) : member->type.kind == TYPE_POINTER)
			return true;
		if (find_deep(&member->type, name, budget, found)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

static bool find_members(const struct type *type, const char *pointer_name, const char *length_name,
			 struct string_layout *layout)
{
	struct member pointer, length;

	if (!find_deep(type, pointer_name, &(int){ MAX_VISITS }, &pointer) ||
	    !find_deep(type, length_name, &(int){ MAX_VISITS }, &length) ||
	    pointer.type.kind != TYPE_POINTER || length.type.size != pointer.type.size)
		return false;
	*layout = (struct string_layout){ STRING_PLAIN, (s64)pointer.bit_offset / 8,
					  (s64)length.bit_offset / 8 };
	return true;
}

static bool is_instance(const char *name, const char *template)
{
	const char *rest;

	return skip_prefix(name, template, &rest) &&
	       (starts_with(rest, "<char,") || starts_with(rest, "<char8_t,") ||
		streq(rest, "<char>"));
}

bool string_layout__is_std_string(const struct type *type)
{
	return is_instance(type->reader->own_name(type), "basic_string") &&
	       (streq(type->reader->namespace_name(type), "std") ||
		starts_with(type->reader->namespace_name(type), "__"));
}

/* clang leaves the members to the library's own debug information, but the ABI fixes them. */
static bool find_std_string(const struct type *type, s64 word, struct string_layout *layout)
{
	const char *abi = type->reader->namespace_name(type);
	struct member member;

	if (type->size && find_members(type, "_M_p", "_M_string_length", layout))
		return true;
	/* Any other allocator may take room, and libc++ can be built with the pointer first. */
	if (!strstr(type->reader->own_name(type), "::allocator<"))
		return false;
	if (streq(abi, "__cxx11"))
		*layout = (struct string_layout){ STRING_PLAIN, 0, word };
	else if (streq(abi, "std"))
		*layout = (struct string_layout){ STRING_SHARED, 0, -3 * word };
	else if (streq(abi, "__1") || streq(abi, "__ndk1"))
		*layout = (struct string_layout){ STRING_LIBCXX, 2 * word, word };
	else
		return false;
	return layout->kind != STRING_LIBCXX || !type->size ||
	       (find_deep(type, NULL, &(int){ MAX_VISITS }, &member) &&
		(s64)member.bit_offset == 8 * layout->pointer);
}

static bool is_among(const char *name, const char *const *globs)
{
	while (*globs && !glob__matches(*globs, name))
		globs++;
	return *globs;
}

static bool find_in_rust(const struct type *type, const char *name, bool any_bytes,
			 struct string_layout *layout)
{
	static const char *const texts[] = { "&str",
					     "&mut str",
					     "\\*const str",
					     "\\*mut str",
					     "*Box<str[,>]*",
					     "&std::path::Path",
					     "&std::ffi::os_str::OsStr",
					     NULL };
	static const char *const slices[] = { "&\\[u8]", "&mut \\[u8]", "*Box<\\[u8]*", NULL };
	static const char *const owners[] = { "String", "PathBuf", "OsString", NULL };
	struct member inner;

	if (is_among(name, texts) || (any_bytes && is_among(name, slices)))
		return find_members(type, "data_ptr", "length", layout);
	return ((any_bytes && starts_with(name, "Vec<u8,")) ||
		(is_among(name, owners) && (find_deep(type, "vec", &(int){ 1 }, &inner) ||
					    find_deep(type, "inner", &(int){ 1 }, &inner)))) &&
	       find_members(type, NULL, "len", layout);
}

/* A type that is declared from a string has a name of its own, so this goes by the members. */
static bool find_in_go(const struct type *type, bool any_bytes, struct string_layout *layout)
{
	AUTO_VEC member_vec members = {};

	type->reader->members(type, &members);

	const char *pointer = members.len == 2 ? "str" : "array";

	if ((members.len != 2 && (members.len != 3 || !any_bytes)) ||
	    !streq(members.items->name ?: "", pointer) || members.items->type.kind != TYPE_POINTER)
		return false;

	struct type element = type->reader->inner(&members.items->type);

	return element.kind == TYPE_INTEGER && element.size == 1 &&
	       find_members(type, pointer, "len", layout);
}

bool string_layout__find(const struct variables *variables, const struct type *type, bool any_bytes,
			 struct string_layout *layout)
{
	const struct arch *arch = variables->target->arch;
	const char *name = type->kind == TYPE_STRUCT ? type->reader->own_name(type) : "";

	if (!*name)
		return false;
	if (string_layout__is_std_string(type))
		return find_std_string(type, arch ? arch->word_size : sizeof(u64), layout);
	if (is_instance(name, "basic_string_view"))
		return find_members(type, "_M_str", "_M_len", layout) ||
		       find_members(type, "__data", "__size", layout) ||
		       find_members(type, "__data_", "__size_", layout);
	if (variables->scope && scope__go_package(variables->scope))
		return find_in_go(type, any_bytes, layout);
	if (any_bytes && (streq(name, "[]const u8") || streq(name, "[]u8")))
		return find_members(type, "ptr", "len", layout);
	return (!variables->scope || scope__is_rust(variables->scope)) &&
	       find_in_rust(type, name, any_bytes, layout);
}
