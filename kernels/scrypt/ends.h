// The first and the last kernel of a scrypt hash, in every shape. Each is PBKDF2 with one iteration, and mix_memory
// runs between them.
#pragma once

#include "layout.h"
#include "parts.h"
#include "sha256.h"
#include "threads.h"
#include "words.h"

// The HMAC key is kept in the last 128 bytes of a hash's memory. Those bytes also shift the next hash into other sets
// of the device's caches.
INLINE GLOBAL Hmac *key_of(GLOBAL u32 *words, u64 bytes_each) { return (GLOBAL Hmac *)(words + bytes_each / 4 - 32); }

// Each thread writes one of the P blocks of one hash. The password is the nonce.
KERNEL void start_hashes(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                         u64 bytes_each, u32 n, Header salt, u64 first_nonce, u32 count) {
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const u32 hash = thread_in_launch() / P, block = thread_in_launch() % P;
  if (hash >= count) return;
  GLOBAL u32 *words = (GLOBAL u32 *)memory_of(&memory, bytes_each, hash);
  const Hmac hmac = keyed_with(first_nonce + hash);
  if (block == 0) *key_of(words, bytes_each) = hmac;
  NO_UNROLL
  for (u32 chunk = block * CHUNKS; chunk < (block + 1) * CHUNKS; chunk++) {
    // A chunk is two digests, each of the salt and a counter. Each digest arrives in the upper half of x, and the first
    // then moves down.
    u32 x[16] = {0};
    ROLLED(second, 2) {
      u32 w[16] = {0};
      UNROLLED(i, 8) {
        w[i] = SWAP_BYTES(salt.word[i]);
        x[i] = x[8 + i];
      }
      w[8] = 2 * chunk + second + 1;
      finish_hmac(x + 8, hmac, w, 9, 36);
    }
    UNROLLED(place, 16) words[16 * chunk + place] = x[word_at(place)];
  }
}

// Each thread writes the result of one hash: the digest of its P blocks and a counter of 1.
KERNEL void finish_hashes(GLOBAL u32 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                          GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                          GLOBAL unit *part7, u32 part_shift, u64 bytes_each, u32 n, u32 first_place, u32 count) {
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  if (thread_in_launch() >= count) return;
  GLOBAL u32 *words = (GLOBAL u32 *)memory_of(&memory, bytes_each, thread_in_launch());
  Hmac hmac = *key_of(words, bytes_each);
  ROLLED(chunk, P * CHUNKS) {
    u32 w[16];
    UNROLLED(place, 16) w[word_at(place)] = SWAP_BYTES(words[16 * chunk + place]);
    sha256_block(hmac.inner, w);
  }
  u32 digest[8], w[16] = {1};
  finish_hmac(digest, hmac, w, 1, 64 * P * CHUNKS + 4);
  UNROLLED(i, 8) out[(u64)(first_place + thread_in_launch()) * 8 + i] = digest[i];
}
