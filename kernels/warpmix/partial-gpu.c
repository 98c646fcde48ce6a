// warpmix on a GPU, with only the first `stored_words` of the dataset stored.
#include "exchange.h"
#include "loads.h"
#include "program.h"
#include "recompute.h"
#include "steps.h"
#include "vectors.h"

#if NONCES_PER_THREAD != 1
#error "a GPU shape of the partial kernel needs a lanes_per_thread of 1"
#endif

// A plain branch is enough on a GPU. The threads that hit wait for those that miss, but they make no reads meanwhile,
// and reads are what limits the rate.
INLINE u32 word_at(u32 address, GLOBAL const u32 *stored, u32 stored_words, GLOBAL const u32 *cache, u32 dataset_words,
                   u32 cache_lines) {
  const Words index = {{mulhi(address, dataset_words)}};
  u32 word = index.of[0] < stored_words ? LOAD_WORD(LOAD_FLAVOUR, stored + index.of[0]) : 0;
  if (index.of[0] >= stored_words) word = compute_words(index, cache, cache_lines).of[0];
  return word;
}

// These complete the instructions of steps.h.
#define VECTORS_IN_TURNS VECTORS
#define VECTORS_PER_TURN 1
#define BEFORE_INSTRUCTION()
#define XOR_WORDS(d, s) r[d].of[0] ^= word_at(r[s].of[0], stored, stored_words, cache, dataset_words, cache_lines)

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL SUB_GROUPS_OF(32) void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *stored, u32 stored_words,
                                          GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines, Header header,
                                          u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  Words r[8];
  vector x[16];

  start_registers(r, 0, &header, first_nonce);

  NO_UNROLL
  for (int pass = 0; pass < 8; pass++) {
    EACH_TURN { PROGRAM }
  }

  hash_registers(x, r, 0, first_nonce);
  if (nonce_index(0) < count) write_hashes(out + nonce_index(0), x[0], x[1]);
}
