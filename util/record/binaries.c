// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/binaries.h"

#include "arch/arch.h"
#include "cache/prune.h"
#include "data/branch.h"
#include "data/order.h"
#include "ustack/stack-scrub.h"
#include "ustack/stack-trim.h"

static void need_map(struct binaries *binaries, const struct map *map)
{
	binaries__need(binaries, map->dso);
	if (unlikely(map->jit))
		binaries__need(binaries, map->jit);
}

static inline const struct map *need_address(struct binaries *binaries,
					     const struct map_snapshot *maps, unsigned int cpumode,
					     u64 address)
{
	const struct map *map = map_snapshot__find(maps, &binaries->map_cache, cpumode, address);

	if (map)
		need_map(binaries, map);
	return map;
}

struct sampled_task {
	struct binaries *binaries;
	const struct map_snapshot *maps;
	u64 signature_mask;
};

static const struct map *need_code(void *context, u64 address)
{
	const struct sampled_task *task = context;

	return need_address(task->binaries, task->maps, PERF_RECORD_MISC_USER,
			    address & ~task->signature_mask);
}

static void note_stack_copy(struct sampled_task *task, const struct sample *sample)
{
	struct binaries *binaries = task->binaries;
	const struct address_space *space = task->maps->user;

	if (!event__is_unwound(sample->event)) {
		stack_scrub__keep_return_addresses(sample, space->program, need_code, task);
		binaries->has_cut_stacks = true;
		return;
	}
	stack_scrub__keep_addresses(sample, need_code, task);
	if (hashmap__get(&binaries->unwound, space->version))
		return;
	/* Which files a stack dump passes through is known only once it is unwound. */
	hashmap__set(&binaries->unwound, space->version, true);
	rb__for_each(node, &space->maps)
		need_map(binaries, container_of(node, struct map, node));
}

/* A leaf's caller may be in a binary that only the link register points to. */
static void note_link_register(struct sampled_task *task, const struct sample *sample)
{
	const struct arch *arch = arch__native();
	u64 address;

	if (!arch || arch->machine != EM_AARCH64)
		return;
	task->signature_mask = address_space__signature_mask(task->maps->user);
	if (sample__user_register(sample, arch->registers[arch->return_address].sample_bit,
				  &address))
		need_code(task, address);
}

/* A branch does not say in which mode it was taken. */
static void need_branch_end(struct binaries *binaries, const struct map_snapshot *maps, u64 address)
{
	if (!need_address(binaries, maps, PERF_RECORD_MISC_USER, address))
		need_address(binaries, maps, PERF_RECORD_MISC_KERNEL, address);
}

static void note_chain(struct binaries *binaries, const struct map_snapshot *maps,
		       unsigned int cpumode, struct cursor chain)
{
	while (chain.left) {
		const u8 *place = chain.next;
		u64 entry = cursor__u64(&chain);

		if (entry == CONTEXT_USER_DEFERRED)
			return;
		if (!callchain__switch_context(entry, &cpumode) &&
		    !need_address(binaries, maps, cpumode, entry))
			stack_scrub__hide_text(place);
	}
}

static void note_deferred_chain(struct binaries *binaries, const struct record *record)
{
	struct cursor body = record->body;
	struct sample task;

	sample__decode_trailer(record, &task);

	struct thread *thread = threads__get(&binaries->machine.threads, task.pid, task.tid);
	struct map_snapshot maps = machine__snapshot(&binaries->machine, thread);

	cursor__u64(&body); /* the cookie */
	note_chain(binaries, &maps, PERF_RECORD_MISC_USER,
		   cursor__take_array(&body, cursor__u64(&body), sizeof(u64)));
}

static void note_sample(struct binaries *binaries, const struct record *record)
{
	struct sample sample;

	if (!record->event || !sample__decode(record, &sample))
		return;

	struct thread *thread = threads__get(&binaries->machine.threads, sample.pid, sample.tid);
	struct map_snapshot maps = machine__snapshot(&binaries->machine, thread);
	unsigned int cpumode = sample__cpumode(&sample);
	struct sampled_task task = { binaries, &maps, 0 };

	need_address(binaries, &maps, cpumode, sample.ip);
	if (sample.user_registers.left)
		note_link_register(&task, &sample);
	if (sample.user_stack.left)
		note_stack_copy(&task, &sample);
	for (struct branch branch; branch__next(&sample.branches, &branch);) {
		need_branch_end(binaries, &maps, branch.from);
		need_branch_end(binaries, &maps, branch.to);
	}
	note_chain(binaries, &maps, cpumode, sample.callchain);
}

