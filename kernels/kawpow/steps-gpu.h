// The steps of a KawPow hash on a GPU, which its three programs share. The tables and the teams are as in Ethash.
#pragma once

#include "exchange.h"
#include "modulus.h"
#include "operations.h"
#include "program.h"
#include "team-gpu.h"
#include "threads.h"
#include "words.h"

// Copies the small table into shared memory, and leaves the nonce's seed in the first eight words of `state`.
INLINE void start_hash(u32 state[25], IN_SHARED u32 *l1, GLOBAL const u32 *stored_l1, const Header *header, u64 nonce) {
  for (u32 i = LOCAL_ID; i < L1_WORDS; i += GROUP_SIZE) l1[i] = stored_l1[i];
  UNROLLED(i, 8) state[i] = header->word[i];
  state[8] = (u32)nonce;
  state[9] = (u32)(nonce >> 32);
  keccak_padded(state, 10);
  sync_group();
}

// Every thread passes its own state, and the team takes the seed of `owner`.
INLINE void start_registers(u32 r[REGISTERS], const u32 state[25], u32 owner, Exchange exchange) {
  const u32 seed_low = from_member(state[0], owner, exchange), seed_high = from_member(state[1], owner, exchange);
  fill_registers(r, seed_low, seed_high, own_member());
}

// The members take turns to choose the round's page.
INLINE u32 page_number(const u32 r[REGISTERS], u32 round, Modulus pages, Exchange exchange) {
  return modulo(from_member(r[0], round % TEAM, exchange), pages);
}

// Returns which quad of the round's page this thread takes.
INLINE u32 own_quad(u32 round) { return (own_member() ^ round) % TEAM; }

// Keeps NVIDIA's assembler from moving instructions across this point. `never` is false, but the compiler must not
// know.
INLINE void fence(bool never) {
#ifdef __CUDACC__
  if (never) __threadfence_block();
#endif
}

// Runs one round of the program, whose last four steps take the loaded quad. A fence stands just before those steps.
INLINE void run_program(u32 r[REGISTERS], IN_SHARED const u32 *l1, unit quad, bool never){
#define FROM_L1(i) l1[r[i] % L1_WORDS]
#define LOADED(k) (k == 0 ? (fence(never), quad.x) : k == 1 ? quad.y : k == 2 ? quad.z : quad.w)
    PROGRAM}

// Folds the team's registers into the mix digest, which only `owner` keeps. Word k comes from members k and k + 8.
INLINE void collect_digest(u32 digest[8], const u32 r[REGISTERS], u32 owner, Exchange exchange) {
  const u32 summary = fold_registers(r);
  const u32 folded = FNV1A(FNV1A(FNV_BASIS, summary), from_member(summary, own_member() | 8, exchange));
  hand_digest_to_owner(digest, folded, owner, exchange);
}

// Writes the final hash and the mix digest of this thread's nonce, unless the thread is past `count`.
INLINE void finish_hash(GLOBAL unit *out, u32 state[25], const u32 digest[8], u32 count) {
  UNROLLED(i, 8) state[8 + i] = digest[i];
  keccak_padded(state, 16);
  if (thread_in_launch() < count) write_hash_and_digest(out + (u64)thread_in_launch() * 4, state, digest);
}
