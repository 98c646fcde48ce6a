// scrypt on a CPU. A thread works on WIDTH hashes at once, one in each element of its vectors.
//
// Their current blocks are in the buffer `work`. BlockMix should reorder a block's chunks, but here each stays where it
// was. Each BlockMix then doubles the distance from one chunk to the next, modulo CHUNKS - 1.
#include "ends.h"
#include "layout.h"
#include "loads.h"
#include "parts.h"
#include "salsa.h"
#include "threads.h"
#include "transpose.h"

#if KEEP_EVERY != 1
#error "the CPU shape keeps every block, so it needs a KEEP_EVERY of 1"
#endif

#define WIDTH NONCES_PER_THREAD
// A chunk is prefetched this many chunks before its use.
#define AHEAD 2

typedef union {
  word all;
  u32 of[WIDTH];
} Elements;

DEFINE_TRANSPOSE(transpose, word, WIDTH)

// Loads the same chunk of each hash's block.
INLINE Piece load_chunk(GLOBAL unit *const blocks[WIDTH], u64 chunk) {
  Piece x;
  UNROLLED(part, 16 / WIDTH) {
    UNROLLED(h, WIDTH) x.of[part * WIDTH + h] = ((GLOBAL const word *)(blocks[h] + chunk))[part];
    transpose(x.of + part * WIDTH);
  }
  return x;
}

INLINE void store_chunk(GLOBAL unit *const blocks[WIDTH], u64 chunk, Piece x, bool streaming) {
  UNROLLED(part, 16 / WIDTH) transpose(x.of + part * WIDTH);
  UNROLLED(h, WIDTH) {
    UNROLLED(part, 16 / WIDTH) STORE_AS(streaming, x.of[part * WIDTH + h], (GLOBAL word *)(blocks[h] + chunk) + part);
  }
}

INLINE void prefetch_chunk(GLOBAL unit *const blocks[WIDTH], u32 chunk) {
  UNROLLED(h, WIDTH) prefetch_as(LOAD_FLAVOUR, blocks[h] + chunk);
}

// Adds modulo CHUNKS - 1.
INLINE u32 further(u32 place, u32 distance) { return min(place + distance, place + distance - (CHUNKS - 1)); }

// Returns where chunk i lies, given the place of the chunk before it. The last chunk never moves.
INLINE u32 place_of(u32 i, u32 place_before, u32 distance) {
  return i == CHUNKS - 1 ? i : further(place_before, distance);
}

// Loops over a block's chunks in their order. Chunk i lies at `place`.
#define EACH_CHUNK(i, place, distance) \
  NO_UNROLL \
  for (u32 i = 0, place = 0; i < CHUNKS; i++, place = place_of(i, place, distance))

// Runs the steps from first_step to just before end_step of ROMix, on block number `loop` of each of `count` hashes.
// Elements past `count` repeat the last hash, and so write the same words to its memory.
KERNEL void mix_memory(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                       GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                       u64 bytes_each, u32 n, GLOBAL Piece *work, u32 loop, u32 first_step, u32 end_step, u32 count) {
  if (first_step >= end_step || thread_start() >= count) return;
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  // `work` has room for three blocks a thread, as the GPU shapes need.
  GLOBAL Piece *block = work + (u64)thread_in_launch() * 3 * CHUNKS;
  GLOBAL unit *own[WIDTH], *chosen[WIDTH];
  u32 distance = 1, step = first_step;
  EACH(h, WIDTH) own[h] = memory_of(&memory, bytes_each, min(thread_start() + h, count - 1));
  EACH_CHUNK(i, place, distance) block[place] = load_chunk(own, loop * CHUNKS + i);

  // The first n steps write the table.
  for (; step < min(end_step, n); step++, distance = further(distance, distance)) {
    Piece x = block[CHUNKS - 1];
    EACH_CHUNK(i, place, distance) {
      store_chunk(own, (u64)(P + step) * CHUNKS + i, block[place], STREAM);
      block[place] = x = salsa(xor_of(x, block[place]));
    }
  }

  // The other n steps each read a random block of the table.
  for (; step < end_step; step++, distance = further(distance, distance)) {
    const Elements numbers = {block[CHUNKS - 1].of[0] & (n - 1)};
    EACH(h, WIDTH) chosen[h] = own[h] + (u64)(P + numbers.of[h]) * CHUNKS;
    prefetch_chunk(chosen, CHUNKS - 1);
    UNROLLED(i, AHEAD) {
      if (i < CHUNKS - 1) prefetch_chunk(chosen, i);
    }
    Piece x = xor_of(block[CHUNKS - 1], load_chunk(chosen, CHUNKS - 1));
    EACH_CHUNK(i, place, distance) {
      if (i + AHEAD < CHUNKS - 1) prefetch_chunk(chosen, i + AHEAD);
      block[place] = x = salsa(xor_of(xor_of(x, block[place]), load_chunk(chosen, i)));
    }
  }

  EACH_CHUNK(i, place, distance) store_chunk(own, loop * CHUNKS + i, block[place], false);
}
