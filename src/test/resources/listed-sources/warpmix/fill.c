// Builds the cache and the dataset and checks the dataset, a slice for each launch. `count` is a multiple of 32.

#if MEMORY_HARD

// One lane for each chain of 64 lines.
KERNEL void fill_cache(GLOBAL u32 *cache, u32 first_chain, u32 count) {
  EACH_VECTOR(v) {
    if (LANE_NUMBER(v) >= count) return;
    lanes chain = first_chain + LANE_NUMBER(v) + LANE_OFFSETS;
    lanes line[16];
    UNROLL for (int i = 0; i < 16; i++) line[i] = 0u;
    NO_UNROLL for (u32 step = 0; step < 64; step++) {
      lanes x[16];
      set_dataset_state(x, chain, step, 0u, 0u);
      UNROLL for (int i = 0; i < 16; i++) line[i] ^= x[i];
      core(line, 6);
      write_lines(cache, chain * 64u + step, line);
    }
  }
}

#endif

// One lane for each item of 16 words.
KERNEL void fill_dataset(GLOBAL u32 *dataset, GLOBAL const u32 *cache, u32 cache_lines, u32 first_item, u32 count) {
  Words item;
  lanes x[VECTORS][16];
  EACH_VECTOR(v) item.of[v] = first_item + LANE_NUMBER(v) + LANE_OFFSETS;
  compute_items(x, item, cache, cache_lines);
  EACH_VECTOR(v) if (LANE_NUMBER(v) < count) write_lines(dataset, item.of[v], x[v]);
}

// Recomputes each item and writes a word pair for it: the bits that differ from the stored item, and the item's
// number, which shows the host that none was left out.
KERNEL void check_dataset(GLOBAL u64 *out, GLOBAL const u32 *dataset, GLOBAL const u32 *cache, u32 cache_lines,
                          u32 first_item, u32 count) {
  Words item;
  lanes x[VECTORS][16];
  EACH_VECTOR(v) item.of[v] = first_item + LANE_NUMBER(v) + LANE_OFFSETS;
  compute_items(x, item, cache, cache_lines);
  EACH_VECTOR(v) if (LANE_NUMBER(v) < count) {
    lanes differences = 0u;
    xor_lines(x[v], dataset, &item.of[v], &item.of[(v + 1) % VECTORS]);
    UNROLL for (int i = 0; i < 16; i++) differences |= x[v][i];
    write_hashes(out + LANE_NUMBER(v), differences, item.of[v]);
  }
}
