// The honest load, from the dataset. hash.c uses these names, which the other load-*.h define too.

#define TABLE_PARAMETERS GLOBAL const u32 *dataset, u32 dataset_words, u32 cache_lines
#define VECTORS_PER_TURN VECTORS_PER_READ
// A CPU keeps the indexes of the words that it reads next, and counts those that this turn has prefetched.
#define DECLARE_READS Words requested; u32 prefetched = 0
// Comes once for each vector, before its first load.
#define REQUEST_FIRST(v, address) request_words(&requested.of[v], address, dataset, dataset_words)
// Comes before every other instruction.
#define PREFETCH_A_FEW() prefetch_a_few(requested.of, turn, &prefetched, dataset)
// The load itself, for the vectors whose turn it is.
#define XOR_WORDS(target, address) xor_words((target)->of, (address)->of, requested.of, turn, prefetched, dataset, dataset_words), prefetched = 0
