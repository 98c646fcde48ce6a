// The function GB of RFC 9106, from which Argon2's permutation is built.
#pragma once

#include "platform.h"
#include "words.h"

// A GPU's thread applies it to single words, and a CPU to WIDTH rows at once.
#if !defined(SHAPE_CPU)
typedef u64 word;
#elif WIDTH == 8
typedef ulong8 word;
#elif WIDTH == 4
typedef ulong4 word;
#else
#error "WIDTH must be 8 or 4"
#endif

// Multiplies the lower halves of two words.
INLINE word low_product(word a, word b) {
#if defined(SHAPE_CPU)
  return (a & 0xffffffffu) * (b & 0xffffffffu);
#elif defined(__CUDACC__)
  // The compiler would multiply the upper halves too, though they are zero.
  u64 product;
  ASM("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"((u32)a), "r"((u32)b));
  return product;
#else
  return (u64)(u32)a * (u32)b;
#endif
}

// Mixes words a, b, c and d of v. The RFC's rotations are to the right.
INLINE void mix_four(word *v, u32 a, u32 b, u32 c, u32 d) {
  v[a] += v[b] + 2 * low_product(v[a], v[b]);
  v[d] = ROTATE_LEFT(v[d] ^ v[a], 64 - 32, 64);
  v[c] += v[d] + 2 * low_product(v[c], v[d]);
  v[b] = ROTATE_LEFT(v[b] ^ v[c], 64 - 24, 64);
  v[a] += v[b] + 2 * low_product(v[a], v[b]);
  v[d] = ROTATE_LEFT(v[d] ^ v[a], 64 - 16, 64);
  v[c] += v[d] + 2 * low_product(v[c], v[d]);
  v[b] = ROTATE_LEFT(v[b] ^ v[c], 64 - 63, 64);
}
