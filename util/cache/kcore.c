// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/kcore.h"

#include <errno.h>
#include <fcntl.h>

#include <unistd.h>

#include "base/clock.h"
#include "cache/directory.h"
#include "cache/lock.h"
#include "cache/staging.h"
#include "elf/kallsyms.h"
#include "io/file.h"
#include "sys/kernel.h"

#define PAGE 4096ULL
#define MAX_CODE (2ULL << 30)

typedef VEC(Elf64_Phdr) segment_vec;

static void add_range(segment_vec *ranges, u64 start, u64 end)
{
	start -= start % PAGE;
	if (end > start)
		vec__push(ranges, { PT_LOAD, PF_R | PF_X, 0, start, 0, ALIGN_UP(end - start, PAGE),
				    ALIGN_UP(end - start, PAGE), PAGE });
}

/* A module's code runs from its address to the page after its last function starts, at the most. */
static struct error *list_code(const char *proc, segment_vec *ranges)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};

	TRY(kallsyms__read(&kallsyms, arena__printf(&arena, "%s/kallsyms", proc)));

	const struct raw_symbol *start = kallsyms__find(&kallsyms.symbols, "_text") ?:
						 kallsyms__find(&kallsyms.symbols, "_stext");
	const struct raw_symbol *end = kallsyms__find(&kallsyms.symbols, "_etext");

	if (kallsyms.hidden || !start || !end)
		return error__new(
			"%s/kallsyms does not show where the kernel is. Run as root, with kernel.kptr_restrict below 2.",
			proc);
	add_range(ranges, start->address, end->address);
	kernel__read_modules(arena__printf(&arena, "%s/modules", proc), &arena, &modules);
	vec__for_each(module, &modules) {
		u64 limit = module == vec__last(&modules) ? UINT64_MAX : module[1].address,
		    last = 0;

		limit = min(limit, module->address + module->size);
		vec__for_each(symbol, &kallsyms.symbols)
			if (symbol->qualifier && symbol->is_code && symbol->address < limit &&
			    streq(symbol->qualifier, module->name))
				last = max(last, symbol->address);
		add_range(ranges, module->address, last ? min(limit, last + 4 * PAGE) : 0);
	}
	return NULL;
}

static struct error *read_header(int fd, const char *path, Elf64_Ehdr *header,
				 segment_vec *segments)
{
	if (pread(fd, header, sizeof(*header), 0) != sizeof(*header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_type != ET_CORE)
		return error__new("%s is not a 64-bit kcore", path);
	vec__resize(segments, header->e_phnum);

	ssize_t size = (ssize_t)(segments->len * sizeof(Elf64_Phdr));

	return pread(fd, segments->items, size, (off_t)header->e_phoff) == size ?
		       NULL :
		       error__new("%s is cut short", path);
}

static struct error *add_code(int fd, const char *path, const segment_vec *segments,
			      const Elf64_Phdr *range, struct buf *image)
{
	if (range->p_filesz > MAX_CODE - image->len)
		return error__new("the kernel's code is larger than the limit of %llu GiB",
				  MAX_CODE >> 30);
	vec__for_each(segment, segments) {
		u64 into = range->p_vaddr - segment->p_vaddr;

		if (segment->p_type != PT_LOAD || into >= segment->p_filesz)
			continue;

		size_t size = min(range->p_filesz, segment->p_filesz - into);

		if (pread(fd, buf__reserve(image, size), size, (off_t)(segment->p_offset + into)) !=
		    (ssize_t)size)
			return error__system("cannot read %s at %#" PRIx64, path, range->p_vaddr);
		image->len += size;
		buf__fill(image, 0, range->p_filesz - size);
		return NULL;
	}
	return error__new("%s does not hold the code at %#" PRIx64, path, range->p_vaddr);
}

static struct error *extract(const char *proc, struct buf *image)
{
	AUTO_VEC segment_vec segments = {}, ranges = {};
	AUTO_FREE char *path = xasprintf("%s/kcore", proc);
	AUTO_CLOSE int fd = -1;
	Elf64_Ehdr header;
	struct stat st;

	TRY(error__append(
		file__open_regular(path, &fd, &st),
		". It takes root, and a kernel with CONFIG_PROC_KCORE that is not locked down."));
	TRY(read_header(fd, path, &header, &segments));
	TRY(list_code(proc, &ranges));
	buf__fill(image, 0, ALIGN_UP(sizeof(header) + ranges.len * sizeof(Elf64_Phdr), PAGE));
	vec__for_each(range, &ranges) {
		range->p_offset = image->len;
		TRY(add_code(fd, path, &segments, range, image));
	}
	header.e_phoff = sizeof(header);
	header.e_phnum = ranges.len;
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	memcpy(image->data, &header, sizeof(header));
	if (ranges.len)
		memcpy(image->data + sizeof(header), ranges.items, ranges.len * sizeof(Elf64_Phdr));
	return NULL;
}

static struct error *put(int dir, const char *name, const struct buf *bytes)
{
	return cache_dir__put_file(
		dir, name,
		(struct file_contents){ cursor__of(bytes->data, bytes->len), -1, .mode = 0600 });
}

/* A line for each module: its name and address, or its name and build-id. */
static void describe_modules(const char *proc, bool by_build_id, struct buf *out)
{
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};

	kernel__read_modules(arena__printf(&arena, "%s/modules", proc), &arena, &modules);
	vec__for_each(module, &modules) {
		struct build_id id =
			by_build_id ? kernel__module_build_id(module->name) : (struct build_id){};

		buf__printf(out, "%s %s\n", module->name,
			    by_build_id ? build_id__hex(&id) :
					  arena__printf(&arena, "%" PRIx64, module->address));
	}
}

