// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/events.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analysis/trace/notes.h"
#include "io/file.h"
#include "io/log.h"
#include "measure/preset.h"
#include "measure/source.h"
#include "sys/procfs.h"
#include "syscall/abi.h"
#include "syscall/kernel-filter.h"
#include "syscall/numbers.h"
#include "syscall/table-sharing.h"

struct error *syscall_events__take_names(struct trace_options *options, struct measure_setup *setup)
{
	size_t kept = 0;

	vec__for_each(request, &setup->events) {
		AUTO_BUF struct buf rest = {};

		if (!object__is_named_by(request->text) || !file__exists(request->text)) {
			TRY(syscall_choice__parse(&options->choice, request->text, &rest));
			request->text = arena__strdup(&setup->arena, buf__string(&rest));
		}
		if (*request->text)
			setup->events.items[kept++] = *request;
		else if (request->filter)
			return error__usage(
				"--filter does not apply to system calls, but it does to their tracepoints, such as syscalls:sys_enter_read");
	}
	setup->events.len = kept;
	return NULL;
}

static bool chooses_any(const struct syscall_choice *choice, const struct syscall_number *call)
{
	while (call->name && !syscall_choice__has(choice, call->name))
		call++;
	return call->name;
}

/* Names can be right only if every call of every thread that has the descriptor is seen. */
static bool can_follow_descriptors(const struct measure_setup *setup)
{
	const struct target *target = &setup->target;

	return !target->cpu_list && !target->tid_list && !target->no_inherit &&
	       !setup->sampling.cgroups && !setup->sampling.delay_ms;
}

static bool shows_descriptors(struct syscall_table *table)
{
	for (const struct syscall_number *call = native_syscalls; call->name; call++) {
		const struct syscall *syscall = syscall_table__get(table, call->number, false);

		if (syscall->is_chosen && signature__has(&syscall->signature, ARGUMENT_DESCRIPTOR))
			return true;
	}
	return false;
}

static struct capture_plan plan_of(const struct syscall *syscall)
{
	static const struct {
		u8 kind, size;
	} by_kind[] = {
		[ARGUMENT_STRING] = { CAPTURE_STRING, 0 },
		[ARGUMENT_STRING_LIST] = { CAPTURE_LIST, 0 },
		[ARGUMENT_TIMESPEC] = { CAPTURE_BYTES, 2 * sizeof(u64) },
		[ARGUMENT_SOCKET_ADDRESS] = { CAPTURE_SIZED, sizeof(struct sockaddr_storage) },
		[ARGUMENT_FLAGS_STRUCT] = { CAPTURE_BYTES, sizeof(u64) },
		[ARGUMENT_DESCRIPTOR_PAIR] = { CAPTURE_RESULT, 2 * sizeof(int) },
	};
	struct capture_plan plan = { .execs = syscall->execs };

	for (u32 i = 0; i < syscall->signature.count; i++) {
		enum argument_kind kind = syscall->signature.arguments[i].kind;

		plan.arguments[i].kind = by_kind[kind].kind;
		plan.arguments[i].size = by_kind[kind].size;
		plan.is_set |= by_kind[kind].kind != CAPTURE_NOTHING;
	}
	return plan;
}

static void find_captured(struct syscall_events *events)
{
	for (const struct syscall_number *call = native_syscalls; call->name; call++) {
		const struct syscall *syscall =
			syscall_table__get(&events->table, call->number, false);

		if (syscall__is_recorded(syscall, events->follows_descriptors) &&
		    plan_of(syscall).is_set && call->number < CAPTURED_NUMBERS)
			vec__push(&events->captured, syscall);
	}
}

static const struct tracepoint *read_format(struct selection *selection, const char *name)
{
	const char *format =
		tracefs__read_event(&selection->tracefs, &selection->arena, name, "format");

	return format ? tracepoint__parse("", format, sizeof(long), &selection->arena) : NULL;
}

static struct error *load_programs(struct syscall_events *events, struct measure_setup *setup)
{
	const struct tracepoint *enter = read_format(&setup->selection, ENTER_EVENT);
	const struct format_field *id = enter ? tracepoint__field(enter, "id") : NULL;

	if (!id)
		return error__new("cannot read the format of " ENTER_EVENT);
	TRY(syscall_program__load(&events->program, &setup->target, (int)id->offset));
	vec__for_each(syscall, &events->captured) {
		struct capture_plan plan = plan_of(*syscall);

		TRY(syscall_program__plan(&events->program, (*syscall)->number, &plan));
	}
	return NULL;
}

static struct error *add_renamed(struct selection *selection, const char *tracepoint,
				 const char *name)
{
	TRY(selection__parse(selection, tracepoint));
	event__set_name(*vec__last(&selection->events.all), name);
	return NULL;
}

