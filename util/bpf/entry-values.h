/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps what the probes at a function's entry have fetched, until the fetch program of its return
 * probe takes it. It starts zeroed, and owns its descriptors.
 */
#pragma once

#include "bpf/emit.h"
#include "probe/definition/definition.h"
#include "tracepoint/format.h"

struct entry_values {
	const struct tracepoint *format; /* which all the events of the entry have */
	int calls, zeroes, lost;
	int_vec fds;
};

struct error *entry_values__open(struct entry_values *values, const struct tracepoint *format);
/* For one event of the entry. *@prefault is as in prefault_program__load(). */
struct error *entry_values__load_program(struct entry_values *values, const struct probe_def *sites,
					 size_t count, int *program, int *prefault);
/* How many hits found too many calls in progress, or could not read their goroutine. */
u64 entry_values__lost(const struct entry_values *values);
void entry_values__close(struct entry_values *values);

/* The rest emit the return's instructions. This ends the program if the entry was not seen. */
struct error *entry_values__find(const struct entry_values *values, const struct probe_def *sites,
				 size_t count, instruction_vec *code);
/* Leaves in VALUE the address of a field's bytes or text. Returns NULL if there is no such field.
 */
const struct format_field *entry_values__locate(const struct entry_values *values, const char *name,
						instruction_vec *code);
void entry_values__release(const struct entry_values *values, instruction_vec *code);
