// A toy proof of work: 16 dependent reads of a table of 64-bit words. The including file defines u64, FUNCTION and GLOBAL.

// SplitMix64's finalizer.
FUNCTION u64 stir(u64 x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
  x = (x ^ x >> 27) * 0x94d049bb133111ebul;
  return x ^ x >> 31;
}

FUNCTION u64 table_word(unsigned index) { return stir(index + 1ul); }

FUNCTION u64 walk(GLOBAL const u64 *table, unsigned words, u64 header, unsigned nonce) {
  u64 hash = stir(header ^ nonce);
  for (int step = 0; step < 16; step++) hash = stir(hash ^ table[(hash >> 32) * words >> 32]);
  return hash;
}
