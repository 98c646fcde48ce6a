// The ways to load memory that the setting LOAD_FLAVOUR chooses among. Which is fastest depends on the device.
#pragma once

#include "platform.h"

// On a GPU, the flavour is the kind of load instruction.
#define LOAD_READ_ONLY 0
// Takes no line of the L1 cache, which a random read would never use again.
#define LOAD_PAST_L1 1
#define LOAD_PLAIN 2

// On a CPU, the flavour is the kind of prefetch. The L2 cache can wait for more lines at once than the L1 cache.
#define PREFETCH_TO_L2 0
#define PREFETCH_TO_L1 1
// Asks the outer caches not to keep the line.
#define PREFETCH_NON_TEMPORAL 2

#ifndef LOAD_FLAVOUR
#define LOAD_FLAVOUR LOAD_READ_ONLY
#endif

#ifdef SHAPE_CPU

// OpenCL's own prefetch() does nothing on PoCL. The builtin's last argument is how long the line is to be kept.
INLINE void prefetch_address(u32 flavour, size_t address) {
  if (flavour == PREFETCH_TO_L2) {
    __builtin_prefetch((const void *)address, 0, 2);
  } else if (flavour == PREFETCH_TO_L1) {
    __builtin_prefetch((const void *)address, 0, 3);
  } else {
    __builtin_prefetch((const void *)address, 0, 0);
  }
}

INLINE void prefetch_as(u32 flavour, GLOBAL const void *line) { prefetch_address(flavour, (size_t)line); }

// A streaming store goes past the caches, which saves reading the line that it overwrites. It takes any vector type.
#define STORE_AS(streaming, value, address) \
  (streaming ? __builtin_nontemporal_store(value, address) : (void)(*(address) = (value)))

#else

INLINE u32 load_word_past_l1(GLOBAL const u32 *address) {
#if defined(__CUDACC__) || defined(SHAPE_NVIDIA)
  u32 word;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  ASM("ld.global.nc.L1::no_allocate.u32 %0, [%1];" : "=r"(word) : "l"(address));
#else
  ASM("ld.global.cg.u32 %0, [%1];" : "=r"(word) : "l"(address));
#endif
  return word;
#elif defined(SHAPE_AMD)
  return __builtin_nontemporal_load(address);
#else
  return *address;
#endif
}

// This must be a macro. In a function, LLVM would merge the three loads before it knew the flavour, and AMD's load
// would no longer be non-temporal.
#define LOAD_WORD(flavour, address) \
  (flavour == LOAD_READ_ONLY ? READ_ONLY(address) : flavour == LOAD_PAST_L1 ? load_word_past_l1(address) : *(address))

// Loads 16 bytes in the shape's LOAD_FLAVOUR.
INLINE uint4 load_quad(GLOBAL const uint4 *address) {
#if LOAD_FLAVOUR == LOAD_PLAIN
  return *address;
#elif LOAD_FLAVOUR == LOAD_PAST_L1 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  uint4 quad;
  ASM("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(quad.x), "=r"(quad.y), "=r"(quad.z),
      "=r"(quad.w) : "l"(address));
  return quad;
#elif LOAD_FLAVOUR == LOAD_PAST_L1 && defined(SHAPE_AMD)
  return __builtin_nontemporal_load(address);
#else
  return READ_ONLY(address);
#endif
}

#endif
