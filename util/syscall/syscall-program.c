// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/syscall-program.h"

#include <unistd.h>

#include "bpf/load.h"

#define RETRIES_MAX 8192
/* Any other value would hide the tracepoint's hit from all who measure it. */
#define KEEP_SAMPLE 1

#define CONTEXT BPF_REG_6
#define PLAN BPF_REG_7
#define SCRATCH BPF_REG_8
#define ADDRESS BPF_REG_9

/* What a thread's call has left to be read at its exit. */
struct retry {
	u64 addresses[CAPTURED_ARGUMENTS];
	u64 number;
};

#define KEY_SLOT (TASK_FILTER_LAST_SLOT - 8)
#define LIST_SLOT (KEY_SLOT - 8)
#define RETRY_SLOT (LIST_SLOT - (int)sizeof(struct retry))
#define ADDRESS_SLOT(index) (RETRY_SLOT + (int)sizeof(u64) * (index))
#define NUMBER_SLOT (RETRY_SLOT + (int)offsetof(struct retry, number))
#define KIND_OFFSET(index) (2 * (index))
#define SIZE_OFFSET(index) (2 * (index) + 1)
#define SCRATCH_AT(member) ((int)offsetof(struct captured_memory, member))

struct generator {
	const struct syscall_program *program;
	int id_offset; /* the arguments or the result follow that field */
	instruction_vec code;
};

static void return_unless(instruction_vec *code, u8 left, u8 relation, s32 right)
{
	size_t goes_on = emit__jump_if(code, left, relation, right);

	emit__return(code, KEEP_SAMPLE);
	emit__patch_jump(code, goes_on);
}

static void load_argument(struct generator *generator, u8 to, int index)
{
	emit__load(&generator->code, sizeof(u64), to, CONTEXT,
		   generator->id_offset + (int)sizeof(u64) * (index + 1));
}

static void look_up(instruction_vec *code, int map, u8 to)
{
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, map, KEY_SLOT);
	return_unless(code, BPF_REG_0, BPF_JNE, 0);
	emit__alu_register(code, BPF_MOV, to, BPF_REG_0);
}

/* Most calls end here, in every task. */
static void find_plan(struct generator *generator)
{
	instruction_vec *code = &generator->code;

	emit__alu_register(code, BPF_MOV, CONTEXT, BPF_REG_1);
	emit__load(code, sizeof(u64), BPF_REG_0, CONTEXT, generator->id_offset);
	emit__store(code, sizeof(u64), FRAME_POINTER, NUMBER_SLOT, BPF_REG_0);
	emit__store(code, sizeof(u32), FRAME_POINTER, KEY_SLOT, BPF_REG_0);
	look_up(code, generator->program->plans, PLAN);
	emit__load(code, sizeof(u8), BPF_REG_0, PLAN, offsetof(struct capture_plan, is_set));
	return_unless(code, BPF_REG_0, BPF_JNE, 0);
	emit__store_constant(code, sizeof(u32), FRAME_POINTER, KEY_SLOT, 0);
	look_up(code, generator->program->scratch, SCRATCH);
}

static void set_thread_key(instruction_vec *code)
{
	emit__call(code, BPF_FUNC_get_current_pid_tgid);
	emit__store(code, sizeof(u64), FRAME_POINTER, KEY_SLOT, BPF_REG_0);
}

/* The next two fill the scratch from ADDRESS, and return the jump that they take if that fails. */
static size_t read_string(instruction_vec *code)
{
	emit__set_sum(code, BPF_REG_1, SCRATCH, SCRATCH_AT(bytes));
	emit__set(code, BPF_REG_2, CAPTURED_STRING_MAX + 1);
	emit__alu_register(code, BPF_MOV, BPF_REG_3, ADDRESS);
	emit__call(code, BPF_FUNC_probe_read_user_str);

	/* Some kernels do not count the terminator of an empty string. */
	size_t is_counted = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__set(code, BPF_REG_0, 1);
	emit__patch_jump(code, is_counted);
	emit__store(code, sizeof(u32), SCRATCH, SCRATCH_AT(size), BPF_REG_0);
	return emit__jump_if(code, BPF_REG_0, BPF_JSLT, 0);
}

