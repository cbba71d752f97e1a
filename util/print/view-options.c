// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view-options.h"

#include "base/text.h"

struct error *view__parse_percentage(void *relative, const char *base)
{
	if (!streq(base, "absolute") && !streq(base, "relative"))
		return error__usage("--percentage takes absolute or relative, not '%s'", base);
	*(bool *)relative = streq(base, "relative");
	return NULL;
}
