// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/session.h"

#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "binary/jit.h"
#include "cache/open.h"
#include "cache/prune.h"
#include "data/hybrid.h"
#include "data/losses.h"
#include "elf/module.h"
#include "io/changed-files.h"
#include "io/log.h"
#include "io/root.h"
#include "reader/input.h"
#include "reader/reader.h"
#include "resolve/kernel-symbol.h"
#include "sys/kernel.h"

static bool has_monotonic_times(const struct event_list *events)
{
	const struct perf_event_attr *attr = events->all.len ? &events->all.items[0]->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
}

/* A bad --symfs, --kallsyms or --vmlinux is an error, not silently ignored. */
static struct error *check_search_paths(const struct search_paths *paths)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_ELF struct elf_file *vmlinux = NULL;

	TRY(root__check(paths->root));
	TRY(paths->kallsyms ? kallsyms__read(&kallsyms, paths->kallsyms) : NULL);
	if (kallsyms.hidden)
		return error__new("every address in %s is 0; copy " KALLSYMS_PATH " as root",
				  paths->kallsyms);
	return paths->vmlinux ? elf_file__open(paths->vmlinux, &vmlinux) : NULL;
}

/* perf's sums of waits come after their threads have exited. */
static bool has_late_waits(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if (event__is_off_cpu(*event) && !event__has_states(*event))
			return true;
	return false;
}

static void prepare_resolving(struct session *session, const struct session_options *options)
{
	const char *name = recording__string(&session->recording, FEATURE_ARCH);
	const struct arch *arch = name ? arch__of_name(name) : arch__native();
	struct unwinder *unwinder = &session->stacks.unwinder;

	session->resolver.is_64_bit = session->machine.is_64_bit = arch && arch->word_size == 8;
	session->machine.threads.detects_tid_reuse =
		!has_late_waits(&session->recording) && !options->in_file_order;
	session->recording.order.ignores_time = options->in_file_order;
	/* Its rules hold for the next recording of a series, unless that is of another machine. */
	if (unwinder->arch != arch) {
		unwinder__free(unwinder);
		*unwinder = (struct unwinder){ &session->resolver, arch,
					       .returns.recording = &session->recording };
	}
	if (session->recording.tracing)
		tracing__set_resolver(session->recording.tracing, kernel_symbol__resolve,
				      &session->resolver);
}

/*
 * Whether a recorder that is still writing to our pipe may yet add this binary to the build-id
 * cache.
 */
static bool may_be_cached_later(struct session *session, const struct build_id_record *build)
{
	AUTO_SEARCH struct search search = { .paths = &session->machine.dsos.context.paths,
					     .kind = BINARY_USER,
					     .path = build->path,
					     .id = build->id };

	if (streq(build->path, KERNEL_NAME) || starts_with(build->path, "[vdso") ||
	    cpumode__is_guest(build->cpumode))
		return false;
	if (build->cpumode == PERF_RECORD_MISC_KERNEL) {
		AUTO_FREE char *name = module__name_from_path(build->path);
		struct build_id loaded = kernel__module_build_id(name);

		return !build_id__matches(&build->id, &loaded);
	}

	AUTO_ELF struct elf_file *file = search__find(&search, NEED_CODE);

	return !file;
}

/*
 * In a stream, a build-id comes with the first sample of its binary, and so after the mapping. The
 * file at that path may have been opened meanwhile, to see what runtime a process has.
 */
static struct error *apply_late_build_id(struct session *session, struct dso *dso)
{
	const struct build_id_record *build = dsos__find_build_id(&session->machine.dsos, dso);
	LOCK_DSO(dso);

	if (!build || dso->has_build_id_record)
		return NULL;
	if (dso->loaded && !dso->key.id.size && !build_id__matches(&build->id, &dso->id)) {
		if (locations__count_in(&session->locations, dso) || dso->kind != DSO_FILE)
			return error__new("%s gives the build-id of %s only after its samples. "
					  "Save the recording to a file, and read that.",
					  session->recording.path, dso->key.path);
		dso__unload_symbols(dso);
	}
	dso__apply_build_id(dso, build);
	return NULL;
}

