// A toy hash to replace with your own: 64 dependent reads of a table. This one file compiles as CUDA and as OpenCL.

#ifdef __CUDACC__
typedef unsigned int u32;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__
#define FUNCTION __device__
#define GLOBAL
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#else
typedef uint u32;
typedef ulong u64;
#define KERNEL __kernel
#define FUNCTION
#define GLOBAL __global
#define THREAD ((u32)get_global_id(0))
#endif

typedef struct {
  u32 word[8];
} Header;

FUNCTION u32 scramble(u32 x) {
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

FUNCTION u32 table_word(u32 index) { return scramble(scramble(index) + 1); }

// A launch is rounded up to whole groups, so the threads past `count` must do nothing.
KERNEL void build_table(GLOBAL u32 *table, u32 first, u32 count) {
  if (THREAD < count) table[first + THREAD] = table_word(first + THREAD);
}

#ifdef RECOMPUTE
#define READ(index) table_word(index)
#else
#define READ(index) table[index]
#endif

KERNEL void hash(GLOBAL u64 *digests, GLOBAL const u32 *table, u32 words, Header header, u64 first_nonce) {
  u64 nonce = first_nonce + THREAD;
  u32 a = (u32)nonce, b = (u32)(nonce >> 32);
#pragma unroll 8
  for (int i = 0; i < 64; i++) {
    a = scramble(a + header.word[i % 8]) ^ b;
    b += READ((u32)((u64)a * words >> 32)) ^ a;
  }
  digests[THREAD] = (u64)b << 32 | a;
}
