// ChaCha's state and rounds, for a vector of nonces or items at once.
#pragma once

#include "platform.h"
#include "vectors.h"

// "expand 32-byte k"
#define CHACHA_CONSTANTS 0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u

// The last word of the state says what the state is for, so that no two uses share an input.
#define DOMAIN_CACHE 0u
#define DOMAIN_ITEM 1u
#define DOMAIN_START 2u
#define DOMAIN_FINISH 3u

INLINE void quarter_round(vector *x, u32 a, u32 b, u32 c, u32 d) {
  x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 16u);
  x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 12u);
  x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 8u);
  x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 7u);
}

// Mixes the four columns, and then the four diagonals.
INLINE void double_round(vector x[16]) {
  quarter_round(x, 0, 4, 8, 12);
  quarter_round(x, 1, 5, 9, 13);
  quarter_round(x, 2, 6, 10, 14);
  quarter_round(x, 3, 7, 11, 15);
  quarter_round(x, 0, 5, 10, 15);
  quarter_round(x, 1, 6, 11, 12);
  quarter_round(x, 2, 7, 8, 13);
  quarter_round(x, 3, 4, 9, 14);
}

INLINE void set_state(vector x[16], const vector key[8], vector a, vector b, vector c, vector domain) {
  const u32 constants[4] = {CHACHA_CONSTANTS};
  UNROLLED(i, 4) x[i] = constants[i];
  UNROLLED(i, 8) x[4 + i] = key[i];
  x[12] = a;
  x[13] = b;
  x[14] = c;
  x[15] = domain;
}

// ChaCha's block function: the rounds, and then the sum with the input.
INLINE void core(vector x[16], int double_rounds) {
  vector input[16];
  UNROLLED(i, 16) input[i] = x[i];
  NO_UNROLL
  for (int n = 0; n < double_rounds; n++) double_round(x);
  UNROLLED(i, 16) x[i] += input[i];
}
