// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/image.h"

#include "cache/kcore.h"
#include "io/file.h"

/* Opens the kcore in @dir. Returns the address of the kernel's ->ref_symbol in it, or 0. */
static u64 open_kcore(struct dso *dso, const struct dso *kernel, const char *dir)
{
	AUTO_FREE char *kcore = xasprintf("%s/kcore", dir);
	AUTO_FREE char *kallsyms = xasprintf("%s/kallsyms", dir);
	u64 ref_address = kallsyms__peek(kallsyms, kernel->ref_symbol);

	return ref_address && !failed(elf_file__open(kcore, &dso->code_file)) ? ref_address : 0;
}

/* A kcore from another boot has the same kernel at another KASLR offset, but other modules. */
static void find_kcore(struct dso *dso, const struct dso_context *context)
{
	const struct dso *kernel = context->kernel;
	const struct search_paths *paths = &context->paths;
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *cached =
		paths->cache ? kcore__find(paths->cache, &kernel->id, kernel->ref_address) : NULL;
	u64 ref_address = paths->kallsyms ? open_kcore(dso, kernel,
						       path__directory(&arena, paths->kallsyms)) :
					    0;

	if (!ref_address && cached && (dso == kernel || dso__is_in_kcore(dso, context)))
		ref_address = open_kcore(dso, kernel, cached);
	dso->code_shift = dso->bias + ref_address - kernel->ref_address;
}

static void find_kernel_code(struct dso *dso, const struct dso_context *context)
{
	AUTO_SEARCH struct search search = dso__search(dso, context);

	if (dso->kind == DSO_KERNEL && (dso->id.size || context->paths.vmlinux))
		dso->code_file = search__find(&search, NEED_CODE);
	if (dso->code_file)
		dso->code_shift = dso->bias - dso__bias_from(dso, dso->code_file);
	else if (context->kernel && module_layout__is_as_linked(&dso->layout))
		find_kcore(dso, context);
}

static struct error *missing_code_error(const struct dso *dso, const struct dso_context *context)
{
	AUTO_SEARCH struct search search = dso__search(dso, context);

	if (dso->kind == DSO_JIT)
		return error__new(
			"the code of %s was made at run time, and a perf-PID.map has only its names.\nHave the runtime write a jitdump file, as 'node --perf-prof' does.",
			dso->short_name);
	if (dso__is_generated(dso) || dso->kind == DSO_KSYMBOL)
		return error__new(
			"the code of %s was made at run time, and the recording has no copy of it",
			dso->short_name);
	elf_file__close(search__find(&search, NEED_CODE));
	return error__new(
		"cannot find the code of %s. Looked for:%s\n%s", dso->short_name,
		buf__string(&search.tried),
		dso__in_kernel(dso) ?
			"Install the kernel's debug package, name its vmlinux with -k, or, where it\nruns, use 'kperf buildid-cache --kcore /proc/kcore'." :
			"Add the recorded build with 'kperf buildid-cache --add', or use\n--symfs or --debuginfod.");
}

struct error *dso__image(struct dso *dso, const struct dso_context *context, struct image *image)
{
	LOCK_DSO(dso);

	context = dso__context(dso, context);
	dso__load(dso, context);
	if (!dso->binary && !dso->searched_for_code &&
	    (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE))
		find_kernel_code(dso, context);
	dso->searched_for_code = true;
	if (dso->code_file && dso->code_file->header.e_type != ET_CORE)
		elf_file__watch(dso->code_file);
	if (dso->code_file)
		*image = (struct image){ dso->code_file, dso->code_shift,
					 dso->code_shift == dso->bias };
	else if (dso->kind == DSO_KERNEL && dso->binary)
		*image = (struct image){ dso->binary,
					 .shift = dso->bias - dso__bias_from(dso, dso->binary) };
	else
		*image = (struct image){ .file = dso->binary };
	return image->file ? NULL : missing_code_error(dso, context);
}
