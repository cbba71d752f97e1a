// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample-filter/time-ranges.h"

#include <ctype.h>

#include "base/text.h"
#include "data/thread-state.h"

/* Seconds with up to nine decimals. An empty text leaves @time alone. */
static bool parse_seconds(const char *text, u64 *time)
{
	char *end = (char *)text;
	u64 seconds = isdigit((u8)*text) ? strtoull(text, &end, 10) : 0, unit = 1000000000;

	if (!*text)
		return true;
	if (__builtin_mul_overflow(seconds, unit, time))
		return false;
	if (*end == '.')
		for (end++; isdigit((u8)*end) && (unit /= 10); end++)
			*time += (*end - '0') * unit;
	return !*end && !streq(text, ".");
}

/* From the start of the earliest span, if the samples stand for spans, to the last sample. */
static struct time_range whole_range(struct recording *recording)
{
	struct time_range whole = { recording->first_time, recording->last_time };
	AUTO_MERGE struct merge merge = {};
	struct record record;
	struct sample sample;

	if (failed(recording__require_states(recording)))
		return whole;
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record)) {
		recording__advance(recording, &record);
		if (record.type == PERF_RECORD_SAMPLE && record.event &&
		    sample__decode(&record, &sample))
			whole.first = min(whole.first, sample__span_start(&sample));
	}
	return whole;
}

/* "10%/2" is the second tenth of the recording, and so is "10%-20%". */
static bool parse_share(const char *text, struct time_range whole, struct time_range *range)
{
	double span = (double)(whole.last - whole.first);
	char *end;
	double from = strtod(text, &end), to;
	u64 slice = 1;

	if (end == text || *end++ != '%')
		return false;
	if (*end == '-') {
		to = strtod(end + 1, &end);
		if (!streq(end, "%"))
			return false;
	} else if (!*end || (*end == '/' && text__to_u64(end + 1, &slice))) {
		to = from * (double)slice;
		from = to - from;
	} else {
		return false;
	}
	if (!(from >= 0 && from < to && to <= 100))
		return false;
	range->first = whole.first + (u64)(span * from / 100);
	range->last = to == 100 ? whole.last : whole.first + (u64)(span * to / 100) - 1;
	return true;
}

/* "+1.5" and "+200ms" count from the first sample. */
static bool parse_time(const char *text, u64 start, u64 *time)
{
	u64 offset;

	if (!skip_prefix(text, "+", &text))
		return parse_seconds(text, time);
	return *text && (parse_seconds(text, &offset) || text__to_duration(text, &offset)) &&
	       !__builtin_add_overflow(start, offset, time);
}

bool time_ranges__are_relative(const char *text)
{
	return strpbrk(text, "%+");
}

struct error *time_ranges__parse(time_range_vec *ranges, const char *text,
				 struct recording *recording)
{
	AUTO_FREE char *copy = xstrdup(text);
	bool by_share = strchr(text, '%'), good = true;
	struct time_range whole =
		time_ranges__are_relative(text) ? whole_range(recording) : (struct time_range){};

	for (char *rest = copy, *item; good && (item = strsep(&rest, by_share ? ", " : " "));) {
		struct time_range range = { 0, UINT64_MAX };
		char *stop = item;

		if (!*item)
			continue;
		if (by_share)
			good = parse_share(item, whole, &range);
		else
			good = parse_time(strsep(&stop, ","), whole.first, &range.first) &&
			       parse_time(stop ?: "", whole.first, &range.last) &&
			       range.first <= range.last;
		vec__push(ranges, range);
	}
	if (good && ranges->len)
		return NULL;
	return error__usage("--time takes START,STOP in seconds, times since the start such as "
			    "+1,+2.5, or shares such as 10%%/2 or 0%%-25%%, not '%s'",
			    text);
}

void time_ranges__cut_span(const time_range_vec *ranges, struct sample *sample)
{
	if (!ranges->len || !event__has_states(sample->event))
		return;

	u64 start = sample__span_start(sample) + 1, end = 0, length = 0;

	vec__for_each(range, ranges) {
		u64 first = max(start, range->first), last = min(sample->time, range->last);

		if (first <= last) {
			length += last - first + 1;
			end = max(end, last);
		}
	}
	if (length) {
		sample->time = end;
		sample->period = min(length, sample->period);
	}
}
