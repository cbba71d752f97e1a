/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Closing all descriptors, which glibc has only since 2.34. */
#pragma once

/* Closes @first and all above it. It is safe after a fork. */
void descriptors__close_from(int first);
