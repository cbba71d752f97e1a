// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/search.h"

#include <errno.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "base/trust.h"
#include "cache/fetch.h"
#include "elf/go.h"
#include "elf/module.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct attempt {
	struct search *search;
	enum need need;
	struct elf_file *found;
	const u32 *checksum; /* from a debug link: how a file without a build-id is verified */
	bool trusted;
};

static const char *shortcoming(const struct attempt *attempt, const struct elf_file *file)
{
	const struct build_id *id = &attempt->search->id;

	if (id->size ? !build_id__matches(id, &file->build_id) :
	    attempt->checksum ?
		       crc32_z(0, file->bytes.next, file->bytes.left) != *attempt->checksum :
		       !attempt->trusted) {
		attempt->search->saw_other_build = true;
		return "another build";
	}
	attempt->search->saw_file |= !attempt->search->binary ||
				     attempt->search->binary->stat.st_ino != file->stat.st_ino;
	/* A dwz file may hold nothing but strings. */
	if (attempt->need == NEED_SHARED_DWARF)
		return NULL;
	if (attempt->need == NEED_CODE)
		return elf_file__has_code(file) ? NULL : "no code";
	if (attempt->need == NEED_SYMBOLS)
		return elf_file__has_symtab(file) ? NULL : "stripped";
	return elf_file__has_dwarf(file) ? NULL : "no debug information";
}

static void try_file(struct attempt *attempt, const char *path)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (attempt->found || !path)
		return;

	AUTO_ERROR struct error *err = elf_file__open(path, &file);
	const char *reason = !err		  ? shortcoming(attempt, file) :
			     err->code == ENOENT  ? "not there" :
			     err->code == ENOEXEC ? "not a whole ELF file" :
			     err->code		  ? strerror(err->code) :
						    err->message;

	if (reason)
		buf__printf(&attempt->search->tried, "\n  %s: %s", path, reason);
	else
		attempt->found = take(file);
}

/* A file that nobody named is not taken from a stranger: a build-id is easily copied. */
static void try_guess(struct attempt *attempt, const char *path)
{
	const struct elf_file *binary = attempt->search->binary;

	if (!attempt->found && !attempt->trusted &&
	    trust__is_planted(path, binary ? binary->stat.st_uid : 0))
		buf__printf(&attempt->search->tried, "\n  %s: another user's, in a shared folder",
			    path);
	else
		try_file(attempt, path);
}

/* Tries a path under the tree that stands for /. */
static void PRINTF_LIKE(2, 3) try_path(struct attempt *attempt, const char *format, ...)
{
	const struct places *places = attempt->search->places;
	AUTO_BUF struct buf path = {};
	va_list args;

	buf__puts(&path, places && places->root ? places->root : "");
	va_start(args, format);
	buf__vprintf(&path, format, args);
	va_end(args);
	try_guess(attempt, buf__string(&path));
}

/* It is not opened again just to find what it lacks. */
static void try_original(struct attempt *attempt)
{
	struct search *search = attempt->search;
	const struct elf_file *binary = search->binary;
	bool is_open = binary && streq(binary->path, search->path) &&
		       !(search->places && search->places->root);
	const char *reason = is_open ? shortcoming(attempt, binary) : NULL;

	if (reason)
		buf__printf(&search->tried, "\n  %s: %s", search->path, reason);
	else
		try_path(attempt, "%s", search->path);
}

static void try_cache(struct attempt *attempt)
{
	static const char *const files[] = { CACHE_ELF, CACHE_DEBUG, CACHE_VDSO };
	struct search *search = attempt->search;
	const struct cache *cache = search->places ? search->places->cache : NULL;
	bool any = false;

	if (!cache || !cache->root || !search->id.size)
		return;

	AUTO_FREE char *link = cache__link_path(cache, &search->id);
	bool is_linked = file__exists(link);

	for (size_t i = 0; is_linked && i < ARRAY_SIZE(files) && !attempt->found; i++) {
		AUTO_FREE char *path = cache__find(cache, &search->id, files[i]);

		any |= path != NULL;
		try_file(attempt, path);
	}
	if (!any && !attempt->found)
		buf__printf(&search->tried, "\n  %s/" CACHE_ELF ": not there", link);
}

