// Builds the cache table and the dataset, and checks the dataset, in every shape. A launch covers `count` chains or
// items, which is a multiple of 32. They are laid out on the threads as the nonces of a hash kernel are.
#include "chacha.h"
#include "dataset.h"
#include "key.h"
#include "platform.h"
#include "vectors.h"

#if MEMORY_HARD

// The cache table is made of chains, in which each line is computed from the one before.
#define CHAIN_LINES 64u

KERNEL void fill_cache(GLOBAL u32 *cache, u32 first_chain, u32 count) {
  EACH_VECTOR(v) {
    if (nonce_index(v) >= count) return;
    const vector chain = first_chain + nonce_index(v) + ELEMENT_NUMBERS;
    vector line[16];
    UNROLLED(i, 16) line[i] = 0u;
    ROLLED(step, CHAIN_LINES) {
      vector x[16];
      set_dataset_state(x, chain, step, 0u, DOMAIN_CACHE);
      UNROLLED(i, 16) line[i] ^= x[i];
      core(line, 6);
      write_lines(cache, chain * CHAIN_LINES + step, line);
    }
  }
}

#endif

KERNEL void fill_dataset(GLOBAL u32 *dataset, GLOBAL const u32 *cache, u32 cache_lines, u32 first_item, u32 count) {
  Words item;
  vector x[VECTORS][16];
  EACH_VECTOR(v) item.of[v] = first_item + nonce_index(v) + ELEMENT_NUMBERS;
  compute_items(x, item, cache, cache_lines);
  EACH_VECTOR(v) {
    if (nonce_index(v) < count) write_lines(dataset, item.of[v], x[v]);
  }
}

// Recomputes each item and writes two words for it. The lower has the bits that differ from the stored item. The upper
// is the item's number, which shows the host that no item was left out.
KERNEL void check_dataset(GLOBAL u64 *out, GLOBAL const u32 *dataset, GLOBAL const u32 *cache, u32 cache_lines,
                          u32 first_item, u32 count) {
  Words item;
  vector x[VECTORS][16];
  EACH_VECTOR(v) item.of[v] = first_item + nonce_index(v) + ELEMENT_NUMBERS;
  compute_items(x, item, cache, cache_lines);
  EACH_VECTOR(v) {
    if (nonce_index(v) < count) {
      vector differences = 0u;
      xor_lines(x[v], dataset, &item.of[v], &item.of[(v + 1) % VECTORS]);
      UNROLLED(i, 16) differences |= x[v][i];
      write_hashes(out + nonce_index(v), differences, item.of[v]);
    }
  }
}
