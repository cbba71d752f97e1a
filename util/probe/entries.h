/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Corrections that only the machine code shows, so that each call of a function is one hit. */
#pragma once

#include "arch/code.h"
#include "probe/sites.h"

/* Decodes the function that holds @address. Returns false if its code is not at hand. */
bool entries__decode(const struct probe_target *target, u64 address, struct code *code);

/* Replaces each IFUNC, whose symbol is a resolver that runs once, by its implementations. */
struct error *entries__expand_ifuncs(const struct probe_target *target, site_vec *sites);
/* Drops a site that does no more than pass each call on to another of the sites. */
void entries__drop_forwarders(const struct probe_target *target, site_vec *sites);

/* No instruction of a function that starts with a loop runs once for each call. */
void entries__warn_of_loops(const struct probe_target *target, const site_vec *sites);

/* Go starts a function again after growing its stack, so the probe goes after that check. */
void entries__skip_go_stack_checks(const struct probe_target *target, site_vec *sites);
/* Go moves stacks, and dies on finding the address that a return probe leaves there. */
struct error *entries__use_go_exits(const struct probe_target *target, site_vec *sites);

enum result_use {
	RESULT_NO_CALLS, /* none that are direct and at hand */
	RESULT_NOT_READ,
	RESULT_IN_USE,
};

/* What the function at @address and its callers do with the register that holds its result. */
enum result_use entries__result_use(const struct probe_target *target, u64 address);

struct error *entries__check_boundary(const struct probe_target *target, const struct site *site);
