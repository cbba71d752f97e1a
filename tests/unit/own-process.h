/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A machine with one process, which has the mappings of the test itself. */
#pragma once

#include <link.h>

#include "machine/machine.h"

#define OWN_PID 100

static inline int map_object(struct dl_phdr_info *object, size_t size UNUSED, void *machine)
{
	AUTO_FREE char *path =
		realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", NULL);

	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     path && segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			machine__map(machine,
				     &(struct mmap_record){ OWN_PID, OWN_PID,
							    object->dlpi_addr + segment->p_vaddr,
							    segment->p_memsz, segment->p_offset,
							    .path = path, .executable = true });
	return 0;
}

static inline struct thread *map_own_process(struct machine *machine)
{
	dl_iterate_phdr(map_object, machine);
	return threads__get(&machine->threads, OWN_PID, OWN_PID);
}
