// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/task-filter.h"

#include <sys/stat.h>
#include <unistd.h>

#include "bpf/load.h"

#define MEMBERS_MAX (1 << 17)
#define FIRST_PID_NAMESPACE 0xeffffffcULL

#define KEY_SLOT (-8)
#define IDS_SLOT TASK_FILTER_LAST_SLOT
#define CONTEXT BPF_REG_6

/* A member is the address of a task_struct, or a number with one of these above its 32 bits. */
enum member_kind {
	MEMBER_THREAD = 1,
	MEMBER_PROCESS,
	MEMBER_CPU,
	MEMBER_BEFORE_EXEC,
};

enum {
	ON_FORK,
	ON_FREE,
	ON_EXEC,
	HOOK_COUNT
};

static const char *const tracepoints[] = { "sched_process_fork", "sched_process_free",
					   "sched_process_exec" };

/* Leaves the id of the current thread or process in register 0; or 0 in a foreign namespace. */
static void load_id(const struct task_filter *filter, instruction_vec *code, bool of_thread)
{
	if (filter->sees_own_ids) {
		emit__call(code, BPF_FUNC_get_current_pid_tgid);
		emit__store(code, 8, FRAME_POINTER, IDS_SLOT, BPF_REG_0);
	} else {
		emit__set(code, BPF_REG_1, filter->namespace_device);
		emit__set(code, BPF_REG_2, filter->namespace_inode);
		emit__set_sum(code, BPF_REG_3, FRAME_POINTER, IDS_SLOT);
		emit__set(code, BPF_REG_4, sizeof(struct bpf_pidns_info));
		emit__call(code, BPF_FUNC_get_ns_current_pid_tgid);
	}
	emit__load(code, 4, BPF_REG_0, FRAME_POINTER, IDS_SLOT + (of_thread ? 0 : 4));
}

/* These take the member in register 0, and leave there whether it was found. */
static void look_up(const struct task_filter *filter, instruction_vec *code)
{
	emit__store(code, 8, FRAME_POINTER, KEY_SLOT, BPF_REG_0);
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, filter->members, KEY_SLOT);
}

static void look_up_number(const struct task_filter *filter, instruction_vec *code,
			   enum member_kind kind)
{
	emit__set(code, BPF_REG_1, (u64)kind << 32);
	emit__alu_register(code, BPF_OR, BPF_REG_0, BPF_REG_1);
	look_up(filter, code);
}

void task_filter__check_task(const struct task_filter *filter, bool is_uprobe,
			     instruction_vec *code, jump_vec *outside)
{
	const struct target *target = filter->target;

	if (target__has_cpus(target)) {
		load_id(filter, code, false);
		vec__push(outside, emit__jump_if(code, BPF_REG_0, BPF_JEQ, getpid()));
		return;
	}
	/* The kernel runs a uprobe's program only in the address spaces that have an event open. */
	if (is_uprobe && !target->tid_list)
		return;
	load_id(filter, code, target->tid_list);
	look_up_number(filter, code, target->tid_list ? MEMBER_THREAD : MEMBER_PROCESS);

	size_t is_named = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__call(code, BPF_FUNC_get_current_task);
	look_up(filter, code);
	vec__push(outside, emit__jump_if(code, BPF_REG_0, BPF_JEQ, 0));
	emit__patch_jump(code, is_named);
}

void task_filter__check_cpu(const struct task_filter *filter, instruction_vec *code,
			    jump_vec *outside)
{
	if (!filter->target->cpu_list)
		return;
	emit__call(code, BPF_FUNC_get_smp_processor_id);
	look_up_number(filter, code, MEMBER_CPU);
	vec__push(outside, emit__jump_if(code, BPF_REG_0, BPF_JEQ, 0));
}

