// Salsa20/8. A TEAM of 4 threads has a quad of the chunk each, and a team of 1 has all of it. On a CPU, a word is a
// vector with a hash in each place.

#ifndef SHAPE_CPU
typedef u32 word;
#elif LANES_PER_THREAD == 16
typedef uint16 word;
#elif LANES_PER_THREAD == 8
typedef uint8 word;
#else
#error "the CPU shape needs a lanes_per_thread of 16 or 8"
#endif

#if TEAM == 1
#define FROM_QUAD(x, quad, further, k) (x).of[((quad) + (further)) % 4 * 4 + (k)]
#elif TEAM == 4 && (defined(SHAPE_CUDA) || defined(SHAPE_NVIDIA) || defined(SHAPE_AMD) || defined(SHAPE_SUB_GROUP))
#define FROM_QUAD(x, quad, further, k) FROM_TEAM((x).of[k], (THREAD_IN_GROUP + (further)) % 4, 4)
#else
#error "TEAM must be 1, or 4 in a shape that has shuffles"
#endif

#define OWN_QUADS (4 / TEAM)

// Two rounds bring the words back to their registers, and more would only take a CPU's compiler longer.
#ifdef SHAPE_CPU
#define UNROLL_SALSA _Pragma("unroll 2")
#else
#define UNROLL_SALSA UNROLL
#endif

// The words of a chunk that one thread holds.
typedef struct { word of[4 * OWN_QUADS]; } Piece;

INLINE Piece xor_of(Piece a, Piece b) {
  UNROLLED(i, 4 * OWN_QUADS) a.of[i] ^= b.of[i];
  return a;
}

INLINE Piece salsa(Piece input) {
  Piece x = input;
  UNROLL_SALSA for (u32 round = 0; round < 8; round++) {
    UNROLLED(quad, OWN_QUADS) {
      word *v = x.of + 4 * quad;
      v[1] ^= ROTATED(v[0] + v[3], 7, 32), v[2] ^= ROTATED(v[1] + v[0], 9, 32);
      v[3] ^= ROTATED(v[2] + v[1], 13, 32), v[0] ^= ROTATED(v[3] + v[2], 18, 32);
    }
    // This turns columns into rows, and back.
    const Piece old = x;
    UNROLLED(quad, OWN_QUADS) UNROLLED(i, 3) x.of[4 * quad + 3 - i] = FROM_QUAD(old, quad, 3 - i, 1 + i);
  }
  UNROLLED(i, 4 * OWN_QUADS) x.of[i] += input.of[i];
  return x;
}