/* The size is in register 2. */
static size_t read_bytes(instruction_vec *code)
{
	emit__store(code, sizeof(u32), SCRATCH, SCRATCH_AT(size), BPF_REG_2);
	emit__set_sum(code, BPF_REG_1, SCRATCH, SCRATCH_AT(bytes));
	emit__alu_register(code, BPF_MOV, BPF_REG_3, ADDRESS);
	emit__call(code, BPF_FUNC_probe_read_user);
	return emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);
}

static void write_sample(struct generator *generator)
{
	instruction_vec *code = &generator->code;

	emit__store(code, sizeof(u64), SCRATCH, SCRATCH_AT(address), ADDRESS);
	emit__load(code, sizeof(u32), BPF_REG_5, SCRATCH, SCRATCH_AT(size));

	/* That never happens, but the verifier must see the bound. */
	size_t too_large = emit__jump_if(code, BPF_REG_5, BPF_JGT, CAPTURED_STRING_MAX + 1);

	emit__alu(code, BPF_ADD, BPF_REG_5, SCRATCH_AT(bytes));
	emit__alu_register(code, BPF_MOV, BPF_REG_1, CONTEXT);
	emit__set_map(code, BPF_REG_2, generator->program->outputs);
	emit__set(code, BPF_REG_3, BPF_F_CURRENT_CPU);
	emit__alu_register(code, BPF_MOV, BPF_REG_4, SCRATCH);
	emit__call(code, BPF_FUNC_perf_event_output);
	emit__patch_jump(code, too_large);
}

/* Lowers the size in register 2 to the argument after a CAPTURE_SIZED, whose kind is in register 0.
 */
static void limit_size(struct generator *generator, int index)
{
	instruction_vec *code = &generator->code;
	jump_vec done = {};

	vec__push(&done, emit__jump_if(code, BPF_REG_0, BPF_JNE, CAPTURE_SIZED));
	load_argument(generator, BPF_REG_1, index + 1);
	vec__push(&done, emit__jump_if_register(code, BPF_REG_1, BPF_JGE, BPF_REG_2));
	emit__alu_register(code, BPF_MOV, BPF_REG_2, BPF_REG_1);
	emit__alu(code, BPF_AND, BPF_REG_2, UINT8_MAX);
	emit__patch_jumps(code, &done);
}

/* Copies what ADDRESS points to. If that fails, the address is left in its slot for the exit. */
static void capture_argument(struct generator *generator, int index, bool at_exit)
{
	instruction_vec *code = &generator->code;
	jump_vec done = {}, unread = {};

	emit__load(code, sizeof(u8), BPF_REG_0, PLAN, KIND_OFFSET(index));
	vec__push(&done, emit__jump_if(code, BPF_REG_0, BPF_JEQ, CAPTURE_NOTHING));
	vec__push(&done, emit__jump_if(code, ADDRESS, BPF_JEQ, 0));
	vec__push(&done,
		  emit__jump_if(code, BPF_REG_0, BPF_JGE, at_exit ? CAPTURE_SIZED : CAPTURE_LIST));
	if (!at_exit)
		vec__push(&unread, emit__jump_if(code, BPF_REG_0, BPF_JEQ, CAPTURE_RESULT));

	size_t has_size = emit__jump_if(code, BPF_REG_0, BPF_JNE, CAPTURE_STRING);

	vec__push(&unread, read_string(code));

	size_t was_read = emit__jump(code);

	emit__patch_jump(code, has_size);
	emit__load(code, sizeof(u8), BPF_REG_2, PLAN, SIZE_OFFSET(index));
	if (!at_exit && index + 1 < CAPTURED_ARGUMENTS)
		limit_size(generator, index);
	vec__push(&unread, read_bytes(code));
	emit__patch_jump(code, was_read);
	write_sample(generator);
	vec__push(&done, emit__jump(code));
	emit__patch_jumps(code, &unread);
	emit__store(code, sizeof(u64), FRAME_POINTER, ADDRESS_SLOT(index), ADDRESS);
	emit__patch_jumps(code, &done);
}

