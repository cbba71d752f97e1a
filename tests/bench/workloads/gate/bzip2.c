// SPDX-License-Identifier: GPL-2.0-or-later
/* bzip2 packs standard input. With SLOWER, it unpacks a part again, which it did not do before. */
#include <bzlib.h>
#include <stdio.h>

#ifndef SLOWER
#define SLOWER 0
#endif

static char input[8 << 20], output[8 << 20];

int main(void)
{
	unsigned int size = fread(input, 1, sizeof(input), stdin), packed = sizeof(output);
	unsigned int checked = size / 200 * SLOWER / 2;

	if (BZ2_bzBuffToBuffCompress(output, &packed, input, size, 1, 0, 0))
		return 1;
	return checked &&
	       BZ2_bzBuffToBuffDecompress(input, &checked, output, packed, 0, 0) != BZ_OUTBUFF_FULL;
}