static struct event *add_software_event(struct selection *selection, const char *name, u64 config)
{
	return selection__add(selection, name,
			      &(struct perf_event_attr){ PERF_TYPE_SOFTWARE, .config = config,
							 .sample_period = 1,
							 .sample_type = PERF_SAMPLE_RAW });
}

/* @enter is the index of ENTER_EVENT, and EXIT_EVENT follows it. */
static struct error *add_captures(struct syscall_events *events, struct measure_setup *setup,
				  size_t enter)
{
	struct selection *selection = &setup->selection;

	TRY(load_programs(events, setup));
	selection->options.items[enter].program = &events->program.enter;
	selection->options.items[enter + 1].program = &events->program.exit;
	events->memory = add_software_event(selection, MEMORY_EVENT, PERF_COUNT_SW_BPF_OUTPUT);
	vec__last(&selection->options)->system_wide = !target__has_cpus(&setup->target);
	return NULL;
}

const struct format_field *string_field__argument(const struct tracepoint *tracepoint,
						  const struct format_field *field)
{
	const char *name;

	if (field->storage == STORED_IN_PLACE || !skip_prefix(field->name, "__", &name) ||
	    !ends_with(name, "_val") || !format_field__is_text(field))
		return NULL;

	AUTO_FREE char *argument = xstrndup(name, strlen(name) - strlen("_val"));

	return tracepoint__field(tracepoint, argument);
}

static bool has_strings(struct selection *selection, const char *name)
{
	const struct tracepoint *tracepoint = name ? read_format(selection, name) : NULL;

	if (tracepoint)
		tracepoint__for_each_own_field(field, tracepoint)
			if (string_field__argument(tracepoint, field))
				return true;
	return false;
}

/* Recent kernels put the start of each string into the call's own tracepoint. */
static struct error *add_string_events(struct syscall_events *events, struct selection *selection)
{
	vec__for_each(syscall, &events->captured) {
		const char *name = (*syscall)->name;
		const char *tracepoint =
			signature__tracepoint(&selection->tracefs, name, &selection->arena);

		if (signature__has(&(*syscall)->signature, ARGUMENT_STRING) &&
		    has_strings(selection, tracepoint))
			TRY(add_renamed(
				selection, tracepoint,
				arena__printf(&selection->arena, STRINGS_PREFIX "%s", name)));
	}
	return NULL;
}

static struct error *add_memory_events(struct syscall_events *events, struct measure_setup *setup,
				       size_t enter)
{
	struct selection *selection = &setup->selection;
	AUTO_ERROR struct error *err =
		events->options->no_bpf ? NULL : add_captures(events, setup, enter);

	if (!events->memory) {
		syscall_program__close(&events->program);
		if (!has_strings(selection, "syscalls:sys_enter_openat"))
			log__warn(
				"paths are shown as addresses, because this kernel gives them only to BPF%s%s",
				err ? ": " : "", err ? err->message : "");
		else if (err)
			log__warn(
				"long paths are cut short, and structs are shown as addresses: %s",
				err->message);
		TRY(add_string_events(events, selection));
	}
	/* A child that has just been forked has not touched the page of the name that it execs. */
	if (events->memory && syscall_table__get(&events->table, SYS_execve, false)->is_chosen)
		return add_renamed(selection, "sched:sched_process_exec", EXEC_EVENT);
	return NULL;
}

static void drop_stacks(struct perf_event_attr *attr)
{
	attr->sample_type &= ~(u64)(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK);
	attr->sample_regs_user = attr->branch_sample_type = 0;
	attr->sample_stack_user = attr->sample_max_stack = 0;
}

/* A stack is taken once for a call, at its exit. The registers at its entry tell the ABI. */
static void trim_events(struct syscall_events *events, struct event_list *list, size_t enter)
{
	struct perf_event_attr *attr = &list->all.items[enter]->attr;

	for (size_t i = enter; i < list->all.len; i++)
		if (i != enter + 1)
			drop_stacks(&list->all.items[i]->attr);
	list->all.items[enter + 1]->attr.exclude_callchain_kernel =
		!events->options->has_kernel_frames;
	attr->sample_regs_user = call_abi__registers();
	attr->sample_type |= attr->sample_regs_user ? PERF_SAMPLE_REGS_USER : 0;
	if (events->memory)
		events->memory->attr.inherit = 0;
	events->notes->attr.sample_type = NOTES_SAMPLE_TYPE;
	event_list__locate_fields(list);
}

static struct error *configure(void *context, struct measure_setup *setup)
{
	struct syscall_events *events = context;
	struct selection *selection = &setup->selection;
	size_t enter = selection->events.all.len;
	bool shows_arguments = !events->options->only_summary;

