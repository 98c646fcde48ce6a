// The probe measures the memory's limits: its latency, its streaming bandwidth and its rate of random reads. This file
// has the kernels for every device. chase-gpu.c and chase-cpu.c add the random reads.
//
// A chain is a series of reads in which each word that is read decides the next address. The host defines:
//   STEPS        the reads of one chain
//   READ_WORDS   the size of one read
//   PIECES       the loads that make up one read; taking one word of each piece makes the memory deliver all of it
//   TEAM         the threads that share out the pieces of a read
//   CHUNK_WORDS  what one group fills or streams
// and the kind of device: SHAPE_CPU, SHAPE_NVIDIA, SHAPE_AMD or none.
#pragma once

#include "platform.h"

#define THREAD (GROUP_ID * GROUP_SIZE + LOCAL_ID)

// Returns the first state of a chain, by scrambling its number.
INLINE u32 start_of(u32 chain) {
  chain ^= chain >> 16;
  chain *= 0x85ebca6bu;
  chain ^= chain >> 13;
  chain *= 0xc2b2ae35u;
  return chain ^ chain >> 16;
}

// Returns a chain's state after it has read a word. It is a macro because a CPU also applies it to vectors.
// The multiplication keeps the addresses scattered even in a table of zeros, and a factor of 9 costs one instruction.
// Without the step's number, a chain that met another's path would follow it, through lines that are still cached.
#define NEXT_STATE(state, step, word) ((state) * 9u + (step) + (word))

// Returns which of the table's `reads` a chain in that state makes.
INLINE u64 read_for(u32 state, u32 reads) { return (u64)state * reads >> 32; }

INLINE GLOBAL const u32 *piece_at(GLOBAL const u32 *table, u64 read, u32 piece) {
  return table + read * READ_WORDS + piece * (READ_WORDS / PIECES);
}

// The widest load of a thread.
#ifdef SHAPE_CPU
typedef uint16 wide;
INLINE u32 sum_of(wide x) {
  const uint4 y = x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi;
  return y.x + y.y + y.z + y.w;
}
#else
typedef uint4 wide;
INLINE u32 sum_of(wide x) { return x.x + x.y + x.z + x.w; }
#endif

// Fills the probe's own table with words that the host can work out, and so check.
KERNEL void fill_table(GLOBAL u32 *out, GLOBAL u32 *table) {
  for (u32 i = LOCAL_ID; i < CHUNK_WORDS; i += GROUP_SIZE) {
    table[GROUP_ID * CHUNK_WORDS + i] = start_of(GROUP_ID * CHUNK_WORDS + i);
  }
}

// Follows one chain on an idle device, so that each read takes its whole latency. chase-gpu.c explains the mask.
KERNEL void chase_alone(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 chain, u32 mask, u32 steps) {
  if (THREAD >= TEAM) return;
  u32 state = start_of(chain), sum = 0;
  ROLLED(step, steps) {
    u32 word = 0;
    UNROLL
    for (u32 piece = 0; piece < PIECES; piece += TEAM) {
      word += *piece_at(table, read_for(state, reads), piece + THREAD);
    }
    state = NEXT_STATE(state, step, word & mask);
    sum += word & ~mask;
  }
  out[THREAD] = state + sum;
}

// Each group reads one chunk, with neighbouring threads on neighbouring words. Each thread writes the sum of its words.
KERNEL void stream(GLOBAL u32 *out, GLOBAL const u32 *table, u32 chunks, u32 first_chunk) {
  GLOBAL const wide *chunk = (GLOBAL const wide *)(table + (u64)((first_chunk + GROUP_ID) % chunks) * CHUNK_WORDS);
  u32 sum = 0;
#ifdef SHAPE_CPU
  wide sums = 0u;
  for (u32 i = LOCAL_ID; i < CHUNK_WORDS / 16; i += GROUP_SIZE) sums += chunk[i];
  sum = sum_of(sums);
#else
#pragma unroll 8
  for (u32 i = 0; i < CHUNK_WORDS / 4 / GROUP_SIZE; i++) sum += sum_of(READ_ONLY(chunk + i * GROUP_SIZE + LOCAL_ID));
#endif
  out[THREAD] = sum;
}
