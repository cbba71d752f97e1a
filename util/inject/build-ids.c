// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/build-ids.h"

#include "archive/needed-dsos.h"
#include "binary/vdso.h"
#include "cache/entry-writer.h"
#include "elf/module.h"
#include "io/log.h"
#include "sys/kernel.h"

static struct error *add_pair(struct build_id_injector *injector, char *pair)
{
	const char *hex = text__next_word(&pair), *path = pair ? text__trim(pair) : "";
	struct build_id id;
	u32 index;

	if (!hex || !*path || !build_id__parse(hex, &id))
		return error__usage(
			"--known-build-ids takes a build-id in hex, a space and a path, not '%s%s%s'",
			hex ?: "", *path ? " " : "", path);
	if (intern__insert(&injector->known_paths, path, strlen(path), &index))
		vec__push(&injector->known, id);
	injector->known.items[index] = id;
	return NULL;
}

/* buildid-list prints a path alone if it has no build-id. */
static struct error *add_pairs_of_file(struct build_id_injector *injector, const char *path)
{
	AUTO_BUF struct buf text = {};

	TRY(file__read_raw_lines(path, &text));
	for (char *rest = buf__string(&text), *line; (line = text__next_line(&rest));)
		TRY(strchr("/[", *line) ? NULL :
					  error__prefix(add_pair(injector, line), "%s", path));
	return NULL;
}

struct error *build_id_injector__add_known(void *injector, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};
	const char *path;

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items)
		TRY(skip_prefix(*item, "file://", &path) ?
			    add_pairs_of_file(injector, path) :
			    add_pair(injector, arena__strdup(&arena, *item)));
	return items.len ? NULL : error__usage("--known-build-ids names nothing");
}

static const struct build_id *find_known(const struct build_id_injector *injector, const char *path)
{
	u32 index;

	return intern__find(&injector->known_paths, path, strlen(path), &index) ?
		       &injector->known.items[index] :
		       NULL;
}

/* The build-id of the current file, unless its inode shows that it is not the one that ran. */
static struct build_id current_build_id(const struct dso *dso, bool same_machine)
{
	AUTO_FREE char *module = module__name_from_path(dso->key.path);
	AUTO_ELF struct elf_file *file = NULL;

	if (same_machine && dso__in_kernel(dso))
		return dso->kind == DSO_KERNEL ? kernel__build_id() :
						 kernel__module_build_id(module);
	if (dso->kind == DSO_VDSO && same_machine)
		file = vdso__open(dso);
	else if (dso->kind == DSO_FILE)
		error__free(elf_file__open(dso->key.path, &file));
	if (!file || (same_machine && dso->key.instance && dso->key.instance != file->stat.st_ino))
		return (struct build_id){};
	return file->build_id;
}

/* Takes the kernel's build-id from --vmlinux, or checks that they agree. */
static struct error *read_vmlinux(const struct dso *kernel, const char *path, struct build_id *id)
{
	AUTO_ELF struct elf_file *vmlinux = NULL;

	TRY(elf_file__open(path, &vmlinux));
	if (!vmlinux->build_id.size)
		return error__new("%s has no build-id", path);
	if (build_id__is_known(&kernel->id) && !build_id__matches(&kernel->id, &vmlinux->build_id))
		return error__new("%s is not the recorded kernel, whose build-id is %s", path,
				  build_id__hex(&kernel->id));
	*id = vmlinux->build_id;
	return NULL;
}

/* Every later report of that kernel would use the copy, so it must be from the recorded boot. */
static struct error *cache_kallsyms(struct session *session, const struct dso *kernel,
				    const char *path)
{
	AUTO_BUF struct buf text = {};

	if (kallsyms__peek(path, kernel->ref_symbol) != kernel->ref_address)
		return error__new("%s is not from the recorded boot, in which %s was at %#" PRIx64,
				  path, kernel->ref_symbol, kernel->ref_address);
	if (!build_id__is_known(&kernel->id))
		return error__new(
			"%s cannot be cached without the kernel's build-id; give --vmlinux or --known-build-ids",
			path);
	TRY(file__read(path, &text));
	return session->cache.root ?
		       cache__store_bytes(&session->cache, KERNEL_NAME, &kernel->id, CACHE_KALLSYMS,
					  cursor__of(text.data, text.len)) :
		       NULL;
}

static struct error *add_build_id(struct build_id_injector *injector, struct dso *dso,
				  struct buf *records)
{
	struct session *session = injector->session;
	const struct search_paths *paths = &session->machine.dsos.context.paths;
	const struct build_id *known = find_known(injector, dso->key.path);
	bool has_vmlinux = dso->kind == DSO_KERNEL && paths->vmlinux;
	bool is_listed = dso->has_build_id_record;
	/* One that was opened for unwinding has taken the build-id of what was found. */
	bool is_recorded = is_listed || dso->key.id.size || dso__in_kernel(dso);
	struct build_id id = {};

