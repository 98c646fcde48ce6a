// Transposes a square of vectors on a CPU. It turns one message in each vector into one word of all the messages in
// each vector, or back.
#pragma once

#include "platform.h"

// DEFINE_TRANSPOSE(name, vector, width) defines `void name(vector x[width])`, for a width of 4, 8 or 16.
//
// In each step, vectors that are `by` apart trade runs of `by` elements. These are macros because
// __builtin_shufflevector takes only constants. The compiler would split OpenCL's own swizzles into narrower shuffles.
// clang-format off
#define DEFINE_TRANSPOSE(name, vector, width) \
  INLINE void name(vector x[width]) { \
    TRADE_RUNS(vector, width, 1) \
    TRADE_RUNS(vector, width, 2) \
    TRADE_RUNS(vector, width, 4) \
    TRADE_RUNS(vector, width, 8) \
  }

#define TRADE_RUNS(vector, width, by) \
  UNROLLED(i, width) { \
    if (by < width && (i & by) == 0) { \
      const vector a = x[i], b = x[i + by % width]; \
      x[i] = __builtin_shufflevector(a, b, SOURCES_##width(0, width, by % width, 0)); \
      x[i + by % width] = __builtin_shufflevector(a, b, SOURCES_##width(0, width, by % width, by % width)); \
    } \
  }
// clang-format on

// Which element of a, followed by b, becomes element i of a result. SOURCES_n lists n of them.
#define SOURCE(i, width, by, offset) ((i) + (offset) + ((i) & (by) ? width - (by) : 0))
#define SOURCES_2(i, width, by, offset) SOURCE(i, width, by, offset), SOURCE(i + 1, width, by, offset)
#define SOURCES_4(i, width, by, offset) SOURCES_2(i, width, by, offset), SOURCES_2(i + 2, width, by, offset)
#define SOURCES_8(i, width, by, offset) SOURCES_4(i, width, by, offset), SOURCES_4(i + 4, width, by, offset)
#define SOURCES_16(i, width, by, offset) SOURCES_8(i, width, by, offset), SOURCES_8(i + 8, width, by, offset)
