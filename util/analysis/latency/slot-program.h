/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a probe's BPF program that finds out which call or span a hit belongs to. */
#pragma once

#include "analysis/latency/maps.h"

/* Fills the struct call_slot at CALL_SLOT. Sets ERROR if a key or a goroutine is unreadable. */
struct error *slot_program__set_slot(const struct latency_plan *plan,
				     const struct timed_probe *probe, struct site_fetch *fetch);
