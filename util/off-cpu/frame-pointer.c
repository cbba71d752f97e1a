// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/frame-pointer.h"

#include "elf/eh-frame.h"
#include "machine/mapped-file.h"

#define MAX_FRAMES 64
#define PROLOGUE_BYTES 64
/* Arguments that a call takes on the stack lie between the locals and the stack pointer. */
#define ARGUMENT_BYTES 64
#define PROBE_INTERVAL 4096
#define LARGEST_FRAME (1 << 20)

/* x86-64 instructions on the stack pointer. */
#define MOVE_RSP_TO_RBP "\x48\x89\xe5"
#define MOVE_RBP_TO_RSP "\x48\x89\xec"
#define SUBTRACT_IMM8 "\x48\x83\xec"
#define SUBTRACT_IMM32 "\x48\x81\xec"
#define SUBTRACT_128 "\x48\x83\xc4\x80"
#define ALIGN_RSP "\x48\x83\xe4"
#define OPCODE_SUB 0x29
#define OPCODE_MOV 0x89

static struct code_file *file_of(struct code_files *files, const struct time_tracker *tracker,
				 s32 pid, const struct map *map)
{
	u32 index = map->dso->index;

	if (files->all.len <= index)
		vec__resize(&files->all, index + 1ULL);

	struct code_file *file = &files->all.items[index];
	AUTO_MAPPED_FILE struct mapped_file found = {};
	struct mmap_record mmap = tracker->files.items[index];

	mmap.pid = pid;
	mmap.path = map->dso->key.path;
	mmap.start = map->start;
	mmap.size = map->end - map->start;
	if (!file->was_tried && mapped_file__find(&found, &mmap) &&
	    !failed(mapped_file__open(&found, &mmap, &file->elf)))
		elf_file__release_fd(file->elf);
	file->was_tried = true;
	return file->elf && elf_file__is_unchanged(file->elf) ? file : NULL;
}

static bool skip_bytes(struct cursor *code, const char *bytes)
{
	size_t size = strlen(bytes);

	return code->left >= size && !memcmp(code->next, bytes, size) && cursor__bytes(code, size);
}

/* The offset below the frame pointer of the last register that the prologue pushes. */
static u64 pushed_bytes(const struct frame_rule *rule)
{
	s64 lowest = -2 * (s64)sizeof(u64);

	for (u32 i = 0; i < rule->count; i++)
		if (rule->saved[i].is_stored && rule->saved[i].base == FRAME_CFA)
			lowest = min(lowest, rule->saved[i].offset);
	return -lowest - 2 * sizeof(u64);
}

/*
 * Whether x86-64 code may move its stack pointer by an amount that is not in its prologue, as for
 * alloca(), alignment or stack probes. Bytes that only look like that end a stack early.
 */
static bool has_variable_frame(struct cursor code)
{
	for (const u8 *at = code.next; at + 3 <= code.next + code.left; at++) {
		bool to_stack_pointer = (at[0] & 0xfb) == 0x48 && (at[2] & 0xc7) == 0xc4;
		struct cursor rest = cursor__of(at, code.next + code.left - at);

		if (!to_stack_pointer || skip_bytes(&rest, MOVE_RBP_TO_RSP))
			continue;
		if (at[1] == OPCODE_SUB || at[1] == OPCODE_MOV || skip_bytes(&rest, ALIGN_RSP) ||
		    (skip_bytes(&rest, SUBTRACT_IMM32) && cursor__u32(&rest) == PROBE_INTERVAL))
			return true;
	}
	return false;
}

/* Finds what an x86-64 function subtracts from its stack pointer after it has set up its frame. */
static bool find_local_bytes(const struct elf_file *elf, u64 address, u64 *bytes)
{
	u64 start, size;

	if (elf->header.e_machine != EM_X86_64 ||
	    !eh_frame__function_at(elf, address, &start, &size) ||
	    has_variable_frame(elf_file__read(elf, start, size)))
		return false;

	struct cursor code = elf_file__read(elf, start, address - start);

	while (!skip_bytes(&code, MOVE_RSP_TO_RBP))
		if (!cursor__bytes(&code, 1))
			return false;
	code.left = min(code.left, PROLOGUE_BYTES);
	for (*bytes = 0; code.left && !*bytes; cursor__u8(&code))
		*bytes = skip_bytes(&code, SUBTRACT_IMM8)  ? cursor__u8(&code) :
			 skip_bytes(&code, SUBTRACT_IMM32) ? cursor__u32(&code) :
			 skip_bytes(&code, SUBTRACT_128)   ? 128 :
							     0;
	return true;
}

