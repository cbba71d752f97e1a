// SPDX-License-Identifier: GPL-2.0-or-later
/* Unwinding. A user stack is compared with the return addresses that its functions saw. */
#include "selftest/check.h"

#include "sys/own-code.h"

#define DWARF_STACK_SIZE 4096

static const struct location *frame_of(struct measurement *measurement,
				       const struct seen_sample *sample, size_t index)
{
	return locations__get(&measurement->live.session.locations,
			      measurement->frames.items[sample->first_frame + index]);
}

/* An unwinder may give a caller's address as the last byte of its call. */
static bool has_callers_at(struct measurement *measurement, const struct seen_sample *sample,
			   size_t first)
{
	const struct dso *own = frame_of(measurement, sample, 0)->dso;

	for (size_t i = 0; i < WORKLOAD_DEPTH; i++) {
		const struct location *frame = frame_of(measurement, sample, first + i);
		u64 wanted = own_code__file_offset(measurement->facts->return_addresses[i]);

		if (frame->dso != own || wanted - frame->address > 1)
			return false;
	}
	return true;
}

static bool has_callers(struct measurement *measurement, const struct seen_sample *sample)
{
	for (size_t first = 0; first + WORKLOAD_DEPTH <= sample->depth; first++)
		if (has_callers_at(measurement, sample, first))
			return true;
	return false;
}

static struct error *check_user_stacks(struct measurement *measurement, workload_function *workload,
				       const char *method)
{
	struct sampling *sampling = &measurement->setup.sampling;
	u64 faults = 0, right = 0;

	*sampling = (struct sampling){ .period = 1, .addresses = true };
	TRY(sampling__parse_call_graph(sampling, method));
	TRY(measurement__sample(measurement, workload, "page-faults:u"));
	vec__for_each(sample, &measurement->samples) {
		if (!measurement__is_in_pages(measurement, sample))
			continue;
		faults++;
		right += has_callers(measurement, sample);
	}
	faults = max(faults, WORKLOAD_STACK_PAGES);
	return measurement__expect(measurement, "stacks with the known callers", right, faults,
				   faults);
}

static struct error *check_frame_pointers(struct measurement *measurement)
{
	return check_user_stacks(measurement, workloads__nest_with_frames, "fp");
}

static struct error *check_dwarf(struct measurement *measurement)
{
	AUTO_FREE char *method = xasprintf("dwarf,%d", DWARF_STACK_SIZE);

	return check_user_stacks(measurement, workloads__nest, method);
}

/* Whether the scheduler was called, however indirectly, by one of nanosleep's functions. */
static bool is_in_sleep(struct measurement *measurement, const struct seen_sample *sample)
{
	bool in_scheduler = false;

	for (size_t i = 0; i < sample->depth; i++) {
		u32 frame = measurement->frames.items[sample->first_frame + i];
		const struct location *location = measurement__resolve(measurement, frame);

		if (!location->name || location->dso->kind != DSO_KERNEL)
			continue;
		if (in_scheduler && strstr(location->name, "nanosleep"))
			return true;
		in_scheduler |= strstr(location->name, "schedule") != NULL;
	}
	return false;
}

static struct error *check_kernel_stacks(struct measurement *measurement)
{
	u64 sleeps = 0;

	measurement->setup.sampling = (struct sampling){ .period = 1, .callchains = true };
	TRY(measurement__sample(measurement, workloads__sleep, "context-switches:k"));
	vec__for_each(sample, &measurement->samples)
		sleeps += is_in_sleep(measurement, sample);
	/* A page fault may have been one of the waits that the workload counted. */
	return measurement__expect(measurement, "stacks from nanosleep to schedule", sleeps,
				   WORKLOAD_SLEEPS / 2, UINT64_MAX);
}

const struct selftest stack_checks[] = {
	{ "Unwind by frame pointers", check_frame_pointers, 0,
	  "kernel.perf_event_max_stack must be 5 or more; its default is 127." },
	{ "Unwind by DWARF", check_dwarf, REQUIRES_REGISTERS,
	  "kperf's file must be readable and have its .eh_frame section: build it with "
	  "-fasynchronous-unwind-tables, and strip only symbols." },
	{ "Unwind kernel stacks", check_kernel_stacks, REQUIRES_KERNEL_EVENTS | REQUIRES_KALLSYMS,
	  "The kernel needs CONFIG_UNWINDER_ORC or CONFIG_FRAME_POINTER, and "
	  "kernel.perf_event_max_stack its default of 127." },
	{},
};
