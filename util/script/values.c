// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/values.h"

#include <ctype.h>
#include <time.h>

#include "arch/sample-registers.h"
#include "data/data-source.h"
#include "print/dump.h"
#include "resolve/data-address.h"

#define COLUMN_WIDTH 16
#define BPF_BYTES_PER_LINE 8

/* As in perf, only the addresses of page faults are named. */
static bool is_page_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* It is not interned, since there is no end to the addresses of data. */
static struct location locate_data(struct session *session, const struct sample *sample)
{
	struct locations *locations = &session->locations;
	struct data_address data = data_address__find(&session->resolver, sample);
	struct data_symbol found = data_address__symbol(&data, &session->resolver);
	struct location location = { data.dso, .address = data.in_dso, .symbol = found.symbol,
				     .offset = found.offset };

	if (found.symbol)
		location.name = locations__display_name(locations, found.dso, found.symbol->name);
	if (!data.dso)
		location.dso = locations__dso(
			locations, locations__unmapped(locations, PERF_RECORD_MISC_USER, 0));
	return location;
}

static void print_address(struct address_names *names, const struct sample *sample, u64 fields,
			  struct buf *out)
{
	buf__hex(out, sample->address, COLUMN_WIDTH);
	if (!is_page_fault(&sample->event->attr) ||
	    !(fields & (FIELD_SYM | FIELD_DSO | FIELD_DSOFF)))
		return;

	struct location location = locate_data(names->session, sample);

	if (fields & FIELD_SYM) {
		buf__putc(out, ' ');
		address_names__symbol(&location, fields & FIELD_SYMOFF, out);
	}
	if (fields & (FIELD_DSO | FIELD_DSOFF)) {
		buf__putc(out, ' ');
		address_names__dso(names, &location, fields, out);
	}
}

/* The column is as wide as its widest value so far. */
static void print_data_source(struct address_names *names, u64 source, struct buf *out)
{
	size_t start = out->len;

	buf__hex(out, source, COLUMN_WIDTH);
	buf__putc(out, ' ');
	data_source__add_all(out, source);
	names->data_source_width = max(names->data_source_width, out->len - start);
	buf__fill(out, ' ', names->data_source_width - (out->len - start));
}

void values__print_access(struct address_names *names, const struct sample *sample, u64 fields,
			  struct buf *out)
{
	if (fields & FIELD_ADDR)
		print_address(names, sample, fields, out);
	if (fields & FIELD_DATA_SRC)
		print_data_source(names, sample->data_source, out);
	if (fields & FIELD_WEIGHT)
		buf__printf(out, "%*" PRIu64, COLUMN_WIDTH, sample->weight);
	if (fields & FIELD_INS_LAT)
		buf__decimal(out, sample->weight2, COLUMN_WIDTH, ' ');
	if (fields & FIELD_RETIRE_LAT)
		buf__decimal(out, sample->weight3, COLUMN_WIDTH, ' ');
}

static void print_registers(const char *arch, u64 abi, u64 mask, struct cursor values,
			    struct buf *out)
{
	if (!abi)
		return;
	buf__printf(out, " ABI:%" PRIu64 " ", abi);
	for (; mask; mask &= mask - 1)
		buf__printf(out, "%5s:0x%" PRIx64 " ",
			    sample_register__name(arch, __builtin_ctzll(mask)).text,
			    cursor__u64(&values));
}

void values__print_registers(const char *arch, const struct sample *sample, u64 fields,
			     struct buf *out)
{
	const struct perf_event_attr *attr = &sample->event->attr;

	if (fields & FIELD_IREGS)
		print_registers(arch, sample->interrupt_abi, attr->sample_regs_intr,
				sample->interrupt_registers, out);
	if (fields & FIELD_UREGS)
		print_registers(arch, sample->user_abi, attr->sample_regs_user,
				sample->user_registers, out);
}

static bool is_printable(u8 byte)
{
	return isascii(byte) && isprint(byte);
}

/* Whether it is text, and then only NULs. */
static bool is_padded_text(const u8 *bytes, size_t size)
{
	size_t at = 0;

	while (at < size && (is_printable(bytes[at]) || isspace(bytes[at])))
		at++;
	if (at == size)
		return false;
	while (at < size && !bytes[at])
		at++;
	return at == size;
}

void values__print_bpf_output(const struct sample *sample, u64 fields, struct buf *out)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	const u8 *bytes = sample->raw.next;
	size_t size = sample->raw.left;

	if (!(fields & FIELD_BPF_OUTPUT) || attr->type != PERF_TYPE_SOFTWARE ||
	    attr->config != PERF_COUNT_SW_BPF_OUTPUT || !size)
		return;
	buf__putc(out, '\n');
	for (size_t at = 0; at < size; at += BPF_BYTES_PER_LINE) {
		size_t count = min(size - at, BPF_BYTES_PER_LINE);

		buf__printf(out, "%17s %04zx:", at ? "" : "BPF output:", at);
		for (size_t i = 0; i < count; i++)
			buf__printf(out, " %02x", bytes[at + i]);
		buf__fill(out, ' ', 2 + 3 * (BPF_BYTES_PER_LINE - count));
		for (size_t i = 0; i < count; i++)
			buf__putc(out, (char)(is_printable(bytes[at + i]) ? bytes[at + i] : '.'));
		buf__fill(out, ' ', BPF_BYTES_PER_LINE - count);
		buf__putc(out, '\n');
	}
	if (!is_padded_text(bytes, size))
		return;
	buf__printf(out, "%17s \"", "BPF string:");
	buf__text(out, (const char *)bytes);
	buf__puts(out, "\"\n");
}

void values__print_pages(const struct sample *sample, u64 fields, struct buf *out)
{
	if (fields & FIELD_PHYS_ADDR)
		buf__hex(out, sample->physical_address, COLUMN_WIDTH);
	if (fields & FIELD_DATA_PAGE_SIZE) {
		buf__putc(out, ' ');
		dump__page_size(sample->data_page_size, out);
	}
	if (fields & FIELD_CODE_PAGE_SIZE) {
		buf__putc(out, ' ');
		dump__page_size(sample->code_page_size, out);
	}
}

void values__print_guest(const struct guests *guests, const struct record *record, u64 fields,
			 struct buf *out)
{
	s32 pid, vcpu;

	if (!guests__find_counter(guests, record->id, &pid, &vcpu))
		return;
	if (fields & FIELD_MACHINE_PID)
		buf__printf(out, "VM:%5d ", pid);
	if (fields & FIELD_VCPU)
		buf__printf(out, "VCPU:%03d ", vcpu);
}

void values__print_mode(const struct record *record, struct buf *out)
{
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	bool is_map = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
	size_t start = out->len;

	if (cpumode && cpumode <= PERF_RECORD_MISC_GUEST_USER)
		buf__putc(out, "KUHGg"[cpumode - 1]);
	/* This misc bit is MMAP_DATA, COMM_EXEC or SWITCH_OUT, depending on the record type. */
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC &&
	    (is_switch || is_map || record->type == PERF_RECORD_COMM))
		buf__putc(out, is_switch ? 'S' : is_map ? 'M' : 'E');
	if (is_switch && record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		buf__putc(out, 'p');
	buf__fill(out, ' ', 6 - (out->len - start));
}

void values__print_date(u64 time, bool nanoseconds, struct buf *out)
{
	time_t seconds = (time_t)(time / 1000000000);
	char date[64] = "";
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %T", &parts);
	buf__printf(out, "%s.%0*" PRIu64 " ", date, nanoseconds ? 9 : 6,
		    time % 1000000000 / (nanoseconds ? 1 : 1000));
}