static struct error *add_new_build_ids(struct session *session)
{
	struct recording *recording = &session->recording;
	struct dsos *dsos = &session->machine.dsos;
	bool is_being_made = recording->is_pipe && recording__is_from_this_host(recording);

	if (session->known_build_ids == recording->build_ids.len)
		return NULL;
	while (session->known_build_ids < recording->build_ids.len) {
		struct build_id_record build =
			recording->build_ids.items[session->known_build_ids++];

		dsos__add_build_id(dsos, &build);
		if (recording->stream && is_being_made && may_be_cached_later(session, &build))
			TRY(recording__read_rest(recording));
	}
	dsos__for_each(dso, dsos)
		TRY(dso->context ? NULL : apply_late_build_id(session, dso));
	return NULL;
}

/* See struct dso_context. The times of a pipe say only when it was made, and it may yet go on. */
static u64 end_of_recording(const struct recording *recording)
{
	if (!recording__is_from_this_host(recording))
		return 0;
	return S_ISREG(recording->stat.st_mode) ? clock__from_timespec(recording->stat.st_mtim) :
						  UINT64_MAX;
}

struct error *session__read_more(struct session *session, bool to_end)
{
	TRY(to_end ? recording__read_rest(&session->recording) :
		     recording__read_window(&session->recording));
	return add_new_build_ids(session);
}

/* Sets up all that does not depend on the recording. */
static struct error *start(struct session *session, const struct session_options *options)
{
	TRY(cache__open(&session->cache, options->globals, options->debuginfod));
	session->locations = (struct locations){ &session->machine.dsos, options->keep_mangled,
						 options->keep_kernel_mangled,
						 .full_paths = options->full_paths };
	locations__init(&session->locations);
	resolver__init(&session->resolver, &session->locations);
	session->stacks = (struct stack_walker){
		.unwinder = { &session->resolver, .returns.recording = &session->recording },
		.inlines = options->inlines == CHOICE_YES ? INLINES_ALL :
			   options->inlines == CHOICE_NO  ? INLINES_NONE :
							    INLINES_UNWOUND,
		.at_call_sites = options->inlines == CHOICE_YES,
		.classifies_chains = options->explains,
	};
	TRY(hidden_frames__init(&session->stacks.hidden, options->filter.hide,
				options->filter.ignored_callees, options->filter.hides_unresolved));
	session->explains = options->explains;
	session->skips_hardware_trace = options->skips_hardware_trace;
	TRY(filter__parse(&session->filter, &options->filter));
	filter__choose_sides(&session->filter, &options->guests);
	return NULL;
}

/* A dso that other recordings share cannot take a build-id that comes after its mapping. */
static bool must_read_to_end(const struct session *session, const struct session_options *options)
{
	const struct recording *recording = &session->recording;

	return filter__looks_ahead(&options->filter) ||
	       uretprobe_returns__are_recorded(recording) ||
	       recording__has_deferred_chains(recording) ||
	       (session->series && (recording->is_pipe || recording->unfinished));
}

static struct error *start_recording(struct session *session, const struct session_options *options)
{
	struct recording *recording = &session->recording;

	session->archive.cache.fetcher =
		session->archive.recording ? take(session->cache.fetcher) : NULL;
	session->jit_dir = jit__cache_dir(recording__string(recording, FEATURE_HOSTNAME) ?: "",
					  recording->first_time);
	session->machine.dsos.context = (struct dso_context){
		.paths.cache =
			session->archive.recording ? &session->archive.cache : &session->cache,
		.paths.root = options->paths.root,
		.paths.stays_in_root = options->paths.root && session->archive.recording,
		.paths.vmlinux = options->paths.ignores_vmlinux ? NULL : options->paths.vmlinux,
		.paths.ignores_vmlinux = options->paths.ignores_vmlinux,
		.paths.ignores_modules = options->paths.ignores_modules,
		.paths.kallsyms = options->paths.kallsyms ?: recording->kallsyms,
		.guests = options->guests,
		.release = recording__string(recording, FEATURE_OS_RELEASE),
		.modules_verifiable = starts_with(
			recording__string(recording, FEATURE_VERSION) ?: "", KPERF_SIGNATURE),
		.jit_dir = session->jit_dir,
		.recording_ended = end_of_recording(recording),
		.trusts_any_owner = options->force,
		.is_of_archive = session->archive.recording,
		.has_monotonic_times = has_monotonic_times(&recording->events),
	};
	if (options->hybrid_merge == CHOICE_YES)
		hybrid__merge_events(&recording->events);
	prepare_resolving(session, options);
	if (options->filter.ignored_callees && !event_list__has_stacks(&recording->events))
		return error__new("--ignore-callees needs stacks. Record with -g.");
	TRY(options->stitches_lbr ? lbr_stitcher__init(&session->stacks.stitcher, recording) :
				    NULL);
	vec__resize(&session->hidden, recording->events.all.len);
	TRY(add_new_build_ids(session));
	TRY(must_read_to_end(session, options) ? session__read_more(session, true) : NULL);
	return filter__bind(&session->filter, &options->filter, recording);
}

