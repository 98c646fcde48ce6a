// How a shortcut computes a word for each of its lanes.

#if MEMORY_HARD

// x[index mod 16] by halving. Indexing with a variable would move x from registers to the stack.
INLINE lanes select_word(lanes x[16], lanes index) {
  UNROLL for (int i = 0; i < 8; i++) x[i] = (index & 8u) != 0u ? x[i + 8] : x[i];
  UNROLL for (int i = 0; i < 4; i++) x[i] = (index & 4u) != 0u ? x[i + 4] : x[i];
  UNROLL for (int i = 0; i < 2; i++) x[i] = (index & 2u) != 0u ? x[i + 2] : x[i];
  return (index & 1u) != 0u ? x[1] : x[0];
}

// Inlined at all 16 loads, this takes seconds to compile and outgrows the instruction cache.
NOINLINE Words compute_words(Words index, GLOBAL const u32 *cache, u32 cache_lines) {
  Words item, words;
  lanes x[VECTORS][16];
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
