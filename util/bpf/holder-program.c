// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/holder-program.h"

#include "bpf/assembler.h"
#include "bpf/kernel-btf.h"
#include "bpf/load.h"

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

static struct error *find_offsets(struct offsets *offsets)
{
	struct btf *btf;

	TRY(kernel_btf__open(&btf));
	*offsets = (struct offsets){ kernel_btf__offset_of(btf, "mutex", "owner"),
				     kernel_btf__offset_of(btf, "rw_semaphore", "owner"),
				     kernel_btf__offset_of(btf, "rt_mutex_base", "owner"),
				     kernel_btf__offset_of(btf, "task_struct", "pid"),
				     kernel_btf__offset_of(btf, "task_struct", "comm"),
				     kernel_btf__offset_of(btf, "task_struct", "mm"),
				     kernel_btf__offset_of(btf, "mm_struct", "mmap_lock") };
	kernel_btf__close(btf);
	if (offsets->pid < 0 || offsets->comm < 0 || offsets->mm < 0)
		return error__new("the kernel's BTF does not describe task_struct");
	return NULL;
}

/* Sets OWNER, if the lock has these flags and its owner field lacks the bits of @shared. */
static void read_owner(instruction_vec *code, s32 flags, int offset, s32 shared)
{
	if (offset < 0)
		return;

	size_t is_another_kind = emit__jump_if(code, FLAGS, BPF_JNE, flags);

	emit__read_kernel(code, SCRATCH_SLOT, sizeof(u64), LOCK, offset);
	emit__load(code, 8, OWNER, FRAME_POINTER, SCRATCH_SLOT);
	emit__set_sum(code, BPF_REG_1, OWNER, 0);
	emit__alu(code, BPF_AND, BPF_REG_1, shared);

	size_t is_exclusive = emit__jump_if(code, BPF_REG_1, BPF_JEQ, 0);

	emit__set(code, OWNER, 0);
	emit__patch_jump(code, is_exclusive);
	emit__patch_jump(code, is_another_kind);
}

static void note_mmap_lock(instruction_vec *code, const struct offsets *offsets)
{
	emit__call(code, BPF_FUNC_get_current_task);
	emit__read_kernel(code, SCRATCH_SLOT, sizeof(u64), BPF_REG_0, offsets->mm);
	emit__load(code, 8, BPF_REG_1, FRAME_POINTER, SCRATCH_SLOT);
	emit__alu(code, BPF_ADD, BPF_REG_1, offsets->mmap_lock);
	emit__store_constant(code, 8, FRAME_POINTER, SLOT_OF(is_mmap_lock), 0);

	size_t is_another = emit__jump_if_register(code, BPF_REG_1, BPF_JNE, LOCK);

	emit__store_constant(code, 8, FRAME_POINTER, SLOT_OF(is_mmap_lock), 1);
	emit__patch_jump(code, is_another);
}

static void write_record(instruction_vec *code, const struct offsets *offsets, int ring)
{
	emit__alu(code, BPF_AND, OWNER, ~OWNER_FLAGS);
	emit__read_kernel(code, SLOT_OF(holder), sizeof(s32), OWNER, offsets->pid);
	emit__read_kernel(code, SLOT_OF(comm), 16, OWNER, offsets->comm);
	emit__store(code, 8, FRAME_POINTER, SLOT_OF(address), LOCK);
	emit__call(code, BPF_FUNC_get_current_pid_tgid);
	emit__store(code, 4, FRAME_POINTER, SLOT_OF(waiter), BPF_REG_0);
	emit__call(code, BPF_FUNC_ktime_get_ns);
	emit__store(code, 8, FRAME_POINTER, SLOT_OF(time), BPF_REG_0);
	emit__set(code, BPF_REG_3, sizeof(struct holder_record));
	emit__set(code, BPF_REG_4, BPF_RB_NO_WAKEUP);
	emit__call_on_key(code, BPF_FUNC_ringbuf_output, ring, RECORD_SLOT);
}

static void generate(instruction_vec *code, const struct offsets *offsets, int ring)
{
	emit__load(code, 8, LOCK, BPF_REG_1, 0);
	emit__load(code, 8, FLAGS, BPF_REG_1, sizeof(u64));
	emit__set(code, OWNER, 0);
	emit__set_sum(code, BPF_REG_1, FLAGS, 0);
	emit__alu(code, BPF_AND, BPF_REG_1, F_SPIN | F_MUTEX);

	/* A spinlock has no owner, and may be the ring's own. */
	size_t is_spinlock = emit__jump_if(code, BPF_REG_1, BPF_JEQ, F_SPIN);

	read_owner(code, F_MUTEX, offsets->mutex, 0);
	read_owner(code, F_MUTEX | F_SPIN, offsets->mutex, 0);
	read_owner(code, F_READ, offsets->rwsem, READER_OWNED);
	read_owner(code, F_WRITE, offsets->rwsem, READER_OWNED);
	read_owner(code, F_RT, offsets->rt_mutex, 0);
	note_mmap_lock(code, offsets);
	write_record(code, offsets, ring);
	emit__patch_jump(code, is_spinlock);
	emit__return(code, 0);
}

struct error *holder_program__attach(int ring, int *link)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(bpf__close_all) int_vec programs = {};
	AUTO_VEC int_vec links = {};
	struct offsets offsets = {};
	int program;

	TRY(find_offsets(&offsets));
	generate(&code, &offsets, ring);
	TRY(bpf__load_program("kperf_holder", BPF_PROG_TYPE_RAW_TRACEPOINT, 0, &code, &programs,
			      &program));
	TRY(bpf__attach_raw_tracepoint("contention_begin", program, &links));
	*link = links.items[0];
	return NULL;
}
