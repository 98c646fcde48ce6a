// The GPU shapes of warpmix. A vector is one word, so a thread has one nonce in each of VECTORS warps.
#pragma once

#include "exchange.h"
#include "loads.h"
#include "platform.h"
#include "threads.h"

typedef u32 vector;
#define WIDTH 1
#define VECTORS NONCES_PER_THREAD
#define ELEMENT_NUMBERS 0u
// All of a thread's vectors read the dataset together.
#define VECTORS_PER_READ VECTORS
#define UNROLL_FOR_REGISTERS UNROLL
#define UNROLL_A_TURN UNROLL

INLINE u32 nonce_index(u32 v) { return (GROUP_ID * VECTORS + v) * GROUP_SIZE + thread_in_group(); }

#ifdef __CUDACC__
INLINE vector mulhi(vector a, vector b) { return __umulhi(a, b); }
INLINE vector rotl(vector x, vector bits) { return __funnelshift_l(x, x, bits); }
#define QUAD make_uint4
#else
INLINE vector mulhi(vector a, vector b) { return mul_hi(a, b); }
INLINE vector rotl(vector x, vector bits) { return rotate(x, bits); }
#define QUAD (uint4)
#endif

// Returns a register of vector v as another nonce of the warp holds it: the one whose number is this nonce's xor k.
INLINE vector from_nonce_xor(const vector *reg, u32 v, u32 k, Exchange exchange) {
  return from_xor(reg[v], k, exchange);
}

// Other warps hide a read's latency, so a GPU has no use for the CPU's prefetches.
INLINE void request_lines(GLOBAL const u32 *table, const vector *line) {}
INLINE void prefetch_an_eighth(GLOBAL const u32 *table, const vector *upcoming, const vector *next, int n) {}

// Xors a line of the table into x.
INLINE void xor_lines(vector x[16], GLOBAL const u32 *table, const vector *line, const vector *upcoming) {
  GLOBAL const uint4 *quads = (GLOBAL const uint4 *)table + (u64)*line * 4;
  UNROLLED(i, 4) {
    const uint4 quad = READ_ONLY(quads + i);
    x[4 * i] ^= quad.x;
    x[4 * i + 1] ^= quad.y;
    x[4 * i + 2] ^= quad.z;
    x[4 * i + 3] ^= quad.w;
  }
}

INLINE void write_lines(GLOBAL u32 *table, vector line, const vector x[16]) {
  GLOBAL uint4 *quads = (GLOBAL uint4 *)table + (u64)line * 4;
  UNROLLED(i, 4) quads[i] = QUAD(x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]);
}

INLINE void write_hashes(GLOBAL u64 *out, vector low, vector high) { *out = (u64)high << 32 | low; }