/* Adds or deletes the task that is one of the tracepoint's arguments. */
static void change_member(const struct task_filter *filter, instruction_vec *code, s32 helper,
			  int argument)
{
	emit__load(code, 8, BPF_REG_0, CONTEXT, 8 * argument);
	emit__store(code, 8, FRAME_POINTER, KEY_SLOT, BPF_REG_0);
	emit__set_sum(code, BPF_REG_3, FRAME_POINTER, KEY_SLOT);
	emit__set(code, BPF_REG_4, BPF_ANY);
	emit__call_on_key(code, helper, filter->members, KEY_SLOT);
}

static struct error *attach_hook(struct task_filter *filter, int hook)
{
	AUTO_VEC instruction_vec code = {};
	jump_vec to_end = {};
	int fd;

	emit__set_sum(&code, CONTEXT, BPF_REG_1, 0);
	if (hook == ON_FORK)
		task_filter__check_task(filter, false, &code, &to_end);
	if (hook == ON_EXEC) {
		load_id(filter, &code, false);
		look_up_number(filter, &code, MEMBER_BEFORE_EXEC);
		vec__push(&to_end, emit__jump_if(&code, BPF_REG_0, BPF_JEQ, 0));
		emit__call_on_key(&code, BPF_FUNC_map_delete_elem, filter->members, KEY_SLOT);
	}
	change_member(filter, &code,
		      hook == ON_FREE ? BPF_FUNC_map_delete_elem : BPF_FUNC_map_update_elem,
		      hook == ON_FORK);
	emit__patch_jumps(&code, &to_end);
	emit__return(&code, 0);
	TRY(bpf__load_program("kperf_tasks", BPF_PROG_TYPE_RAW_TRACEPOINT, 0, &code, &filter->fds,
			      &fd));
	return bpf__attach_raw_tracepoint(tracepoints[hook], fd, &filter->fds);
}

static struct error *add(const struct task_filter *filter, enum member_kind kind, int number)
{
	u64 key = (u64)kind << 32 | (u32)number;

	if (!bpf__set_element(filter->members, &key, &(u8){ 1 }))
		return error__system("cannot write to a BPF map");
	return NULL;
}

static struct error *add_task(const struct task_filter *filter, enum member_kind kind, int id)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/pid", id);
	struct stat st;

	if (!filter->sees_own_ids && stat(path, &st) == 0 && st.st_ino != filter->namespace_inode)
		return error__new(
			"a BPF program cannot recognise task %d, which is in another pid namespace",
			id);
	return add(filter, kind, id);
}

struct error *task_filter__open(struct task_filter *filter, const struct target *target,
				bool is_for_kernel)
{
	struct stat st = { .st_ino = FIRST_PID_NAMESPACE };

	stat("/proc/self/ns/pid", &st);
	*filter = (struct task_filter){ target, st.st_ino == FIRST_PID_NAMESPACE, st.st_dev,
					.namespace_inode = st.st_ino };
	if (!target->cpu_list && !target->tid_list && (!is_for_kernel || target__has_cpus(target)))
		return NULL;
	TRY(bpf__create_map((struct map_shape){ "kperf_tasks", BPF_MAP_TYPE_HASH, sizeof(u64),
						sizeof(u8), .entries = MEMBERS_MAX },
			    &filter->fds, &filter->members));
	vec__for_each(cpu, &target->cpus)
		TRY(add(filter, MEMBER_CPU, *cpu));
	if (target__has_cpus(target))
		return NULL;
	vec__for_each(id, target->tid_list ? &target->tids : &target->pids)
		TRY(add_task(filter, target->tid_list ? MEMBER_THREAD : MEMBER_PROCESS, *id));
	filter->follows_tasks = is_for_kernel && !target->tid_list;
	for (int hook = 0; filter->follows_tasks && hook < HOOK_COUNT; hook++)
		if (hook != ON_FORK || target__inherits(target))
			TRY(attach_hook(filter, hook));
	return NULL;
}

struct error *task_filter__add_workload(struct task_filter *filter, int pid)
{
	return filter->follows_tasks && target__is_workload(filter->target) ?
		       add(filter, MEMBER_BEFORE_EXEC, pid) :
		       NULL;
}

void task_filter__close(struct task_filter *filter)
{
	bpf__close_all(&filter->fds);
}
