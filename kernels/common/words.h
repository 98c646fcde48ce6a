// Types and bit operations that several families use.
#pragma once

#include "platform.h"

// The 32 bytes that are hashed together with each nonce.
typedef struct {
  u32 word[8];
} Header;

// A unit is what a thread loads with one instruction: 64 bytes on a CPU, and a quad of 16 bytes on a GPU.
#ifdef SHAPE_CPU
typedef uint16 unit;
#else
typedef uint4 unit;
#endif

// QUAD(x, y, z, w) makes a uint4. mul_hi, which OpenCL has built in, returns the upper half of a product.
#ifdef __CUDACC__
#define QUAD make_uint4
INLINE u32 mul_hi(u32 a, u32 b) { return __umulhi(a, b); }
#else
#define QUAD (uint4)
#endif

INLINE u64 join_words(u32 low, u32 high) { return (u64)high << 32 | low; }

// ROTATE_LEFT and SWAP_BYTES are macros because they take both words and vectors of words. `bits` is 32 or 64.
#ifdef __CUDACC__
// NVIDIA's compiler would not see that two shifts are one rotation.
INLINE u32 rotate_left_32(u32 x, u32 by) { return __funnelshift_l(x, x, by); }
INLINE u64 rotate_left_64(u64 x, u32 by) {
  const u32 low = by & 32 ? x >> 32 : x, high = by & 32 ? x : x >> 32;
  return (u64)__funnelshift_l(low, high, by) << 32 | __funnelshift_l(high, low, by);
}
#define ROTATE_LEFT(x, by, bits) rotate_left_##bits(x, by)
#elif defined(SHAPE_CPU)
#define ROTATE_LEFT(x, by, bits) ((x) << ((by) & (bits - 1)) | (x) >> ((bits - (by)) & (bits - 1)))
#else
#define ROTATE_LEFT(x, by, bits) rotate((u##bits)(x), (u##bits)(by))
#endif

// Reverses the bytes of a 32-bit word.
#define SWAP_BYTES(x) ((x) << 24 | ((x) & 0xff00u) << 8 | ((x) >> 8 & 0xff00u) | (x) >> 24)
