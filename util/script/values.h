/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rarer values of a sample, each in perf's layout. They append those that @fields has. */
#pragma once

#include "script/names.h"

#define ACCESS_FIELDS \
	(FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_RETIRE_LAT)

/* What a memory access touched, and what it cost. */
void values__print_access(struct address_names *names, const struct sample *sample, u64 fields,
			  struct buf *out);
/* @arch is as uname gives it. */
void values__print_registers(const char *arch, const struct sample *sample, u64 fields,
			     struct buf *out);
void values__print_bpf_output(const struct sample *sample, u64 fields, struct buf *out);
void values__print_pages(const struct sample *sample, u64 fields, struct buf *out);
/* The fields machine_pid and vcpu, if the record is a guest's. */
void values__print_guest(const struct guests *guests, const struct record *record, u64 fields,
			 struct buf *out);
/* The misc field. */
void values__print_mode(const struct record *record, struct buf *out);
/* The tod field, for nanoseconds since 1970. */
void values__print_date(u64 time, bool nanoseconds, struct buf *out);
