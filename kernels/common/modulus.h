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

#ifdef SHAPE_CPU

// The same for sixteen words. Multiplying the even and the odd elements apart spares widening them.
INLINE uint16 modulo_each(uint16 x, Modulus m) {
  const ulong8 even = (as_ulong8(x) & 0xffffffffu) * m.reciprocal, odd = (as_ulong8(x) >> 32) * m.reciprocal;
  const uint16 rest = x - as_uint16(even >> 32 | (odd & 0xffffffff00000000ul)) * m.size;
  return rest - m.size < rest ? rest - m.size : rest;
}

#endif
