// Ethash on a GPU, with the whole dataset stored.
#include "exchange.h"
#include "mix-gpu.h"
#include "steps-gpu.h"
#include "stored-gpu.h"
#include "team-gpu.h"

#if IN_FLIGHT > 4
#define HASH_KERNEL LARGE_KERNEL
#else
#define HASH_KERNEL KERNEL
#endif

// Writes the final hash and the mix digest of `count` nonces.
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
  for (u32 owner = 0; owner < TEAM; owner += IN_FLIGHT) {
    Mix mix[IN_FLIGHT];
    UNROLLED(n, IN_FLIGHT) mix[n] = start_mix(seed, owner + n, exchange);
    // Unrolling four reads makes it a constant which word of the quad chooses the page.
    ROLLED(four, READS / 4) {
      UNROLLED(i, 4) {
        unit quads[IN_FLIGHT];
        u32 numbers[IN_FLIGHT];
        UNROLLED(n, IN_FLIGHT) numbers[n] = page_number(mix[n], four << 2 | i, pages, exchange);
        load_quads(quads, &dataset, numbers, own_member());
        UNROLLED(n, IN_FLIGHT) absorb_page(mix + n, quads[n]);
      }
    }
    UNROLLED(n, IN_FLIGHT) collect_digest(digest, mix[n], owner + n, exchange);
  }

  finish_hash(out, seed, digest, count);
}
