// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/local-search.h"

#include <errno.h>
#include <zlib.h>

#include "base/text.h"
#include "cache/directory.h"
#include "cache/links.h"
#include "cache/variants.h"
#include "elf/module.h"
#include "io/file.h"
#include "io/root.h"
#include "io/trust.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct attempt {
	struct search *search;
	enum need need;
	struct elf_file *found;
	const u32 *checksum; /* from a debug link: how a file without a build-id is verified */
	bool trusted;
};

/* Different kernels never share a build-id, so their digests are not compared. */
static struct known_binary known_binary_of(const struct search *search)
{
	return search->kind == BINARY_KERNEL ?
		       (struct known_binary){} :
		       (struct known_binary){ search->binary, search->digest };
}

char *search_paths__origin(const struct search_paths *paths, const struct elf_file *file)
{
	const char *inner = paths && paths->root ? root__inner_path(paths->root, file->path) : NULL;

	return inner ? xstrdup(inner) : realpath(file->path, NULL) ?: xstrdup(file->path);
}

static bool has_checksum(const struct elf_file *file, u32 checksum)
{
	return crc32_z(0, file->bytes.next, file->bytes.left) == checksum;
}

/*
 * A stripped copy or a debug file has other contents. The digest tells whether it is of the same
 * build, if the recording or the binary gives one.
 */
static bool may_have_contents(const struct attempt *attempt, const struct elf_file *file)
{
	const struct search *search = attempt->search;

	if (attempt->checksum)
		return has_checksum(file, *attempt->checksum);
	if (search->binary || digest__is_known(&search->digest))
		return true;

	struct build_id id = elf_file__id_of_contents(file);

	return build_id__matches(&search->id, &id);
}

static bool has_wanted_id(const struct attempt *attempt, const struct elf_file *file)
{
	const struct build_id *id = &attempt->search->id;

	if (!file->build_id.size && build_id__is_of_contents(id))
		return may_have_contents(attempt, file);
	return id->size		 ? build_id__matches(id, &file->build_id) :
	       attempt->checksum ? has_checksum(file, *attempt->checksum) :
				   attempt->trusted;
}

static const char *what_it_lacks(const struct elf_file *file, enum need need)
{
	/* A dwz file may hold nothing but strings. */
	if (need == NEED_SHARED_DWARF)
		return NULL;
	if (need == NEED_CODE)
		return elf_file__has_code(file) ? NULL : "no code";
	if (need == NEED_SYMBOLS)
		return elf_file__has_symtab(file) ? NULL : "stripped";
	return elf_file__has_dwarf(file) ? NULL : "no debug information";
}

static const char *reject_reason(struct attempt *attempt, const struct elf_file *file)
{
	const struct build_id *id = &attempt->search->id;

	if (!has_wanted_id(attempt, file)) {
		attempt->search->saw_other_debug_file |= !!attempt->checksum;
		attempt->search->saw_other_build = true;
		return "another build";
	}

	struct known_binary known = known_binary_of(attempt->search);
	const char *lack = what_it_lacks(file, attempt->need);

	/* Comparing reads megabytes, and most files that add nothing are copies of the binary. */
	if (id->size && !(lack && known.file && known.file->bytes.left == file->bytes.left) &&
	    known_binary__conflicts(&known, file, attempt->need == NEED_CODE)) {
		attempt->search->saw_other_build = true;
		attempt->search->conflicts++;
		return "another build with the same build-id";
	}
	attempt->search->saw_file |= !attempt->search->binary ||
				     attempt->search->binary->stat.st_ino != file->stat.st_ino;
	return lack;
}

static void try_file(struct attempt *attempt, const char *path)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (attempt->found || !path)
		return;

	AUTO_ERROR struct error *err = elf_file__open(path, &file);
	const char *reason = !err		  ? reject_reason(attempt, file) :
			     err->code == ENOENT  ? "not there" :
			     err->code == ENOEXEC ? "not a whole ELF file" :
			     err->code		  ? strerror(err->code) :
						    err->message;

	attempt->search->saw_other_debug_file |= attempt->checksum && err && err->code == ENOEXEC;
	if (reason)
		buf__printf(&attempt->search->tried, "\n  %s: %s", path, reason);
	else
		attempt->found = take(file);
	if (attempt->found && build_id__is_of_contents(&attempt->search->id))
		attempt->found->build_id = attempt->search->id;
}

