/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes and synthesizes side-band records: MMAP, MMAP2, COMM, FORK, KSYMBOL and BUILD_ID. */
#pragma once

#include "base/buf.h"
#include "base/build-id.h"
#include "base/digest.h"
#include "data/event.h"

/* A module's __init code is mapped as "[NAME.init]", with the module's start for its offset. */
#define MODULE_INIT_SUFFIX ".init]"

#define MEMFD_PREFIX "/memfd:"

/* Strings in these point into the record. */
struct mmap_record {
	s32 pid, tid;
	u64 start, size, offset;
	u32 major, minor, protection, flags;
	u64 inode, generation;
	struct build_id build_id; /* in place of the device and inode, if its size is not 0 */
	const char *path;
	bool in_kernel, executable;
	bool in_guest; /* only for encoding, with ->in_kernel */
	u64 time;      /* of the record; 0 if it was synthesized from /proc */
	u64 version; /* not recorded: the recorder's way to tell the contents of one inode apart */
};

struct comm_record {
	s32 pid, tid;
	const char *comm;
};

struct task_record {
	s32 pid, parent_pid, tid, parent_tid;
};

struct build_id_record {
	struct build_id id;
	const char *path;
	unsigned int cpumode;
	struct digest digest; /* zeroed unless kperf recorded it */
	s32 guest;	      /* with a guest's cpumode: its pid */
	const char *sections; /* of a module, as module_layout__report() has them; or NULL */
};

struct ksymbol_record {
	u64 start;
	u32 size;
	u16 type, flags;
	const char *name;
};

/* Each returns false for a record that is too short. */
bool mmap_record__decode(const struct record *record, struct mmap_record *mmap);
bool comm_record__decode(const struct record *record, struct comm_record *comm);
bool task_record__decode(const struct record *record, struct task_record *task);
bool build_id_record__decode(const struct record *record, struct build_id_record *build);
bool ksymbol_record__decode(const struct record *record, struct ksymbol_record *symbol);

/* The destination of synthesized records. Each gets the sample_id trailer of @event. */
struct record_maker {
	struct buf *out;
	const struct event *event;
	u64 time;
	u64 id; /* of the counter; 0 for the event's first */
	u32 cpu;
};

void mmap_record__encode(const struct record_maker *maker, const struct mmap_record *mmap);
void comm_record__encode(const struct record_maker *maker, const struct comm_record *comm);
/* A FORK for a task that was running before the recording began. */
void task_record__encode(const struct record_maker *maker, const struct task_record *task);
void ksymbol_record__encode(const struct record_maker *maker, const struct ksymbol_record *symbol);
void lost_record__encode(const struct record_maker *maker, u64 count);
void lost_samples_record__encode(const struct record_maker *maker, u64 count);
void build_id_record__encode(struct buf *out, const struct build_id_record *build);

/* Starts a record; record__finish() pads it and fills in its size. */
size_t record__start(struct buf *out, u32 type, u16 misc);
void record__finish(struct buf *out, size_t start);

/* The same, with the sample_id trailer, for a record that has no encoder here. */
void record_maker__finish(const struct record_maker *maker, size_t start, s32 pid, s32 tid);

/* Replaces the device and inode of a writable MMAP2 record with a build-id. */
void mmap_record__set_build_id(const struct record *record, const struct build_id *id);

/* Such as "MMAP2"; NULL for an unknown type. */
const char *record__type_name(u32 type);
