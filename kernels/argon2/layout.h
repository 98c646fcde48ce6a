// How Argon2 (RFC 9106) lies in memory, and which block each step reads.
//
// A hash's memory is LANES lanes of four segments each. A step computes one block of a segment. A block is 8 rows of
// 16 words, stored in the order that suits the shape's loads. The host writes TYPE, PASSES and LANES into algorithm.h.
#pragma once

#include "algorithm.h"
#include "platform.h"
#include "words.h"

// The values of TYPE.
#define ARGON2D 0
#define ARGON2I 1
#define ARGON2ID 2

#define SEGMENTS 4
#define BLOCK_WORDS 128

// Returns where a block keeps that word.
INLINE u32 place_of(u32 word) {
#ifdef SHAPE_CPU
  return word % 16 * 8 + word / 16;
#else
  return word / 8 % 2 * 64 + word / 16 * 8 + word % 4 * 2 + word / 4 % 2;
#endif
}

// The segments, one in each lane, that a launch works on. `length` is the number of blocks in a segment.
typedef struct {
  u32 pass, number, length;
} Slice;

// `loop` counts the slices of all the passes.
INLINE Slice slice_of(u32 kib, u32 loop) {
  const Slice slice = {loop / SEGMENTS, loop % SEGMENTS, kib / (SEGMENTS * LANES)};
  return slice;
}

// Returns the block that a step writes.
INLINE u32 block_number(Slice slice, u32 lane, u32 step) {
  return (SEGMENTS * lane + slice.number) * slice.length + step;
}

// Returns the block before it. Before a lane's first block comes its last.
INLINE u32 block_before(Slice slice, u32 lane, u32 step) {
  return block_number(slice, lane, step) - 1 + (slice.number == 0 && step == 0 ? SEGMENTS * slice.length : 0);
}

// Skips the first two blocks of each lane, which start_hashes has written.
INLINE u32 first_to_compute(u32 loop, u32 first_step) { return max(first_step, loop == 0 ? 2u : 0u); }

// Whether the slice uses data-independent addressing: its random words come from blocks of addresses, not from the
// data.
INLINE bool is_independent(Slice slice) {
  return TYPE == ARGON2I || (TYPE == ARGON2ID && slice.pass == 0 && slice.number < 2);
}

// Returns a word of the input from which the block of addresses for that step is made.
INLINE u32 address_input(Slice slice, u32 lane, u32 step, u32 word) {
  return word == 0   ? slice.pass
         : word == 1 ? lane
         : word == 2 ? slice.number
         : word == 3 ? SEGMENTS * LANES * slice.length
         : word == 4 ? PASSES
         : word == 5 ? TYPE
         : word == 6 ? step / BLOCK_WORDS + 1
                     : 0;
}

// Returns the reference block that a step's random word chooses, as in section 3.4.2 of the RFC.
INLINE u32 reference_block(Slice slice, u32 lane, u32 step, u64 random) {
  const u32 chosen_lane = slice.pass == 0 && slice.number == 0 ? lane : (u32)(random >> 32) % LANES;
  const u32 choices =
      (slice.pass == 0 ? slice.number : 3) * slice.length + (chosen_lane == lane ? step : min(step, 1u)) - 1;
  const u32 oldest = slice.pass == 0 ? 0 : (slice.number + 1) % SEGMENTS * slice.length;
  const u32 column = oldest + choices - 1 - mul_hi(choices, mul_hi((u32)random, (u32)random));
  return SEGMENTS * chosen_lane * slice.length + min(column, column - SEGMENTS * slice.length);
}
