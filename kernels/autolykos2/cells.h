// A cell holds a 64-bit word of each of CELL_LANES messages, so that one text serves a GPU's thread and a CPU's vectors.

#ifdef SHAPE_CPU
typedef ulong8 cell;
#define CELL_LANES 8
#define LANE_NUMBERS (cell)(0, 1, 2, 3, 4, 5, 6, 7)
#else
typedef u64 cell;
#define CELL_LANES 1
#define LANE_NUMBERS 0
#endif

#if LANES_PER_THREAD % CELL_LANES != 0 || (CELL_LANES == 1 && LANES_PER_THREAD != 1)
#error "lanes_per_thread must be 1 for a GPU shape, and a multiple of 8 for the CPU shape"
#endif

typedef union { cell all; u64 of[CELL_LANES]; } Lanes;

#define EACH_CELL(first, count) NO_UNROLL for (u32 first = FIRST_LANE; first < min(count, FIRST_LANE + LANES_PER_THREAD); first += CELL_LANES)

INLINE cell swapped(cell x) {
#ifdef SHAPE_CPU
  return as_ulong8(as_uint16(BYTES_SWAPPED(as_uint16(x))).s1032547698badcfe);
#else
  return (u64)BYTES_SWAPPED((u32)x) << 32 | BYTES_SWAPPED((u32)(x >> 32));
#endif
}

// Takes numbers below 2^32.
INLINE cell remainders(cell x, Modulus m) {
#ifdef SHAPE_CPU
  const uint16 rest = as_uint16(x - (x * m.reciprocal >> 32) * m.size);
  return as_ulong8(min(rest, rest - as_uint16((cell)m.size)));
#else
  return modulo((u32)x, m);
#endif
}
