// PBKDF2's HMAC-SHA-256, with a nonce as the key. SHA-256's words are big-endian.
#pragma once

#include "platform.h"
#include "words.h"

CONSTANT u32 ROUND_CONSTANTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// Compresses one block into the state h. It overwrites the block w with the message schedule.
INLINE void sha256_block(u32 h[8], u32 w[16]) {
  u32 v[8];
  UNROLLED(i, 8) v[i] = h[i];
  NO_UNROLL
  for (u32 first = 0; first < 64; first += 16) {
    UNROLLED(i, 16) {
      const u32 a = v[0], e = v[4];
      const u32 mixed = v[7] + (ROTATE_LEFT(e, 26, 32) ^ ROTATE_LEFT(e, 21, 32) ^ ROTATE_LEFT(e, 7, 32)) +
                        ((e & v[5]) ^ (~e & v[6])) + ROUND_CONSTANTS[first + i] + w[i];
      const u32 next = mixed + (ROTATE_LEFT(a, 30, 32) ^ ROTATE_LEFT(a, 19, 32) ^ ROTATE_LEFT(a, 10, 32)) +
                       ((a & v[1]) | (v[2] & (a | v[1])));
      UNROLLED(k, 7) v[7 - k] = v[6 - k];
      v[0] = next;
      v[4] += mixed;
    }
    if (first >= 48) continue;
    UNROLLED(i, 16) {
      const u32 old = w[(i + 1) % 16], recent = w[(i + 14) % 16];
      w[i] += (ROTATE_LEFT(old, 25, 32) ^ ROTATE_LEFT(old, 14, 32) ^ old >> 3) + w[(i + 9) % 16] +
              (ROTATE_LEFT(recent, 15, 32) ^ ROTATE_LEFT(recent, 13, 32) ^ recent >> 10);
    }
  }
  UNROLLED(i, 8) h[i] += v[i];
}

// The states of the inner and the outer hash after the key.
typedef struct {
  u32 inner[8], outer[8];
} Hmac;

INLINE void absorb_key(u32 h[8], u64 nonce, u32 padding) {
  const u32 iv[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  u32 w[16] = {SWAP_BYTES((u32)nonce), SWAP_BYTES((u32)(nonce >> 32))};
  UNROLLED(i, 8) h[i] = iv[i];
  UNROLLED(i, 16) w[i] ^= padding;
  sha256_block(h, w);
}

INLINE Hmac keyed_with(u64 nonce) {
  Hmac hmac;
  absorb_key(hmac.inner, nonce, 0x36363636u);
  absorb_key(hmac.outer, nonce, 0x5c5c5c5cu);
  return hmac;
}

// Ends a message of `bytes` in all, whose last `words` are in `w` with zeros after them. The digest's words come back
// little-endian, ready to be stored.
INLINE void finish_hmac(u32 digest[8], Hmac hmac, u32 w[16], u32 words, u32 bytes) {
  w[words] = 0x80000000u, w[15] = 8 * (64 + bytes);
  sha256_block(hmac.inner, w);
  UNROLLED(i, 16) w[i] = i < 8 ? hmac.inner[i % 8] : i == 8 ? 0x80000000u : i == 15 ? 8 * (64 + 32) : 0;
  sha256_block(hmac.outer, w);
  UNROLLED(i, 8) digest[i] = SWAP_BYTES(hmac.outer[i]);
}
