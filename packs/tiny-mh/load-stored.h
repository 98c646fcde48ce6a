// The honest load: `table` is the dataset.

#define VECTORS_PER_TURN VECTORS_PER_READ
#define REQUEST_WORDS request_words
#define PREFETCH_A_FEW prefetch_a_few

INLINE void load(Words *target, const Words *address, Words *requested, u32 turn, u32 prefetched, GLOBAL const u32 *table,
                 u32 dataset_words, u32 cache_lines) {
  xor_words(target->of, address->of, requested->of, turn, prefetched, table, dataset_words);
}
