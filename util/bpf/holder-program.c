// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/holder-program.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "base/text.h"
#include "bpf/assembler.h"

/* The flags of lock:contention_begin. */
#define F_SPIN 1
#define F_READ 2
#define F_WRITE 4
#define F_RT 8
#define F_MUTEX 32
/* An owner field has flags in its low bits. In an rwsem, the lowest says that readers have it. */
#define OWNER_FLAGS 7
#define READER_OWNED 1

#define LOCK BPF_REG_7
#define FLAGS BPF_REG_8
#define OWNER BPF_REG_9
#define RECORD_SLOT (SCRATCH_SLOT - (int)sizeof(struct holder_record))
#define SLOT_OF(member) (RECORD_SLOT + (int)offsetof(struct holder_record, member))

/* Negative for one that this kernel lacks. */
struct offsets {
	int mutex, rwsem, rt_mutex, pid, comm, mm, mmap_lock;
};

static int offset_in(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		int inner = member->name_off ?
				    -1 :
				    offset_in(btf, btf__type_by_id(btf, member->type), name);

		if (inner >= 0 || streq(btf__name_by_offset(btf, member->name_off), name))
			return (int)btf_member_bit_offset(type, i) / 8 + max(inner, 0);
	}
	return -1;
}

static int offset_of(const struct btf *btf, const char *structure, const char *member)
{
	int id = btf__find_by_name_kind(btf, structure, BTF_KIND_STRUCT);

	return id > 0 ? offset_in(btf, btf__type_by_id(btf, id), member) : -1;
}

static struct error *find_offsets(struct offsets *offsets)
{
	struct btf *btf = btf__parse_raw("/sys/kernel/btf/vmlinux");

	if (!btf)
		return error__append(error__system("cannot read the kernel's BTF"),
				     ". It needs CONFIG_DEBUG_INFO_BTF.");
	*offsets = (struct offsets){
		offset_of(btf, "mutex", "owner"),	  offset_of(btf, "rw_semaphore", "owner"),
		offset_of(btf, "rt_mutex_base", "owner"), offset_of(btf, "task_struct", "pid"),
		offset_of(btf, "task_struct", "comm"),	  offset_of(btf, "task_struct", "mm"),
		offset_of(btf, "mm_struct", "mmap_lock")
	};
	btf__free(btf);
	if (offsets->pid < 0 || offsets->comm < 0 || offsets->mm < 0)
		return error__new("the kernel's BTF does not describe task_struct");
	return NULL;
}

static void emit(instruction_vec *code, u8 operation, u8 to, u8 from, int offset, s32 immediate)
{
	assembler__emit(&(struct assembler){ .code = code }, operation, to, from, offset,
			immediate);
}

/* Copies @size bytes at @offset from the pointer in a register to a slot, or zeroes on a fault. */
static void read_into(instruction_vec *code, int slot, s32 size, u8 pointer, int offset)
{
	emit(code, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0);
	emit(code, BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, slot);
	emit(code, BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, size);
	emit(code, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_3, pointer, 0, 0);
	emit(code, BPF_ALU64 | BPF_ADD, BPF_REG_3, 0, 0, offset);
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_probe_read_kernel);
}

/* Sets OWNER, if the lock has these flags and its owner field lacks the bits of @shared. */
static void read_owner(instruction_vec *code, s32 flags, int offset, s32 shared)
{
	size_t jump = code->len;

	if (offset < 0)
		return;
	emit(code, BPF_JMP | BPF_JNE, FLAGS, 0, 0, flags);
	read_into(code, SCRATCH_SLOT, sizeof(u64), LOCK, offset);
	emit(code, BPF_LDX | BPF_MEM | BPF_DW, OWNER, BPF_REG_10, SCRATCH_SLOT, 0);
	emit(code, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, OWNER, 0, 0);
	emit(code, BPF_ALU64 | BPF_AND, BPF_REG_1, 0, 0, shared);
	emit(code, BPF_JMP | BPF_JEQ, BPF_REG_1, 0, 1, 0);
	emit(code, BPF_ALU64 | BPF_MOV, OWNER, 0, 0, 0);
	code->items[jump].off = (short)(code->len - jump - 1);
}

