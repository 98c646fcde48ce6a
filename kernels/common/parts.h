// Memory that may be larger than a driver allows one buffer to be.
//
// The host splits it into up to eight parts of 2^part_shift items, where an item is 64 bytes. OpenCL cannot pass
// pointers in a struct, so a kernel takes part0 to part7 and part_shift as nine parameters, and makes a Dataset of
// them.
#pragma once

#include "platform.h"
#include "words.h"

#define ITEM_BYTES 64
#define UNITS_PER_ITEM (ITEM_BYTES / (int)sizeof(unit))
#define MOST_PARTS 8
// The part_shift that the host passes when part0 holds everything.
#define SHIFT_OF_ONE_BUFFER 31

typedef struct {
  GLOBAL unit *part[MOST_PARTS];
  u32 shift;
} Dataset;

INLINE bool is_in_one_buffer(const Dataset *dataset) {
#ifdef __CUDACC__
  // CUDA has no limit for one buffer.
  return true;
#else
  return dataset->shift == SHIFT_OF_ONE_BUFFER;
#endif
}

INLINE GLOBAL unit *part_of(const Dataset *dataset, u32 number) {
#ifdef SHAPE_CPU
  return dataset->part[number];
#else
  // Indexing with a variable would move the pointers out of the registers.
  GLOBAL unit *part = dataset->part[0];
  if (number != 0) {
    UNROLL
    for (u32 i = 1; i < MOST_PARTS; i++) part = number == i ? dataset->part[i] : part;
  }
  return part;
#endif
}

INLINE GLOBAL unit *item_at(const Dataset *dataset, u32 item) {
#ifdef __CUDACC__
  return dataset->part[0] + (u64)item * UNITS_PER_ITEM;
#else
  return part_of(dataset, item >> dataset->shift) + (u64)(item & ((1u << dataset->shift) - 1)) * UNITS_PER_ITEM;
#endif
}

// Returns the memory of one hash, in a family where each hash fills its own. No hash spans two parts.
INLINE GLOBAL unit *memory_of(const Dataset *dataset, u64 bytes_each, u32 hash) {
  if (is_in_one_buffer(dataset)) return dataset->part[0] + bytes_each / sizeof(unit) * hash;
  const u32 hashes_in_a_part = ((u64)ITEM_BYTES << dataset->shift) / bytes_each;
  return part_of(dataset, hash / hashes_in_a_part) + bytes_each / sizeof(unit) * (hash % hashes_in_a_part);
}