/* One more pointer is copied than strings, to show whether the list ends there. */
static void capture_list_item(struct generator *generator, int index, jump_vec *done)
{
	instruction_vec *code = &generator->code;

	emit__load(code, sizeof(u64), ADDRESS, FRAME_POINTER, LIST_SLOT);
	emit__alu(code, BPF_ADD, ADDRESS, (int)sizeof(u64) * index);
	emit__set(code, BPF_REG_2, sizeof(u64));
	vec__push(done, read_bytes(code));
	write_sample(generator);
	if (index == CAPTURED_LIST_MAX)
		return;
	emit__load(code, sizeof(u64), ADDRESS, SCRATCH, SCRATCH_AT(bytes));
	vec__push(done, emit__jump_if(code, ADDRESS, BPF_JEQ, 0));

	size_t unread = read_string(code);

	write_sample(generator);
	emit__patch_jump(code, unread);
}

static void capture_list(struct generator *generator)
{
	instruction_vec *code = &generator->code;
	jump_vec found = {}, done = {};

	for (int i = 0; i < CAPTURED_ARGUMENTS; i++) {
		load_argument(generator, ADDRESS, i);
		emit__load(code, sizeof(u8), BPF_REG_0, PLAN, KIND_OFFSET(i));
		vec__push(&found, emit__jump_if(code, BPF_REG_0, BPF_JEQ, CAPTURE_LIST));
	}
	vec__push(&done, emit__jump(code));
	emit__patch_jumps(code, &found);
	emit__store(code, sizeof(u64), FRAME_POINTER, LIST_SLOT, ADDRESS);
	for (int i = 0; i <= CAPTURED_LIST_MAX; i++)
		capture_list_item(generator, i, &done);
	emit__patch_jumps(code, &done);
}

static void save_retry(struct generator *generator)
{
	instruction_vec *code = &generator->code;

	emit__set(code, BPF_REG_0, 0);
	for (int i = 0; i < CAPTURED_ARGUMENTS; i++) {
		emit__load(code, sizeof(u64), BPF_REG_1, FRAME_POINTER, ADDRESS_SLOT(i));
		emit__alu_register(code, BPF_OR, BPF_REG_0, BPF_REG_1);
	}
	return_unless(code, BPF_REG_0, BPF_JNE, 0);
	set_thread_key(code);
	emit__set_sum(code, BPF_REG_3, FRAME_POINTER, RETRY_SLOT);
	emit__set(code, BPF_REG_4, BPF_ANY);
	emit__call_on_key(code, BPF_FUNC_map_update_elem, generator->program->retries, KEY_SLOT);
}

static void generate_enter(struct generator *generator)
{
	instruction_vec *code = &generator->code;
	jump_vec outside = {};

	find_plan(generator);
	task_filter__check_task(&generator->program->filter, false, code, &outside);
	capture_list(generator);
	for (int i = 0; i < CAPTURED_ARGUMENTS; i++) {
		emit__store_constant(code, sizeof(u64), FRAME_POINTER, ADDRESS_SLOT(i), 0);
		load_argument(generator, ADDRESS, i);
		capture_argument(generator, i, false);
	}
	save_retry(generator);
	emit__patch_jumps(code, &outside);
	emit__return(code, KEEP_SAMPLE);
}