struct error *kcore__copy(const char *proc, int dir)
{
	AUTO_BUF struct buf image = {}, kallsyms = {}, modules = {}, ids = {}, before = {},
			    after = {};
	AUTO_ARENA struct arena arena = {};

	describe_modules(proc, false, &before);
	TRY(extract(proc, &image));
	TRY(file__read(arena__printf(&arena, "%s/kallsyms", proc), &kallsyms));
	error__free(file__read(arena__printf(&arena, "%s/modules", proc), &modules));
	if (streq(proc, "/proc"))
		describe_modules(proc, true, &ids);
	describe_modules(proc, false, &after);
	if (!streq(buf__string(&before), buf__string(&after)))
		return error__new("a module was loaded or unloaded during the copy; try again");
	TRY(put(dir, "kcore", &image));
	TRY(put(dir, "kallsyms", &kallsyms));
	TRY(ids.len ? put(dir, KCORE_BUILD_IDS, &ids) : NULL);
	return put(dir, "modules", &modules);
}

static u64 text_start(const char *dir)
{
	AUTO_FREE char *path = xasprintf("%s/kallsyms", dir);
	const char *ref_symbol;

	return kallsyms__peek_ref_symbol(path, &ref_symbol);
}

static bool is_copy_of(const char *dir, const char *proc)
{
	AUTO_FREE char *stored_ids = file__read_text("%s/" KCORE_BUILD_IDS, dir);
	AUTO_BUF struct buf stored = {}, now = {}, ids = {};

	describe_modules(dir, false, &stored);
	describe_modules(proc, false, &now);
	describe_modules(proc, true, &ids);
	return text_start(dir) == text_start(proc) &&
	       streq(buf__string(&stored), buf__string(&now)) &&
	       (!stored_ids || !streq(proc, "/proc") ||
		streq(stored_ids, text__trim(buf__string(&ids))));
}

/* The paths of a build's copies, oldest first. */
static void list_copies(const struct cache *cache, const struct build_id *id, struct arena *arena,
			string_vec *copies)
{
	const char *parent =
		arena__printf(arena, "%s/" CACHE_KCORE "/%s", cache->root ?: "", build_id__hex(id));

	if (cache->root && id->size)
		error__free(file__list_directory(parent, arena, copies));
	vec__for_each(copy, copies)
		*copy = arena__printf(arena, "%s/%s", parent, *copy);
}

struct error *kcore__store(const struct cache *cache, const char *kcore, bool force, char **dir,
			   bool *is_new)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *real = realpath(kcore, NULL);
	const char *proc = path__directory(&arena, real ?: kcore);
	struct build_id id =
		kernel__build_id_at(arena__printf(&arena, "%s/../sys/kernel/notes", proc));
	AUTO_VEC string_vec copies = {};
	AUTO_CLOSE int lock = -1;
	AUTO_STAGING struct staging staging = STAGING_NONE;

	if (!real)
		return error__append(error__system("cannot open %s", kcore), "%s",
				     streq(kcore, "/proc/kcore") ?
					     ". This kernel lacks CONFIG_PROC_KCORE." :
					     "");
	if (!streq(path__base(real), "kcore") || !id.size)
		return error__new(
			"%s is not a kernel's kcore: that is ROOT/proc/kcore, with its build-id in ROOT/sys/kernel/notes",
			kcore);
	TRY(cache__lock(cache, true, &lock));
	list_copies(cache, &id, &arena, &copies);
	vec__for_each(copy, &copies) {
		if (!force && text_start(proc) && is_copy_of(*copy, proc)) {
			*dir = xstrdup(*copy);
			return NULL;
		}
	}
	if (cache->preview) {
		cache_preview__add(cache->preview, "add", build_id__hex(&id), CACHE_KCORE, NULL);
		return NULL;
	}
	TRY(staging__open(&staging, cache));
	TRY(kcore__copy(proc, staging.fd));

	AUTO_FREE char *stamp = clock__timestamp();
	AUTO_FREE char *name = xasprintf(CACHE_KCORE "/%s/%s", build_id__hex(&id), stamp);

	TRY(staging__commit(&staging, name));
	*dir = xasprintf("%s/%s", cache->root, name);
	*is_new = true;
	return NULL;
}

char *kcore__find(const struct cache *cache, const struct build_id *id, u64 start)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec copies = {};

	list_copies(cache, id, &arena, &copies);
	if (!copies.len)
		return NULL;
	cache__mark_used(cache, arena__printf(&arena, CACHE_KCORE "/%s", build_id__hex(id)));
	for (size_t i = copies.len; i--;)
		if (text_start(copies.items[i]) == start)
			return xstrdup(copies.items[i]);
	return xstrdup(*vec__last(&copies));
}

bool kcore__has_module(const char *dir, const char *name, const struct build_id *id)
{
	AUTO_FREE char *list = file__read_text("%s/" KCORE_BUILD_IDS, dir);
	struct build_id stored;

	for (char *rest = list, *line; (line = text__next_line(&rest));)
		if (streq(text__next_word(&line), name) && build_id__parse(line, &stored))
			return build_id__matches(id, &stored);
	return false;
}
