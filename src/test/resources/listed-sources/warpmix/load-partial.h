// The shortcut with the dataset's first `stored_words` at hand. load-stored.h explains the names.

#define TABLE_PARAMETERS GLOBAL const u32 *stored, u32 stored_words, GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines
#define TABLE_ARGUMENTS stored, stored_words, cache, dataset_words, cache_lines
#define VECTORS_PER_TURN VECTORS_PER_READ
#define PREFETCH_A_FEW()

#ifdef SHAPE_CPU

#if LANES_PER_THREAD % 64 != 0
#error "the CPU shape of the partial kernel needs a lanes_per_thread that is a multiple of 64"
#endif

// The misses of half the lanes are computed during the other half's turns, so that nothing waits for the memory. They
// go in full vectors, and a few that are left over as rows. The three lists of `missed` take turns to be filled with
// indexes, to be computed, and to be read as words. Each lane reads through `at`, which points there or into the stored words.
#define HALF (LANES_PER_THREAD / 2)
#define MOST_SETS 2
#define ONE_BY_ONE _Pragma("clang loop vectorize(disable) interleave(disable) unroll_count(4)")
typedef union { lanes vector[HALF / WIDTH]; u32 of[HALF]; } Missed;
typedef struct {
  Missed missed[3];
  lanes x[HALF / WIDTH][16], line[HALF / WIDTH];
  Rows rows[MOST_SETS];
  size_t at[LANES_PER_THREAD];
  u32 filling, misses, vectors, sets, reads_made;
} Reads;

// Does the work on the misses that is due before that lane of a half takes its turn.
NOINLINE void work_on_misses(Reads *reads, u32 lane, GLOBAL const u32 *cache, u32 cache_lines) {
  Missed *missed = reads->missed + (reads->filling + 2) % 3;
  u32 vectors = reads->vectors, sets = reads->sets;
#if MEMORY_HARD
  for (u32 made = reads->reads_made; made < (lane == 0 ? 8 : lane * 8 / HALF); reads->reads_made = ++made) {
    advance_items(reads->x, reads->line, made, vectors, cache, cache_lines);
    if (vectors > 0) request_lines(cache, reads->line + vectors - 1);
    EACH_OF(set, sets) advance_rows(reads->rows + set, made, cache, cache_lines);
  }
  if (lane != 0) return;
  EACH_OF(v, vectors) missed->vector[v] = select_word(reads->x[v], missed->vector[v]);
  EACH_OF(n, sets * SET) missed->of[vectors * WIDTH + n] = word_of(reads->rows + n / SET, n % SET, missed->of[vectors * WIDTH + n]);
#else
  if (lane != 0) return;
  EACH_OF(v, vectors + (sets > 0)) missed->vector[v] = closed_form_word(missed->vector[v]);
#endif

  missed = reads->missed + reads->filling;
  vectors = reads->vectors = (reads->misses + WIDTH - 1 - MOST_SETS * SET) / WIDTH;
  sets = reads->sets = (max(reads->misses, vectors * WIDTH) - vectors * WIDTH + SET - 1) / SET;
  for (u32 idle = reads->misses; idle < vectors * WIDTH + sets * SET; idle++) missed->of[idle] = 0;
  reads->filling = (reads->filling + 1) % 3, reads->misses = reads->reads_made = 0;
#if MEMORY_HARD
  EACH_OF(v, vectors) reads->line[v] = missed->vector[v] >> 4;
  start_items(reads->x, reads->line, reads->line, vectors, cache, cache_lines);
  if (vectors > 0) request_lines(cache, reads->line + vectors - 1);
  EACH_OF(set, sets) start_rows(reads->rows + set, missed->of + vectors * WIDTH + set * SET, cache, cache_lines);
#endif
}

// Takes the word that each of a warp's lanes has asked for, unless this is the start, and asks for the next. A load's
// target is the next load's address.
INLINE void take_turn(lanes *target, bool started, u32 turn, Reads *reads, TABLE_PARAMETERS) {
  work_on_misses(reads, turn * WIDTH % HALF, cache, cache_lines);
  lane_word *first = reads->missed[reads->filling].of, *missed = first + reads->misses, *word = (lane_word *)target;
  size_t *at = reads->at + turn * WIDTH;
#define NEXT_INDEX(lane) ((u64)(started ? word[lane] ^= *(const lane_word *)at[lane] : word[lane]) * dataset_words >> 32)
  // A branch is cheaper than a choice only where it is nearly always guessed right.
  if (dataset_words - stored_words < dataset_words / 16) {
    ONE_BY_ONE for (u64 lane = 0; lane < 32; lane++) {
      const u64 index = NEXT_INDEX(lane);
      if (__builtin_expect(index < stored_words, 1)) at[lane] = (size_t)(stored + index), prefetch_word(stored + index);
      else at[lane] = (size_t)missed, *missed++ = index;
    }
  } else {
    ONE_BY_ONE for (u64 lane = 0; lane < 32; lane++) {
      const u64 index = *missed = NEXT_INDEX(lane);
      at[lane] = __builtin_unpredictable(index < stored_words) ? (size_t)(stored + index) : (size_t)missed;
      prefetch_word((GLOBAL const u32 *)at[lane]), missed += index >= stored_words;
    }
  }
  reads->misses = missed - first;
}

NOINLINE void load(Words *target, u32 turn, Reads *reads, TABLE_PARAMETERS) { take_turn(target->of + turn, true, turn, reads, TABLE_ARGUMENTS); }

#define DECLARE_READS Reads reads; reads.filling = reads.misses = reads.vectors = reads.sets = reads.reads_made = 0
#define REQUEST_FIRST(v, address) \
  if (((v) + 1) % VECTORS_PER_READ == 0) take_turn(&(address) + 1 - VECTORS_PER_READ, false, (v) + 1 - VECTORS_PER_READ, &reads, TABLE_ARGUMENTS)
#define XOR_WORDS(target, address) load(target, turn, &reads, TABLE_ARGUMENTS)

#else

#if LANES_PER_THREAD != 1
#error "a GPU shape of the partial kernel needs a lanes_per_thread of 1"
#endif

// A plain branch is enough on a GPU. The lanes that hit wait, but they make no reads, and reads are what limits it.
INLINE void load(Words *target, const Words *address, TABLE_PARAMETERS) {
  const Words index = {{mulhi(address->of[0], dataset_words)}};
  u32 word = index.of[0] < stored_words ? READ_AS(LOAD_FLAVOUR, stored + index.of[0]) : 0;
  if (index.of[0] >= stored_words) word = compute_words(index, cache, cache_lines).of[0];
  target->of[0] ^= word;
}

#define DECLARE_READS
#define REQUEST_FIRST(v, address)
#define XOR_WORDS(target, address) load(target, address, TABLE_ARGUMENTS)

#endif