/* A guessed path is not read if another user put the file there: a build-id is easily copied. */
static void try_unless_planted(struct attempt *attempt, const char *path)
{
	const struct elf_file *binary = attempt->search->binary;

	if (!attempt->found && !attempt->trusted &&
	    trust__is_planted(path, binary ? binary->stat.st_uid : 0))
		buf__printf(&attempt->search->tried, "\n  %s: another user's, in a shared folder",
			    path);
	else
		try_file(attempt, path);
}

/* Tries a path under paths->root. */
static void PRINTF_LIKE(2, 3) try_path(struct attempt *attempt, const char *format, ...)
{
	const struct search_paths *paths = attempt->search->paths;
	AUTO_BUF struct buf path = {};
	va_list args;

	if (attempt->found)
		return;
	va_start(args, format);
	buf__vprintf(&path, format, args);
	va_end(args);

	AUTO_FREE char *outer = root__resolve(paths ? paths->root : NULL, buf__string(&path));

	if (outer)
		try_unless_planted(attempt, outer);
	else
		buf__printf(&attempt->search->tried, "\n  %s%s: cannot be reached", paths->root,
			    path.data);
}

/* The binary at its own path. One that is open already is not opened again to be rejected. */
static void try_original(struct attempt *attempt)
{
	struct search *search = attempt->search;
	const struct elf_file *binary = search->binary;
	bool is_open = binary && streq(binary->path, search->path) &&
		       !(search->paths && search->paths->root);
	const char *reason = is_open ? reject_reason(attempt, binary) : NULL;

	if (reason)
		buf__printf(&search->tried, "\n  %s: %s", search->path, reason);
	else
		try_path(attempt, "%s", search->path);
}

static const struct cache *cache_of(const struct search *search)
{
	const struct cache *cache = search->paths ? search->paths->cache : NULL;

	return cache && cache->root && search->id.size ? cache : NULL;
}

/* If an entry's binary is of another build, so is its debug file, which is then not tried. */
static void try_linked_entry(struct attempt *attempt)
{
	static const char *const files[] = { CACHE_ELF, CACHE_DEBUG, CACHE_VDSO };
	struct search *search = attempt->search;
	const struct cache *cache = cache_of(search);
	AUTO_FREE char *link = cache__link_path(cache, &search->id);
	bool is_linked = file__exists(link), any = false;
	size_t conflicts = attempt->search->conflicts;

	for (size_t i = 0; is_linked && i < ARRAY_SIZE(files) && !attempt->found &&
			   attempt->search->conflicts == conflicts;
	     i++) {
		AUTO_FREE char *path = cache__find(cache, &search->id, files[i]);

		any |= path != NULL;
		try_file(attempt, path);
	}
	if (!any && !attempt->found)
		buf__printf(&search->tried, "\n  %s/" CACHE_ELF ": not there", link);
}

static void try_entry(struct attempt *attempt, const char *entry)
{
	static const char *const files[] = { CACHE_ELF, CACHE_DEBUG };
	const struct cache *cache = cache_of(attempt->search);
	size_t conflicts = attempt->search->conflicts;

	for (size_t i = 0;
	     i < ARRAY_SIZE(files) && !attempt->found && attempt->search->conflicts == conflicts;
	     i++) {
		AUTO_FREE char *path = xasprintf("%s/%s/%s", cache->root, entry, files[i]);

		try_file(attempt, file__exists(path) ? path : NULL);
		cache__mark_used(cache, attempt->found ? entry : NULL);
	}
}

/* Whether the link leads to what was stored for another path, which may be another program. */
static bool is_linked_elsewhere(const struct search *search, const char *linked)
{
	AUTO_ARENA struct arena arena = {};

	return linked && search->kind == BINARY_USER && *search->path == '/' &&
	       !streq(cache__entry_origin(linked, &arena), search->path);
}

