/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Generates the BPF program of one event, which takes the steps of all its timed probes. */
#pragma once

#include "analysis/latency/maps.h"
#include "bpf/preempt-count.h"
#include "measure/task-filter.h"

/* Whether the probe's program stores its event's raw data. */
bool latency_program__stores_record(const struct latency_plan *plan,
				    const struct timed_probe *probe);
/* With no @preempt_count, the calls that kperf makes in the kernel count for a target of CPUs. */
struct error *latency_program__generate(const struct latency_plan *plan, u32 event,
					const struct pairing_maps *maps,
					const struct task_filter *filter,
					const struct preempt_count *preempt_count,
					instruction_vec *code);
