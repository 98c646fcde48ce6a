// The example's second stage in several launches. Joined with gather.c, it would not compile.

#include "common.h"

KERNEL void part(GLOBAL u64 *before, GLOBAL u64 *states, GLOBAL const u32 *scratch, u64 first_nonce, u32 loop) {
  u64 state = loop ? states[THREAD] : first_nonce + THREAD;
  for (int round = 0; round < 16; round++) state = next_state(state, scratch + THREAD * WORDS);
  states[THREAD] = state + before[THREAD];
  before[THREAD] = 1;
}

KERNEL void finish(GLOBAL u64 *out, GLOBAL const u64 *states) { out[5 + THREAD * 625] = states[THREAD]; }
