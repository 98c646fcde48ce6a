// The two tables of Ethash, which KawPow and FishHash have too.
//
// The host builds the cache table, which is small. The dataset is large, and each of its items is computed from PARENTS
// rows of the cache table. Rows and items both have 64 bytes. A hash reads the dataset READ_BYTES at a time, in pages.
// The host writes those two numbers into algorithm.h.
#pragma once

#include "algorithm.h"
#include "modulus.h"
#include "parts.h"
#include "platform.h"
#include "threads.h"
#include "words.h"

#if defined(SHAPE_CPU) && NONCES_PER_THREAD % 32 != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32"
#elif !defined(SHAPE_CPU) && NONCES_PER_THREAD != 1
#error "a GPU shape needs a lanes_per_thread of 1"
#endif

typedef struct {
  GLOBAL const unit *rows;
  Modulus count;
} CacheTable;

#define ITEMS_PER_PAGE (READ_BYTES / ITEM_BYTES)

// One step of the FNV-1 hash, which does all the mixing. It is a macro because it takes both words and vectors.
#define FNV_PRIME 0x01000193u
#define FNV1(a, b) ((a) * FNV_PRIME ^ (b))
