// warpmix on a CPU, with only the first `stored_words` of the dataset stored.
//
// A word that is not stored is a miss, and computing it takes eight reads in a row. To wait for none of them, a thread
// runs eight crews of nonces, which take their turns one after another. A crew's misses are computed a read at a time
// during the turns of the seven other crews. The more misses there are, the fewer warps a crew needs to keep the memory
// busy. The thread then hashes its nonces a part at a time, so that the L1 cache holds what is in use.
#include "dataset.h"
#include "exchange.h"
#include "key.h"
#include "program.h"
#include "rows-cpu.h"
#include "steps.h"
#include "vectors.h"

#define CREWS 8
#define LARGEST_CREW (NONCES_PER_THREAD / CREWS)
// A crew is as large as it can be while it reads no more than this many lines for one load.
#define MOST_LINES_OF_A_CREW 280
// A warp's stored words are prefetched one turn after its own, and read this many turns after its own. Left until its
// next turn, they would have been pushed out of the L1 cache.
#define TURNS_TO_ARRIVE 4

#if LARGEST_CREW < WARP || (LARGEST_CREW & LARGEST_CREW - 1) != 0
#error "the CPU shape of the partial kernel needs a lanes_per_thread of 256, 512 or 1024"
#endif

// The misses of one crew at one load: which nonces wait, for which words, and how far those have been computed.
typedef struct {
  u32 count;
  u32 nonce[LARGEST_CREW], index[LARGEST_CREW + SET];
  Rows rows[LARGEST_CREW / SET];
} Misses;

typedef struct {
  GLOBAL const u32 *stored, *cache;
  u32 stored_words, dataset_words, cache_lines;
  // A crew has 2 to the power of this many warps.
  u32 crew_shift;
  // The index that each nonce reads next, until the word itself replaces it.
  Words word;
  // The indexes of the latest warps, with 0 in place of each miss.
  vector stored_index[2 * TURNS_TO_ARRIVE][VECTORS_PER_READ];
  Misses of_crew[CREWS];
} Reads;

INLINE u32 sets_of(PRIVATE const Misses *misses) { return (misses->count + SET - 1) / SET; }

INLINE void start_misses(PRIVATE Reads *reads, PRIVATE Misses *misses) {
  vstore4(0u, 0, misses->index + misses->count);
  EACH_OF(set, sets_of(misses))
    start_rows(misses->rows + set, misses->index + set * SET, reads->cache, reads->cache_lines);
}

// Makes the next read for the misses of another crew. While one crew takes its turn, this runs for eight slots. The
// first seven go to the other crews, from the longest waiting on, and the last again to the longest waiting. That
// spaces each crew's eight reads evenly over its wait, and ends them just before its next turn.
INLINE void advance_misses(PRIVATE Reads *reads, u32 crew_in_turn, u32 slot) {
  const u32 r = (6 - slot) % 8, turns_waited = min(r + 1, 7u);
  PRIVATE Misses *misses = reads->of_crew + (crew_in_turn - turns_waited) % CREWS;
  EACH_OF(set, sets_of(misses)) advance_rows(misses->rows + set, r, reads->cache, reads->cache_lines);
}

INLINE void finish_misses(PRIVATE Reads *reads, PRIVATE Misses *misses) {
  EACH(n, misses->count) {
    ((element *)reads->word.of)[misses->nonce[n]] = word_of(misses->rows + n / SET, n % SET, misses->index[n]);
  }
  misses->count = 0;
}

INLINE u32 or_of_elements(vector x) {
  const uint4 four = x.lo.lo | x.lo.hi | x.hi.lo | x.hi.hi;
  return four.x | four.y | four.z | four.w;
}

// Xors a warp's words into `target`. That register is the next load's address, so this also works out the next indexes.
// Returns a bit for each nonce whose next word is a miss.
INLINE u32 take_words(PRIVATE Reads *reads, u32 warp, vector *target) {
  vector missed = 0u;
  UNROLLED(i, VECTORS_PER_READ) {
    vector *word = reads->word.of + warp * VECTORS_PER_READ + i;
    target[i] ^= *word;
    const vector index = *word = mulhi(target[i], reads->dataset_words);
    reads->stored_index[warp % (2 * TURNS_TO_ARRIVE)][i] = index < reads->stored_words ? index : 0u;
    missed |= index < reads->stored_words ? 0u : (vector)(1u << i * WIDTH) << ELEMENT_NUMBERS;
  }
  return or_of_elements(missed);
}

