// Ethash on a GPU, with the whole dataset stored.
#include "exchange.h"
#include "mix-gpu.h"
#include "steps-gpu.h"
#include "stored-gpu.h"
#include "team-gpu.h"

// More than four mixes in flight need more registers than the assembler would otherwise use.
#if IN_FLIGHT > 4
#define HASH_KERNEL LARGE_KERNEL
#else
#define HASH_KERNEL KERNEL
#endif

// Writes the final hash and the mix digest of `count` nonces. team-gpu.h explains how the threads cooperate, and
// parts.h explains part0 to part7.
HASH_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1,
                                               GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4,
                                               GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7,
                                               u32 part_shift, u32 page_count, u32 page_reciprocal, Header header,
                                               u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus pages = {page_count, page_reciprocal};
  u32 seed[16], digest[8] = {0};
  compute_seed(seed, &header, first_nonce + thread_in_launch());

  NO_UNROLL
  for (u32 first_owner = 0; first_owner < TEAM; first_owner += IN_FLIGHT) {
    Mix mix[IN_FLIGHT];
    UNROLLED(n, IN_FLIGHT) mix[n] = start_mix(seed, first_owner + n, exchange);
    // The reads are unrolled by four, so that the word of the quad that chooses each page is known at compile time.
    ROLLED(block, READS / 4) {
      UNROLLED(i, 4) {
        unit quads[IN_FLIGHT];
        u32 page_numbers[IN_FLIGHT];
        UNROLLED(n, IN_FLIGHT) page_numbers[n] = page_number(mix[n], block << 2 | i, pages, exchange);
        load_quads(quads, &dataset, page_numbers, own_member());
        UNROLLED(n, IN_FLIGHT) absorb_page(mix + n, quads[n]);
      }
    }
    UNROLLED(n, IN_FLIGHT) collect_digest(digest, mix[n], first_owner + n, exchange);
  }

  finish_hash(out, seed, digest, count);
}
