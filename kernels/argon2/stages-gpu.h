// Argon2's permutation on a GPU, where each thread of a warp holds four words of a block.
//
// The permutation has four stages: the rows, their diagonals, the columns, and their diagonals. In each stage a team of
// four threads takes one row or column. SHUFFLES chooses how the threads trade their words between stages.
#pragma once

#include "exchange.h"
#include "layout.h"
#include "permutation.h"
#include "threads.h"
#include "words.h"

// The values of SHUFFLES. With the middle one, trades within a team are shuffles and the others use shared memory.
#define NEVER 0
#define WITHIN_A_TEAM 1
#define ALWAYS 2

#ifndef SHUFFLES
#define SHUFFLES NEVER
#endif

#if SHUFFLES == ALWAYS && defined(SHAPE_SUB_GROUP)
#error "a sub-group may be narrower than a warp, so this shape needs a SHUFFLES of 0 or 1"
#endif

// The words of a block that one thread holds.
typedef struct {
  u64 word[4];
} Share;

INLINE u32 own_team(void) { return thread_in_group() % WARP / 4; }
INLINE u32 own_member(void) { return thread_in_group() % 4; }

INLINE Share xor_of(Share a, Share b) {
  UNROLLED(k, 4) a.word[k] ^= b.word[k];
  return a;
}

// Returns which of the block's words is word k of this thread's share in that stage.
INLINE u32 word_held(u32 stage, u32 k) {
  const u32 input = 4 * k + (own_member() + stage % 2 * k) % 4;
  const u32 row = stage < 2 ? own_team() : input / 2, column = stage < 2 ? input : 2 * own_team() + input % 2;
  return 16 * row + column;
}

#if SHUFFLES != NEVER

INLINE u64 shuffle_word(u64 mine, u32 member, u32 team) {
  return join_words(shuffle_in_team((u32)mine, member, team), shuffle_in_team((u32)(mine >> 32), member, team));
}

INLINE Share to_diagonals(Share x) {
  UNROLLED(k, 3) x.word[k + 1] = shuffle_word(x.word[k + 1], (own_member() + k + 1) % 4, 4);
  return x;
}

#endif

#if SHUFFLES == ALWAYS

// Returns the thread of the warp that holds that word of the block in that stage. It is the inverse of word_held.
INLINE u32 holder_of(u32 stage, u32 word) {
  const u32 row = word / 16, column = word % 16;
  const u32 team = stage < 2 ? row : column / 2, input = stage < 2 ? column : 2 * row + column % 2;
  return 4 * team + (input - stage % 2 * (input / 4)) % 4;
}

// Moves word k to the place k ^ mask. An index that differs between threads would move the words out of the registers.
INLINE Share reordered(Share x, u32 mask) {
  UNROLLED(bit, 2) {
    const Share old = x;
    UNROLLED(k, 4) x.word[k] = mask >> bit & 1 ? old.word[k ^ 1 << bit] : old.word[k];
  }
  return x;
}

// From diagonals to rows or columns, the warp's quarter q needs word q of a thread in each quarter k, as its own word
// k. So in shuffle i, the quarters q and q ^ i serve each other.
INLINE Share to_next_stage(Share x, u32 stage, IN_SHARED u64 *unused) {
  if (stage % 2 == 0) return to_diagonals(x);
  const u32 quarter = own_team() / 2;
  x = reordered(x, quarter);
  UNROLLED(i, 4) x.word[i] = shuffle_word(x.word[i], holder_of(stage, word_held((stage + 1) % 4, quarter ^ i)), WARP);
  return reordered(x, quarter);
}

#else

INLINE void sync_warp(void) {
#ifdef __CUDACC__
  __syncwarp();
#else
  sync_group();
#endif
}

// Returns where shared memory keeps that word of the block. The xor avoids bank conflicts.
INLINE u32 shared_place(u32 word) { return word ^ (word / 16 * 8 + word / 32 * 4) % 16; }

INLINE Share to_next_stage(Share x, u32 stage, IN_SHARED u64 *block) {
#if SHUFFLES == WITHIN_A_TEAM
  if (stage % 2 == 0) return to_diagonals(x);
#endif
  UNROLLED(k, 4) block[shared_place(word_held(stage, k))] = x.word[k];
  sync_warp();
  UNROLLED(k, 4) x.word[k] = block[shared_place(word_held((stage + 1) % 4, k))];
  return x;
}

#endif

// `block` is the warp's room for one block in shared memory.
INLINE Share permuted(Share x, IN_SHARED u64 *block) {
  UNROLLED(stage, 4) {
    mix_four(x.word, 0, 1, 2, 3);
    x = to_next_stage(x, stage, block);
  }
  return x;
}
