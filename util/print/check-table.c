// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/check-table.h"

#include "output/json.h"

const char *const gap_names[] = { "file", "symbols", "debuginfo", NULL };

void check__print(const struct check *check, struct buf *out)
{
	buf__printf(out, "# Samples: %" PRIu64, check->samples);
	if (check->outside)
		buf__printf(out, ", of which %" PRIu64 " lie in no binary", check->outside);
	buf__puts(out, "\n#\n"
		       "#   Samples     No file  No symbols  No debuginfo  Binary\n"
		       "# .........  ..........  ..........  ............  ......\n#\n");
	vec__for_each(binary, &check->binaries) {
		buf__decimal(out, (s64)binary->all.samples, 11, ' ');
		for (int gap = 0; gap < GAP_COUNT; gap++)
			buf__decimal(out, (s64)binary->lacking[gap].samples,
				     gap == GAP_DEBUG ? 14 : 12, ' ');
		buf__puts(out, "  ");
		buf__text(out, binary->dso->key.path);
		buf__puts(out, binary->dso->saw_other_build && binary->lacking[GAP_FILE].samples ?
				       " (another build is here)\n" :
				       "\n");
	}
}

static void write_binary(const struct checked_binary *binary, struct json *json)
{
	const struct dso *dso = binary->dso;
	struct build_id_text hex = build_id__format(&dso->id);

	json__newline(json);
	json__begin_object(json, NULL);
	json__string(json, "path", dso->key.path);
	json__string(json, "build_id", build_id__is_known(&dso->id) ? hex.text : NULL);
	json__u64(json, "samples", binary->all.samples);
	json__begin_object(json, "missing");
	for (int gap = 0; gap < GAP_COUNT; gap++)
		json__u64(json, gap_names[gap], binary->lacking[gap].samples);
	json__end_object(json);
	json__end_object(json);
}

void check__write_json(const struct check *check, bool is_ok, struct buf *out)
{
	const struct recording *recording = &check->session->recording;
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__string(&json, "recording", recording->path);
	json__bool(&json, "ok", is_ok);
	json__bool(&json, "truncated", session__is_cut_short(check->session));
	json__u64(&json, "samples", check->samples);
	json__u64(&json, "lost_samples", recording__lost(recording));
	json__u64(&json, "samples_in_no_binary", check->outside);
	json__begin_array(&json, "binaries");
	vec__for_each(binary, &check->binaries)
		write_binary(binary, &json);
	json__end_array(&json);
	json__end_object(&json);
}
