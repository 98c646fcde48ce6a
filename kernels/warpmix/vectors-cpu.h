// The CPU shape of warpmix. One thread runs several warps, as vectors of 8 or 16 nonces. A core has no other warps to
// hide a read's latency behind, so it prefetches for all its nonces and comes back later for the words.
#pragma once

#include "exchange.h"
#include "loads.h"
#include "platform.h"
#include "threads.h"

#if NONCES_PER_THREAD % WARP != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32"
#endif

// The width is a setting because some Intel cores slow their clock while they run 512-bit instructions. That costs a
// hash that waits for memory more than the wider vectors gain.
#define WIDTH VECTOR_LANES

// FULL and HALF append the width, or half of it, to the name of one of OpenCL's vector types or functions.
#if WIDTH == 16
typedef uint16 vector;
#define ELEMENT_NUMBERS ((vector)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define FULL(name) name##16
#define HALF(name) name##8
#elif WIDTH == 8
typedef uint8 vector;
#define ELEMENT_NUMBERS ((vector)(0, 1, 2, 3, 4, 5, 6, 7))
#define FULL(name) name##8
#define HALF(name) name##4
#else
#error "VECTOR_LANES must be 8 or 16"
#endif

#define VECTORS (NONCES_PER_THREAD / WIDTH)
#define VECTORS_PER_LINE (16 / WIDTH)
// One warp at a time reads and then computes, so that the other warps' prefetches keep the memory busy meanwhile.
#define VECTORS_PER_READ (WARP / WIDTH)
#define UNROLL_A_TURN _Pragma("unroll 4")
// The state of so many nonces lies in memory anyway, so unrolling would only slow the compile.
#define UNROLL_FOR_REGISTERS NO_UNROLL

INLINE u32 nonce_index(u32 v) { return thread_start() + v * WIDTH; }

// A word that may be part of a vector.
typedef u32 __attribute__((may_alias)) element;

// `volatile` passes the elements through memory, which is cheaper than extracting each from the vector.
INLINE u32 element_of(const vector *words, u32 i) { return ((volatile const element *)words)[i]; }

// Returns the upper halves of the products. Multiplying the even and the odd elements apart spares widening them.
INLINE vector mulhi(vector a, vector b) {
  const HALF(ulong) x = HALF(as_ulong)(a), y = HALF(as_ulong)(b);
  const HALF(ulong) even = (x & 0xffffffffu) * (y & 0xffffffffu), odd = (x >> 32) * (y >> 32);
  return (ELEMENT_NUMBERS & 1u) != 0u ? FULL(as_uint)(odd) : FULL(as_uint)(even >> 32);
}

INLINE vector rotl(vector x, vector bits) { return x << bits | x >> (32u - bits); }

// Moves element i to place i xor k. k is a constant, so the compiler merges the steps into one permutation.
INLINE vector permute_xor(vector x, u32 k) {
#if WIDTH == 16
  if (k & 1) x = x.s1032547698badcfe;
  if (k & 2) x = x.s23016745ab89efcd;
  if (k & 4) x = x.s45670123cdef89ab;
#else
  if (k & 1) x = x.s10325476;
  if (k & 2) x = x.s23016745;
#endif
  return k & WIDTH / 2 ? (vector)(x.hi, x.lo) : x;
}

// Returns a register of vector v as other nonces of the warp hold it: those whose numbers are these nonces' xor k.
// A warp's vectors are neighbours.
INLINE vector from_nonce_xor(const vector *reg, u32 v, u32 k, Exchange exchange) {
  return permute_xor(reg[v ^ k / WIDTH], k);
}

INLINE void prefetch_word(GLOBAL const u32 *word) { prefetch_as(LOAD_FLAVOUR, word); }

INLINE void prefetch_line(GLOBAL const u32 *table, const vector *line, int i) {
  prefetch_word(table + (u64)element_of(line, i) * 16);
}

// Starts to fetch a line of the table for each element.
INLINE void request_lines(GLOBAL const u32 *table, const vector *line) {
  UNROLLED(i, WIDTH) prefetch_line(table, line, i);
}

// Turns one nonce in each vector into one word of all the nonces in each vector, or back, by swapping ever larger
// blocks.
INLINE void transpose(vector x[WIDTH]) {
  UNROLL
  for (u32 block = 1; block < WIDTH; block *= 2) {
    const FULL(int) second = (ELEMENT_NUMBERS & block) != 0u;
    UNROLLED(i, WIDTH) {
      if (i & block) continue;
      const vector upper = x[i], lower = x[i + block];
      x[i] = second ? permute_xor(lower, block) : upper;
      x[i + block] = second ? lower : permute_xor(upper, block);
    }
  }
}

// Xors a line of the table into each element's x. Meanwhile it prefetches the `upcoming` lines a few at a time, since a
// core stalls once too many prefetches are waiting. The last eight are left to prefetch_an_eighth.
INLINE void xor_lines(vector x[16], GLOBAL const u32 *table, const vector *line, const vector *upcoming) {
  UNROLLED(part, VECTORS_PER_LINE) {
    vector y[WIDTH];
    UNROLLED(i, WIDTH) {
      if (WIDTH > 8 && i % 4 == 0) prefetch_line(table, upcoming, i / 4);
      y[i] = ((GLOBAL const vector *)table)[(u64)element_of(line, i) * VECTORS_PER_LINE + part];
    }
    transpose(y);
    UNROLLED(i, WIDTH) x[part * WIDTH + i] ^= y[i];
  }
  UNROLL
  for (int i = 4; i < WIDTH - 8; i++) prefetch_line(table, upcoming, i);
}

// Prefetches number n of the last eight `upcoming` lines. If the lines go to the L2 cache, it also moves an eighth of
// the `next` vector's lines on to the L1 cache, just before they are read.
INLINE void prefetch_an_eighth(GLOBAL const u32 *table, const vector *upcoming, const vector *next, int n) {
  prefetch_line(table, upcoming, WIDTH - 8 + n);
#if LOAD_FLAVOUR == PREFETCH_TO_L2
  UNROLLED(i, WIDTH / 8) prefetch_as(PREFETCH_TO_L1, table + (u64)element_of(next, WIDTH / 8 * n + i) * 16);
#endif
}

INLINE void write_lines(GLOBAL u32 *table, vector line, const vector x[16]) {
  UNROLLED(part, VECTORS_PER_LINE) {
    vector y[WIDTH];
    UNROLLED(i, WIDTH) y[i] = x[part * WIDTH + i];
    transpose(y);
    UNROLLED(i, WIDTH) ((GLOBAL vector *)table)[(u64)line[i] * VECTORS_PER_LINE + part] = y[i];
  }
}

// Writes half of the hashes at a time, since even one instruction of twice the width would slow the clock.
INLINE void write_hashes(GLOBAL u64 *out, vector low, vector high) {
  HALF(vstore)(HALF(convert_ulong)(high.lo) << 32 | HALF(convert_ulong)(low.lo), 0, out);
  HALF(vstore)(HALF(convert_ulong)(high.hi) << 32 | HALF(convert_ulong)(low.hi), 1, out);
}
