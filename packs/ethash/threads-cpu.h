// The CPU shape: one thread takes LANES_PER_THREAD nonces, and keeps IN_FLIGHT reads on their way by prefetching.

#ifdef SHAPE_CPU

#if LANES_PER_THREAD % 32 != 0 || LANES_PER_THREAD % IN_FLIGHT != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32 and of IN_FLIGHT"
#endif

#define FIRST_LANE ((GROUP_ID * GROUP_SIZE + LOCAL_ID) * LANES_PER_THREAD)
// Left to itself, the compiler would use gather instructions, which are slower.
#define EACH(n, count) _Pragma("clang loop vectorize(disable) unroll(disable)") for (u32 n = 0; n < (count); n++)

// Turns a message per vector into a cell per vector, or back. Three perfect shuffles do that for eight.
INLINE void transpose_cells(ulong8 x[8]) {
  UNROLL for (int pass = 0; pass < 3; pass++) {
    ulong8 y[8];
    UNROLL for (int i = 0; i < 4; i++) {
      y[i] = (ulong8)(x[2 * i].even, x[2 * i + 1].even);
      y[i + 4] = (ulong8)(x[2 * i].odd, x[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < 8; i++) x[i] = y[i];
  }
}

#endif
