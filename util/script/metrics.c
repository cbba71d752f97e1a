// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/metrics.h"

const struct event *sample_metrics__due(const struct sample_metrics *metrics, const struct hit *hit)
{
	if (!metrics->members.len ||
	    (hit && hit->record.body.next == metrics->record && hit->record.time == metrics->time))
		return NULL;
	return vec__last(&metrics->members)->event;
}

void sample_metrics__add(struct sample_metrics *metrics, const struct hit *hit, const char *prefix,
			 size_t prefix_size)
{
	metrics->record = hit->record.body.next;
	metrics->time = hit->record.time;
	metrics->prefix.len = 0;
	buf__add(&metrics->prefix, prefix, prefix_size);
	vec__push(&metrics->members, { hit->sample.event, (double)hit->sample.period });
}

void sample_metrics__print(struct sample_metrics *metrics, struct buf *out)
{
	vec__for_each(member, &metrics->members) {
		struct count_metric metric = count_metrics__in_group(&metrics->members, member);

		if (!metric.unit)
			continue;
		buf__add(out, metrics->prefix.data, metrics->prefix.len);
		buf__printf(out, "\tmetric: %*.*f%s %s\n", 5 + metric.decimals, metric.decimals,
			    metric.value,
			    metric.is_percentage ? "%" :
			    metric.decimals == 2 ? " " :
						   "",
			    metric.unit);
	}
	metrics->members.len = 0;
}

void sample_metrics__free(struct sample_metrics *metrics)
{
	vec__free(&metrics->members);
	buf__free(&metrics->prefix);
}