static void try_own_entries(struct attempt *attempt, const char *linked)
{
	const struct search *search = attempt->search;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec entries = {};

	if (!is_linked_elsewhere(search, linked))
		try_linked_entry(attempt);
	if (!attempt->found && search->kind == BINARY_USER && *search->path == '/')
		variants__at(cache_of(search), search->path, &search->id, &arena, &entries);
	vec__for_each(entry, &entries)
		if (!streq(*entry, linked ?: ""))
			try_entry(attempt, *entry);
}

static void try_other_entries(struct attempt *attempt, const char *linked)
{
	const struct search *search = attempt->search;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec entries = {};

	if (is_linked_elsewhere(search, linked))
		try_linked_entry(attempt);
	if (!attempt->found && attempt->search->conflicts)
		variants__anywhere(cache_of(search), &search->id, &arena, &entries);
	vec__for_each(entry, &entries)
		if (!streq(*entry, linked ?: "") &&
		    (search->kind != BINARY_USER || is_linked_elsewhere(search, *entry)))
			try_entry(attempt, *entry);
}

static void try_debug_link(struct attempt *attempt)
{
	const struct search *search = attempt->search;
	struct cursor link = elf_file__section(search->binary, ".gnu_debuglink");
	const char *name = cursor__string(&link);
	AUTO_ARENA struct arena arena = {};
	const char *dir = path__directory(&arena, search->path);

	if (!name)
		return;
	cursor__bytes(&link, -(strlen(name) + 1) % 4);

	u32 checksum = cursor__u32(&link);

	attempt->checksum = &checksum;
	try_path(attempt, "%s/%s", dir, name);
	try_path(attempt, "%s/.debug/%s", dir, name);
	try_path(attempt, DEBUG_ROOT "%s/%s", dir, name);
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
	try_unless_planted(attempt, "vmlinux");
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

static void try_named(struct attempt *attempt)
{
	const struct search *search = attempt->search;

	if (!search->paths || !search->paths->named || !search->id.size)
		return;
	for (const struct named_debug_file *file = hashmap__get_pointer(
		     &search->paths->named->by_id, build_id__hash(&search->id));
	     file; file = file->next)
		try_file(attempt, file->path);
}

struct elf_file *search__find_local(struct search *search, enum need need)
{
	struct attempt attempt = { search, need, .trusted = true };
	const struct cache *cache = cache_of(search);
	AUTO_FREE char *linked = cache ? cache__linked_entry(cache, &search->id) : NULL;

	search->tried.len = search->conflicts = 0;
	if (search->kind == BINARY_KERNEL && search->paths)
		try_file(&attempt, search->paths->vmlinux);
	try_named(&attempt);
	/* The cached copy comes first: it cannot change while we read it. */
	if (cache)
		try_own_entries(&attempt, linked);
	if (!attempt.found && *search->path == '/')
		try_original(&attempt);
	attempt.trusted = false;
	if (need != NEED_CODE)
		try_debug_paths(&attempt);
	if (cache && !attempt.found)
		try_other_entries(&attempt, linked);
	if (search->kind == BINARY_KERNEL && search->id.size)
		try_kernel_paths(&attempt);
	return attempt.found;
}

struct elf_file *search__find_in_cache(struct search *search, enum need need)
{
	struct attempt attempt = { .search = search, .need = need };
	const struct cache *cache = cache_of(search);

	if (!cache)
		return NULL;

	AUTO_FREE char *linked = cache__linked_entry(cache, &search->id);

	try_own_entries(&attempt, linked);
	try_other_entries(&attempt, linked);
	return attempt.found;
}

char *search__entry(const struct search *search)
{
	struct known_binary known = known_binary_of(search);

	return cache_of(search) ?
		       variants__find(cache_of(search), search->path, &search->id, &known) :
		       NULL;
}

void search__free(struct search *search)
{
	buf__free(&search->tried);
}

struct elf_file *search__find_debug_file(struct search *search, search_function *find)
{
	if (elf_file__has_dwarf(search->binary))
		return NULL;

	struct elf_file *debug = find(search, NEED_DWARF);

	if (!debug && !elf_file__has_symtab(search->binary) && search->saw_file)
		debug = find(search, NEED_SYMBOLS);
	return debug;
}
