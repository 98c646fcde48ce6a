// How the dataset's items of 16 words are computed. fill.c stores them, and the shortcuts compute them at each read.
// The host writes MEMORY_HARD and the key into key.h.
#pragma once

#include "chacha.h"
#include "key.h"
#include "platform.h"
#include "vectors.h"

#if MEMORY_HARD

// An item depends on this many lines of the cache table, each chosen by the lines before.
#define ITEM_READS 8

INLINE void set_dataset_state(vector x[16], vector a, vector b, vector c, vector domain) {
  const vector key[8] = {KEY_0, KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7};
  set_state(x, key, a, b, c, domain);
}

// Xors a line into x, and runs a double round. A CPU spreads the prefetches for two other vectors over the round.
INLINE void absorb_lines(vector x[16], GLOBAL const u32 *cache, const vector *line, const vector *upcoming,
                         const vector *next) {
  xor_lines(x, cache, line, upcoming);
  UNROLLED(n, 8) {
    // The same quarter rounds as in double_round.
    quarter_round(x, n % 4, 4 + (n + n / 4) % 4, 8 + (n + n / 4 * 2) % 4, 12 + (n + n / 4 * 3) % 4);
    prefetch_an_eighth(cache, upcoming, next, n);
  }
}

// Starts some vectors of items, and leaves the first line that each reads in `line`.
INLINE void start_items(vector x[][16], vector *line, const vector *item, u32 vectors, GLOBAL const u32 *cache,
                        u32 cache_lines) {
  EACH_OF(v, vectors) {
    set_dataset_state(x[v], item[v], 0u, 0u, DOMAIN_ITEM);
    double_round(x[v]);
    double_round(x[v]);
    line[v] = mulhi(x[v][0], cache_lines);
    if (v + 1 < vectors) request_lines(cache, line + v);
  }
}

// Makes read number r of each item. The vectors take turns, so that one vector's lines arrive while the others compute.
INLINE void advance_items(vector x[][16], vector *line, int r, u32 vectors, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_OF(v, vectors) {
    absorb_lines(x[v], cache, line + v, line + (v == 0 ? vectors - 1 : v - 1), line + (v + 1 == vectors ? 0 : v + 1));
    if (r < ITEM_READS - 1) line[v] = mulhi(x[v][r + 1], cache_lines);
  }
}

INLINE void compute_items(vector x[VECTORS][16], Words item, GLOBAL const u32 *cache, u32 cache_lines) {
  Words line;
  start_items(x, line.of, item.of, VECTORS, cache, cache_lines);
  UNROLL_FOR_REGISTERS
  for (int r = 0; r < ITEM_READS; r++) advance_items(x, line.of, r, VECTORS, cache, cache_lines);
}

#else

// A closed-form dataset has no cache table: each word is a function of its index alone.
INLINE vector avalanche(vector h) {
  h ^= h >> 16;
  h *= 0x85ebca6bu;
  h ^= h >> 13;
  h *= 0xc2b2ae35u;
  return h ^ h >> 16;
}

INLINE vector closed_form_word(vector index) { return avalanche(avalanche(index ^ KEY_0) + KEY_1); }

INLINE void compute_items(vector x[VECTORS][16], Words item, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_VECTOR(v) {
    UNROLLED(i, 16) x[v][i] = closed_form_word(item.of[v] * 16u + i);
  }
}

#endif
