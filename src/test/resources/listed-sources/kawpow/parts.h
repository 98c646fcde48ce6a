// Memory that may be larger than a driver allows one buffer to be. It then comes in parts of 2^shift items of 64 bytes.

typedef struct { GLOBAL unit *part[8]; u32 shift; } Dataset;
#define DATASET_PARAMETERS \
  GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, \
      GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift
#define DATASET_FROM_PARAMETERS {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift}
#define UNITS_PER_ITEM (64 / (int)sizeof(unit))

// CUDA has no such limit.
#ifdef __CUDACC__
#define IS_IN_ONE_BUFFER(dataset) 1
#else
#define IS_IN_ONE_BUFFER(dataset) ((dataset)->shift == 31)
#endif

INLINE GLOBAL unit *part_of(const Dataset *dataset, u32 number) {
#ifdef SHAPE_CPU
  return dataset->part[number];
#else
  // Indexing would move the pointers out of the registers.
  GLOBAL unit *part = dataset->part[0];
  if (number != 0) {
    UNROLL for (u32 i = 1; i < 8; i++) part = number == i ? dataset->part[i] : part;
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

// Where each hash has memory of its own, a part holds a whole number of hashes.
INLINE GLOBAL unit *memory_of(const Dataset *dataset, u64 bytes_each, u32 hash) {
  if (IS_IN_ONE_BUFFER(dataset)) return dataset->part[0] + bytes_each / sizeof(unit) * hash;
  const u32 in_a_part = ((u64)64 << dataset->shift) / bytes_each;
  return part_of(dataset, hash / in_a_part) + bytes_each / sizeof(unit) * (hash % in_a_part);
}

#ifndef SHAPE_CPU

// LOAD_FLAVOUR: 0 is the read-only path, 1 takes no line of the first-level cache, and 2 is a plain load.
INLINE unit read_quad(GLOBAL const unit *address) {
#if LOAD_FLAVOUR == 2
  return *address;
#elif LOAD_FLAVOUR == 1 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  unit quad;
  ASM("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(quad.x), "=r"(quad.y), "=r"(quad.z), "=r"(quad.w) : "l"(address));
  return quad;
#elif LOAD_FLAVOUR == 1 && defined(SHAPE_AMD)
  return __builtin_nontemporal_load(address);
#else
  return READ_ONLY(address);
#endif
}

#endif