static struct error *open_archive(struct session *session, const struct session_options *options,
				  struct read_options *read)
{
	struct unpacked_archive *archive = &session->archive;

	TRY(unpacked_archive__open(archive, options->input, options->force,
				   recording__progress(&session->recording)));
	if (archive->recording)
		read->name = options->input;
	else if (options->archived)
		archive->recording = xstrdup(options->archived);
	else
		return error__new(
			"%s holds no recording; 'kperf archive --all' makes an archive that does",
			options->input);
	return NULL;
}

static struct error *open_input(struct session *session, const struct session_options *options)
{
	struct read_options read = { .force = options->force,
				     .in_windows = options->in_windows,
				     .keeps_rounds = options->keeps_rounds,
				     .skips_records = options->only_describes };

	session->recording.shows_progress = options->shows_progress;
	session->archive.skips_binaries = options->only_describes;
	if (options->input && input__kind(options->input) == INPUT_ARCHIVE)
		TRY(open_archive(session, options, &read));
	return recording__open(&session->recording, session->archive.recording ?: options->input,
			       read);
}

static struct error *refuse_folder(const char *path)
{
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);
	AUTO_FREE char *folder = xasprintf("%s/.", path);

	if (streq(path, "-") || !file__exists(folder) || file__exists(inside))
		return NULL;
	return error__new("%s is a folder, and " ONE_RECORDING, path);
}

struct error *session__open(struct session *session, const struct session_options *options)
{
	TRY(check_search_paths(&options->paths));
	TRY(options->input ? refuse_folder(options->input) : NULL);
	TRY(open_input(session, options));
	return start(session, options) ?: start_recording(session, options);
}

struct error *session__open_empty(struct session *session, const struct session_options *options)
{
	return check_search_paths(&options->paths) ?: start(session, options);
}

struct error *session__open_recording(struct session *session,
				      const struct session_options *options)
{
	TRY(open_input(session, options));
	return options->only_describes ? NULL : start_recording(session, options);
}

void session__close_recording(struct session *session)
{
	deferred_chains__free(&session->deferred);
	gaps__free(&session->gaps);
	vec__free(&session->hidden);
	uretprobe_returns__clear(&session->stacks.unwinder.returns);
	lbr_stitcher__free(&session->stacks.stitcher);
	session->cache.fetcher = session->cache.fetcher ?: take(session->archive.cache.fetcher);
	unpacked_archive__close(&session->archive);
	free(take(session->jit_dir));
	recording__close(&session->recording);
	session->deferred = (struct deferred_chains){};
	session->gaps = (struct gaps){};
	session->stacks.stitcher = (struct lbr_stitcher){};
	session->filter.switches = (struct event_switch){};
	session->archive = (struct unpacked_archive){};
	session->recording = (struct recording){};
	session->known_build_ids = 0;
}

struct error *session__open_live(struct session *session, const struct session_options *options,
				 const struct event_list *events, struct cursor tracing_data)
{
	struct recording *recording = &session->recording;

	TRY(check_search_paths(&options->paths));
	recording->is_live = true;
	recording->path = xstrdup("the kernel's records");
	vec__for_each(event, &events->all) {
		struct event *copy = event_list__add_copy(&recording->events, *event);

		event__copy_names(copy, *event);
		copy->leader = (*event)->leader;
	}
	TRY(tracing_data.left ? tracing__parse(tracing_data, &recording->tracing) : NULL);
	return start(session, options) ?: start_recording(session, options);
}

