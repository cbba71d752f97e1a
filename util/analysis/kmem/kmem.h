/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs kmem stat, and says what kmem record measures. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/kmem/options.h"
#include "measure/setup.h"

/* Adds the events of the chosen allocators. */
struct error *kmem__select_events(struct measure_setup *setup, const struct kmem_options *options);
/* It opens and finishes the analysis. */
struct error *kmem__stat(struct analysis *analysis, const struct kmem_options *options);