/* Moves the thread's retry from the map to the stack. */
static void take_retry(struct generator *generator)
{
	instruction_vec *code = &generator->code;

	set_thread_key(code);
	look_up(code, generator->program->retries, BPF_REG_2);
	for (int i = 0; i < CAPTURED_ARGUMENTS; i++) {
		emit__load(code, sizeof(u64), BPF_REG_1, BPF_REG_2, (int)sizeof(u64) * i);
		emit__store(code, sizeof(u64), FRAME_POINTER, ADDRESS_SLOT(i), BPF_REG_1);
	}
	emit__load(code, sizeof(u64), ADDRESS, BPF_REG_2, offsetof(struct retry, number));
	emit__call_on_key(code, BPF_FUNC_map_delete_elem, generator->program->retries, KEY_SLOT);
	emit__load(code, sizeof(u64), BPF_REG_0, FRAME_POINTER, NUMBER_SLOT);
	emit__alu_register(code, BPF_XOR, BPF_REG_0, ADDRESS);
	return_unless(code, BPF_REG_0, BPF_JEQ, 0);
}

static void generate_exit(struct generator *generator)
{
	instruction_vec *code = &generator->code;

	find_plan(generator);
	take_retry(generator);
	load_argument(generator, BPF_REG_0, 0);

	size_t has_failed = emit__jump_if(code, BPF_REG_0, BPF_JSLT, 0);

	emit__load(code, sizeof(u8), BPF_REG_0, PLAN, offsetof(struct capture_plan, execs));
	return_unless(code, BPF_REG_0, BPF_JEQ, 0);
	emit__patch_jump(code, has_failed);
	for (int i = 0; i < CAPTURED_ARGUMENTS; i++) {
		emit__load(code, sizeof(u64), ADDRESS, FRAME_POINTER, ADDRESS_SLOT(i));
		capture_argument(generator, i, true);
	}
	emit__return(code, KEEP_SAMPLE);
}

static struct error *load(struct syscall_program *program, int id_offset,
			  void (*generate)(struct generator *generator), int *fd)
{
	struct generator generator = { program, .id_offset = id_offset };

	generate(&generator);

	AUTO_VEC instruction_vec code = generator.code;

	return bpf__load_program("kperf_syscalls", BPF_PROG_TYPE_TRACEPOINT, 0, &code,
				 &program->fds, fd);
}

static struct error *create_map(struct syscall_program *program, enum bpf_map_type type,
				u32 key_size, u32 value_size, u32 count, int *fd)
{
	return bpf__create_map((struct map_shape){ "kperf_syscalls", type, key_size, value_size,
						   .entries = count },
			       &program->fds, fd);
}

struct error *syscall_program__load(struct syscall_program *program, const struct target *target,
				    int id_offset)
{
	TRY(create_map(program, BPF_MAP_TYPE_ARRAY, sizeof(u32), sizeof(struct capture_plan),
		       CAPTURED_NUMBERS, &program->plans));
	TRY(create_map(program, BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(u32), sizeof(int),
		       bpf__possible_cpus(), &program->outputs));
	TRY(create_map(program, BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(u32),
		       sizeof(struct captured_memory), 1, &program->scratch));
	TRY(create_map(program, BPF_MAP_TYPE_LRU_HASH, sizeof(u64), sizeof(struct retry),
		       RETRIES_MAX, &program->retries));
	TRY(task_filter__open(&program->filter, target, true));
	TRY(load(program, id_offset, generate_enter, &program->enter));
	return load(program, id_offset, generate_exit, &program->exit);
}

struct error *syscall_program__plan(const struct syscall_program *program, u32 number,
				    const struct capture_plan *plan)
{
	if (!bpf__set_element(program->plans, &number, plan))
		return error__system("cannot fill a BPF map");
	return NULL;
}

struct error *syscall_program__connect(const struct syscall_program *program, u32 cpu, int counter)
{
	if (!bpf__set_element(program->outputs, &cpu, &counter))
		return error__system("cannot connect a BPF program to the ring buffer of CPU %u",
				     cpu);
	return NULL;
}

void syscall_program__close(struct syscall_program *program)
{
	task_filter__close(&program->filter);
	bpf__close_all(&program->fds);
}
