// Random reads on a GPU. A TEAM of neighbouring threads follows the same chains and shares out the pieces, so that
// their requests merge. Each thread writes, for each of its chains, where it ended plus the words that it loaded.

#define EACH_CHAIN(depth) UNROLL for (u32 c = 0; c < depth; c++)

// A team's threads load different words, yet must agree on the next address. The host therefore gives a team a `mask`
// of 0, which the compiler cannot know: the address still waits for the load, and no word has to be exchanged.
#define CHASE(depth, flavour) \
  KERNEL void chase_##depth##_##flavour(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 mask) { \
    const u32 mine = THREAD / TEAM * depth, member = THREAD % TEAM; \
    u32 at[depth], sum[depth]; \
    EACH_CHAIN(depth) at[c] = start_of(first_chain + mine + c), sum[c] = 0; \
    NO_UNROLL for (u32 step = 0; step < STEPS; step++) { \
      u32 word[depth] = {0}; \
      UNROLL for (u32 piece = 0; piece < PIECES; piece += TEAM) \
        EACH_CHAIN(depth) word[c] += READ_AS(flavour, PIECE_AT(READ_FOR(at[c]), piece + member)); \
      EACH_CHAIN(depth) at[c] = NEXT(at[c], word[c] & mask), sum[c] += word[c] & ~mask; \
    } \
    EACH_CHAIN(depth) out[(mine + c) * TEAM + member] = at[c] + sum[c]; \
  }
#define EVERY_FLAVOUR(depth) CHASE(depth, 0) CHASE(depth, 1) CHASE(depth, 2)

EVERY_FLAVOUR(1) EVERY_FLAVOUR(2) EVERY_FLAVOUR(4) EVERY_FLAVOUR(8)
