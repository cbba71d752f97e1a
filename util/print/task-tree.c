// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/task-tree.h"

#include <sys/mman.h>

#include "output/stdout.h"
#include "replay/replay.h"

#define MAX_INDENT 64

/* Each is linked to the one before it in its process, so a fork copies nothing. */
struct listed_mapping {
	u64 start;
	const char *line;
	const struct listed_mapping *earlier;
};

struct listed_task {
	s32 pid, tid, parent_tid;
	const char *comm;
	const struct listed_mapping *latest;
	struct listed_task *process; /* which has the mappings */
	struct listed_task *parent, *first_child, *last_child, *next;
};

struct task_tree {
	struct listed_task root;
	struct hashmap by_tid; /* the latest task that had it */
	bool with_mappings;
	struct filter *filter;
	struct arena arena;
	struct buf out;
};

static struct listed_task *add_task(struct task_tree *tree, s32 pid, s32 tid,
				    struct listed_task *parent)
{
	struct listed_task *task = arena__alloc(&tree->arena, sizeof(*task));
	struct listed_task *leader =
		pid == tid ? NULL : hashmap__get_pointer(&tree->by_tid, (u32)pid);

	*task = (struct listed_task){ pid,
				      tid,
				      parent->tid,
				      parent->comm,
				      parent->process->latest,
				      leader ? leader->process : task,
				      .parent = parent };
	*(parent->last_child ? &parent->last_child->next : &parent->first_child) = task;
	parent->last_child = task;
	hashmap__set_pointer(&tree->by_tid, (u32)tid, task);
	return task;
}

static struct listed_task *get_task(struct task_tree *tree, s32 pid, s32 tid)
{
	return hashmap__get_pointer(&tree->by_tid, (u32)tid) ?:
							       add_task(tree, pid, tid, &tree->root);
}

static void add_mapping(struct task_tree *tree, const struct mmap_record *mmap)
{
	struct listed_task *process = get_task(tree, mmap->pid, mmap->pid)->process;
	struct listed_mapping *mapping = arena__alloc(&tree->arena, sizeof(*mapping));
	AUTO_BUF struct buf line = {};

	buf__printf(&line, "%" PRIx64 "-%" PRIx64 " %c%c%c%c %08" PRIx64 " %" PRIu64 " ",
		    mmap->start, map__end_of(mmap->start, mmap->size),
		    mmap->protection & PROT_READ ? 'r' : '-',
		    mmap->protection & PROT_WRITE ? 'w' : '-', mmap->executable ? 'x' : '-',
		    mmap->flags & MAP_SHARED ? 's' : 'p', mmap->offset, mmap->inode);
	buf__text(&line, mmap->path);
	*mapping = (struct listed_mapping){ mmap->start,
					    arena__copy(&tree->arena, line.data, line.len),
					    process->latest };
	process->latest = mapping;
}

static void rename_task(struct task_tree *tree, const struct comm_record *comm, bool is_exec)
{
	struct listed_task *task = get_task(tree, comm->pid, comm->tid);

	task->comm = arena__strdup(&tree->arena, comm->comm);
	if (is_exec)
		task->process->latest = NULL;
}

static struct error *add_record(void *state, const struct hit *hit)
{
	const struct record *record = &hit->record;
	struct task_tree *tree = state;
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record fork;

	if (cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return NULL;
	if (record->type == PERF_RECORD_SAMPLE)
		get_task(tree, hit->sample.pid, hit->sample.tid);
	else if (record->type == PERF_RECORD_COMM && comm_record__decode(record, &comm))
		rename_task(tree, &comm, record->misc & PERF_RECORD_MISC_COMM_EXEC);
	else if (record->type == PERF_RECORD_FORK && task_record__decode(record, &fork))
		add_task(tree, fork.pid, fork.tid,
			 get_task(tree, fork.parent_pid, fork.parent_tid));
	else if (tree->with_mappings && mmap_record__decode(record, &mmap) && !mmap.in_kernel)
		add_mapping(tree, &mmap);
	return NULL;
}

static int compare_mappings(const void *left, const void *right)
{
	const struct listed_mapping *a = left, *b = right;

	return compare(a->start, b->start) ?: strcmp(a->line, b->line);
}

static void print_task(struct task_tree *tree, const struct listed_task *task, int depth)
{
	AUTO_VEC VEC(struct listed_mapping) mappings = {};
	AUTO_FREE char *nameless = xasprintf(":%d", task->tid);
	const char *comm = task->comm ?: task->tid ? nameless : "swapper";

	if (!filter__has_task(tree->filter, task->pid, task->tid, comm))
		return;
	buf__printf(&tree->out, "  %8d %8d %8d |%*s", task->pid, task->tid, task->parent_tid, depth,
		    "");
	buf__text(&tree->out, comm);
	buf__putc(&tree->out, '\n');
	for (const struct listed_mapping *at = task->process->latest; at; at = at->earlier)
		vec__push(&mappings, *at);
	vec__sort(&mappings, compare_mappings);
	vec__for_each(mapping, &mappings)
		buf__printf(&tree->out, "%*s%s\n", 32 + depth, "", mapping->line);
}

static struct error *print_tree(struct task_tree *tree)
{
	int depth = 0;

	buf__puts(&tree->out, "#      pid      tid     ppid  comm\n");
	for (const struct listed_task *task = tree->root.first_child; task;) {
		print_task(tree, task, min(depth, MAX_INDENT));
		TRY(buf__flush_if_full(&tree->out));
		if (task->first_child) {
			task = task->first_child;
			depth++;
			continue;
		}
		for (; task->parent && !task->next; depth--)
			task = task->parent;
		task = task->next;
	}
	return buf__flush(&tree->out);
}

struct error *task_tree__print(struct session *session, bool with_mappings)
{
	static const struct handler handlers[] = {
		{ ANY_SAMPLE, add_record,
		  .records = 1 << PERF_RECORD_COMM | 1 << PERF_RECORD_FORK | 1 << PERF_RECORD_MMAP |
			     1 << PERF_RECORD_MMAP2 },
		{},
	};
	struct task_tree tree = { { .tid = -1, .process = &tree.root },
				  .with_mappings = with_mappings,
				  &session->filter };
	struct error *err =
		replay__run(session, (struct consumer){ &tree, handlers, .needs = NEEDS_HIDDEN }) ?:
			print_tree(&tree);

	hashmap__free(&tree.by_tid);
	arena__free(&tree.arena);
	buf__free(&tree.out);
	return err;
}
