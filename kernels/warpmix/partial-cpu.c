// warpmix on a CPU, with only the first `stored_words` of the dataset stored.
//
// A thread's nonces form two halves. While one half takes its turns, the words that the other half missed are computed,
// a little before each turn, so that nothing waits for the memory. The misses are computed in full vectors, and a few
// that are left over in sets (see rows-cpu.h).
#include "dataset.h"
#include "exchange.h"
#include "key.h"
#include "program.h"
#include "recompute.h"
#include "rows-cpu.h"
#include "steps.h"
#include "vectors.h"

#if NONCES_PER_THREAD % 64 != 0
#error "the CPU shape of the partial kernel needs a lanes_per_thread that is a multiple of 64"
#endif

#define HALF_NONCES (NONCES_PER_THREAD / 2)
#define MOST_SETS 2
#define ONE_BY_ONE _Pragma("clang loop vectorize(disable) interleave(disable) unroll_count(4)")

// The indexes that one half has missed. Once the words have been computed, they replace their indexes.
typedef union {
  vector vectors[HALF_NONCES / WIDTH];
  u32 of[HALF_NONCES];
} MissList;

typedef struct {
  // The lists take turns: one is being filled, one is being computed, and one is being read.
  MissList lists[3];
  // The state of the items that are being computed.
  vector x[HALF_NONCES / WIDTH][16], line[HALF_NONCES / WIDTH];
  Rows rows[MOST_SETS];
  // The address of each nonce's next word, in the stored words or in a list.
  size_t at[NONCES_PER_THREAD];
  // Which list is being filled, and its length.
  u32 filling, misses;
  // How many vectors and sets are being computed, and how many lines each of their items has read.
  u32 vectors, sets, lines_read;
} Reads;

// Does the work on the misses that is due before a turn. `nonce` is where in its half the turn starts. At the start of
// a half, that means finishing the list that is being computed, and starting on the one that has just been filled.
NOINLINE void work_on_misses(PRIVATE Reads *reads, u32 nonce, GLOBAL const u32 *cache, u32 cache_lines) {
  PRIVATE MissList *list = reads->lists + (reads->filling + 2) % 3;
  u32 vectors = reads->vectors, sets = reads->sets;
#if MEMORY_HARD
  const u32 lines_due = nonce == 0 ? ITEM_READS : nonce * ITEM_READS / HALF_NONCES;
  for (u32 r = reads->lines_read; r < lines_due; reads->lines_read = ++r) {
    advance_items(reads->x, reads->line, r, vectors, cache, cache_lines);
    if (vectors > 0) request_lines(cache, reads->line + vectors - 1);
    EACH_OF(set, sets) advance_rows(reads->rows + set, r, cache, cache_lines);
  }
  if (nonce != 0) return;
  EACH_OF(v, vectors) list->vectors[v] = select_word(reads->x[v], list->vectors[v]);
  EACH_OF(n, sets * SET)
    list->of[vectors * WIDTH + n] = word_of(reads->rows + n / SET, n % SET, list->of[vectors * WIDTH + n]);
#else
  if (nonce != 0) return;
  EACH_OF(v, vectors + (sets > 0)) list->vectors[v] = closed_form_word(list->vectors[v]);
#endif

  list = reads->lists + reads->filling;
  vectors = reads->vectors = (reads->misses + WIDTH - 1 - MOST_SETS * SET) / WIDTH;
  sets = reads->sets = (max(reads->misses, vectors * WIDTH) - vectors * WIDTH + SET - 1) / SET;
  for (u32 idle = reads->misses; idle < vectors * WIDTH + sets * SET; idle++) list->of[idle] = 0;
  reads->filling = (reads->filling + 1) % 3;
  reads->misses = reads->lines_read = 0;
#if MEMORY_HARD
  EACH_OF(v, vectors) reads->line[v] = list->vectors[v] >> 4;
  start_items(reads->x, reads->line, reads->line, vectors, cache, cache_lines);
  if (vectors > 0) request_lines(cache, reads->line + vectors - 1);
  EACH_OF(set, sets) start_rows(reads->rows + set, list->of + vectors * WIDTH + set * SET, cache, cache_lines);
#endif
}

// Xors the word that a nonce has asked for into its register, unless the hash is just starting. That register is the
// next load's address, so this returns the index that the nonce reads next.
INLINE u64 next_index(element *target, const size_t *at, bool started, u32 dataset_words) {
  return (u64)(started ? *target ^= *(const element *)*at : *target) * dataset_words >> 32;
}

// Completes a load for the warp that starts at vector `turn`, and asks for the words of its next load.
INLINE void take_turn(vector *target, bool started, u32 turn, PRIVATE Reads *reads, GLOBAL const u32 *stored,
                      u32 stored_words, GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines) {
  work_on_misses(reads, turn * WIDTH % HALF_NONCES, cache, cache_lines);
  element *list = reads->lists[reads->filling].of, *missed = list + reads->misses, *word = (element *)target;
  size_t *at = reads->at + turn * WIDTH;
  // A branch is cheaper than a conditional move only if it is nearly always predicted right, so only if misses are
  // rare.
  if (dataset_words - stored_words < dataset_words / 16) {
    ONE_BY_ONE
    for (u64 n = 0; n < WARP; n++) {
      const u64 index = next_index(word + n, at + n, started, dataset_words);
      if (__builtin_expect(index < stored_words, 1)) {
        at[n] = (size_t)(stored + index);
        prefetch_word(stored + index);
      } else {
        at[n] = (size_t)missed;
        *missed++ = index;
      }
    }
  } else {
    ONE_BY_ONE
    for (u64 n = 0; n < WARP; n++) {
      const u64 index = *missed = next_index(word + n, at + n, started, dataset_words);
      at[n] = __builtin_unpredictable(index < stored_words) ? (size_t)(stored + index) : (size_t)missed;
      prefetch_word((GLOBAL const u32 *)at[n]);
      missed += index >= stored_words;
    }
  }
  reads->misses = missed - list;
}

NOINLINE void load(Words *target, u32 turn, PRIVATE Reads *reads, GLOBAL const u32 *stored, u32 stored_words,
                   GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines) {
  take_turn(target->of + turn, true, turn, reads, stored, stored_words, cache, dataset_words, cache_lines);
}

// These complete the instructions of steps.h.
#define VECTORS_PER_TURN VECTORS_PER_READ
#define BEFORE_INSTRUCTION()
#define XOR_WORDS(d, s) load(&r[d], turn, &reads, stored, stored_words, cache, dataset_words, cache_lines)

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *stored, u32 stored_words, GLOBAL const u32 *cache,
                        u32 dataset_words, u32 cache_lines, Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  Reads reads;
  reads.filling = reads.misses = reads.vectors = reads.sets = reads.lines_read = 0;
  Words r[8];

  EACH_VECTOR(v) {
    start_registers(r, v, &header, first_nonce);
    // Once a whole warp has started, it asks for the words of its first load.
    if ((v + 1) % VECTORS_PER_TURN == 0) {
      const u32 turn = v + 1 - VECTORS_PER_TURN;
      take_turn(&r[FIRST_ADDRESS].of[v] + 1 - VECTORS_PER_TURN, false, turn, &reads, stored, stored_words, cache,
                dataset_words, cache_lines);
    }
  }

  NO_UNROLL
  for (int pass = 0; pass < 8; pass++) {
    EACH_TURN { PROGRAM }
  }

  EACH_VECTOR(v) {
    vector x[16];
    hash_registers(x, r, v, first_nonce);
    if (nonce_index(v) < count) write_hashes(out + nonce_index(v), x[0], x[1]);
  }
}
