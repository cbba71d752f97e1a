/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the flags and enumerated values that system calls take, without their prefixes. */
#pragma once

#include "base/buf.h"

/* It applies to a value whose bits under ->mask are ->value. A list of them ends with {}. */
struct constant {
	const char *name;
	u64 value, mask;
};

extern const struct constant open_flags[], descriptor_flags[], at_flags[], unlink_flags[],
	access_flags[], access_modes[], statx_flags[], statx_masks[], rename_flags[],
	seek_origins[], fcntl_commands[], flock_operations[], file_advice[], ioctl_commands[],
	close_range_flags[], mount_flags[], protections[], map_flags[], remap_flags[], sync_flags[],
	memory_advice[], memfd_flags[], clone_flags[], wait_options[], wait_kinds[], mask_changes[],
	resources[], prctl_options[], futex_operations[], clocks[], timer_flags[], random_flags[],
	address_families[], socket_types[], socket_levels[], message_flags[], shutdown_sides[],
	epoll_operations[], fcntl_descriptor_flags[];

/* The options of a level of setsockopt, or NULL. */
const struct constant *socket_options__of(int level);

/* Appends the names that apply, joined by '|', and then the bits that have none. */
void constants__print(const struct constant *constants, u64 value, struct buf *out);
/* Such as "SIGTERM". */
void signal__print(int number, struct buf *out);
