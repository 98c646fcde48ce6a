// BLAKE2b (RFC 7693) without a key. As in the RFC, h is the state, m a block of the message, and v the working state.
#pragma once

#include "platform.h"
#include "words.h"

// A file that defines BLAKE2B_IS_RARE before it includes this one gets one message at a time on a CPU too, in a loop
// that is quick to compile. Otherwise a CPU hashes eight messages at once.
#if defined(BLAKE2B_IS_RARE) && defined(SHAPE_CPU)
typedef u64 cell;
#define UNROLL_ROUNDS NO_UNROLL
#else
#include "cells.h"
#define UNROLL_ROUNDS UNROLL
#endif

#define BLAKE2B_ROUNDS 12
#define BLAKE2B_BLOCK_BYTES 128

INLINE u64 blake2b_iv(u32 i) {
  const u64 iv[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                     0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  return iv[i];
}

INLINE void blake2b_start(cell h[8], u32 digest_bytes) {
  UNROLLED(i, 8) h[i] = blake2b_iv(i) ^ (i == 0 ? 0x01010000u | digest_bytes : 0u);
}

// A block takes blake2b_open, all the rounds and blake2b_close. `bytes` counts the message up to the end of this block.
INLINE void blake2b_open(cell v[16], const cell h[8], u32 bytes, bool last) {
  UNROLLED(i, 8) {
    v[i] = h[i];
    v[8 + i] = blake2b_iv(i) ^ (i == 4 ? (u64)bytes : i == 6 && last ? ~(u64)0 : (u64)0);
  }
}

INLINE void blake2b_round(cell v[16], const cell m[16], u32 round) {
  // The RFC's SIGMA, a row for each round. Each hex digit is the number of a message word.
  const u64 sigma[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
                         0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
                         0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};
  // The function G mixes the four columns of v, and then its four diagonals.
  UNROLLED(g, 8) {
    const u32 a = g % 4, b = 4 + (g + g / 4) % 4, c = 8 + (g + g / 4 * 2) % 4, d = 12 + (g + g / 4 * 3) % 4;
    UNROLLED(second, 2) {
      v[a] += v[b] + m[sigma[round % 10] >> (60 - 8 * g - 4 * second) & 15];
      v[d] = ROTATE_LEFT(v[d] ^ v[a], second ? 48 : 32, 64);
      v[c] += v[d];
      v[b] = ROTATE_LEFT(v[b] ^ v[c], second ? 1 : 40, 64);
    }
  }
}

INLINE void blake2b_close(cell h[8], const cell v[16]) {
  UNROLLED(i, 8) h[i] ^= v[i] ^ v[8 + i];
}

INLINE void blake2b_block(cell h[8], const cell m[16], u32 bytes, bool last) {
  cell v[16];
  blake2b_open(v, h, bytes, last);
  UNROLL_ROUNDS
  for (u32 round = 0; round < BLAKE2B_ROUNDS; round++) blake2b_round(v, m, round);
  blake2b_close(h, v);
}

// Hashes a message that fits one block. The rest of the block must be zeros.
INLINE void blake2b(cell h[8], u32 digest_bytes, const cell m[16], u32 bytes) {
  blake2b_start(h, digest_bytes);
  blake2b_block(h, m, bytes, true);
}
