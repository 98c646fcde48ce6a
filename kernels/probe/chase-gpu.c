// The probe's random reads on a GPU. The threads of a team follow the same chains and share out the pieces of each
// read, so that their requests merge into one.
#include "loads.h"
#include "platform.h"
#include "probe.h"

// Defines a kernel that follows `depth` chains at once. For each chain, each thread writes the last state plus the
// words that it loaded.
//
// A team's threads load different words, yet must agree on the next address. So for a team the host passes a `mask` of
// 0, which the compiler cannot know: the address still waits for the load, and no word has to be exchanged.
//
// This must be a macro. A function would be optimized before its depth was known, and AMD's compiler would then keep
// the arrays on the stack.
#define DEFINE_CHASE(name, depth, flavour) \
  KERNEL void name(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 mask) { \
    const u32 own_chains = THREAD / TEAM * depth, member = THREAD % TEAM; \
    u32 state[depth], sum[depth]; \
    UNROLLED(c, depth) { \
      state[c] = start_of(first_chain + own_chains + c); \
      sum[c] = 0; \
    } \
    ROLLED(step, STEPS) { \
      u32 word[depth] = {0}; \
      UNROLL \
      for (u32 piece = 0; piece < PIECES; piece += TEAM) { \
        UNROLLED(c, depth) word[c] += LOAD_WORD(flavour, piece_at(table, read_for(state[c], reads), piece + member)); \
      } \
      UNROLLED(c, depth) { \
        state[c] = NEXT_STATE(state[c], step, word[c] & mask); \
        sum[c] += word[c] & ~mask; \
      } \
    } \
    UNROLLED(c, depth) out[(own_chains + c) * TEAM + member] = state[c] + sum[c]; \
  }

// The host tries every depth and load flavour, and finds the kernels by their names.
DEFINE_CHASE(chase_1_0, 1, LOAD_READ_ONLY)
DEFINE_CHASE(chase_1_1, 1, LOAD_PAST_L1)
DEFINE_CHASE(chase_1_2, 1, LOAD_PLAIN)
DEFINE_CHASE(chase_2_0, 2, LOAD_READ_ONLY)
DEFINE_CHASE(chase_2_1, 2, LOAD_PAST_L1)
DEFINE_CHASE(chase_2_2, 2, LOAD_PLAIN)
DEFINE_CHASE(chase_4_0, 4, LOAD_READ_ONLY)
DEFINE_CHASE(chase_4_1, 4, LOAD_PAST_L1)
DEFINE_CHASE(chase_4_2, 4, LOAD_PLAIN)
DEFINE_CHASE(chase_8_0, 8, LOAD_READ_ONLY)
DEFINE_CHASE(chase_8_1, 8, LOAD_PAST_L1)
DEFINE_CHASE(chase_8_2, 8, LOAD_PLAIN)