// Prefetches the stored words of the previous warp, and reads those of an earlier one.
INLINE void read_stored_words(PRIVATE Reads *reads, u32 warp) {
  const vector *coming = reads->stored_index[(warp - 1) % (2 * TURNS_TO_ARRIVE)];
  const vector *arrived = reads->stored_index[(warp - TURNS_TO_ARRIVE) % (2 * TURNS_TO_ARRIVE)];
  const u32 earlier_warp = (warp - TURNS_TO_ARRIVE) & (CREWS << reads->crew_shift) - 1;
  // `volatile` keeps the compiler from collecting the words in a vector, which is slower.
  volatile element *word = (element *)(reads->word.of + earlier_warp * VECTORS_PER_READ);
  GLOBAL const u32 *stored = reads->stored;
  UNROLLED(n, WARP) {
    prefetch_word(stored + element_of(coming, n));
    word[n] = stored[element_of(arrived, n)];
  }
}

// Completes a load for one warp, and asks for the words of its next load.
NOINLINE void take_turn(PRIVATE Reads *reads, u32 warp, vector *target) {
  const u32 shift = reads->crew_shift, crew = warp >> shift, place_in_crew = warp - (crew << shift);
  PRIVATE Misses *own = reads->of_crew + crew;
  if (place_in_crew == 0) finish_misses(reads, own);

  u32 missed = take_words(reads, warp, target), count = own->count;
  read_stored_words(reads, warp);
  for (; missed != 0; missed &= missed - 1, count++) {
    const u32 nonce = own->nonce[count] = warp * WARP + __builtin_ctz(missed);
    own->index[count] = ((element *)reads->word.of)[nonce];
  }
  own->count = count;

  if (place_in_crew + 1 == 1 << shift) start_misses(reads, own);
  ROLLED(slot, 8 >> shift) advance_misses(reads, crew, (8 * place_in_crew >> shift) + slot);
}

INLINE u32 crew_shift_for(u32 stored_words, u32 dataset_words) {
  const u32 lines_of_a_warp = WARP + (u64)WARP * 7 * (dataset_words - stored_words) / dataset_words;
  u32 shift = 0;
  while (2 * lines_of_a_warp << shift <= MOST_LINES_OF_A_CREW && 2 * WARP << shift <= LARGEST_CREW) shift++;
  return shift;
}

// These complete the instructions of steps.h.
#define VECTORS_IN_TURNS (CREWS * VECTORS_PER_READ << crew_shift)
#define VECTORS_PER_TURN VECTORS_PER_READ
#define BEFORE_INSTRUCTION()
#define XOR_WORDS(d, s) take_turn(&reads, turn / VECTORS_PER_TURN, r[d].of + turn)

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *stored, u32 stored_words, GLOBAL const u32 *cache,
                        u32 dataset_words, u32 cache_lines, Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  const u32 crew_shift = crew_shift_for(stored_words, dataset_words);
  Reads reads;
  reads.stored = stored, reads.stored_words = stored_words, reads.dataset_words = dataset_words;
  reads.cache = cache, reads.cache_lines = cache_lines, reads.crew_shift = crew_shift;
  Words r[8];

  NO_UNROLL
  for (u32 hashed = 0; thread_start() + hashed < thread_end(count); hashed += VECTORS_IN_TURNS * WIDTH) {
    UNROLLED(crew, CREWS) reads.of_crew[crew].count = 0;
    UNROLLED(warp, 2 * TURNS_TO_ARRIVE) {
      UNROLLED(i, VECTORS_PER_READ) reads.stored_index[warp][i] = 0u;
    }
    // A first turn with words of zero changes no register, and asks for the words of the first load.
    EACH_TURN {
      IN_TURN(v) {
        reads.word.of[v] = 0u;
        start_registers(r, v, &header, first_nonce + hashed);
      }
      XOR_WORDS(FIRST_ADDRESS, FIRST_ADDRESS);
    }

    NO_UNROLL
    for (int pass = 0; pass < 8; pass++) {
      EACH_TURN { PROGRAM }
    }

    EACH_OF(v, VECTORS_IN_TURNS) {
      vector x[16];
      hash_registers(x, r, v, first_nonce + hashed);
      if (hashed + nonce_index(v) < count) write_hashes(out + hashed + nonce_index(v), x[0], x[1]);
    }
  }
}
