// The shortcut with the table's first `stored_entries` at hand, for every shape. A miss costs 65 blocks of BLAKE2b, so a
// group queues its misses, and any of its lanes computes any of them.

#define CELLS (LANES_PER_THREAD / CELL_LANES)
#define NONCES (GROUP_SIZE * LANES_PER_THREAD)
#define EACH_OWN_CELL(c) NO_UNROLL for (u32 c = 0; c < CELLS; c++)
#define OWN_NONCE(c, n) ((LOCAL_ID * CELLS + (c)) * CELL_LANES + (n))

// A nonce's sum is kept in columns of 16 bits, which no atomic addition of 32 bits can overflow.
#ifdef SHAPE_CPU
#if GROUP_SIZE != 1
#error "the CPU shape of the partial kernel needs a group_size of 1"
#endif
#define SHARED
#define SYNC()
#define SUM(nonce, column) sums[(nonce) * 16 + (column)]
#define ADD_TO(total, value) ((*(total) += (value)) - (value))
#else
#define SUM(nonce, column) sums[(column) * NONCES + (nonce)]
#ifdef __CUDACC__
#define ADD_TO atomicAdd
#else
#define ADD_TO atomic_add
#endif
#endif
#define COLUMN(words, column) ((u32)((words) >> (column) % 4 * 16) & 0xffffu)

INLINE GLOBAL const u64 *words_of(const Dataset *table, u32 index) { return (GLOBAL const u64 *)item_at(table, index / 2) + index % 2 * 4; }

// Writes the hashes of `count` nonces. Threads past `count` stay, since their group needs them.
LARGE_KERNEL void hash_nonces(GLOBAL uint4 *out, DATASET_PARAMETERS, u32 stored_entries, u32 height, u32 entry_count, u32 entry_reciprocal, Header header,
                              u64 first_nonce, u32 count) {
  SHARED u32 sums[16 * NONCES], missed_index[2 * NONCES], missed_by[2 * NONCES], queued;
  const Dataset table = DATASET_FROM_PARAMETERS;
  const Modulus entries = {entry_count, entry_reciprocal};
  const u32 own = (GROUP_ID * GROUP_SIZE + LOCAL_ID) * LANES_PER_THREAD;
  cell seeds[CELLS][4], m[16], h[8];
  Lanes index[CELLS];

  if (LOCAL_ID == 0) queued = 0;
  EACH_OWN_CELL(c) {
    first_message(m, &header, first_nonce + own + c * CELL_LANES + LANE_NUMBERS);
    blake2b(h, 32, m, FIRST_BYTES);
    index[c].all = first_index(h, entries);
    EACH(n, CELL_LANES) UNROLLED(i, 16) SUM(OWN_NONCE(c, n), i) = 0;
  }

  // Read 0 is a sum of its own, from which the seed of the other 32 follows.
  NO_UNROLL for (u32 read = 0; read <= 32; read++) {
    SYNC();
#ifdef SHAPE_CPU
    EACH_OWN_CELL(c) EACH(n, CELL_LANES) if (index[c].of[n] < stored_entries) PREFETCH_AS(0, words_of(&table, index[c].of[n]));
#endif
    EACH_OWN_CELL(c) EACH(n, CELL_LANES) if (own + c * CELL_LANES < count) {
      const u32 wanted = (u32)index[c].of[n];
      if (wanted < stored_entries) {
        u64 words[4];
        UNROLLED(i, 4) words[i] = READ_ONLY(words_of(&table, wanted) + i);
        UNROLLED(i, 16) SUM(OWN_NONCE(c, n), i) += COLUMN(words[i / 4], i);
      } else {
        const u32 place = ADD_TO(&queued, 1u);
        missed_index[place] = wanted, missed_by[place] = OWN_NONCE(c, n);
      }
    }

    // Misses that would leave lanes idle wait for more, unless the sum is needed now.
    SYNC();
    const u32 all = queued, left = read % 32 == 0 ? 0 : all % (GROUP_SIZE * CELL_LANES);
    NO_UNROLL for (u32 place = left + LOCAL_ID * CELL_LANES; place < all; place += GROUP_SIZE * CELL_LANES) {
      Lanes wanted, words[4];
      cell entry[4];
      EACH(n, CELL_LANES) wanted.of[n] = missed_index[min(place + n, all - 1)];
      compute_entry(entry, wanted.all, height);
      UNROLLED(i, 4) words[i].all = entry[i];
      EACH(n, CELL_LANES) if (place + n < all) UNROLLED(i, 16) (void)ADD_TO(&SUM(missed_by[place + n], i), COLUMN(words[i / 4].of[n], i));
    }
    SYNC();
    if (LOCAL_ID == 0) queued = left;

    EACH_OWN_CELL(c) {
      if (read % 32 == 0) {
        cell columns[8];
        UNROLLED(i, 8) {
          Lanes column;
          EACH(n, CELL_LANES) {
            column.of[n] = SUM(OWN_NONCE(c, n), 2 * i) + ((u64)SUM(OWN_NONCE(c, n), 2 * i + 1) << 16);
            SUM(OWN_NONCE(c, n), 2 * i) = SUM(OWN_NONCE(c, n), 2 * i + 1) = 0;
          }
          columns[i] = column.all;
        }
        if (read == 0) {
          cell entry[4];
          UNROLLED(i, 4) entry[i] = columns[2 * i + 1] << 32 | columns[2 * i];
          seed_message(m, entry, &header, first_nonce + own + c * CELL_LANES + LANE_NUMBERS);
        } else {
          sum_message(m, columns);
        }
        blake2b(h, 32, m, read == 0 ? SEED_BYTES : SUM_BYTES);
        UNROLLED(i, 4) seeds[c][i] = swapped(h[i]);
        if (read == 32 && own + c * CELL_LANES < count) write_hashes(out + (u64)(own + c * CELL_LANES) * 2, h);
      }
      index[c].all = index_at(seeds[c], 0, entries);
      advance(seeds[c], 1);
    }
  }
}
