// How dataset words are computed. fill.c stores them, and the shortcuts compute them when they are read.

#if MEMORY_HARD

INLINE void set_dataset_state(lanes x[16], lanes a, lanes b, lanes c, lanes d) {
  const lanes key[8] = {KEY_0, KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7};
  set_state(x, key, a, b, c, d);
}

INLINE void absorb_lines(lanes x[16], GLOBAL const u32 *cache, const lanes *line, const lanes *upcoming, const lanes *next) {
  xor_lines(x, cache, line, upcoming);
#define PREFETCH_AN_EIGHTH(n) prefetch_an_eighth(cache, upcoming, next, n)
  DOUBLE_ROUND(PREFETCH_AN_EIGHTH);
}

INLINE void start_items(lanes x[][16], lanes *line, const lanes *item, u32 vectors, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_OF(v, vectors) {
    set_dataset_state(x[v], item[v], 0u, 0u, 1u);
    double_round(x[v]);
    double_round(x[v]);
    line[v] = mulhi(x[v][0], cache_lines);
    if (v + 1 < vectors) request_lines(cache, line + v);
  }
}

// Makes read number r of the eight. The vectors take turns, so that one's cache lines arrive while the others compute.
INLINE void advance_items(lanes x[][16], lanes *line, int r, u32 vectors, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_OF(v, vectors) {
    absorb_lines(x[v], cache, line + v, line + (v == 0 ? vectors - 1 : v - 1), line + (v + 1 == vectors ? 0 : v + 1));
    if (r < 7) line[v] = mulhi(x[v][r + 1], cache_lines);
  }
}

INLINE void compute_items(lanes x[VECTORS][16], Words item, GLOBAL const u32 *cache, u32 cache_lines) {
  Words line;
  start_items(x, line.of, item.of, VECTORS, cache, cache_lines);
  UNROLL_FOR_REGISTERS for (int r = 0; r < 8; r++) advance_items(x, line.of, r, VECTORS, cache, cache_lines);
}

#else

INLINE lanes avalanche(lanes h) {
  h ^= h >> 16, h *= 0x85ebca6bu, h ^= h >> 13, h *= 0xc2b2ae35u;
  return h ^ h >> 16;
}

INLINE lanes closed_form_word(lanes index) { return avalanche(avalanche(index ^ KEY_0) + KEY_1); }

INLINE void compute_items(lanes x[VECTORS][16], Words item, GLOBAL const u32 *cache, u32 cache_lines) {
  EACH_VECTOR(v) UNROLL for (u32 i = 0; i < 16; i++) x[v][i] = closed_form_word(item.of[v] * 16u + i);
}

#endif
