# SPDX-License-Identifier: GPL-2.0-or-later
# 'make bench' runs every benchmark, and 'make bench ONLY=NAME' just tests/bench/NAME.bench.

.PHONY: bench

bench:
	@scripts/install-deps build bench
	@$(MAKE) --no-print-directory $(PARALLEL) $(KPERF)
	@KPERF=$(KPERF) tests/bench/run $(ONLY)
