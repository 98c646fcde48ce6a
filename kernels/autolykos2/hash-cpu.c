// Autolykos on a CPU. BLAKE2b takes about as long as the reads, so they have to overlap: each turn of the loop works on
// four cells of nonces that are at different stages, and prefetches for one of them between the rounds of the others.

#ifdef SHAPE_CPU

#define PER_ROUND 6
#define PER_DIGEST (PER_ROUND * BLAKE2B_ROUNDS)
#define PER_SUM ((32 * CELL_LANES - 3 * PER_DIGEST) / CELL_LANES)

typedef union { cell all[32]; u64 of[32 * CELL_LANES]; } Addresses;

INLINE cell addresses_of(const Dataset *table, cell index) {
  if (__builtin_expect(IS_IN_ONE_BUFFER(table), 1)) return (size_t)table->part[0] + index * 32;
  Lanes lanes = {index};
  EACH(n, CELL_LANES) lanes.of[n] = (size_t)item_at(table, lanes.of[n] / 2) + lanes.of[n] % 2 * 32;
  return lanes.all;
}

INLINE ulong8 words_at(u64 address) { return convert_ulong8(*(GLOBAL const uint8 *)(size_t)address); }

// Without `volatile`, the compiler would load all the addresses first and spill them.
INLINE void digest_and_prefetch(cell h[8], const cell m[16], u32 bytes, volatile const u64 *wanted) {
  cell v[16];
  blake2b_start(h, 32);
  blake2b_open(v, h, bytes, true);
  UNROLLED(round, BLAKE2B_ROUNDS) {
    UNROLLED(i, PER_ROUND) PREFETCH_AS(LOAD_FLAVOUR, wanted[PER_ROUND * round + i]);
    blake2b_round(v, m, round);
  }
  blake2b_close(h, v);
}

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint4 *out, DATASET_PARAMETERS, u32 entry_count, u32 entry_reciprocal, Header header, u64 first_nonce, u32 count) {
  if (FIRST_LANE >= count) return;
  const Dataset table = DATASET_FROM_PARAMETERS;
  const Modulus entries = {entry_count, entry_reciprocal};
  const u32 cells = min(count - FIRST_LANE, (u32)LANES_PER_THREAD) / CELL_LANES;
  const cell first_nonces = first_nonce + FIRST_LANE + LANE_NUMBERS;
  Lanes first[2];
  Addresses summed[4] = {0};

  // A stage whose cell would be before the first has a number that wraps, and is skipped too.
  NO_UNROLL for (u32 turn = 0; turn < cells + 3; turn++) {
    const u32 seeded = turn - 1, finished = turn - 3;
    const u64 *wanted = summed[(turn - 2) % 4].of;
    cell m[16], h[8], columns[8];

    if (turn < cells) {
      first_message(m, &header, first_nonces + turn * CELL_LANES);
      digest_and_prefetch(h, m, FIRST_BYTES, wanted);
      first[turn % 2].all = addresses_of(&table, first_index(h, entries));
      EACH(n, CELL_LANES) PREFETCH_AS(LOAD_FLAVOUR, first[turn % 2].of[n]);
    }

    if (seeded < cells) {
      cell entry[4];
      UNROLLED(n, CELL_LANES) columns[n] = words_at(first[seeded % 2].of[n]);
      transpose_cells(columns);
      UNROLLED(i, 4) entry[i] = columns[2 * i + 1] << 32 | columns[2 * i];
      seed_message(m, entry, &header, first_nonces + seeded * CELL_LANES);
      digest_and_prefetch(h, m, SEED_BYTES, wanted + PER_DIGEST);
      to_seed(h);
      UNROLLED(k, 32) summed[seeded % 4].all[k] = addresses_of(&table, index_at(h, k, entries));
    }

    if (finished < cells) {
      UNROLLED(n, CELL_LANES) columns[n] = 0;
      EACH(part, CELL_LANES) {
        UNROLLED(i, PER_SUM) PREFETCH_AS(LOAD_FLAVOUR, wanted[2 * PER_DIGEST + PER_SUM * part + i]);
        UNROLLED(i, 32) columns[i % CELL_LANES] += words_at(summed[finished % 4].of[32 * part + i]);
      }
      transpose_cells(columns);
      sum_message(m, columns);
      digest_and_prefetch(h, m, SUM_BYTES, wanted + 2 * PER_DIGEST + PER_SUM * CELL_LANES);
      write_hashes(out + (u64)(FIRST_LANE + finished * CELL_LANES) * 2, h);
    }
  }
}

#endif
