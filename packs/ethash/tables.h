// The cache and the dataset as kernels are given them. Both are made of items of 64 bytes.

typedef struct { u32 word[8]; } Header;

// A size comes with 0xffffffff / size, which makes the quotient right or one too small.
typedef struct { u32 size, reciprocal; } Modulus;

#ifdef __CUDACC__
#define MULHI __umulhi
#define QUAD make_uint4
#else
#define MULHI mul_hi
#define QUAD (uint4)
#endif

#ifdef SHAPE_CPU
typedef uint16 unit;
#define UNITS_PER_ITEM 1
INLINE u32 quotient(u32 x, Modulus m) { return (u64)x * m.reciprocal >> 32; }
#else
typedef uint4 unit;
#define UNITS_PER_ITEM 4
INLINE u32 quotient(u32 x, Modulus m) { return MULHI(x, m.reciprocal); }
#endif

INLINE u32 modulo(u32 x, Modulus m) {
  u32 rest = x - quotient(x, m) * m.size;
  return min(rest, rest - m.size);
}

#define FNV_PRIME 0x01000193u
#define FNV1(a, b) ((a) * FNV_PRIME ^ (b))

typedef struct { GLOBAL const unit *rows; Modulus count; } Cache;
#define CACHE_PARAMETERS GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal
#define CACHE_FROM_PARAMETERS {cache_rows, {cache_size, cache_reciprocal}}

// A driver may allow no buffer as large as the dataset, which then comes in parts of 2^shift items.
typedef struct { GLOBAL unit *part[8]; u32 shift; } Dataset;
#define DATASET_PARAMETERS \
  GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, \
      GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift
#define DATASET_FROM_PARAMETERS {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift}

// CUDA has no such limit.
#ifdef __CUDACC__
#define IS_IN_ONE_BUFFER(dataset) 1
#else
#define IS_IN_ONE_BUFFER(dataset) ((dataset)->shift == 31)
#endif

INLINE GLOBAL unit *item_at(const Dataset *dataset, u32 item) {
#if defined(__CUDACC__)
  return dataset->part[0] + (u64)item * UNITS_PER_ITEM;
#else
  u32 number = item >> dataset->shift;
#ifdef SHAPE_CPU
  GLOBAL unit *part = dataset->part[number];
#else
  // Indexing would move the pointers out of the registers.
  GLOBAL unit *part = dataset->part[0];
  if (number != 0) {
    UNROLL for (u32 i = 1; i < 8; i++) part = number == i ? dataset->part[i] : part;
  }
#endif
  return part + (u64)(item & ((1u << dataset->shift) - 1)) * UNITS_PER_ITEM;
#endif
}

#define ITEMS_PER_READ (READ_BYTES / 64)
