// SPDX-License-Identifier: GPL-2.0-or-later
/* ~/.perfconfig, and the sizes, times and lists that settings and options hold. */
#include "cli/config.h"
#include "fuzz.h"
#include "sys/cpus.h"

struct error *fuzz(struct cursor input)
{
	AUTO_CONFIG struct config config = {};
	AUTO_FREE char *text = fuzz__text(input);
	u64 number;

	TRY(config__parse(&config, text, "input"));
	vec__for_each(setting, &config.settings) {
		AUTO_VEC int_vec cpus = {};

		assert(config__get(&config, setting->name) >= setting);
		text__to_size(setting->value, &number);
		text__to_duration(setting->value, &number);
		error__free(cpus__parse(setting->value, &cpus));
	}
	return NULL;
}
