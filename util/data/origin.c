// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * They are stored as further strings inside the padding of the host's name. A feature of their own
 * could not be in a stream, where perf fails on a number that it does not know.
 */
#include "data/origin.h"

#include "base/text.h"

#define ORIGIN_MAGIC "KPERFOR1"
#define HOST_KEY "host"
/* With these limits, the feature fits in one record of a stream. */
#define MAX_KEY_LENGTH 64
#define MAX_VALUE_LENGTH 1024
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* These are the names that Prometheus takes, and so the profile servers. */
static bool is_key(const char *key)
{
	return strspn(key, LETTERS) && !key[strspn(key, LETTERS "0123456789_")] &&
	       strlen(key) <= MAX_KEY_LENGTH;
}

/* The pprof export gives these to each sample. */
static bool is_reserved(const char *key)
{
	static const char *const keys[] = {
		"pid", "process_pid", "tid", "comm", "cgroup", "state"
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (streq(key, keys[i]))
			return true;
	return false;
}

struct error *origin__parse_label(void *labels, const char *text)
{
	string_vec *all = labels;
	size_t length = strcspn(text, "=");
	AUTO_FREE char *key = xstrndup(text, length);

	if (!text[length] || !text[length + 1])
		return error__usage("a label is KEY=VALUE, but '%s' has no value", text);
	if (!is_key(key))
		return error__usage("'%s' cannot be a label's key, which is a letter and then "
				    "letters, digits or '_', at most %d in all",
				    key, MAX_KEY_LENGTH);
	if (is_reserved(key))
		return error__usage("the label '%s' comes from each sample; choose another key",
				    key);
	if (strlen(text + length + 1) > MAX_VALUE_LENGTH)
		return error__usage("the value of the label '%s' has more than %d bytes", key,
				    MAX_VALUE_LENGTH);
	vec__for_each(earlier, all)
		if (!strncmp(*earlier, text, length + 1))
			return error__usage("the label '%s' is given twice", key);
	if (all->len == ORIGIN_MAX_LABELS)
		return error__usage("a recording has at most %d labels", ORIGIN_MAX_LABELS);
	vec__push(all, text);
	return NULL;
}

void origin__encode(struct buf *hostname, u64 date, const string_vec *labels)
{
	hostname->len = sizeof(u32) + strlen(hostname->data + sizeof(u32)) + 1;
	buf__printf(hostname, ORIGIN_MAGIC "%c%" PRIu64 "%c", 0, date, 0);
	vec__for_each(label, labels) {
		int length = (int)strcspn(*label, "=");

		buf__printf(hostname, "%.*s%c%s%c", length, *label, 0, *label + length + 1, 0);
	}
	buf__fill(hostname, 0, -(hostname->len - sizeof(u32)) % sizeof(u64));
	memcpy(hostname->data, &(u32){ hostname->len - sizeof(u32) }, sizeof(u32));
}

static bool has_label(const struct origin *origin, const char *key)
{
	origin__for_each_label(label, origin)
		if (streq(label->key, key))
			return true;
	return false;
}

struct origin recording__origin(const struct recording *recording)
{
	struct cursor feature = recording->features[FEATURE_HOSTNAME];
	struct cursor strings = cursor__take(&feature, cursor__u32(&feature));
	const char *name = cursor__string(&strings), *key, *value;
	struct origin origin = { .host = name && *name ? name : NULL };

	if (!streq(cursor__string(&strings) ?: "", ORIGIN_MAGIC))
		return origin;
	if (!text__to_u64(cursor__string(&strings) ?: "", &origin.date))
		origin.date = 0;
	while ((key = cursor__string(&strings)) && (value = cursor__string(&strings)) && *value) {
		if (streq(key, HOST_KEY))
			origin.host = value;
		else if (is_key(key) && !is_reserved(key) && !has_label(&origin, key) &&
			 origin.label_count < ORIGIN_MAX_LABELS)
			origin.labels[origin.label_count++] = (struct origin_label){ key, value };
	}
	return origin;
}

void origin__print_json(const struct origin *origin, struct json *json)
{
	json__string(json, "host", origin->host);
	json__begin_object(json, "labels");
	origin__for_each_label(label, origin)
		json__string(json, label->key, label->value);
	json__end_object(json);
}
