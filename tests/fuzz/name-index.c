// SPDX-License-Identifier: GPL-2.0-or-later
/* A stored index of functions. It is sealed anew, or no change would get past its checksum. */
#include "dwarf/scope/index.h"
#include "fuzz.h"

struct error *fuzz(struct cursor input)
{
	struct index_header header;
	struct name_index index;

	if (input.left < sizeof(header))
		return NULL;

	AUTO_FREE char *block = memcpy(xmalloc(input.left), input.next, input.left);

	memcpy(&header, block, sizeof(header));
	name_index__set_checksum(&(struct buf){ block, input.left, input.left });
	if (!name_index__open(&index, cursor__of(block, input.left), header.fingerprint))
		return NULL;
	name_index__for_each(function, &index) {
		fuzz__touch(index.names + function->name);
		function__for_each_instance(instance, &index, function)
			(void)*(const volatile u64 *)&index.units[instance->unit];
	}
	return NULL;
}
