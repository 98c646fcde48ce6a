// Computes a set of four items on a CPU. dataset.h would leave most elements idle for so few, since it gives each item
// one element. Here each item has four: a vector holds one row of ChaCha's 4 by 4 state for each item of the set.
#pragma once

#include "chacha.h"
#include "dataset.h"
#include "key.h"
#include "platform.h"
#include "vectors.h"

#if WIDTH != 16
#error "the CPU shape of the partial kernel needs VECTOR_LANES=16"
#endif

// The items in a set.
#define SET 4

typedef struct {
  union {
    vector all;
    u32 of[SET][4];
  } row[4];
  // The line of the cache table that each item reads next.
  GLOBAL const vector *line[SET];
} Rows;

#if MEMORY_HARD

// TURNED rotates each item's four words by a constant. QUARTERS takes the quarters a and b of x, and c and d of y.
#define FOUR_FROM(first, by) first + by, first + (by + 1) % 4, first + (by + 2) % 4, first + (by + 3) % 4
#define TURNED(x, by) \
  __builtin_shufflevector(x, x, FOUR_FROM(0, by), FOUR_FROM(4, by), FOUR_FROM(8, by), FOUR_FROM(12, by))
#define QUARTERS(x, a, b, y, c, d) \
  __builtin_shufflevector(x, y, FOUR_FROM(4 * a, 0), FOUR_FROM(4 * b, 0), FOUR_FROM(16 + 4 * c, 0), \
                          FOUR_FROM(16 + 4 * d, 0))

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
    rows->line[n] = (GLOBAL const vector *)cache + ((u64)rows->row[r / 4].of[n][r % 4] * cache_lines >> 32);
    prefetch_word((GLOBAL const u32 *)rows->line[n]);
  }
}

// Starts the items that hold the words with those indexes.
INLINE void start_rows(Rows *rows, const u32 index[SET], GLOBAL const u32 *cache, u32 cache_lines) {
#define FOR_ALL_ITEMS(...) (vector)(__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)
#define COUNTERS(n) index[n] / 16, 0, 0, DOMAIN_ITEM
  vector x[4] = {FOR_ALL_ITEMS(CHACHA_CONSTANTS), FOR_ALL_ITEMS(KEY_0, KEY_1, KEY_2, KEY_3),
                 FOR_ALL_ITEMS(KEY_4, KEY_5, KEY_6, KEY_7),
                 (vector)(COUNTERS(0), COUNTERS(1), COUNTERS(2), COUNTERS(3))};
  mix_rows(rows, x, 2, 0, cache, cache_lines);
}

// Makes read number r of each item.
INLINE void advance_rows(Rows *rows, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {
  // Each line has the four rows of one item, so the lines are transposed, two rows at a time.
  vector x[4];
  UNROLLED(i, 4) x[i] = *rows->line[i];
  const vector upper[2] = {QUARTERS(x[0], 0, 1, x[1], 0, 1), QUARTERS(x[2], 0, 1, x[3], 0, 1)};
  const vector lower[2] = {QUARTERS(x[0], 2, 3, x[1], 2, 3), QUARTERS(x[2], 2, 3, x[3], 2, 3)};
  x[0] = rows->row[0].all ^ QUARTERS(upper[0], 0, 2, upper[1], 0, 2);
  x[1] = rows->row[1].all ^ QUARTERS(upper[0], 1, 3, upper[1], 1, 3);
  x[2] = rows->row[2].all ^ QUARTERS(lower[0], 0, 2, lower[1], 0, 2);
  x[3] = rows->row[3].all ^ QUARTERS(lower[0], 1, 3, lower[1], 1, 3);
  mix_rows(rows, x, 1, r + 1, cache, cache_lines);
}

// Returns the word with that index, from the set's finished item n.
INLINE u32 word_of(const Rows *rows, u32 n, u32 index) { return rows->row[index / 4 % 4].of[n][index % 4]; }

#else

// A closed-form dataset needs no reads, so the first row takes the words themselves at once.
INLINE void start_rows(Rows *rows, const u32 index[SET], GLOBAL const u32 *cache, u32 cache_lines) {
  rows->row[0].all = closed_form_word(vload4(0, index).s0123012301230123);
}

INLINE void advance_rows(Rows *rows, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {}

INLINE u32 word_of(const Rows *rows, u32 n, u32 index) { return rows->row[0].of[0][n]; }

#endif
