// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/emit.h"

void emit__instruction(instruction_vec *code, u8 opcode, u8 to, u8 from, int offset, s32 immediate)
{
	vec__push(code, { opcode, to, from, (__s16)offset, immediate });
}

static void load_wide(instruction_vec *code, u8 to, u8 kind, s32 low, s32 high)
{
	emit__instruction(code, LOAD_64_BIT_CONSTANT, to, kind, 0, low);
	emit__instruction(code, 0, 0, 0, 0, high);
}

void emit__set(instruction_vec *code, u8 to, u64 value)
{
	if ((s64)value == (s32)value)
		emit__alu(code, BPF_MOV, to, (s32)value);
	else
		load_wide(code, to, 0, (s32)value, (s32)(value >> 32));
}

void emit__set_sum(instruction_vec *code, u8 to, u8 from, s32 addend)
{
	emit__alu_register(code, BPF_MOV, to, from);
	if (addend)
		emit__alu(code, BPF_ADD, to, addend);
}

void emit__set_map(instruction_vec *code, u8 to, int map)
{
	load_wide(code, to, BPF_PSEUDO_MAP_FD, map, 0);
}

void emit__set_map_value(instruction_vec *code, u8 to, int map, u32 offset)
{
	load_wide(code, to, BPF_PSEUDO_MAP_VALUE, map, (s32)offset);
}

void emit__set_kernel_variable(instruction_vec *code, u8 to, int id)
{
	load_wide(code, to, BPF_PSEUDO_BTF_ID, id, 0);
}

void emit__alu(instruction_vec *code, u8 operation, u8 to, s32 operand)
{
	emit__instruction(code, BPF_ALU64 | operation, to, 0, 0, operand);
}

void emit__alu_register(instruction_vec *code, u8 operation, u8 to, u8 operand)
{
	emit__instruction(code, BPF_ALU64 | BPF_X | operation, to, operand, 0, 0);
}

static u8 memory_mode(u32 size)
{
	return BPF_MEM | (size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW);
}

void emit__load(instruction_vec *code, u32 size, u8 to, u8 base, int offset)
{
	emit__instruction(code, BPF_LDX | memory_mode(size), to, base, offset, 0);
}

void emit__store(instruction_vec *code, u32 size, u8 base, int offset, u8 from)
{
	emit__instruction(code, BPF_STX | memory_mode(size), base, from, offset, 0);
}

void emit__store_constant(instruction_vec *code, u32 size, u8 base, int offset, s32 value)
{
	emit__instruction(code, BPF_ST | memory_mode(size), base, 0, offset, value);
}

void emit__clear(instruction_vec *code, u8 base, int offset, u32 size)
{
	for (int at = 0; at < (int)size; at += 8)
		emit__store_constant(code, 8, base, offset + at, 0);
}

void emit__atomic_add(instruction_vec *code, u8 base, int offset, u8 addend)
{
	emit__instruction(code, BPF_STX | BPF_ATOMIC | BPF_DW, base, addend, offset, BPF_ADD);
}

void emit__increment(instruction_vec *code, int map, u32 offset)
{
	emit__set_map_value(code, BPF_REG_1, map, offset);
	emit__set(code, BPF_REG_2, 1);
	emit__atomic_add(code, BPF_REG_1, 0, BPF_REG_2);
}

void emit__hash(instruction_vec *code, u8 hash, u8 value)
{
	emit__alu_register(code, BPF_XOR, hash, value);
	emit__set(code, BPF_REG_2, 0x9e3779b97f4a7c15);
	emit__alu_register(code, BPF_MUL, hash, BPF_REG_2);
	emit__set_sum(code, BPF_REG_2, hash, 0);
	emit__alu(code, BPF_RSH, BPF_REG_2, 29);
	emit__alu_register(code, BPF_XOR, hash, BPF_REG_2);
}

void emit__hash_memory(instruction_vec *code, u8 hash, u8 base, int offset, u32 size)
{
	for (u32 at = 0, piece = 8; at < size; at += piece) {
		while (at + piece > size)
			piece /= 2;
		emit__load(code, piece, BPF_REG_1, base, offset + (int)at);
		emit__hash(code, hash, BPF_REG_1);
	}
}

void emit__call(instruction_vec *code, s32 helper)
{
	emit__instruction(code, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

void emit__call_on_key(instruction_vec *code, s32 helper, int map, int key_slot)
{
	emit__set_map(code, BPF_REG_1, map);
	emit__set_sum(code, BPF_REG_2, FRAME_POINTER, key_slot);
	emit__call(code, helper);
}

void emit__read_kernel(instruction_vec *code, int slot, s32 size, u8 pointer, int offset)
{
	emit__set_sum(code, BPF_REG_3, pointer, offset);
	emit__set_sum(code, BPF_REG_1, FRAME_POINTER, slot);
	emit__set(code, BPF_REG_2, size);
	emit__call(code, BPF_FUNC_probe_read_kernel);
}

void emit__return(instruction_vec *code, s32 value)
{
	emit__set(code, BPF_REG_0, value);
	emit__instruction(code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

size_t emit__jump(instruction_vec *code)
{
	return emit__jump_if(code, 0, BPF_JA, 0);
}

size_t emit__jump_if(instruction_vec *code, u8 left, u8 relation, s32 right)
{
	emit__instruction(code, BPF_JMP | relation, left, 0, 0, right);
	return code->len - 1;
}

size_t emit__jump_if_register(instruction_vec *code, u8 left, u8 relation, u8 right)
{
	emit__instruction(code, BPF_JMP | BPF_X | relation, left, right, 0, 0);
	return code->len - 1;
}

void emit__patch_jump(instruction_vec *code, size_t jump)
{
	code->items[jump].off = (__s16)(code->len - jump - 1);
}

void emit__patch_jumps(instruction_vec *code, jump_vec *jumps)
{
	vec__for_each(jump, jumps)
		emit__patch_jump(code, *jump);
	vec__free(jumps);
}
