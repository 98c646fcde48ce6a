// Remainders without a division, by a size that is known only at the launch.
#pragma once

#include "platform.h"
#include "words.h"

// The host passes `reciprocal` as 0xffffffff / size.
typedef struct {
  u32 size, reciprocal;
} Modulus;

// Returns x / size, or one less.
INLINE u32 rough_quotient(u32 x, Modulus m) {
#ifdef SHAPE_CPU
  return (u64)x * m.reciprocal >> 32;
#else
  return mul_hi(x, m.reciprocal);
#endif
}

INLINE u32 modulo(u32 x, Modulus m) {
  const u32 rest = x - rough_quotient(x, m) * m.size;
  // If the quotient was right, the subtraction wraps around to a larger number.
  return min(rest, rest - m.size);
}