	vec__for_each(options, &selection->options)
		if (starts_with(options->tracepoint ?: "", "raw_syscalls:"))
			return error__usage(
				"%s cannot be traced beside system calls, which are made from it",
				options->tracepoint);
	events->follows_descriptors = shows_arguments && can_follow_descriptors(setup) &&
				      shows_descriptors(&events->table);
	if (target__has_cpus(&setup->target))
		vec__push(&events->options->ignored_pids, getpid());
	TRY(selection__parse(selection, ENTER_EVENT "," EXIT_EVENT));
	selection->options.items[enter].filter = selection->options.items[enter + 1].filter =
		kernel_filter__build(&events->table, events->follows_descriptors,
				     &events->options->ignored_pids);
	if (shows_arguments)
		find_captured(events);
	TRY(events->captured.len ? add_memory_events(events, setup, enter) : NULL);
	events->notes = add_software_event(selection, NOTES_EVENT, PERF_COUNT_SW_DUMMY);
	TRY(selection__configure(selection, &setup->sampling, &setup->target));
	trim_events(events, &selection->events, enter);
	events->start_time = notes__now(events->clock);
	return NULL;
}

static struct error *connect_programs(void *context, struct source *source)
{
	struct syscall_events *events = context;

	if (!events->memory)
		return NULL;
	vec__for_each(counter, &source->counters.all)
		if (counter->event == events->memory)
			TRY(syscall_program__connect(&events->program, counter->cpu, counter->fd));
	return task_filter__add_workload(&events->program.filter, source->run.workload.pid);
}

static void add_descriptor_notes(const struct syscall_events *events, const struct source *source,
				 const struct record_maker *maker, const int_vec *pids)
{
	AUTO_VEC int_vec all = {}, sharing = {};

	note__encode(maker, 0, &(struct note){ .kind = NOTE_FOLLOWS_DESCRIPTORS });
	if (!pids && target__is_workload(source->target))
		return notes__add_child(maker, source->run.workload.pid,
					source->stdout_is_taken ? STDOUT_FILENO : -1);
	procfs__list_processes(&all);
	table_sharing__list_processes(&all, &sharing);
	if (!pids)
		pids = target__has_cpus(source->target) ? &all : &source->target->pids;
	vec__for_each(pid, pids) {
		if (vec__contains(&events->options->ignored_pids, *pid))
			continue;
		if (vec__contains(&sharing, *pid) || table_sharing__is_split(*pid))
			note__encode(maker, *pid,
				     &(struct note){ .kind = NOTE_UNNAMED_DESCRIPTORS });
		else
			notes__add_process(maker, *pid, events->clock);
	}
}

static void add_notes(void *context, struct source *source, const int_vec *pids)
{
	struct syscall_events *events = context;
	struct record_maker maker = { &source->batch, events->notes, .time = events->start_time };
	AUTO_BUF struct buf choice = {};

	syscall_choice__print(&events->options->choice, &choice);
	if (choice.len)
		note__encode(&maker, 0,
			     &(struct note){ NOTE_CHOICE, .text = buf__string(&choice) });
	vec__for_each(pid, &events->options->ignored_pids)
		note__encode(&maker, 0, &(struct note){ NOTE_IGNORED_PROCESS, .number = *pid });
	notes__add_declarations(&maker, &events->table.declarations);
	if (events->follows_descriptors)
		add_descriptor_notes(events, source, &maker, pids);
	if (!pids && target__has_tasks(source->target) && !source->target->cpu_list &&
	    !source->delay_ms)
		vec__for_each(tid, &source->target->tids)
			notes__add_thread(&maker, *tid, events->clock);
}

struct error *syscall_events__add(struct syscall_events *events, struct measure_setup *setup)
{
	const struct syscall_choice *choice = &events->options->choice;
	struct sampling *sampling = &setup->sampling;

	if (sampling->cgroups && strchr(sampling->cgroups, ','))
		return error__usage(
			"with system calls, -G takes one cgroup, which is for all events");
	if (sampling->overwrite)
		return error__usage(
			"--overwrite drops records without a trace, so calls could not be paired");
	if (!chooses_any(choice, native_syscalls) && !chooses_any(choice, compat_syscalls))
		return error__usage("-e excludes every system call that it names");
	TRY(preset__require(&(struct preset){ VALUES(ENTER_EVENT, EXIT_EVENT),
					      .kernel_needs = "CONFIG_FTRACE_SYSCALLS" },
			    setup));
	/* Notes are dated by this process, which cannot read the default clock. */
	sampling->clock = events->clock = sampling->has_clock ? sampling->clock : CLOCK_MONOTONIC;
	sampling->has_clock = sampling->cpus = true;
	events->table.choice = choice;
	events->extension = (struct extension){ events, configure, connect_programs, add_notes };
	setup->selection.extension = &events->extension;
	return NULL;
}

void syscall_events__close(struct syscall_events *events)
{
	syscall_program__close(&events->program);
	vec__free(&events->captured);
	syscall_table__free(&events->table);
}
