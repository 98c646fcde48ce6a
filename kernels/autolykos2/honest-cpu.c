// Autolykos on a CPU, with the whole table stored.
//
// BLAKE2b takes about as long as the reads, so the two have to overlap. The kernel is a pipeline, in which each turn of
// the loop works on four cells of nonces. The newest gets its first hash, the next its seed, and the oldest its sum and
// final hash. Between the rounds of those three hashes, the entries of the remaining cell are prefetched.
#include "blake2b.h"
#include "cells.h"
#include "loads.h"
#include "messages.h"
#include "numbers.h"
#include "parts.h"
#include "threads.h"

// How a cell's prefetches are spread over a turn: over the rounds of three hashes, and the rest over the parts of the
// sum.
#define PREFETCHES_PER_ROUND 6
#define PREFETCHES_PER_HASH (PREFETCHES_PER_ROUND * BLAKE2B_ROUNDS)
#define PREFETCHES_PER_PART ((SUMMED_ENTRIES * CELL_WIDTH - 3 * PREFETCHES_PER_HASH) / CELL_WIDTH)

// The addresses of all the entries that a cell's nonces sum.
typedef union {
  cell all[SUMMED_ENTRIES];
  u64 of[SUMMED_ENTRIES * CELL_WIDTH];
} Addresses;

INLINE cell addresses_of(const Dataset *table, cell index) {
  if (__builtin_expect(is_in_one_buffer(table), 1)) return (size_t)table->part[0] + index * DIGEST_BYTES;
  Elements each = {index};
  EACH(n, CELL_WIDTH) each.of[n] = (size_t)item_at(table, each.of[n] / 2) + each.of[n] % 2 * DIGEST_BYTES;
  return each.all;
}

// Loads an entry, with its eight 32-bit words widened so that they can be summed.
INLINE ulong8 words_at(u64 address) { return convert_ulong8(*(GLOBAL const uint8 *)(size_t)address); }

// Without `volatile`, the compiler would load all the addresses first and spill them.
INLINE void hash_and_prefetch(cell h[8], const cell m[16], u32 bytes, volatile const u64 *wanted) {
  cell v[16];
  blake2b_start(h, DIGEST_BYTES);
  blake2b_open(v, h, bytes, true);
  UNROLLED(round, BLAKE2B_ROUNDS) {
    UNROLLED(i, PREFETCHES_PER_ROUND) prefetch_address(LOAD_FLAVOUR, wanted[PREFETCHES_PER_ROUND * round + i]);
    blake2b_round(v, m, round);
  }
  blake2b_close(h, v);
}

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint4 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 entry_count, u32 entry_reciprocal, Header header,
                        u64 first_nonce, u32 count) {
  if (thread_start() >= count) return;
  const Dataset table = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus entries = {entry_count, entry_reciprocal};
  const u32 cells = min(count - thread_start(), (u32)NONCES_PER_THREAD) / CELL_WIDTH;
  const cell first_nonces = first_nonce + thread_start() + CELL_ELEMENTS;
  Elements first_entries[2];
  Addresses summed[4] = {0};

  ROLLED(turn, cells + 3) {
    // In the first turns these numbers wrap around, so that their stages are skipped.
    const u32 seeded = turn - 1, finished = turn - 3;
    const u64 *wanted = summed[(turn - 2) % 4].of;
    cell m[16], h[8], columns[8];

    if (turn < cells) {
      first_message(m, &header, first_nonces + turn * CELL_WIDTH);
      hash_and_prefetch(h, m, FIRST_BYTES, wanted);
      first_entries[turn % 2].all = addresses_of(&table, first_index(h, entries));
      EACH(n, CELL_WIDTH) prefetch_address(LOAD_FLAVOUR, first_entries[turn % 2].of[n]);
    }

    if (seeded < cells) {
      cell entry[4];
      UNROLLED(n, CELL_WIDTH) columns[n] = words_at(first_entries[seeded % 2].of[n]);
      transpose_cells(columns);
      UNROLLED(i, 4) entry[i] = columns[2 * i + 1] << 32 | columns[2 * i];
      seed_message(m, entry, &header, first_nonces + seeded * CELL_WIDTH);
      hash_and_prefetch(h, m, SEED_BYTES, wanted + PREFETCHES_PER_HASH);
      to_seed(h);
      UNROLLED(k, SUMMED_ENTRIES) summed[seeded % 4].all[k] = addresses_of(&table, index_at(h, k, entries));
    }

    if (finished < cells) {
      UNROLLED(n, CELL_WIDTH) columns[n] = 0;
      EACH(part, CELL_WIDTH) {
        UNROLLED(i, PREFETCHES_PER_PART)
          prefetch_address(LOAD_FLAVOUR, wanted[2 * PREFETCHES_PER_HASH + PREFETCHES_PER_PART * part + i]);
        UNROLLED(i, SUMMED_ENTRIES)
          columns[i % CELL_WIDTH] += words_at(summed[finished % 4].of[SUMMED_ENTRIES * part + i]);
      }
      transpose_cells(columns);
      sum_message(m, columns);
      hash_and_prefetch(h, m, SUM_BYTES, wanted + 2 * PREFETCHES_PER_HASH + PREFETCHES_PER_PART * CELL_WIDTH);
      write_hashes(out + (u64)(thread_start() + finished * CELL_WIDTH) * 2, h);
    }
  }
}