u32 session__search_kernel(struct session *session, u64 address)
{
	struct resolver *resolver = &session->resolver;
	struct map_snapshot sampled = resolver->maps;

	resolver__use(resolver, machine__snapshot(&session->machine, NULL));

	u32 location = resolver__locate(resolver, PERF_RECORD_MISC_KERNEL, address);

	resolver->maps = sampled;
	return location;
}

void session__apply_guest_sample(struct session *session, const struct record *record,
				 struct sample *sample, struct map_snapshot *maps)
{
	struct machine *machine = &session->machine;

	sample__correct_guest_mode(sample);
	if (cpumode__is_guest(sample__cpumode(sample)) &&
	    guest_options__has_files(&machine->dsos.context.guests) &&
	    (!session->filter.pids.len || vec__contains(&session->filter.pids, sample->pid)))
		guests__map_from_files(&machine->guests, &machine->dsos, record->id, sample->pid);
	if (machine->guests.by_pid.len)
		machine__add_guest_maps(machine, record->id, sample, maps);
}

bool session__was_interrupted(const struct session *session)
{
	const struct recording *recording = &session->recording;
	bool is_of_command = false;

	vec__for_each(event, &recording->events.all)
		is_of_command |= (*event)->attr.enable_on_exec;
	return recording->outcome & OUTCOME_INTERRUPTED ||
	       (is_of_command && session->machine.first_exec > 0);
}

/* A stream has no mark at its end, but that of a command goes on until the command exits. */
bool session__is_cut_short(const struct session *session)
{
	return session->recording.unfinished ||
	       (session->recording.is_pipe && session__was_interrupted(session));
}

void session__warn_of_losses(const struct session *session)
{
	const struct recording *recording = &session->recording;

	losses__warn(&(struct losses){ recording->lost_records, recording->lost_samples,
				       .throttles = recording->counts[PERF_RECORD_THROTTLE] });
}

void session__warn_of_idle_filters(const struct session *session)
{
	const struct filter *filter = &session->filter;
	const struct frame_pattern *patterns[] = { &filter->focus, &filter->ignore,
						   &session->stacks.hidden.hide,
						   &session->stacks.hidden.ignored_callees,
						   &filter->parent };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (patterns[i]->was_tried && !patterns[i]->has_matched)
			log__warn("%s '%s' matched no frame in %s%s", patterns[i]->option,
				  patterns[i]->text, session->recording.path,
				  event_list__has_stacks(&session->recording.events) ?
					  "" :
					  ", for which no stacks were taken");
	if (filter->switches.on && !filter->switches.was_on)
		log__warn("%s never came, so --switch-on let nothing through",
			  filter->switches.on->name);
}

void session__warn_of_skipped(struct session *session)
{
	if (recording__has_hardware_trace(&session->recording) && !session->skips_hardware_trace)
		log__warn("%s has a hardware trace, which kperf does not decode; it was skipped",
			  session->recording.path);
	deferred_chains__warn(&session->deferred, &session->recording);
	if (session->recording.orphan_samples)
		log__warn("%" PRIu64 " samples belong to no event of %s, and were skipped",
			  session->recording.orphan_samples,
			  session->series ? session->recording.path : "the recording");
}

struct error *session__finish(struct session *session)
{
	TRY(changed_files__check());
	session__warn_of_idle_filters(session);
	if (session->explains)
		quality__explain(&session->quality, &session->locations, &session->machine);
	if (!session->series)
		session__warn_of_skipped(session);
	return NULL;
}

void session__close(struct session *session)
{
	quality__free(&session->quality);
	deferred_chains__free(&session->deferred);
	gaps__free(&session->gaps);
	vec__free(&session->hidden);
	filter__free(&session->filter);
	stack_walker__free(&session->stacks);
	resolver__free(&session->resolver);
	locations__free(&session->locations);
	machine__free(&session->machine);
	if (session->cache.fetcher)
		cache__keep_limit(&session->cache);
	cache__close(&session->cache);
	unpacked_archive__close(&session->archive);
	free(session->jit_dir);
	recording__close(&session->recording);
}
