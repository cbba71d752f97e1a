/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compresses records into COMPRESSED records, as perf record -z does. It starts zeroed. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

#define COMPRESSION_LEVEL_MAX 22

struct compressor {
	struct ZSTD_CCtx_s *context;
	u64 bytes_in, bytes_out;
};

/* Flushes the zstd stream, so the output decompresses even if the file is truncated after it. */
struct error *compressor__add(struct compressor *compressor, int level, const struct buf *records,
			      struct buf *out);
/* Sets the contents of FEATURE_COMPRESSED. */
void compressor__describe(const struct compressor *compressor, int level, struct buf *feature);
void compressor__free(struct compressor *compressor);