static const struct map *code_at(const struct address_space *space, u64 address)
{
	const struct map *map = address_space__find(space, address);

	return map && map->is_code && map->dso->kind == DSO_FILE ? map : NULL;
}

/* The place that the prologue implies counts only if a return address is found there. */
static u64 find_frame_record(const struct frame *frame, const struct address_space *space,
			     const struct frame_rule *rule, const struct elf_file *elf, u64 address)
{
	u64 locals;

	if (!find_local_bytes(elf, address, &locals))
		return 0;

	u64 expected = frame->values[arch__native()->stack_pointer] + locals + pushed_bytes(rule);

	for (u64 at = expected; at <= expected + ARGUMENT_BYTES; at += sizeof(u64)) {
		struct cursor slot = cursor__slice(
			frame->stack, at + sizeof(u64) - frame->stack_start, sizeof(u64));

		if (at % 16 == 0 && code_at(space, cursor__u64(&slot)))
			return at;
	}
	return 0;
}

/*
 * An arm64 leaf has its return address only in the link register, which /proc does not give. If gcc
 * built its caller, that has its frame record at the bottom of its frame.
 */
static u64 find_record_above_leaf(const struct frame *frame, const struct address_space *space,
				  const struct frame_rule *rule)
{
	u64 at = frame->values[arch__native()->stack_pointer] + rule->cfa.offset;
	u64 offset = at - frame->stack_start, next = cursor__u64_at(&frame->stack, offset);
	u64 caller = cursor__u64_at(&frame->stack, offset + sizeof(u64)) & ~frame->signature_mask;

	return next > at && next - at < LARGEST_FRAME && code_at(space, caller) ? at : 0;
}

/* On arm64 a frame pointer is where the CFI saves the last one, whichever register that is from. */
static bool find_arm64_record(const struct frame *frame, const struct address_space *space,
			      const struct frame_rule *rule, struct recovered_frame *found)
{
	const struct arch *arch = arch__native();
	s64 record;

	if (rule->cfa.operations || rule->cfa.base != arch->stack_pointer)
		return false;
	if (frame_rule__find_record(rule, arch, &record))
		found->pointer = frame->values[arch->stack_pointer] + rule->cfa.offset + record;
	else if (!frame_rule__formula(rule, arch->return_address))
		*found = (struct recovered_frame){ find_record_above_leaf(frame, space, rule),
						   true };
	else
		return false;
	return true;
}

struct recovered_frame frame_pointer__recover(struct code_files *files,
					      struct time_tracker *tracker,
					      const struct thread_time *thread, struct frame frame)
{
	const struct arch *arch = arch__native();
	const struct address_space *space =
		threads__get(&tracker->machine.threads, thread->pid, thread->tid)->space;
	struct recovered_frame found = {};

	for (int depth = 0; depth < MAX_FRAMES && frame.stack.left; depth++) {
		u64 counter = frame.values[arch->program_counter] - (depth > 0), address;
		const struct map *map = code_at(space, counter);
		struct code_file *file = map ? file_of(files, tracker, thread->pid, map) : NULL;

		if (!file || !elf_file__offset_to_address(
				     file->elf, counter - map->start + map->offset, &address))
			break;

		const struct frame_rule *rule = frame_table__find(&file->rules, file->elf, address);

		if (!rule || rule->is_outermost)
			break;
		if (arch->machine == EM_AARCH64 && find_arm64_record(&frame, space, rule, &found))
			break;
		if (!rule->cfa.operations && rule->cfa.base == arch->frame_pointer) {
			found.pointer =
				frame__knows(&frame, arch->frame_pointer) ?
					frame.values[arch->frame_pointer] :
					find_frame_record(&frame, space, rule, file->elf, address);
			break;
		}
		if (!frame__step(&frame, rule, arch))
			break;
	}
	return found;
}

void code_files__free(struct code_files *files)
{
	vec__for_each(file, &files->all) {
		frame_table__free(&file->rules);
		elf_file__close(file->elf);
	}
	vec__free(&files->all);
}
