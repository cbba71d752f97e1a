// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells which build each mapping is of, at its MMAP record. */
#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "binary/vdso.h"
#include "cache/links.h"
#include "cache/variants.h"
#include "elf/module.h"
#include "io/file.h"
#include "record/binaries.h"
#include "record/module-kallsyms.h"
#include "sys/kernel.h"

static bool is_cached(const struct cache *cache, const struct binary *binary)
{
	AUTO_FREE char *entry = cache__linked_entry(cache, &binary->id);

	return entry && !variants__conflict(cache, entry, &binary->id,
					    &(struct known_binary){ .recorded = binary->digest });
}

/*
 * A package manager replaces files by rename, but a build may overwrite one in place before its
 * first sample. So an unpackaged file is copied to memory.
 */
static void pin_file(struct binaries *binaries, struct binary *binary, struct elf_file *file,
		     const struct mmap_record *mmap)
{
	bool is_packaged = file__is_packaged(mmap->path);
	struct pinned_file pinned = { binary->dso->index,
				      file,
				      mmap_record__inode_key(mmap),
				      mmap->version,
				      is_packaged,
				      is_packaged ? -1 : fcntl(file->fd, F_DUPFD_CLOEXEC, 0),
				      file->stat };

	binary->id = file->build_id;
	if (!is_packaged)
		binary->digest = elf_file__digest(file);
	if (!is_packaged && binaries->cache && !is_cached(binaries->cache, binary) &&
	    pinned_files__have_room(&binaries->pinned, file->bytes.left))
		elf_file__copy_to_memory(file);
	binary->was_overwritten = !elf_file__is_unchanged(file);
	if (binary->was_overwritten)
		binary->id = (struct build_id){};
	elf_file__release_fd(file);
	pinned_files__add(&binaries->pinned, pinned);
}

static struct binary *binary_of(struct binaries *binaries, const struct dso *dso, bool *is_new)
{
	if (binaries->all.len <= dso->index)
		vec__resize(&binaries->all, dso->index + 1ULL);

	struct binary *binary = &binaries->all.items[dso->index];

	*is_new = !binary->dso;
	binary->dso = dso;
	return binary;
}

/* The build-id table has one entry per path. Any other build is identified in its MMAP2 record. */
static const struct binary *first_build(struct binaries *binaries, const struct binary *binary)
{
	u32 index;

	if (intern__insert(&binaries->paths, binary->dso->key.path, strlen(binary->dso->key.path),
			   &index))
		vec__push(&binaries->first_builds, binary->dso->index);
	return &binaries->all.items[binaries->first_builds.items[index]];
}

static bool has_first_build_id(struct binaries *binaries, const struct binary *binary)
{
	return memcmp(&first_build(binaries, binary)->id, &binary->id, sizeof(binary->id)) == 0;
}

bool binaries__is_first_build(struct binaries *binaries, const struct binary *binary)
{
	return has_first_build_id(binaries, binary) &&
	       !digest__conflicts(&first_build(binaries, binary)->digest, &binary->digest);
}

/*
 * Puts a build-id in the MMAP2 record where a reader would otherwise pick the wrong file: the
 * table's build, or without one whatever is at that path, even on the host.
 */
static void name_in_mapping(struct binaries *binaries, const struct binary *binary,
			    const struct record *record)
{
	if (!binary->id.size && binary->is_unreadable && has_first_build_id(binaries, binary))
		return;
	if (!binary->id.size ||
	    (has_first_build_id(binaries, binary) && !binaries__is_first_build(binaries, binary)))
		mmap_record__set_build_id(record, &BUILD_ID_UNKNOWN);
	else if (!has_first_build_id(binaries, binary) ||
		 (!binary->is_ours && build_id__is_of_contents(&binary->id)) ||
		 starts_with(binary->dso->key.path, MEMFD_PREFIX))
		mmap_record__set_build_id(record, &binary->id);
}

/* A file that was overwritten in place is the same inode, but another binary. */
static u64 version_of(const struct stat *st)
{
	return (hash__u64(clock__from_timespec(st->st_ctim)) + st->st_size) | 1;
}

static struct error *open_file(const struct mapped_file *found, const struct mmap_record *mmap,
			       struct elf_file **file)
{
	TRY(mapped_file__open(found, mmap, file));
	if (!(*file)->build_id.size)
		(*file)->build_id = elf_file__id_of_contents(*file);
	return NULL;
}