/* A thread is kept for one more batch, since it is sampled for a moment after its EXIT. */
static void forget_exited(struct binaries *binaries)
{
	struct threads *threads = &binaries->machine.threads;
	int_vec *old = &binaries->exited[1], recent = binaries->exited[0];

	vec__for_each(tid, old) {
		const struct thread *thread = hashmap__get_pointer(&threads->by_tid, *tid);

		if (!thread || !thread->exited ||
		    (thread->tid == thread->pid && thread->space->users > 1))
			continue;

		const struct thread *leader = hashmap__get_pointer(&threads->by_tid, thread->pid);

		if (thread->space->users == 1 && thread->space->jit)
			jit_copies__note_exit(&binaries->jit, thread->space->jit);
		else if (thread->space->users == 2 && leader && leader->exited)
			vec__push(&recent, leader->tid);
		threads__forget(threads, *tid);
	}
	old->len = 0;
	binaries->exited[0] = *old;
	*old = recent;
}

static void note_end_of_program(struct binaries *binaries, const struct record *record,
				const struct dso *jit)
{
	if (jit)
		jit_copies__note_end(&binaries->jit, jit,
				     mapped_files__wall_time(binaries->mapped_files, record->time),
				     record->type == PERF_RECORD_COMM);
}

static void note_exec(struct binaries *binaries, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm))
		return;

	const struct dso *jit =
		threads__get(&binaries->machine.threads, comm.pid, comm.tid)->space->jit;

	note_end_of_program(binaries, record, jit);
	if (jit && !binaries->samples_come_late)
		jit_copies__note_exit(&binaries->jit, jit);
}

static void note_exit(struct binaries *binaries, const struct record *record)
{
	struct task_record task;

	if (!task_record__decode(record, &task))
		return;

	const struct address_space *space =
		threads__get(&binaries->machine.threads, task.pid, task.tid)->space;

	if (space->exited_users == space->users)
		note_end_of_program(binaries, record, space->jit);
	vec__push(&binaries->exited[0], task.tid);
}

bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch)
{
	size_t known = binaries->all.len;
	struct order order = {};
	AUTO_MERGE struct merge merge = {};
	struct record record;

	order__set(&order, cursor__of(batch->data, batch->len), events);
	merge__start(&merge, &order, events);
	while (merge__next(&merge, &record)) {
		if (record.type == PERF_RECORD_COMM && record.misc & PERF_RECORD_MISC_COMM_EXEC)
			note_exec(binaries, &record);
		if (record.type == PERF_RECORD_SAMPLE)
			note_sample(binaries, &record);
		else if (record.type == RECORD_CALLCHAIN_DEFERRED)
			note_deferred_chain(binaries, &record);
		else if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
			binaries__note_mapping(binaries, &record);
		else
			machine__apply(&binaries->machine, &record);
		if (record.type == PERF_RECORD_EXIT)
			note_exit(binaries, &record);
	}
	for (size_t i = known; binaries->needs_all && i < binaries->all.len; i++)
		if (binaries->all.items[i].dso && binaries->all.items[i].id.size)
			binaries__need(binaries, binaries->all.items[i].dso);
	vec__free(&order.runs);
	kallsyms__free(&binaries->kallsyms);
	if (binaries->has_cut_stacks)
		stack_trim__batch(batch, events);
	binaries->has_cut_stacks = false;
	if (binaries->samples_come_late)
		binaries->exited[0].len = 0;
	forget_exited(binaries);
	machine__retire(&binaries->machine);
	if (binaries->unwound.len > 4096)
		hashmap__free(&binaries->unwound);
	return binaries->all.len > known;
}

void binaries__save_jit_files(struct binaries *binaries, const char *jit_dir)
{
	if (binaries->cache)
		jit_copies__update(&binaries->jit, binaries->cache, jit_dir, false);
}

void binaries__finish_file(struct binaries *binaries, const char *jit_dir)
{
	if (!binaries->cache)
		return;
	jit_copies__update(&binaries->jit, binaries->cache, jit_dir, true);
	jit_copies__start_file(&binaries->jit);
	hashmap__free(&binaries->unwound);
	cache_writer__finish(&binaries->writer);
	cache__keep_limit(binaries->cache);
}

void binaries__list_processes(const struct binaries *binaries, int_vec *pids)
{
	hashmap__for_each(entry, &binaries->machine.threads.by_tid) {
		const struct thread *thread = entry->pointer;

		if (thread->pid > 0 && thread->pid == thread->tid &&
		    (!thread->exited || thread->space->users > 1))
			vec__push(pids, thread->pid);
	}
}

void binaries__free(struct binaries *binaries)
{
	cache_writer__finish(&binaries->writer);
	pinned_files__free(&binaries->pinned);
	jit_copies__free(&binaries->jit);
	hashmap__free(&binaries->unwound);
	vec__for_each(binary, &binaries->all) {
		free(binary->symbols);
		free(binary->sections);
	}
	vec__free(&binaries->all);
	vec__free(&binaries->first_builds);
	vec__free(&binaries->exited[0]);
	vec__free(&binaries->exited[1]);
	intern__free(&binaries->paths);
	intern__free(&binaries->warned);
	kallsyms__free(&binaries->kallsyms);
	buf__free(&binaries->new_build_ids);
	machine__free(&binaries->machine);
}
