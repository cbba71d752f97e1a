// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/guest-maps.h"

#include "machine/guest-layout.h"

static void list_guests(const struct guest_options *options, int_vec *pids)
{
	if (guest_options__has_default(options))
		vec__push(pids, DEFAULT_GUEST);
	guest_options__list_mounted(options, pids);
}

void guest_maps__synthesize(const struct guest_options *options, const struct record_maker *maker)
{
	AUTO_VEC int_vec pids = {};

	list_guests(options, &pids);
	vec__for_each(pid, &pids) {
		AUTO_GUEST_LAYOUT struct guest_layout layout = {};

		guest_layout__read(&layout, options, *pid);
		/* perf needs to know the modules before the kernel. */
		vec__for_each(module, &layout.modules)
			mmap_record__encode(maker, module);
		/* A reader would take the addresses of vmlinux for those at run time. */
		if (layout.image.size && !layout.is_as_linked)
			mmap_record__encode(maker, &layout.image);
	}
}

void guest_maps__add_build_ids(const struct guest_options *options, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec pids = {};

	list_guests(options, &pids);
	vec__for_each(pid, &pids) {
		struct guest_files files = guest_options__files(options, *pid, &arena);
		struct build_id_record build = { guest_files__build_id(&files),
						 guest__kernel_name(*pid, &arena),
						 PERF_RECORD_MISC_GUEST_KERNEL, .guest = *pid };

		if (build.id.size)
			build_id_record__encode(out, &build);
	}
}
