// SPDX-License-Identifier: GPL-2.0-or-later
#include "buildid-cache/operands.h"

#include <errno.h>
#include <unistd.h>

#include "elf/module.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/namespace.h"

const char *operands__root(struct operands *operands)
{
	int pid = operands->view->namespace_pid;

	return pid ? arena__printf(&operands->arena, "/proc/%d/root", pid) : operands->view->root;
}

void operands__fail(struct operands *operands, struct error *err)
{
	operands->has_failed |= err != NULL;
	log__error(err);
}

struct error *operands__locate(const struct operands *operands, const char *typed, bool may_be_gone,
			       struct located_file *names)
{
	const char *root = operands->view->root;

	if (!root)
		return namespace__locate(operands->view->namespace_pid, typed, may_be_gone, names);

	AUTO_FREE char *inner = root__typed_path(root, typed);

	errno = root__locate(root, inner, may_be_gone, names);
	return errno ? error__system("cannot open %s under %s", inner, root) : NULL;
}

static bool is_one_path(const struct operands *operands, const char *text)
{
	const struct intern_table *cached = operands->cached_paths;
	AUTO_LOCATED struct located_file names = {};
	u32 id;

	if (!*text || failed(operands__locate(operands, text, cached, &names)))
		return false;
	return !cached || file__exists(names.outer) ||
	       intern__find(cached, names.inner, strlen(names.inner), &id);
}

void operands__split(struct operands *operands, const string_vec *lists, string_vec *paths)
{
	vec__for_each(list, lists) {
		size_t before = paths->len;

		/* A file name may contain a comma, so the whole argument is tried first. */
		if (is_one_path(operands, *list))
			vec__push(paths, *list);
		else
			text__split_list(&operands->arena, *list, paths);
		if (paths->len == before)
			operands__fail(operands, error__new("the list of files is empty"));
	}
}

static struct error *no_build_id(const struct operand *operand)
{
	return error__new("%s has no build-id; link it with -Wl,--build-id", operand->typed);
}

struct error *operand__open(const struct operand *operand, struct elf_file **result)
{
	AUTO_ELF struct elf_file *file = NULL;

	TRY(elf_file__open(operand->names.outer, &file));
	if (!file->build_id.size)
		return no_build_id(operand);
	*result = take(file);
	return NULL;
}

static enum operand_kind kind_of(const struct elf_file *file)
{
	if (!file->build_id.size && elf_file__section(file, ".debug_abbrev.dwo").left)
		return OPERAND_SPLIT;
	if (!elf_file__has_code(file))
		return OPERAND_DEBUG;
	return file->header.e_type == ET_REL && !elf_file__has_symtab(file) ? OPERAND_DWZ :
									      OPERAND_BINARY;
}

static bool is_compressed_module(const char *path)
{
	return module__is_path(path) && !ends_with(path, ".ko");
}

/* An object file or a core dump in a directory is not meant. */
static bool is_ever_mapped(const struct elf_file *file)
{
	return file->header.e_type == ET_REL ? file->build_id.size || module__is_path(file->path) :
					       file->header.e_type != ET_CORE;
}

static struct error *has_elf_magic(const char *path, bool *result)
{
	char magic[SELFMAG] = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(file__open_regular(path, &fd, &st));
	if (read(fd, magic, sizeof(magic)) < 0)
		return error__system("cannot read %s", path);
	*result = !memcmp(magic, ELFMAG, SELFMAG);
	return NULL;
}

static struct error *classify(struct operand *operand, bool *is_wanted)
{
	const char *path = operand->names.outer;
	AUTO_ELF struct elf_file *file = NULL;

	if (is_compressed_module(path))
		return NULL;
	TRY(operand->is_from_directory ? has_elf_magic(path, is_wanted) : NULL);
	if (!*is_wanted)
		return NULL;
	TRY(elf_file__open(path, &file));
	operand->kind = kind_of(file);
	operand->id = file->build_id;
	if (operand->kind == OPERAND_SPLIT)
		return NULL;
	*is_wanted = !operand->is_from_directory || is_ever_mapped(file);
	return *is_wanted && !operand->id.size ? no_build_id(operand) : NULL;
}