static void note_mmap_lock(instruction_vec *code, const struct offsets *offsets)
{
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_task);
	read_into(code, SCRATCH_SLOT, sizeof(u64), BPF_REG_0, offsets->mm);
	emit(code, BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_1, BPF_REG_10, SCRATCH_SLOT, 0);
	emit(code, BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, offsets->mmap_lock);
	emit(code, BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, SLOT_OF(is_mmap_lock), 0);
	emit(code, BPF_JMP | BPF_JNE | BPF_X, BPF_REG_1, LOCK, 1, 0);
	emit(code, BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, SLOT_OF(is_mmap_lock), 1);
}

static void write_record(instruction_vec *code, const struct offsets *offsets, int ring)
{
	emit(code, BPF_ALU64 | BPF_AND, OWNER, 0, 0, ~OWNER_FLAGS);
	read_into(code, SLOT_OF(holder), sizeof(s32), OWNER, offsets->pid);
	read_into(code, SLOT_OF(comm), 16, OWNER, offsets->comm);
	emit(code, BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, LOCK, SLOT_OF(address), 0);
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_pid_tgid);
	emit(code, BPF_STX | BPF_MEM | BPF_W, BPF_REG_10, BPF_REG_0, SLOT_OF(waiter), 0);
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns);
	emit(code, BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, BPF_REG_0, SLOT_OF(time), 0);
	emit(code, LOAD_64_BIT_CONSTANT, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, ring);
	emit(code, 0, 0, 0, 0, 0);
	emit(code, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10, 0, 0);
	emit(code, BPF_ALU64 | BPF_ADD, BPF_REG_2, 0, 0, RECORD_SLOT);
	emit(code, BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, sizeof(struct holder_record));
	emit(code, BPF_ALU64 | BPF_MOV, BPF_REG_4, 0, 0, BPF_RB_NO_WAKEUP);
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ringbuf_output);
}

static void emit_return(instruction_vec *code)
{
	emit(code, BPF_ALU64 | BPF_MOV, BPF_REG_0, 0, 0, 0);
	emit(code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void generate(instruction_vec *code, const struct offsets *offsets, int ring)
{
	emit(code, BPF_LDX | BPF_MEM | BPF_DW, LOCK, BPF_REG_1, 0, 0);
	emit(code, BPF_LDX | BPF_MEM | BPF_DW, FLAGS, BPF_REG_1, sizeof(u64), 0);
	emit(code, BPF_ALU64 | BPF_MOV, OWNER, 0, 0, 0);
	/* A spinlock has no owner, and may be the ring's own. */
	emit(code, BPF_JMP | BPF_JSET, FLAGS, 0, 4, F_MUTEX);
	emit(code, BPF_JMP | BPF_JSET, FLAGS, 0, 1, F_SPIN);
	emit(code, BPF_JMP | BPF_JA, 0, 0, 2, 0);
	emit_return(code);
	read_owner(code, F_MUTEX, offsets->mutex, 0);
	read_owner(code, F_MUTEX | F_SPIN, offsets->mutex, 0);
	read_owner(code, F_READ, offsets->rwsem, READER_OWNED);
	read_owner(code, F_WRITE, offsets->rwsem, READER_OWNED);
	read_owner(code, F_RT, offsets->rt_mutex, 0);
	note_mmap_lock(code, offsets);
	write_record(code, offsets, ring);
	emit_return(code);
}

struct error *holder_program__attach(int ring, int *link)
{
	AUTO_VEC instruction_vec code = {};
	struct offsets offsets = {};

	TRY(find_offsets(&offsets));
	generate(&code, &offsets, ring);

	AUTO_CLOSE int program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "kperf_holder", "GPL",
					       code.items, code.len, NULL);

	if (program < 0)
		return error__system("cannot load a BPF program");
	*link = bpf_raw_tracepoint_open("contention_begin", program);
	return *link < 0 ? error__system("cannot attach a BPF program") : NULL;
}
