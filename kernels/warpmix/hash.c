// warpmix with the whole dataset stored, in every shape.
#include "exchange.h"
#include "program.h"
#include "steps.h"
#include "stored.h"
#include "vectors.h"

// These complete the instructions of steps.h.
#define VECTORS_IN_TURNS VECTORS
#define VECTORS_PER_TURN VECTORS_PER_READ
#define BEFORE_INSTRUCTION() prefetch_a_few(next_index.of, turn, &prefetched, dataset)
#define XOR_WORDS(d, s) \
  xor_words(r[d].of, r[s].of, next_index.of, turn, prefetched, dataset, dataset_words), prefetched = 0

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL SUB_GROUPS_OF(32) void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *dataset, u32 dataset_words,
                                          u32 cache_lines, Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  Words next_index;
  u32 prefetched = 0;
  Words r[8];

  EACH_VECTOR(v) {
    start_registers(r, v, &header, first_nonce);
    request_words(&next_index.of[v], r[FIRST_ADDRESS].of[v], dataset, dataset_words);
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
