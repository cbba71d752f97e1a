// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/digest.h"

#include <stdio.h>

#define PART_DIGITS ((size_t)16)

bool digest__is_known(const struct digest *digest)
{
	return memcmp(digest, &(struct digest){}, sizeof(*digest)) != 0;
}

bool digest__conflicts(const struct digest *a, const struct digest *b)
{
	for (size_t i = 0; i < DIGEST_PARTS; i++) {
		u64 difference = a->parts[i] ^ b->parts[i];

		if (a->parts[i] && b->parts[i] && difference && !(difference & 1))
			return true;
	}
	return false;
}

struct digest_text digest__format(const struct digest *digest)
{
	struct digest_text hex = {};

	for (size_t i = 0; i < DIGEST_PARTS; i++)
		snprintf(hex.text + i * PART_DIGITS, PART_DIGITS + 1, "%016" PRIx64,
			 digest->parts[i]);
	return hex;
}

struct digest digest__parse(const char *hex)
{
	struct digest digest = {};

	if (strspn(hex, "0123456789abcdef") != DIGEST_PARTS * PART_DIGITS)
		return digest;
	for (size_t i = 0; i < DIGEST_PARTS; i++) {
		char part[PART_DIGITS + 1] = {};

		memcpy(part, hex + i * PART_DIGITS, PART_DIGITS);
		digest.parts[i] = strtoull(part, NULL, 16);
	}
	return digest;
}
