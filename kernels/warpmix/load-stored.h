// The honest load: `table` is the dataset.

INLINE void load(Words *target, const Words *address, GLOBAL const u32 *table, u32 dataset_words, u32 cache_lines) {
  xor_words(target->of, address->of, table, dataset_words);
}
