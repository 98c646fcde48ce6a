// How a shortcut computes one word of the dataset for each of a thread's nonces.
#pragma once

#include "dataset.h"
#include "key.h"
#include "platform.h"
#include "vectors.h"

#if MEMORY_HARD

// Returns x[index % 16], by halving x four times. Indexing with a variable would move x from registers to the stack.
INLINE vector select_word(vector x[16], vector index) {
  UNROLLED(i, 8) x[i] = (index & 8u) != 0u ? x[i + 8] : x[i];
  UNROLLED(i, 4) x[i] = (index & 4u) != 0u ? x[i + 4] : x[i];
  UNROLLED(i, 2) x[i] = (index & 2u) != 0u ? x[i + 2] : x[i];
  return (index & 1u) != 0u ? x[1] : x[0];
}

// Inlined at all 16 loads, this would take seconds to compile and outgrow the instruction cache.
NOINLINE Words compute_words(Words index, GLOBAL const u32 *cache, u32 cache_lines) {
  Words item, words;
  vector x[VECTORS][16];
  EACH_VECTOR(v) item.of[v] = index.of[v] >> 4;
  compute_items(x, item, cache, cache_lines);
  EACH_VECTOR(v) words.of[v] = select_word(x[v], index.of[v]);
  return words;
}

#else

INLINE Words compute_words(Words index, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_VECTOR(v) index.of[v] = closed_form_word(index.of[v]);
  return index;
}

#endif