	if (dso__is_generated(dso) || (dso->id.size && is_recorded && !known && !has_vmlinux))
		return NULL;
	dso->id = known ? *known : dso->id;
	TRY(has_vmlinux ? read_vmlinux(dso, paths->vmlinux, &id) : NULL);
	dso->id = id.size ? id :
		  known	  ? *known :
			    current_build_id(dso, recording__is_from_this_host(&session->recording));
	if (!dso->id.size) {
		log__warn("no build-id for %s: it has none, or what ran is no longer here",
			  dso->key.path);
		return NULL;
	}
	log__debug("Adding %s %s", build_id__hex(&dso->id), dso->key.path);

	struct build_id_record record = dso__build_id_record(dso, &dso->id);

	if (!is_listed)
		build_id_record__encode(records, &record);
	log__warn_error(session->cache.root ? needed_dsos__cache(session, dso, has_vmlinux) : NULL);
	return NULL;
}

static void add_unsampled(const struct build_id_injector *injector, dso_vec *dsos)
{
	const struct dso_context *context = &injector->session->machine.dsos.context;
	bool has_kernel_files = context->paths.vmlinux || injector->kallsyms;
	AUTO_INTERN struct intern_table paths = {};
	u32 id;

	vec__for_each(dso, dsos)
		intern__insert(&paths, (*dso)->key.path, strlen((*dso)->key.path), &id);
	dsos__for_each(dso, &injector->session->machine.dsos)
		if ((injector->takes_all || (dso == context->kernel && has_kernel_files)) &&
		    dso__is_binary(dso) && (*dso->key.path == '/' || dso->kind != DSO_FILE) &&
		    intern__insert(&paths, dso->key.path, strlen(dso->key.path), &id))
			vec__push(dsos, dso);
}

static void add_guest_build_ids(struct session *session, struct buf *records)
{
	const struct guest_options *guests = &session->machine.dsos.context.guests;
	struct recording *recording = &session->recording;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec pids = {};

	guest_options__list_mounted(guests, &pids);
	vec__for_each(pid, &pids) {
		struct guest_files files = guest_options__files(guests, *pid, &arena);
		struct build_id_record build = { guest_files__build_id(&files),
						 guest__kernel_name(*pid, &arena),
						 PERF_RECORD_MISC_GUEST_KERNEL, .guest = *pid };
		bool is_listed = false;

		vec__for_each(listed, &recording->build_ids)
			is_listed |= streq(listed->path, build.path);
		if (!is_listed && build.id.size)
			build_id_record__encode(records, &build);
		else if (!is_listed)
			log__warn("no build-id for guest %d: it has no /sys/kernel/notes", *pid);
	}
}

struct error *build_id_injector__run(struct build_id_injector *injector, struct buf *records)
{
	struct session *session = injector->session;
	AUTO_VEC dso_vec dsos = {};

	TRY(needed_dsos__find(session, true, &dsos));
	add_unsampled(injector, &dsos);

	const struct dso_context *context = &session->machine.dsos.context;

	if (!context->kernel && (context->paths.vmlinux || injector->kallsyms))
		return error__new("%s has no kernel, so --vmlinux and --kallsyms do not apply",
				  session->recording.path);
	vec__for_each(listed, &session->recording.build_ids) {
		const struct build_id *known = find_known(injector, listed->path);

		if (known && !build_id__matches(&listed->id, known))
			*listed =
				(struct build_id_record){ *known, listed->path,
							  listed->cpumode ?: PERF_RECORD_MISC_USER,
							  .guest = listed->guest };
	}
	vec__for_each(dso, &dsos)
		TRY(add_build_id(injector, *dso, records));
	add_guest_build_ids(session, records);
	return injector->kallsyms ? cache_kallsyms(session, context->kernel, injector->kallsyms) :
				    NULL;
}

static struct error *edit(void *injector, const struct record *record, struct buf *out,
			  bool *is_replaced)
{
	const struct build_id *known;
	struct mmap_record mmap;
	struct record copy = *record;

	if (record->type != PERF_RECORD_MMAP2 || !mmap_record__decode(record, &mmap) ||
	    !mmap.build_id.size || !(known = find_known(injector, mmap.path)))
		return NULL;
	record__copy(record, out);
	copy.body.next = (const u8 *)out->data + out->len - record->body.left;
	mmap_record__set_build_id(&copy, known);
	*is_replaced = true;
	return NULL;
}

struct record_editor build_id_injector__editor(struct build_id_injector *injector)
{
	return (struct record_editor){ injector, edit };
}

void build_id_injector__free(struct build_id_injector *injector)
{
	intern__free(&injector->known_paths);
	vec__free(&injector->known);
}