static void try_debug_link(struct attempt *attempt)
{
	const struct search *search = attempt->search;
	struct cursor link = elf_file__section(search->binary, ".gnu_debuglink");
	const char *name = cursor__string(&link);
	AUTO_ARENA struct arena arena = {};
	const char *folder = path__folder(&arena, search->path);

	if (!name)
		return;
	cursor__bytes(&link, -(strlen(name) + 1) % 4);

	u32 checksum = cursor__u32(&link);

	attempt->checksum = &checksum;
	try_path(attempt, "%s/%s", folder, name);
	try_path(attempt, "%s/.debug/%s", folder, name);
	try_path(attempt, DEBUG_ROOT "%s/%s", folder, name);
	attempt->checksum = NULL;
}

static void try_kernel_paths(struct attempt *attempt)
{
	const char *release = attempt->search->release;

	if (release) {
		try_path(attempt, DEBUG_ROOT "/boot/vmlinux-%s", release);
		try_path(attempt, DEBUG_ROOT "/lib/modules/%s/vmlinux", release);
		try_path(attempt, "/boot/vmlinux-%s", release);
		try_path(attempt, "/lib/modules/%s/build/vmlinux", release);
	}
	try_guess(attempt, "vmlinux");
}

static void try_debug_paths(struct attempt *attempt)
{
	const struct search *search = attempt->search;
	struct build_id_text hex = build_id__format(&search->id);

	if (search->id.size)
		try_path(attempt, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex.text, hex.text + 2);
	if (*search->path != '/')
		return;
	if (search->binary)
		try_debug_link(attempt);
	if (!search->id.size)
		return;

	/*
	 * A module's debug file is not compressed, and is filed under /lib/modules wherever that
	 * leads.
	 */
	bool is_module = module__is_path(search->path);
	const char *path =
		(is_module ? strstr(search->path, "/lib/modules/") : NULL) ?: search->path;
	int length =
		(int)(is_module ? strstr(path__base(path), ".ko") + 3 - path : (long)strlen(path));

	try_path(attempt, DEBUG_ROOT "%.*s", length, path);
	try_path(attempt, DEBUG_ROOT "%.*s.debug", length, path);
}

static void try_servers(struct attempt *attempt)
{
	AUTO_ERROR struct error *err = fetcher__get(attempt->search, attempt->need != NEED_CODE);

	if (err)
		buf__printf(&attempt->search->tried, "\n  %s", err->message);
	else
		try_cache(attempt);
}

struct elf_file *search__find(struct search *search, enum need need)
{
	struct attempt attempt = { search, need, .trusted = true };

	search->tried.len = 0;
	if (search->kind == BINARY_KERNEL && search->places)
		try_file(&attempt, search->places->vmlinux);
	/* The cached copy comes first: it cannot change while we read it. */
	try_cache(&attempt);
	if (!attempt.found && *search->path == '/')
		try_original(&attempt);
	attempt.trusted = false;
	if (need != NEED_CODE)
		try_debug_paths(&attempt);
	if (search->kind == BINARY_KERNEL && search->id.size)
		try_kernel_paths(&attempt);
	if (!attempt.found && search->places && search->places->cache &&
	    search->places->cache->fetcher && build_id__is_known(&search->id))
		try_servers(&attempt);
	return attempt.found;
}

void search__free(struct search *search)
{
	buf__free(&search->tried);
}

void search__read_symbols(struct search *search, raw_symbol_vec *symbols, struct elf_file **source)
{
	const struct elf_file *binary = search->binary;

	*source =
		binary && elf_file__has_symtab(binary) ? NULL : search__find(search, NEED_SYMBOLS);
	if (*source || (binary && elf_file__has_symtab(binary))) {
		symtab__read(*source ?: binary, SHT_SYMTAB, symbols);
		return;
	}
	if (!binary)
		return;

	/* MiniDebugInfo holds just the functions that the dynamic table lacks. */
	struct cursor embedded = elf_file__section(binary, ".gnu_debugdata");

	if (embedded.left && !failed(elf_file__open_image(binary->path, embedded, source)))
		symtab__read(*source, SHT_SYMTAB, symbols);
	symtab__read(binary, SHT_DYNSYM, symbols);
	go__read_functions(binary, symbols);
}
