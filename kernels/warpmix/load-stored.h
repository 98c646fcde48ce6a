// The honest load: `table` is the dataset.

INLINE void load(Words *target, const Words *address, GLOBAL const u32 *table, u32 dataset_words, u32 cache_lines) {
  NO_UNROLL EACH_VECTOR(v) {
    target->of[v] ^= read_words(table, mulhi(address->of[v], dataset_words));
    // Each load's target is the next load's address.
    PREFETCH_WORDS(table, mulhi(target->of[v], dataset_words));
  }
}
