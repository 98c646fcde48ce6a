// The shortcut's load: every word is computed afresh. load-stored.h explains the names.

#define TABLE_PARAMETERS GLOBAL const u32 *cache, u32 dataset_words, u32 cache_lines
#define VECTORS_PER_TURN VECTORS
#define DECLARE_READS
#define REQUEST_FIRST(v, address)
#define PREFETCH_A_FEW()

INLINE void load(Words *target, const Words *address, TABLE_PARAMETERS) {
  Words index;
  EACH_VECTOR(v) index.of[v] = mulhi(address->of[v], dataset_words);
  Words words = compute_words(index, cache, cache_lines);
  EACH_VECTOR(v) target->of[v] ^= words.of[v];
}
#define XOR_WORDS(target, address) load(target, address, cache, dataset_words, cache_lines)
