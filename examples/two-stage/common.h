// What both stages share. It compiles as CUDA and as OpenCL.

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

typedef struct { u32 word[8]; } Header;

FUNCTION u32 scramble(u32 x) {
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

// Returns where a nonce's scratch word lies in the table.
FUNCTION u32 place_of(Header header, u64 nonce, u32 word, u32 table_words) {
  u32 x = scramble(scramble((u32)(nonce >> 32) ^ header.word[word % 8]) + (u32)nonce) + word;
  return (u32)((u64)scramble(x) * table_words >> 32);
}

FUNCTION u64 next_state(u64 state, GLOBAL const u32 *scratch) {
  u32 low = scramble((u32)state + scratch[(u32)(state >> 32) % WORDS]);
  return (u64)scramble((u32)(state >> 32) ^ low) << 32 | low;
}
