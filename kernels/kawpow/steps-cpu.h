// The steps of a KawPow hash on a CPU, which its three programs share. Keccak takes sixteen nonces at once, and the
// program takes the sixteen members of one nonce at once.
#pragma once

#include "modulus.h"
#include "operations.h"
#include "program.h"
#include "words.h"

typedef union {
  word all;
  u32 of[16];
} Elements;

// The number of each element of a vector.
#define ELEMENT_NUMBERS ((word)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// The sixteen nonces that a thread works on. word[i].of[n] is word i of nonce n: first eight words of its seed, which
// its final hash replaces at the end, and then eight of its mix digest.
typedef struct {
  Elements word[16];
} Sixteen;

// The nonces share their upper word, because a launch starts at a whole warp.
INLINE void start_sixteen(Sixteen *nonces, const Header *header, u64 first_nonce) {
  word state[25];
  UNROLLED(i, 8) state[i] = header->word[i];
  state[8] = (u32)first_nonce + ELEMENT_NUMBERS;
  state[9] = (u32)(first_nonce >> 32);
  keccak_padded(state, 10);
  UNROLLED(i, 8) nonces->word[i].all = state[i];
}

INLINE void start_registers(word r[REGISTERS], const Sixteen *nonces, u32 n) {
  fill_registers(r, nonces->word[0].of[n], nonces->word[1].of[n], ELEMENT_NUMBERS);
}

// The members take turns to choose the round's page.
INLINE u32 page_number(const word r[REGISTERS], u32 round, Modulus pages) {
  return modulo(r[0][round % MEMBERS], pages);
}

// Reads a word of the small table for each member. GATHER=1 uses the gather instruction where there is one, which is
// fast on some cores and slow on others.
INLINE word gather(GLOBAL const u32 *l1, word index) {
#if GATHER == 1 && defined(__AVX512F__)
  return as_uint16(__builtin_ia32_gathersiv16si((int16)0, (const void *)(size_t)l1, as_int16(index), 0xffff, 4));
#else
  // `volatile` passes the indexes through memory, which is cheaper than extracting each from the vector.
  volatile Elements at;
  word words;
  at.all = index;
  UNROLLED(member, MEMBERS) words[member] = l1[at.of[member]];
  return words;
#endif
}

// Deals a page out to the members: member m takes quad m ^ round, and loaded[k] gets word k of each member's quad.
INLINE void deal_page(word loaded[4], GLOBAL const unit *page, u32 round) {
  word item[4];
  UNROLLED(i, 4) item[i] = page[i ^ (round / 4 % 4)];
  const word even[2] = {(word)(item[0].even, item[1].even), (word)(item[2].even, item[3].even)};
  const word odd[2] = {(word)(item[0].odd, item[1].odd), (word)(item[2].odd, item[3].odd)};
  loaded[0] = (word)(even[0].even, even[1].even);
  loaded[1] = (word)(odd[0].even, odd[1].even);
  loaded[2] = (word)(even[0].odd, even[1].odd);
  loaded[3] = (word)(odd[0].odd, odd[1].odd);
  UNROLLED(k, 4) {
    if (round & 1) loaded[k] = loaded[k].s1032547698badcfe;
    if (round & 2) loaded[k] = loaded[k].s23016745ab89efcd;
  }
}

// Runs one round of the program.
INLINE void run_program(word r[REGISTERS], GLOBAL const u32 *l1, GLOBAL const unit *page, u32 round) {
  word loaded[4];
  deal_page(loaded, page, round);
#define FROM_L1(i) gather(l1, r[i] % L1_WORDS)
#define LOADED(k) loaded[k]
  PROGRAM
}

// Folds the registers into nonce n's mix digest. Word k comes from members k and k + 8.
INLINE void collect_digest(Sixteen *nonces, u32 n, const word r[REGISTERS]) {
  const word summary = fold_registers(r);
  const uint8 digest = FNV1A(FNV1A(FNV_BASIS, summary.lo), summary.hi);
  UNROLLED(k, 8) nonces->word[8 + k].of[n] = digest[k];
}

// Writes the final hash and the mix digest of each nonce.
INLINE void finish_sixteen(GLOBAL u32 *out, Sixteen *nonces) {
  word state[25];
  UNROLLED(i, 16) state[i] = nonces->word[i].all;
  keccak_padded(state, 16);
  UNROLLED(i, 8) nonces->word[i].all = state[i];
  EACH(n, 16) {
    EACH(i, 16) out[16 * n + i] = nonces->word[i].of[n];
  }
}
