// Computes a set of two or four items on a CPU. dataset.h would leave most elements idle for so few, since it gives
// each item one element. Here each item has four: a vector holds one row of ChaCha's 4 by 4 state for each item of the
// set.
#pragma once

#include "chacha.h"
#include "dataset.h"
#include "key.h"
#include "platform.h"
#include "vectors.h"

// The items in a set.
#define SET (WIDTH / 4)

typedef struct {
  union {
    vector all;
    u32 of[SET][4];
  } row[4];
  // The line of the cache table that each item reads next.
  GLOBAL const uint4 *line[SET];
} Rows;

#if MEMORY_HARD

// TURNED rotates each item's four words by a constant. OF_EACH_ITEM makes a vector of the rows ROW(0), ROW(1) and so
// on.
#define FOUR_FROM(first, by) first + by, first + (by + 1) % 4, first + (by + 2) % 4, first + (by + 3) % 4
#if WIDTH == 16
#define TURNED(x, by) \
  __builtin_shufflevector(x, x, FOUR_FROM(0, by), FOUR_FROM(4, by), FOUR_FROM(8, by), FOUR_FROM(12, by))
#define OF_EACH_ITEM(ROW) (vector)(ROW(0), ROW(1), ROW(2), ROW(3))
#else
#define TURNED(x, by) __builtin_shufflevector(x, x, FOUR_FROM(0, by), FOUR_FROM(4, by))
#define OF_EACH_ITEM(ROW) (vector)(ROW(0), ROW(1))
#endif

// Runs the rounds on x and stores it. Then it starts to fetch the lines of read number r.
INLINE void mix_rows(Rows *rows, vector x[4], int double_rounds, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {
  UNROLL
  for (int i = 0; i < double_rounds; i++) {
    // Turning the rows makes the diagonals into columns, and back.
    quarter_round(x, 0, 1, 2, 3);
    x[0] = TURNED(x[0], 3), x[2] = TURNED(x[2], 1), x[3] = TURNED(x[3], 2);
    quarter_round(x, 0, 1, 2, 3);
    x[0] = TURNED(x[0], 1), x[2] = TURNED(x[2], 3), x[3] = TURNED(x[3], 2);
  }
  UNROLLED(i, 4) rows->row[i].all = x[i];
  if (r >= ITEM_READS) return;
  UNROLLED(n, SET) {
    rows->line[n] = (GLOBAL const uint4 *)cache + ((u64)rows->row[r / 4].of[n][r % 4] * cache_lines >> 32) * 4;
    prefetch_word((GLOBAL const u32 *)rows->line[n]);
  }
}

// Starts the items that hold the words with those indexes.
INLINE void start_rows(Rows *rows, const u32 index[SET], GLOBAL const u32 *cache, u32 cache_lines) {
#define CONSTANTS(n) CHACHA_CONSTANTS
#define LOW_KEY(n) KEY_0, KEY_1, KEY_2, KEY_3
#define HIGH_KEY(n) KEY_4, KEY_5, KEY_6, KEY_7
#define COUNTERS(n) index[n] / 16, 0, 0, DOMAIN_ITEM
  vector x[4] = {OF_EACH_ITEM(CONSTANTS), OF_EACH_ITEM(LOW_KEY), OF_EACH_ITEM(HIGH_KEY), OF_EACH_ITEM(COUNTERS)};
  mix_rows(rows, x, 2, 0, cache, cache_lines);
}

// Makes read number r of each item.
INLINE void advance_rows(Rows *rows, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {
#define FROM_LINE(n) rows->line[n][i]
  vector x[4];
  UNROLLED(i, 4) x[i] = rows->row[i].all ^ OF_EACH_ITEM(FROM_LINE);
  mix_rows(rows, x, 1, r + 1, cache, cache_lines);
}

// Returns the word with that index, from the set's finished item n.
INLINE u32 word_of(const Rows *rows, u32 n, u32 index) { return rows->row[index / 4 % 4].of[n][index % 4]; }

#endif
