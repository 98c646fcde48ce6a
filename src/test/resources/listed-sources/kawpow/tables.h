// The cache as kernels are given it. Like the dataset, it is made of items of 64 bytes.

typedef struct { GLOBAL const unit *rows; Modulus count; } Cache;
#define CACHE_PARAMETERS GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal
#define CACHE_FROM_PARAMETERS {cache_rows, {cache_size, cache_reciprocal}}

#define ITEMS_PER_READ (READ_BYTES / 64)

#define FNV_PRIME 0x01000193u
#define FNV1(a, b) ((a) * FNV_PRIME ^ (b))
