/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Appends BPF instructions to a program. A @size is 1, 2, 4 or 8 bytes. */
#pragma once

#include <linux/bpf.h>

#include "base/vec.h"

#define FRAME_POINTER BPF_REG_10
#define LOAD_64_BIT_CONSTANT (BPF_LD | BPF_DW) /* its mode, BPF_IMM, is 0 */

typedef VEC(struct bpf_insn) instruction_vec;
typedef VEC(size_t) jump_vec;

void emit__instruction(instruction_vec *code, u8 opcode, u8 to, u8 from, int offset, s32 immediate);

void emit__set(instruction_vec *code, u8 to, u64 value);
void emit__set_sum(instruction_vec *code, u8 to, u8 from, s32 addend);
void emit__set_map(instruction_vec *code, u8 to, int map);
/* The address of a byte in an array map that has one element. */
void emit__set_map_value(instruction_vec *code, u8 to, int map, u32 offset);
/* The address of a variable of the kernel, by its BTF id. */
void emit__set_kernel_variable(instruction_vec *code, u8 to, int id);
/* @operation is BPF_ADD, BPF_AND and so on. */
void emit__alu(instruction_vec *code, u8 operation, u8 to, s32 operand);
void emit__alu_register(instruction_vec *code, u8 operation, u8 to, u8 operand);

void emit__load(instruction_vec *code, u32 size, u8 to, u8 base, int offset);
void emit__store(instruction_vec *code, u32 size, u8 base, int offset, u8 from);
void emit__store_constant(instruction_vec *code, u32 size, u8 base, int offset, s32 value);
/* @size is a multiple of 8. */
void emit__clear(instruction_vec *code, u8 base, int offset, u32 size);
void emit__atomic_add(instruction_vec *code, u8 base, int offset, u8 addend);
/* Adds one to a u64 in an array map that has one element. It changes registers 1 and 2. */
void emit__increment(instruction_vec *code, int map, u32 offset);

/* These mix a register, or some bytes, into the register @hash. They change registers 1 and 2. */
void emit__hash(instruction_vec *code, u8 hash, u8 value);
void emit__hash_memory(instruction_vec *code, u8 hash, u8 base, int offset, u32 size);

void emit__call(instruction_vec *code, s32 helper);
/* Calls a helper that takes a map and the address of a key on the stack. */
void emit__call_on_key(instruction_vec *code, s32 helper, int map, int key_slot);
/* Copies @size bytes at @offset from a kernel pointer to the stack, or zeroes on a fault. */
void emit__read_kernel(instruction_vec *code, int slot, s32 size, u8 pointer, int offset);
void emit__return(instruction_vec *code, s32 value);

/* Forward jumps, whose target emit__patch_jump() sets. @relation is BPF_JEQ and so on. */
size_t emit__jump(instruction_vec *code);
size_t emit__jump_if(instruction_vec *code, u8 left, u8 relation, s32 right);
size_t emit__jump_if_register(instruction_vec *code, u8 left, u8 relation, u8 right);
/* Makes it lead to the next instruction. That holds only if the program is not too long. */
void emit__patch_jump(instruction_vec *code, size_t jump);
/* The same for a list, which it frees. */
void emit__patch_jumps(instruction_vec *code, jump_vec *jumps);

static inline bool emit__is_too_long(const instruction_vec *code)
{
	return code->len > INT16_MAX;
}
