// warpmix with no dataset, in every shape: each word is computed when it is read.
#include "exchange.h"
#include "program.h"
#include "recompute.h"
#include "steps.h"
#include "vectors.h"

INLINE void xor_computed_words(Words *target, const Words *address, GLOBAL const u32 *cache, u32 dataset_words,
                               u32 cache_lines) {
  Words index;
  EACH_VECTOR(v) index.of[v] = mulhi(address->of[v], dataset_words);
  const Words words = compute_words(index, cache, cache_lines);
  EACH_VECTOR(v) target->of[v] ^= words.of[v];
}

// These complete the instructions of steps.h.
#define VECTORS_IN_TURNS VECTORS
#define VECTORS_PER_TURN VECTORS
#define BEFORE_INSTRUCTION()
#define XOR_WORDS(d, s) xor_computed_words(&r[d], &r[s], cache, dataset_words, cache_lines)

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL SUB_GROUPS_OF(32) void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines,
                                          Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  Words r[8];

  EACH_VECTOR(v) start_registers(r, v, &header, first_nonce);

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