/* It takes over @names. */
static struct error *add_file(struct operands *operands, const char *typed,
			      struct located_file *names, const struct stat *st,
			      bool is_from_directory)
{
	struct operand operand = { typed, *names, .inode = file__key(st),
				   .is_from_directory = is_from_directory };
	bool is_wanted = true;

	TRY(classify(&operand, &is_wanted));
	if (is_wanted) {
		vec__push(&operands->files, operand);
		*names = (struct located_file){};
	}
	return NULL;
}

static struct error *add_directory(struct operands *operands, const char *typed,
				   const struct located_file *dir);

/* As in a shell's glob, a link to a file is followed. One to a directory may lead in a circle. */
static struct error *add_child(struct operands *operands, const char *typed, const char *path)
{
	AUTO_LOCATED struct located_file names = {};
	struct stat st;

	errno = root__locate(operands__root(operands), path, false, &names);
	if (errno == ENOENT || errno == ELOOP || errno == ENOTDIR)
		return NULL;
	if (errno || stat(names.outer, &st))
		return error__system("cannot open %s", typed);
	if (S_ISDIR(st.st_mode) && !names.aliases.len)
		return add_directory(operands, typed, &names);
	return S_ISREG(st.st_mode) ? add_file(operands, typed, &names, &st, true) : NULL;
}

static struct error *add_directory(struct operands *operands, const char *typed,
				   const struct located_file *dir)
{
	AUTO_VEC string_vec names = {};
	AUTO_ARENA struct arena arena = {};
	const char *cache = operands->view->cache->root;

	if (file__is_kernel_interface(dir->outer) || (cache && file__is_same(dir->outer, cache)))
		return NULL;
	TRY(file__list_directory(dir->outer, &arena, &names));
	vec__for_each(name, &names)
		operands__fail(operands,
			       add_child(operands,
					 arena__printf(&operands->arena, "%s%s%s", typed,
						       ends_with(typed, "/") ? "" : "/", *name),
					 arena__printf(&arena, "%s/%s", dir->inner, *name)));
	return NULL;
}

/* The files of a directory that was named through a link have that name too. */
static void inherit_aliases(struct operands *operands, size_t first, const struct located_file *dir)
{
	for (size_t i = first; i < operands->files.len; i++) {
		struct located_file *names = &operands->files.items[i].names;
		AUTO_BUF struct buf more = {};
		const char *rest;

		located_file__for_each_alias(start, dir) {
			if (skip_prefix(names->inner, dir->inner, &rest))
				buf__printf(&more, "%s%s%c", start, rest, '\0');
			located_file__for_each_alias(alias, names)
				if (skip_prefix(alias, dir->inner, &rest))
					buf__printf(&more, "%s%s%c", start, rest, '\0');
		}
		buf__add(&names->aliases, more.data, more.len);
	}
}

static struct error *add_path(struct operands *operands, const char *typed)
{
	AUTO_LOCATED struct located_file names = {};
	size_t before = operands->files.len;
	struct stat st;

	TRY(operands__locate(operands, typed, false, &names));
	if (stat(names.outer, &st))
		return error__system("cannot open %s", typed);
	if (!S_ISDIR(st.st_mode))
		return add_file(operands, typed, &names, &st, false);
	TRY(add_directory(operands, typed, &names));
	inherit_aliases(operands, before, &names);
	return operands->files.len > before ?
		       NULL :
		       error__new(
			       "%s holds no program, library, module or debug file that can be cached",
			       typed);
}

void operands__add(struct operands *operands, const char *typed)
{
	operands__fail(operands, add_path(operands, typed));
}

void operands__free(struct operands *operands)
{
	vec__for_each(file, &operands->files)
		located_file__free(&file->names);
	vec__free(&operands->files);
	arena__free(&operands->arena);
}
