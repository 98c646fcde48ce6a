// The steps of a warpmix hash that its programs share: the start, the end, and the instructions that the generated
// program.h is written in.
#pragma once

#include "chacha.h"
#include "platform.h"
#include "vectors.h"

// The 32 bytes that are hashed together with each nonce.
typedef struct {
  u32 word[8];
} Header;

// A vector's nonces share their upper word, because a launch starts at a whole warp.
INLINE void hash_with_nonce(vector x[16], const vector key[8], u64 vector_nonce, u32 domain) {
  set_state(x, key, (u32)vector_nonce + ELEMENT_NUMBERS, (u32)(vector_nonce >> 32), 0u, domain);
  core(x, 4);
}

// Fills the eight registers of vector v from the header and the nonces.
INLINE void start_registers(Words r[8], u32 v, const Header *header, u64 first_nonce) {
  vector key[8], x[16];
  UNROLLED(i, 8) key[i] = header->word[i];
  hash_with_nonce(x, key, first_nonce + nonce_index(v), DOMAIN_START);
  UNROLLED(i, 8) r[i].of[v] = x[i];
}

// Hashes the registers of vector v. The result's lower word is x[0], and its upper word x[1].
INLINE void hash_registers(vector x[16], const Words r[8], u32 v, u64 first_nonce) {
  vector key[8];
  UNROLLED(i, 8) key[i] = r[i].of[v];
  hash_with_nonce(x, key, first_nonce + nonce_index(v), DOMAIN_FINISH);
}

// The instructions are macros so that a new program is quick to compile. They work on the kernel's registers `r`.
//
// A thread's vectors run the program in turns, VECTORS_PER_TURN at a time. A turn lasts from one load to the next, so
// that a CPU's prefetch has the other vectors' turns to arrive in. The kernel runs `EACH_TURN { PROGRAM }`, and each
// LOAD ends one loop over the turns and starts another. The kernel also defines:
//   VECTORS_IN_TURNS       how many of its vectors run the program together
//   XOR_WORDS(d, s)        xors the dataset's words that register s points to into register d
//   BEFORE_INSTRUCTION()   runs before each of the other instructions
// clang-format off
#define EACH_TURN UNROLL_FOR_REGISTERS for (u32 turn = 0; turn < VECTORS_IN_TURNS; turn += VECTORS_PER_TURN)
#define IN_TURN(v) BEFORE_INSTRUCTION(); UNROLL_A_TURN for (u32 done = 0, v = turn; done < VECTORS_PER_TURN; done++, v++)
#define R(n) r[n].of[v]

#define ADD(d, s, imm) IN_TURN(v) R(d) += R(s) + imm;
#define SUB(d, s)      IN_TURN(v) R(d) -= R(s);
#define XROT(d, s, k)  IN_TURN(v) R(d) = rotl(R(d) ^ R(s), (u32)k);
#define MAD(d, s, t)   IN_TURN(v) R(d) += R(s) * R(t);
#define MULHI(d, s, t) IN_TURN(v) R(d) ^= mulhi(R(s), R(t));
#define MUL(d, s)      IN_TURN(v) R(d) *= R(s) | 1u;
#define ROTR(d, s)     IN_TURN(v) R(d) = rotl(R(d), 0u - R(s));
#define SHFL(d, s, k)  IN_TURN(v) R(d) ^= from_nonce_xor(r[s].of, v, k, exchange);
#define LOAD(d, s)     XOR_WORDS(d, s); } EACH_TURN {
// clang-format on
