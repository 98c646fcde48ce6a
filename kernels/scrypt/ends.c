// The first and the last kernel of a hash: PBKDF2 with one round.

// The key is kept after a hash's blocks, where it also moves the next hash into other sets of a cache.
INLINE GLOBAL Hmac *key_of(GLOBAL u32 *words, u64 bytes_each) { return (GLOBAL Hmac *)(words + bytes_each / 4 - 32); }

// A thread writes one of the P blocks of a hash.
KERNEL void start_hashes(DATASET_PARAMETERS, u64 bytes_each, u32 n, Header salt, u64 first_nonce, u32 count) {
  const Dataset memory = DATASET_FROM_PARAMETERS;
  const u32 hash = OWN_LANE / P, block = OWN_LANE % P;
  if (hash >= count) return;
  GLOBAL u32 *words = (GLOBAL u32 *)memory_of(&memory, bytes_each, hash);
  const Hmac hmac = keyed_with(first_nonce + hash);
  if (block == 0) *key_of(words, bytes_each) = hmac;
  NO_UNROLL for (u32 chunk = block * CHUNKS; chunk < (block + 1) * CHUNKS; chunk++) {
    u32 x[16] = {0};
    NO_UNROLL for (u32 second = 0; second < 2; second++) {
      u32 w[16] = {0};
      UNROLLED(i, 8) w[i] = BYTES_SWAPPED(salt.word[i]), x[i] = x[8 + i];
      w[8] = 2 * chunk + second + 1;
      finish_hmac(x + 8, hmac, w, 9, 36);
    }
    UNROLLED(place, 16) words[16 * chunk + place] = x[WORD_AT(place)];
  }
}

// A thread hashes the P blocks of one hash.
KERNEL void finish_hashes(GLOBAL u32 *out, DATASET_PARAMETERS, u64 bytes_each, u32 n, u32 first_place, u32 count) {
  const Dataset memory = DATASET_FROM_PARAMETERS;
  if (OWN_LANE >= count) return;
  GLOBAL u32 *words = (GLOBAL u32 *)memory_of(&memory, bytes_each, OWN_LANE);
  Hmac hmac = *key_of(words, bytes_each);
  NO_UNROLL for (u32 chunk = 0; chunk < P * CHUNKS; chunk++) {
    u32 w[16];
    UNROLLED(place, 16) w[WORD_AT(place)] = BYTES_SWAPPED(words[16 * chunk + place]);
    sha256_block(hmac.inner, w);
  }
  u32 digest[8], w[16] = {1};
  finish_hmac(digest, hmac, w, 1, 64 * P * CHUNKS + 4);
  UNROLLED(i, 8) out[(u64)(first_place + OWN_LANE) * 8 + i] = digest[i];
}
