// Salsa20/8, which mixes one chunk. In a TEAM of 4 threads each holds one quad of the chunk, and a team of 1 holds all
// four.
#pragma once

#include "exchange.h"
#include "layout.h"
#include "threads.h"
#include "words.h"

// On a CPU, a word is a vector with one hash in each element.
#ifndef SHAPE_CPU
typedef u32 word;
#elif NONCES_PER_THREAD == 16
typedef uint16 word;
#elif NONCES_PER_THREAD == 8
typedef uint8 word;
#else
#error "the CPU shape needs a lanes_per_thread of 16 or 8"
#endif

#if TEAM != 1 && (TEAM != 4 || !defined(HAS_SHUFFLES))
#error "TEAM must be 1, or 4 in a shape that has shuffles"
#endif

#define OWN_QUADS (4 / TEAM)

// Two rounds bring the words back to their registers, so unrolling more would only take a CPU's compiler longer.
#ifdef SHAPE_CPU
#define UNROLL_ROUNDS _Pragma("unroll 2")
#else
#define UNROLL_ROUNDS UNROLL
#endif

// The words of a chunk that one thread holds.
typedef struct {
  word of[4 * OWN_QUADS];
} Piece;

// Returns word k of the chunk's quad that lies `further` quads after this thread's quad number `quad`.
INLINE word from_quad(const Piece *x, u32 quad, u32 further, u32 k) {
#if TEAM == 1
  return x->of[(quad + further) % 4 * 4 + k];
#else
  return shuffle_in_team(x->of[k], (thread_in_group() + further) % 4, 4);
#endif
}

INLINE Piece xor_of(Piece a, Piece b) {
  UNROLLED(i, 4 * OWN_QUADS) a.of[i] ^= b.of[i];
  return a;
}

INLINE Piece salsa(Piece input) {
  Piece x = input;
  UNROLL_ROUNDS
  for (u32 round = 0; round < 8; round++) {
    UNROLLED(quad, OWN_QUADS) {
      word *v = x.of + 4 * quad;
      v[1] ^= ROTATE_LEFT(v[0] + v[3], 7, 32);
      v[2] ^= ROTATE_LEFT(v[1] + v[0], 9, 32);
      v[3] ^= ROTATE_LEFT(v[2] + v[1], 13, 32);
      v[0] ^= ROTATE_LEFT(v[3] + v[2], 18, 32);
    }
    // Turns Salsa20's columns into its rows, or back.
    const Piece old = x;
    UNROLLED(quad, OWN_QUADS) {
      UNROLLED(i, 3) x.of[4 * quad + 3 - i] = from_quad(&old, quad, 3 - i, 1 + i);
    }
  }
  UNROLLED(i, 4 * OWN_QUADS) x.of[i] += input.of[i];
  return x;
}
