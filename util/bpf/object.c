// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/object.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "bpf/epilogue.h"
#include "bpf/legacy-maps.h"
#include "bpf/load.h"
#include "bpf/prologue.h"
#include "bpf/section.h"
#include "probe/definition/generate.h"

#define GROUP "perf_bpf_probe"
#define EXAMPLE_SECTION "SEC(\"func=vfs_write\")"
#define LOG_SIZE (16 << 20)
#define LOG_LINES_SHOWN 12

/* libbpf explains a failure only through a callback that takes no context. */
static struct buf libbpf_warnings;

static int collect_warning(enum libbpf_print_level level, const char *format, va_list args)
{
	if (level == LIBBPF_WARN)
		buf__vprintf(&libbpf_warnings, format, args);
	return 0;
}

static struct error *read_file(struct object *object, const char *path,
			       const struct clang_options *clang)
{
	AUTO_BUF struct buf compiled = {};
	struct error *err;

	if (ends_with(path, ".c")) {
		TRY(compile__to_bpf(path, clang, &compiled));
		err = elf_file__open_image(path, cursor__of(compiled.data, compiled.len),
					   &object->file);
	} else {
		err = elf_file__open(path, &object->file);
	}
	if (err && err->code != ENOEXEC)
		return err;
	if (failed(err) || object->file->header.e_machine != EM_BPF)
		return error__new(
			"%s is not a BPF object; compile it with clang -target bpf -O2 -g -c",
			path);
	return legacy_maps__check(object->file);
}

static void close_target(struct object *object)
{
	probe_target__close(&object->target);
	object->target = (struct probe_target){};
}

/* Sections in a row share a target, since the kernel's symbols and types take long to read. */
static struct error *open_target(struct object *object, const struct probe_scope *scope,
				 const struct cache *cache)
{
	if (object->target.title &&
	    streq(scope->executable ?: "", object->scope.executable ?: "") &&
	    streq(scope->module ?: "", object->scope.module ?: ""))
		return NULL;
	close_target(object);
	object->scope = *scope;
	TRY(probe_target__open(&object->target, scope, cache));
	return probe_target__check_running(&object->target);
}

static struct error *add_probe(struct object *object, struct bpf_program *program,
			       const struct section *section, const struct probe_request *request,
			       const struct cache *cache)
{
	struct probe_scope scope = { section->executable, section->module,
				     section->executable || section->module ? NULL :
									      request->vmlinux,
				     request->namespace_pid, .pids = request->pids };
	struct probe_options options = request->options;
	struct probe_defs *defs = object->defs;
	AUTO_SPEC struct probe_spec spec = {};
	size_t first = defs->all.len;

	options.inlines = section->inlines;
	options.missing = MISSING_FAULTS;
	TRY(probe_spec__parse(&spec, section->spec));
	TRY(open_target(object, &scope, cache));
	defs->spec_count++;
	TRY(probe_defs__generate(defs, &object->target, &spec, &options));
	for (size_t i = first; i < defs->all.len; i++) {
		struct probe_def *def = &defs->all.items[i];

		/* A program is attached to an event, and each site needs its own prologue. */
		def->event_number = ++defs->event_count;
		def->group = spec.group && !spec.cached_name ? def->group : GROUP;
		def->has_program = true;
		def->force = section->force;
		vec__push(&object->attachments, { NULL, i, program, -1 });
	}
	return NULL;
}

static struct error *add_program(struct object *object, struct bpf_program *program,
				 const struct probe_request *request, const struct cache *cache)
{
	struct section section = { .inlines = request->options.inlines };

	if (streq(bpf_program__section_name(program), ".text"))
		return error__new("put the function %s in a section such as " EXAMPLE_SECTION,
				  bpf_program__name(program));
	TRY(section__parse(&section, bpf_program__section_name(program), &object->arena));
	TRY(epilogue__add(program));
	if (!section.is_libbpf_style)
		bpf_program__set_type(program, section.tracepoint ? BPF_PROG_TYPE_TRACEPOINT :
								    BPF_PROG_TYPE_KPROBE);
	if (!section.tracepoint)
		return add_probe(object, program, &section, request, cache);
	vec__push(&object->attachments, { section.tracepoint, 0, program, -1 });
	return NULL;
}

/* libbpf starts a warning about a program with its name. NULL if there is none. */
static const char *failed_program(struct object *object)
{
	const char *name = strstr(buf__string(&libbpf_warnings), "prog '");

	if (!name)
		return NULL;
	name += strlen("prog '");
	return arena__copy(&object->arena, name, strcspn(name, "'"));
}

static struct error *rejection(const struct object *object, const char *program, int code)
{
	const char *log = text__trim(object->log);
	/* Since Linux 7.3 an explanation follows the error. It is shown whole. */
	const char *tail = strstr(log, "\n\nVerification failed: ") ?: log + strlen(log);

	if (*log) {
		for (int lines = 0; tail > log && (tail[-1] != '\n' || ++lines < LOG_LINES_SHOWN);)
			tail--;
		return error__new("the kernel's verifier rejects %s%s. Its log ends with:\n%s",
				  program ? "the program " : "a program", program ?: "", tail);
	}
	if (code == EPERM)
		return error__new(
			"no permission to load BPF programs: that takes root, or CAP_BPF and CAP_PERFMON%s",
			geteuid() ? "" : ", and a kernel that is not locked down");
	return error__new("cannot load it: %s\n%s", strerror(code),
			  text__trim(buf__string(&libbpf_warnings)));
}

