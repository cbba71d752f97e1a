// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/needed-dsos.h"
#include "builtin.h"
#include "io/log.h"
#include "output/stdout.h"
#include "reader/input.h"
#include "synthesize/kernel-maps.h"

static struct error *print_id(const struct build_id *id, const char *owner, struct buf *out)
{
	if (!id->size)
		return error__new("%s has no build-id", owner);
	buf__printf(out, "%s\n", build_id__hex(id));
	return NULL;
}

static void print_line(const struct build_id *id, const char *path, struct buf *out)
{
	buf__printf(out, "%-*s ", BUILD_ID_RECORDED_MAX * 2,
		    build_id__is_known(id) ? build_id__hex(id) : "");
	buf__text(out, path);
	buf__putc(out, '\n');
}

static void print_map(struct build_id id, u64 start, u64 end, const char *path, struct buf *out)
{
	buf__printf(out, "%-*s %16" PRIx64 " %16" PRIx64 " ", BUILD_ID_RECORDED_MAX * 2,
		    id.size ? build_id__hex(&id) : "", start, end);
	buf__text(out, path);
	buf__putc(out, '\n');
}

static void list_kernel_maps(struct buf *out)
{
	GUARD(kernel_maps__free) struct kernel_maps maps = {};
	AUTO_VEC loaded_module_vec modules = {};
	const char *ref_symbol;
	u64 start = kallsyms__peek_ref_symbol(KALLSYMS_PATH, &ref_symbol);

	if (!start)
		log__warn("the kernel hides its addresses from you (kernel.kptr_restrict is %ld)",
			  kernel__setting("kptr_restrict", 0));
	print_map(kernel__build_id(), start, start ? kallsyms__peek(KALLSYMS_PATH, "_etext") : 0,
		  KERNEL_NAME, out);
	kernel__read_modules(MODULES_PATH, &maps.arena, &modules);
	vec__for_each(module, &modules)
		print_map(kernel__module_build_id(module->name), module->address,
			  module->address ? module->address + module->size : 0,
			  kernel_maps__module_path(&maps, module), out);
}

/* For -v: which file a report would take the symbols from. */
static void explain(struct session *session, struct dso *dso)
{
	dso__load(dso, &session->machine.dsos.context);

	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	log__debug("%s: %zu symbols%s%s", dso->key.path, (size_t)dso->symbols.count,
		   file ? ", from " : "", file ? file->path : "");
}

static bool is_in_table(const struct recording *recording, const struct dso *dso)
{
	vec__for_each(build, &recording->build_ids)
		if (streq(build->path, dso->key.path) && build_id__matches(&build->id, &dso->id))
			return true;
	return false;
}

/* A guest's files may have a build-id that the recording lacks. */
static void add_guest_dsos(struct session *session, dso_vec *dsos)
{
	dsos__for_each(dso, &session->machine.dsos) {
		if (dso->kind != DSO_GUEST || !locations__count_in(&session->locations, dso))
			continue;
		dso__load(dso, &session->machine.dsos.context);
		vec__push(dsos, dso);
	}
}

static struct error *list_recording(const struct session_options *input, bool only_hit,
				    struct buf *out)
{
	AUTO_SESSION struct session session = {};
	AUTO_VEC dso_vec dsos = {};

	TRY(session__open(&session, input));
	TRY(needed_dsos__find(&session, only_hit, &dsos));
	if (input->guests.includes_guests)
		add_guest_dsos(&session, &dsos);
	for (size_t i = 0; !only_hit && i < session.recording.build_ids.len; i++)
		print_line(&session.recording.build_ids.items[i].id,
			   session.recording.build_ids.items[i].path, out);
	/* FEATURE_BUILD_ID leaves out the build-ids that MMAP2 records carry. */
	vec__for_each(dso, &dsos)
		if (only_hit || !session.recording.build_ids.len ||
		    (build_id__is_known((*dso)->kind == DSO_GUEST ? &(*dso)->id :
								    &(*dso)->key.id) &&
		     !is_in_table(&session.recording, *dso)))
			print_line(&(*dso)->id, (*dso)->key.path, out);
	vec__for_each(dso, &dsos)
		if (log__is_verbose())
			explain(&session, *dso);
	return NULL;
}

struct error *cmd_buildid_list(const struct invocation *invocation)
{
	struct reading_options inherited = reading_options__inherit(invocation);
	struct session_options input = inherited.input;
	bool only_hit = false, kernel = false, kernel_maps = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_FLAG('H', "with-hits", &only_hit, "list only the binaries that have samples"),
		OPT_FLAG('k', "kernel", &kernel, "print the running kernel's build-id"),
		OPT_FLAG('m', "kernel-maps", &kernel_maps,
			 "list the running kernel and its modules, with their addresses"),
		OPT_COUNT('v', "verbose", &inherited.verbose, "say where each binary is found"),
		{},
	};
	struct build_id running = kernel__build_id();
	AUTO_ELF struct elf_file *file = NULL;
	AUTO_BUF struct buf out = {};

	TRY(command__parse(invocation,
			   SYNTAX("kperf buildid-list [OPTIONS]", options, OPERANDS_NONE)));
	log__set_level(inherited.verbose, false);
	if (kernel && kernel_maps)
		return error__usage("use one of -k and -m");
	if ((kernel || kernel_maps) && (input.input != inherited.input.input || only_hit))
		return error__usage("-%c is about the running kernel, so it takes no -i or -H",
				    kernel ? 'k' : 'm');
	if (kernel)
		TRY(print_id(&running, "the running kernel", &out));
	else if (kernel_maps)
		list_kernel_maps(&out);
	else if (input.input && input__kind(input.input) == INPUT_OTHER &&
		 !failed(elf_file__open(input.input, &file)))
		TRY(print_id(&file->build_id, input.input, &out));
	else
		TRY(list_recording(&input, only_hit, &out));
	return buf__flush(&out);
}
