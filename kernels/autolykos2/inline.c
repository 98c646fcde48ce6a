// Autolykos with no table, in every shape: each entry is computed when it is read.
#include "blake2b.h"
#include "cells.h"
#include "entry.h"
#include "messages.h"
#include "numbers.h"
#include "threads.h"

// Writes the hashes of `count` nonces.
LARGE_KERNEL void hash_nonces(GLOBAL uint4 *out, u32 height, u32 entry_count, u32 entry_reciprocal, Header header,
                              u64 first_nonce, u32 count) {
  const Modulus entries = {entry_count, entry_reciprocal};
  NO_UNROLL
  for (u32 first = thread_start(); first < thread_end(count); first += CELL_WIDTH) {
    const cell nonce = first_nonce + first + CELL_ELEMENTS;
    cell m[16], h[8], entry[4], columns[8];
    first_message(m, &header, nonce);
    blake2b(h, DIGEST_BYTES, m, FIRST_BYTES);
    compute_entry(entry, first_index(h, entries), height);
    seed_message(m, entry, &header, nonce);
    blake2b(h, DIGEST_BYTES, m, SEED_BYTES);
    to_seed(h);
    UNROLLED(i, 8) columns[i] = 0;
    ROLLED(k, SUMMED_ENTRIES) {
      compute_entry(entry, index_at(h, 0, entries), height);
      UNROLLED(i, 4) {
        columns[2 * i] += entry[i] & 0xffffffffu;
        columns[2 * i + 1] += entry[i] >> 32;
      }
      rotate_seed(h, 1);
    }
    sum_message(m, columns);
    blake2b(h, DIGEST_BYTES, m, SUM_BYTES);
    write_hashes(out + (u64)first * 2, h);
  }
}
