// A toy hash in two stages. reference.py computes the same.

#include "common.h"

// A launch is rounded up to whole groups, so the threads past `count` must do nothing.
KERNEL void build_table(GLOBAL u32 *table, u32 first, u32 count) {
  if (THREAD < count) table[first + THREAD] = scramble(first + THREAD + 1);
}

// Each of a nonce's threads copies one word of the table to its scratchpad.
KERNEL void gather(GLOBAL u32 *scratch, GLOBAL const u32 *table, u32 table_words, Header header, u64 first_nonce) {
  scratch[THREAD] = table[place_of(header, first_nonce + THREAD / WORDS, THREAD % WORDS, table_words)];
}

// One thread walks each scratchpad.
KERNEL void walk(GLOBAL u64 *digests, GLOBAL const u32 *scratch, u64 first_nonce) {
  u64 state = first_nonce + THREAD;
  for (int round = 0; round < ROUNDS; round++) state = next_state(state, scratch + (u64)THREAD * WORDS);
  digests[THREAD] = state;
}
