// Keccak-512 and Keccak-256, for messages that fit one block.
#pragma once

#include "cells.h"
#include "platform.h"
#include "words.h"

CONSTANT u64 ROUND_CONSTANTS[24] = {0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
                                    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
                                    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
                                    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
                                    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
                                    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

// Defines Keccak's permutation as `void name(type a[25])`, and one of its rounds as `name_round`. `type` is a word of
// that many bits or a vector of them. It is a macro because KawPow needs the permutation for 32-bit words as well, and
// OpenCL C has no templates.
#define DEFINE_KECCAK(name, type, word, bits, rounds) \
  INLINE void name##_round(type a[25], int round) { \
    const u32 rotation[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43, \
                              25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14}; \
    type column[5], b[25]; \
    UNROLLED(x, 5) column[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]; \
    UNROLLED(i, 25) { \
      const type mixed = a[i] ^ column[(i + 4) % 5] ^ ROTATE_LEFT(column[(i + 1) % 5], 1, bits); \
      b[i / 5 + 5 * ((2 * (i % 5) + 3 * (i / 5)) % 5)] = ROTATE_LEFT(mixed, rotation[i], bits); \
    } \
    UNROLLED(i, 25) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]); \
    a[0] ^= (word)ROUND_CONSTANTS[round]; \
  } \
  INLINE void name(type a[25]) { \
    NO_UNROLL \
    for (int round = 0; round < rounds; round++) name##_round(a, round); \
  }

#define KECCAK_ROUNDS 24
DEFINE_KECCAK(keccak_f1600, cell, u64, 64, KECCAK_ROUNDS)

// The cells in a block of each hash.
#define BLOCK_OF_512 9
#define BLOCK_OF_256 17

// Pads the message in the first `length` cells to a block of `block` cells.
INLINE void pad_message(cell a[25], u32 length, u32 block) {
  UNROLLED(i, 25) {
    if (i >= length) a[i] = (u64)(i == length) | (u64)(i == block - 1) << 63;
  }
}

// These replace the message in the first `length` cells with its hash.
INLINE void keccak_512(cell a[25], u32 length) {
  pad_message(a, length, BLOCK_OF_512);
  keccak_f1600(a);
}

INLINE void keccak_256(cell a[25], u32 length) {
  pad_message(a, length, BLOCK_OF_256);
  keccak_f1600(a);
}
