// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/clock.h"

char *clock__timestamp(void)
{
	u64 now = clock__read(CLOCK_REALTIME);
	time_t seconds = (time_t)(now / 1000000000);
	struct tm local;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
	return xasprintf("%s%02d", date, (int)(now / 10000000 % 100));
}
