// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/report.h"

#include "analysis/kvm/table.h"
#include "io/log.h"

/* An event has a counter for each CPU that it was recorded on, or for each thread. */
static bool lacks_cpus(const struct recording *recording)
{
	struct cursor counts = recording->features[FEATURE_CPU_COUNT];

	cursor__u32(&counts);
	return (recording__had_option(recording, "-C") ||
		recording__had_option(recording, "--cpu")) &&
	       recording->events.all.items[0]->ids.len < cursor__u32(&counts);
}

struct error *kvm_report__run(struct analysis *analysis, const struct kvm_stat_options *options)
{
	GUARD(kvm_decoder__free)
	struct kvm_decoder decoder = { &analysis->session, options->subject,
				       .emit = kvm_timing__add };
	GUARD(kvm_timing__free)
	struct kvm_timing timing = { options, &analysis->session.gaps, .names = &decoder.names };

	decoder.context = &timing;
	analysis->options.input.filter.pids = options->pids;
	TRY(analysis__open(analysis));
	TRY(kvm_decoder__check(&decoder, options->has_vcpu));
	if (!analysis__has_all_cpus(analysis))
		analysis->caveat = "a time may hold a run on the others, unless its vCPU is pinned";
	TRY(analysis__replay(analysis, kvm_decoder__consumer(&decoder)));
	TRY(kvm_table__print(&timing, &analysis->rows));
	analysis->broken_pairs = timing.broken_pairs;
	TRY(analysis__finish(analysis));
	if (!decoder.has_emitted)
		log__warn("%s has no event of %s", analysis->session.recording.path,
			  options->pids ? "those processes" : "any guest");
	if (lacks_cpus(&analysis->session.recording))
		log__warn(
			"only some CPUs were recorded, so times are right only for vCPUs that were pinned to them");
	return NULL;
}
