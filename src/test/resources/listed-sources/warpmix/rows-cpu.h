// Computes a set of a few items on a CPU. A few would leave most of dataset.h's lanes idle, so here a vector holds one
// of ChaCha's rows for each item of the set.

#ifdef SHAPE_CPU

#define SET (WIDTH / 4)
typedef struct {
  union { lanes all; u32 of[SET][4]; } row[4];
  GLOBAL const uint4 *line[SET];
} Rows;

#if MEMORY_HARD

#define FOUR_FROM(first, by) first + by, first + (by + 1) % 4, first + (by + 2) % 4, first + (by + 3) % 4
#if WIDTH == 16
#define TURNED(x, by) __builtin_shufflevector(x, x, FOUR_FROM(0, by), FOUR_FROM(4, by), FOUR_FROM(8, by), FOUR_FROM(12, by))
#define OF_EACH(ROW) (lanes)(ROW(0), ROW(1), ROW(2), ROW(3))
#else
#define TURNED(x, by) __builtin_shufflevector(x, x, FOUR_FROM(0, by), FOUR_FROM(4, by))
#define OF_EACH(ROW) (lanes)(ROW(0), ROW(1))
#endif

// Stores x after the rounds, and asks for the cache lines of read number r.
INLINE void mix_rows(Rows *rows, lanes x[4], int double_rounds, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {
  UNROLL for (int i = 0; i < double_rounds; i++) {
    QUARTER_ROUND(0, 1, 2, 3), x[0] = TURNED(x[0], 3), x[2] = TURNED(x[2], 1), x[3] = TURNED(x[3], 2);
    QUARTER_ROUND(0, 1, 2, 3), x[0] = TURNED(x[0], 1), x[2] = TURNED(x[2], 3), x[3] = TURNED(x[3], 2);
  }
  UNROLL for (int i = 0; i < 4; i++) rows->row[i].all = x[i];
  if (r < 8) UNROLL for (int n = 0; n < SET; n++) {
    rows->line[n] = (GLOBAL const uint4 *)cache + ((u64)rows->row[r / 4].of[n][r % 4] * cache_lines >> 32) * 4;
    prefetch_word((GLOBAL const u32 *)rows->line[n]);
  }
}

INLINE void start_rows(Rows *rows, const u32 index[SET], GLOBAL const u32 *cache, u32 cache_lines) {
#define CONSTANTS(n) CHACHA_CONSTANTS
#define LOW_KEY(n) KEY_0, KEY_1, KEY_2, KEY_3
#define HIGH_KEY(n) KEY_4, KEY_5, KEY_6, KEY_7
#define COUNTERS(n) index[n] / 16, 0, 0, 1
  lanes x[4] = {OF_EACH(CONSTANTS), OF_EACH(LOW_KEY), OF_EACH(HIGH_KEY), OF_EACH(COUNTERS)};
  mix_rows(rows, x, 2, 0, cache, cache_lines);
}

// Makes read number r of the eight.
INLINE void advance_rows(Rows *rows, u32 r, GLOBAL const u32 *cache, u32 cache_lines) {
#define FROM_LINE(n) rows->line[n][i]
  lanes x[4];
  UNROLL for (int i = 0; i < 4; i++) x[i] = rows->row[i].all ^ OF_EACH(FROM_LINE);
  mix_rows(rows, x, 1, r + 1, cache, cache_lines);
}

INLINE u32 word_of(const Rows *rows, u32 n, u32 index) { return rows->row[index / 4 % 4].of[n][index % 4]; }

#endif
#endif
