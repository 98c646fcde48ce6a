// How Argon2 (RFC 9106) lies in memory, and which block each step reads. A hash is LANES lanes of four segments.
// A block is 8 rows of 16 words, in the order that suits the shape's loads.

#define BLOCK_WORDS 128

#ifdef SHAPE_CPU
#define PLACE_OF(word) ((word) % 16 * 8 + (word) / 16)
#else
#define PLACE_OF(word) ((word) / 8 % 2 * 64 + (word) / 16 * 8 + (word) % 4 * 2 + (word) / 4 % 2)
#endif

// BLAKE2b only starts and ends a hash, so a CPU takes one message at a time, in a loop that is quick to compile.
typedef u64 cell;
#ifdef SHAPE_CPU
#define UNROLL_BLAKE2B NO_UNROLL
#endif

// The segments, one in each lane, that a launch works on.
typedef struct { u32 pass, number, length; } Slice;

INLINE Slice slice_of(u32 kib, u32 loop) {
  const Slice slice = {loop / 4, loop % 4, kib / (4 * LANES)};
  return slice;
}

INLINE u32 block_number(Slice slice, u32 lane, u32 step) { return (4 * lane + slice.number) * slice.length + step; }

INLINE u32 block_before(Slice slice, u32 lane, u32 step) {
  return block_number(slice, lane, step) - 1 + (slice.number == 0 && step == 0 ? 4 * slice.length : 0);
}

// start_hashes has written the first two blocks of each lane.
INLINE u32 first_to_compute(u32 loop, u32 first_step) { return max(first_step, loop == 0 ? 2u : 0u); }

// Whether the slice takes its random words from blocks of addresses, and not from the data.
INLINE bool is_independent(Slice slice) { return TYPE == 1 || (TYPE == 2 && slice.pass == 0 && slice.number < 2); }

// Returns a word of the block from which the addresses for that step are made.
INLINE u32 address_input(Slice slice, u32 lane, u32 step, u32 word) {
  return word == 0 ? slice.pass : word == 1 ? lane : word == 2 ? slice.number : word == 3 ? 4 * LANES * slice.length
       : word == 4 ? PASSES : word == 5 ? TYPE : word == 6 ? step / BLOCK_WORDS + 1 : 0;
}

INLINE u32 block_referred_to(Slice slice, u32 lane, u32 step, u64 random) {
  const u32 chosen = slice.pass == 0 && slice.number == 0 ? lane : (u32)(random >> 32) % LANES;
  const u32 choices = (slice.pass == 0 ? slice.number : 3) * slice.length + (chosen == lane ? step : min(step, 1u)) - 1;
  const u32 oldest = slice.pass == 0 ? 0 : (slice.number + 1) % 4 * slice.length;
  const u32 column = oldest + choices - 1 - MULHI(choices, MULHI((u32)random, (u32)random));
  return 4 * chosen * slice.length + min(column, column - 4 * slice.length);
}

// The permutation's G, for words or vectors of them. PRODUCT multiplies their low halves.
#define MIX_HALF(a, b, c, d, first, second) \
  a += b + 2 * PRODUCT(a, b), d = ROTATED(d ^ a, 64 - first, 64), c += d + 2 * PRODUCT(c, d), b = ROTATED(b ^ c, 64 - second, 64)
#define MIX(a, b, c, d) MIX_HALF(a, b, c, d, 32, 24), MIX_HALF(a, b, c, d, 16, 63)