/* Copies func_info or line_info records, and adds @by to their instruction offsets. */
static const void *shift_records(struct arena *arena, const void *records, u32 count, u32 size,
				 u32 by)
{
	char *copy = arena__copy(arena, records, (size_t)count * size);

	/* The first goes on describing the first instruction, as the kernel requires. */
	for (u32 i = 1; i < count; i++)
		*(u32 *)(copy + (size_t)i * size) += by;
	return count ? copy : NULL;
}

static struct error *load_for_site(struct object *object, struct attachment *attachment,
				   struct bpf_prog_load_opts options)
{
	const struct bpf_program *program = attachment->program;
	const struct probe_def *def = &object->defs->all.items[attachment->def];
	struct cursor license = elf_file__section(object->file, "license");
	const char *license_text = arena__copy(&object->arena, license.next, license.left);
	AUTO_VEC instruction_vec code = {};

	if (def->is_uprobe)
		bpf__keep_task_stack(&code);
	TRY(error__prefix(prologue__build(def, &code), "section '%s'",
			  bpf_program__section_name(program)));
	options.func_info = shift_records(&object->arena, options.func_info, options.func_info_cnt,
					  options.func_info_rec_size, code.len);
	options.line_info = shift_records(&object->arena, options.line_info, options.line_info_cnt,
					  options.line_info_rec_size, code.len);
	for (size_t i = 0; i < bpf_program__insn_cnt(program); i++)
		vec__push(&code, bpf_program__insns(program)[i]);
	/* The log slows loading and may overflow, so it is asked for only after a failure. */
	for (int level = 0; level < 2 && attachment->fd < 0; level++) {
		options.log_level = level;
		options.log_buf = level ? object->log : NULL;
		options.log_size = level ? LOG_SIZE : 0;
		attachment->fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, bpf_program__name(program),
					       license_text, code.items, code.len, &options);
	}
	return attachment->fd < 0 ? rejection(object, bpf_program__name(program), errno) : NULL;
}

/*
 * libbpf calls this with the program linked and its maps made. Each site gets its own copy, behind
 * its own prologue, and libbpf is left to load a program that does nothing.
 */
static int load_copies(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie)
{
	struct bpf_insn nothing[] = { { .code = BPF_ALU64 | BPF_MOV },
				      { .code = BPF_JMP | BPF_EXIT } };
	struct object *object = (struct object *)cookie;

	if (bpf_program__type(program) != BPF_PROG_TYPE_KPROBE)
		return 0;
	vec__for_each(attachment, &object->attachments)
		if (attachment->program == program &&
		    (object->failure = load_for_site(object, attachment, *options)))
			return -EINVAL;
	options->func_info = options->line_info = NULL;
	options->func_info_cnt = options->line_info_cnt = options->func_info_rec_size =
		options->line_info_rec_size = 0;
	return bpf_program__set_insns(program, nothing, ARRAY_SIZE(nothing));
}

static struct error *open_and_load(struct object *object, const struct probe_request *request,
				   const struct cache *cache)
{
	struct bpf_object_open_opts options = { .sz = sizeof(options), .object_name = "kperf" };
	struct bpf_program *program = NULL;

	object->bpf =
		bpf_object__open_mem(object->file->bytes.next, object->file->bytes.left, &options);
	if (!object->bpf)
		return error__new("libbpf cannot read it%s:\n%s",
				  elf_file__section(object->file, ".BTF").left ?
					  "" :
					  "; compile it with -g, which maps need",
				  text__trim(buf__string(&libbpf_warnings)));
	object->log = xcalloc(1, LOG_SIZE);
	while ((program = bpf_object__next_program(object->bpf, program))) {
		TRY(error__prefix(add_program(object, program, request, cache), "section '%s'",
				  bpf_program__section_name(program)));
		bpf_program__set_log_buf(program, object->log, LOG_SIZE);
	}
	if (!object->attachments.len)
		return error__new(
			"it has no programs; put each in a section such as " EXAMPLE_SECTION);
	/* Looking up BTF for a probe has silenced libbpf. */
	libbpf_set_print(collect_warning);

	int code = -bpf_object__load(object->bpf);

	if (code)
		return take(object->failure) ?: rejection(object, failed_program(object), code);
	vec__for_each(attachment, &object->attachments)
		if (attachment->fd < 0 &&
		    (attachment->fd =
			     fcntl(bpf_program__fd(attachment->program), F_DUPFD_CLOEXEC, 0)) < 0)
			return error__system("cannot keep the program %s",
					     bpf_program__name(attachment->program));
	return NULL;
}

struct error *object__load(struct object *object, const char *path,
			   const struct clang_options *clang, const struct probe_request *request,
			   const struct cache *cache, struct probe_defs *defs)
{
	struct libbpf_prog_handler_opts handler = { .sz = sizeof(handler),
						    .cookie = (long)object,
						    .prog_prepare_load_fn = load_copies };

	object->defs = defs;
	TRY(read_file(object, path, clang));
	libbpf_set_print(collect_warning);

	/* With no name, the handler gets every section that libbpf does not know. */
	int registration = libbpf_register_prog_handler(NULL, BPF_PROG_TYPE_KPROBE, 0, &handler);
	struct error *err = open_and_load(object, request, cache);

	libbpf_unregister_prog_handler(registration);
	libbpf_set_print(NULL);
	buf__free(&libbpf_warnings);
	free(take(object->log));
	close_target(object);
	return error__prefix(err, "%s", path);
}

void object__close(struct object *object)
{
	vec__for_each(attachment, &object->attachments)
		guard__close(&attachment->fd);
	vec__free(&object->attachments);
	bpf_object__close(object->bpf);
	elf_file__close(object->file);
	arena__free(&object->arena);
}
