// SPDX-License-Identifier: GPL-2.0-or-later
/* Caches a binary, and lists its build-id, once the recording needs it. */
#include <glob.h>

#include "binary/vdso.h"
#include "cache/links.h"
#include "cache/search.h"
#include "cache/variants.h"
#include "elf/module.h"
#include "io/log.h"
#include "record/binaries.h"
#include "record/module-kallsyms.h"

/* A module has a dso for each load and for its __init code. They share one entry in the table. */
static bool is_in_table(const struct binaries *binaries, const struct binary *binary)
{
	if (binary->dso->kind != DSO_MODULE)
		return false;
	vec__for_each(other, &binaries->all)
		if (other != binary && other->needed &&
		    streq(other->dso->key.path, binary->dso->key.path) &&
		    build_id__matches(&other->id, &binary->id))
			return true;
	return false;
}

/* For a binary that is not pinned: the file at its path, if that is still the same build. */
static struct elf_file *open_again(const struct binary *binary)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (failed(elf_file__open(binary->dso->key.path, &file)))
		return NULL;
	if (!file->build_id.size)
		file->build_id = elf_file__id_of_contents(file);
	return build_id__matches(&binary->id, &file->build_id) &&
			       !known_binary__conflicts(
				       &(struct known_binary){ .recorded = binary->digest }, file,
				       true) ?
		       take(file) :
		       NULL;
}

/* A driver that is being written is loaded from where it was built, and may be gone again. */
static struct elf_file *find_module_here(const struct build_id *id)
{
	struct elf_file *found = NULL;
	glob_t paths = {};

	glob("*.ko", 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		AUTO_ELF struct elf_file *file = NULL;

		if (!failed(elf_file__open(paths.gl_pathv[i], &file)) &&
		    build_id__matches(id, &file->build_id))
			found = take(file);
	}
	globfree(&paths);
	return found;
}

static void find_module(struct binaries *binaries, struct binary *binary, struct cache_job *job)
{
	AUTO_FREE char *name = module__name_from_path(binary->dso->key.path);
	AUTO_FREE char *cached = cache__find(binaries->cache, &binary->id, CACHE_ELF);

	if (cached || (job->file = open_again(binary)))
		return;
	job->symbols = take(binary->symbols);
	if (!job->symbols && !binary->dso->is_init)
		job->symbols = module_kallsyms__read(binaries->cache, &binaries->kallsyms, name,
						     &binary->id, binary->dso->key.instance);
	if (!job->symbols)
		job->file = find_module_here(&binary->id);
}

static void cache_binary(struct binaries *binaries, struct binary *binary)
{
	const struct dso *dso = binary->dso;
	struct cache_job job = { dso, .id = binary->id };

	if (dso->kind == DSO_FILE)
		job.file = pinned_files__take(&binaries->pinned, dso->index) ?: open_again(binary);
	if (job.file && !digest__is_known(&binary->digest) && elf_file__is_unchanged(job.file))
		binary->digest = elf_file__digest(job.file);
	if (!binaries->cache) {
		elf_file__close(job.file);
		return;
	}
	if (dso->kind == DSO_VDSO)
		job.file = vdso__open(dso);
	else if (dso->kind == DSO_MODULE)
		find_module(binaries, binary, &job);
	else if (dso->kind == DSO_FILE && !job.file)
		log__warn("%s was gone by its first sample, and cannot be cached", dso->key.path);
	if (job.file)
		elf_file__release_fd(job.file);
	cache_writer__add(&binaries->writer, binaries->cache, job);
}

static const char *sections_of(struct binary *binary)
{
	AUTO_FREE char *name = module__name_from_path(binary->dso->key.path);

	return binary->sections = binary->sections ?: module_layout__report(name, &binary->id);
}

static void warn_of_no_symbols(struct binaries *binaries, const struct binary *binary)
{
	const char *path = binary->dso->key.path;
	u32 id;

	if (binary->dso->kind != DSO_FILE || *path != '/' || binary->dso->id.size ||
	    (binary->is_ours && !binary->was_overwritten) ||
	    !intern__insert(&binaries->warned, path, strlen(path), &id))
		return;
	log__warn("samples in %s will have no symbols: %s", path,
		  binary->was_overwritten ?
			  "it may have been overwritten before the recorder could read it" :
			  "it was gone, or could not be read, when it was mapped");
}

void binaries__need(struct binaries *binaries, const struct dso *dso)
{
	struct binary *binary =
		dso->index < binaries->all.len ? &binaries->all.items[dso->index] : NULL;

	if (dso->kind == DSO_JIT)
		jit_copies__note_sample(&binaries->jit, dso);
	if (!binary || binary->needed || !binary->dso)
		return;
	binary->needed = true;
	if (!binary->id.size) {
		warn_of_no_symbols(binaries, binary);
		return;
	}
	cache_binary(binaries, binary);
	if (binaries__is_first_build(binaries, binary) && !is_in_table(binaries, binary)) {
		struct build_id_record record = dso__build_id_record(dso, &binary->id);

		record.digest = binary->digest;
		record.sections = dso->kind == DSO_MODULE ? sections_of(binary) : NULL;
		build_id_record__encode(&binaries->new_build_ids, &record);
	}
	/* perf finds a module's symbols through the kernel's. */
	if (dso->kind == DSO_MODULE && binaries->machine.dsos.context.kernel)
		binaries__need(binaries, binaries->machine.dsos.context.kernel);
}

void binaries__fetch_debug_files(const struct binaries *binaries, const struct cache *cache,
				 const struct signals *signals)
{
	const struct search_paths paths = { .cache = cache };

	vec__for_each(binary, &binaries->all) {
		if (!binary->needed || !binary->id.size || binary->dso->kind != DSO_FILE)
			continue;
		if (signals__interruption(signals))
			return;

		AUTO_SEARCH struct search search = { &paths, .path = binary->dso->key.path,
						     .id = binary->id };

		elf_file__close(search__find(&search, NEED_DWARF));
	}
}
