/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Network addresses, as the kernel's %pM, %pm, %pI and %pi print them. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

/* @extension is all that follows the p. They fail if it is unknown, or if bytes are missing. */
bool network__print_mac(const char *extension, struct cursor bytes, struct buf *out);
bool network__print_ip(const char *extension, struct cursor bytes, struct buf *out);
