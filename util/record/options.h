/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What record is asked to do with the records, and the rows of its table that say so. */
#pragma once

#include "data/origin.h"
#include "off-cpu/events.h"
#include "record/rotation.h"

/* In the order of the values of record.build-id. */
enum build_id_setting {
	BUILD_IDS_CACHE,
	BUILD_IDS_NO_CACHE,
	BUILD_IDS_SKIP,
	BUILD_IDS_MMAP,
};

struct recorder_options {
	const char *output;
	string_vec labels; /* each is KEY=VALUE */
	bool kcore, stamps_name, synthesizes_last;
	enum choice time_range; /* the times of the first and the last sample go in the header */
	u64 compression;	/* zstd's level; 0 for none */
	u64 queued_writes;	/* 0 to write at once */
	u64 min_write, max_size;
	struct rotation rotation;

	bool skip_cache, skip_build_ids, all_build_ids;
	bool cache_given, build_ids_given, mmap_given; /* each overrides ->build_ids */
	enum build_id_setting build_ids;
	bool caches_kernel_first; /* so that reading kallsyms delays no task that is measured */

	struct off_cpu_options off_cpu;
	struct off_cpu_events *off_cpu_events; /* prepared, if those options are on */
	struct control *control;	       /* open */
	const char *const *command_line;       /* ours, for the header */
};

#define OFF_CPU_OPTIONS(chosen)                                                                \
	OPT_GROUP(OPT_FLAG(0, "off-cpu", &(chosen)->off_cpu,                                   \
			   "record blocked time with stacks too, as offcpu-time"),             \
		  OPT_FLAG(0, "wall", &(chosen)->wall,                                         \
			   "record all elapsed time: running, runnable, sleeping and in I/O"), \
		  OPT_NUMBER(0, "off-cpu-thresh", &(chosen)->threshold_ms, "ms",               \
			     "sum shorter waits by stack (default: 10)",                       \
			     .given = &(chosen)->has_threshold))

#define BUILD_ID_OPTIONS(recorder, sampling)                                           \
	OPT_GROUP(OPT_FLAG('N', "no-buildid-cache", &(recorder)->skip_cache,           \
			   "do not copy binaries to the cache",                        \
			   .given = &(recorder)->cache_given),                         \
		  OPT_FLAG('B', "no-buildid", &(recorder)->skip_build_ids,             \
			   "neither copy them nor record their build-ids",             \
			   .given = &(recorder)->build_ids_given),                     \
		  OPT_FLAG(0, "buildid-all", &(recorder)->all_build_ids,               \
			   "do both for every binary that is mapped, sampled or not"), \
		  OPT_FLAG(0, "buildid-mmap", &(sampling)->build_ids,                  \
			   "have the kernel put a build-id in each mapping",           \
			   .given = &(recorder)->mmap_given),                          \
		  OPT_SETTING(ENUM, "record.build-id", &(recorder)->build_ids,         \
			      .values = VALUES("cache", "no-cache", "skip", "mmap")))

/* How records get from the ring buffers to the file. */
#define TRANSFER_OPTIONS(recorder, setup)                                                         \
	OPT_GROUP(OPT_FLAG(0, "per-thread", &(setup)->target.per_thread,                          \
			   "have a ring buffer for each thread, not each CPU; implies -i"),       \
		  OPT_FLAG(0, "overwrite", &(setup)->sampling.overwrite,                          \
			   "keep only the latest samples, until SIGUSR2 or the end"),             \
		  OPT_FLAG(0, "no-buffering", &(setup)->sampling.unbuffered,                      \
			   "write each sample at once"),                                          \
		  OPT_CALLBACK(0, "mmap-flush", recorder_options__parse_size,                     \
			       &(recorder)->min_write, "size",                                    \
			       "write at least this much at a time"),                             \
		  OPT_NUMBER(0, "aio", &(recorder)->queued_writes, "n",                           \
			     "write in the background, up to n batches behind (default: 1)",      \
			     .fallback = "1", .attached = true, .key = "record.aio"),             \
		  OPT_STRING(0, "threads", &(setup)->drain.threads, "layout",                     \
			     "drain the ring buffers on several threads (default: cpu)",          \
			     .fallback = "cpu", .attached = true,                                 \
			     .values = VALUES("cpu", "core", "package", "numa")),                 \
		  OPT_ENUM(0, "affinity", &(setup)->drain.affinity, VALUES("sys", "node", "cpu"), \
			   "read each ring buffer from anywhere, its NUMA node or its CPU"),      \
		  REALTIME_OPTION(&(setup)->drain))

#define ROTATION_OPTIONS(rotation)                                                    \
	OPT_GROUP(OPT_CALLBACK(0, "switch-output", rotation__parse, rotation, "when", \
			       "start a new file on SIGUSR2, or at a size or a time", \
			       .fallback = "signal", .attached = true),               \
		  OPT_LIST(0, "switch-output-event", &(rotation)->events, "events",   \
			   "start a new file at each of these events"),               \
		  OPT_NUMBER(0, "switch-max-files", &(rotation)->max_files, "n",      \
			     "keep only the latest n of those files"))

#define OUTPUT_FILE_OPTIONS(recorder)                                                              \
	OPT_GROUP(OPT_STRING('o', "output", &(recorder)->output, "file",                           \
			     "where to write (default: perf.data)"),                               \
		  OPT_CALLBACK(0, "label", origin__parse_label, &(recorder)->labels, "key=value",  \
			       "store this label, for the exports; may be repeated"),              \
		  OPT_FLAG(0, "timestamp-filename", &(recorder)->stamps_name,                      \
			   "add the time to that name"),                                           \
		  OPT_CHOICE(0, "timestamp-boundary", &(recorder)->time_range,                     \
			     "note the first and last sample's times (default: unless -B)"),       \
		  OPT_CALLBACK(0, "max-size", recorder_options__parse_size, &(recorder)->max_size, \
			       "size", "stop once this much has been written"),                    \
		  OPT_NUMBER('z', "compression-level", &(recorder)->compression, "n",              \
			     "compress with zstd (default: 1)", .fallback = "1",                   \
			     .attached = true),                                                    \
		  OPT_FLAG(0, "kcore", &(recorder)->kcore,                                         \
			   "write a folder that has the kernel's code too"),                       \
		  ROTATION_OPTIONS(&(recorder)->rotation))

/* It has the form of an option's callback, and takes a u64. */
struct error *recorder_options__parse_size(void *bytes, const char *text);
/* After the parsing: fills in what follows from the options, and refuses contradictions. */
struct error *recorder_options__complete(struct recorder_options *options,
					 struct measure_setup *setup);
/* Once the events are known. */
struct error *recorder_options__check_events(const struct recorder_options *options,
					     const struct measure_setup *setup);
void recorder_options__free(struct recorder_options *options);