static void note_file(struct binaries *binaries, const struct record *record,
		      struct mmap_record mmap)
{
	AUTO_MAPPED_FILE struct mapped_file found = {};
	AUTO_ELF struct elf_file *file = NULL;
	bool is_there = mapped_file__find(&found, &mmap), is_new;
	bool is_intact =
		is_there && mapped_file__is_unmodified(&found, binaries->mapped_files, &mmap);
	struct mmap_record named = mmap;

	if (!mmap.build_id.size)
		named.version = mmap.version =
			is_intact ? version_of(&found.stat) :
			is_there  ? 0 :
				    pinned_files__version(&binaries->pinned,
							  mmap_record__inode_key(&mmap));
	/* Only its build-id tells a program in a memfd from generated code. */
	if (is_intact && starts_with(mmap.path, MEMFD_PREFIX) &&
	    !failed(open_file(&found, &mmap, &file)))
		named.build_id = file->build_id;

	const struct dso *dso = machine__map(&binaries->machine, &named);
	struct binary *binary = binary_of(binaries, dso, &is_new);

	if (dso->kind == DSO_JIT) {
		if (binaries->cache)
			jit_copies__note_mapping(&binaries->jit, dso, &mmap);
		return;
	}
	if (is_new) {
		AUTO_ERROR struct error *err =
			is_intact && !file ? open_file(&found, &mmap, &file) : NULL;

		binary->is_ours = found.is_ours;
		binary->is_unreadable = err && err->code == EACCES && found.is_ours;
		binary->was_overwritten = is_there && !is_intact;
		if (file)
			pin_file(binaries, binary, take(file), &mmap);
	}
	if (record->type == PERF_RECORD_MMAP2 && !mmap.build_id.size)
		name_in_mapping(binaries, binary, record);
}

static void identify_module(struct binaries *binaries, struct binary *binary,
			    const struct mmap_record *mmap)
{
	AUTO_FREE char *module = module__name_from_path(binary->dso->key.path);

	binary->id = binary->dso->id.size ? binary->dso->id : kernel__module_build_id(module);
	/* One that comes during the run may be gone again by the time that it is needed. */
	if (mmap->time)
		binary->sections = module_layout__report(module, &binary->id);
	/* With no file to go back to, its symbols must be taken before it is unloaded. */
	if (!binary->dso->is_init && *mmap->path != '/' && binaries->cache)
		binary->symbols = module_kallsyms__read(binaries->cache, &binaries->kallsyms,
							module, &binary->id, mmap->start);
}

static void note_other_mapping(struct binaries *binaries, const struct record *record,
			       const struct mmap_record *mmap)
{
	const struct dso *dso = machine__map(&binaries->machine, mmap);
	bool is_new;
	struct binary *binary = binary_of(binaries, dso, &is_new);
	AUTO_ELF struct elf_file *vdso = is_new && dso->kind == DSO_VDSO ? vdso__open(dso) : NULL;

	if (dso__is_generated(dso) && binaries->cache)
		jit_copies__note_mapping(&binaries->jit, dso, mmap);
	if (vdso)
		binary->id = vdso->build_id;
	else if (is_new && dso->kind == DSO_KERNEL)
		binary->id = kernel__build_id();
	else if (is_new && dso->kind == DSO_MODULE)
		identify_module(binaries, binary, mmap);
	if (record->type == PERF_RECORD_MMAP2 && !mmap->build_id.size && binary->id.size)
		name_in_mapping(binaries, binary, record);
}

void binaries__note_mapping(struct binaries *binaries, const struct record *record)
{
	struct mmap_record mmap;

	if (!mmap_record__decode(record, &mmap) || !mmap.executable ||
	    cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return;

	bool is_file =
		!mmap.in_kernel && *mmap.path == '/' && machine__kind_of_mapping(&mmap) == DSO_FILE;

	if (is_file && binaries->skips_files)
		machine__map(&binaries->machine, &mmap);
	else if (is_file)
		note_file(binaries, record, mmap);
	else
		note_other_mapping(binaries, record, &mmap);
	hashmap__remove(
		&binaries->unwound,
		threads__get(&binaries->machine.threads, mmap.pid, mmap.tid)->space->version);
}
