// Ethash on a GPU, with only the first `stored_pages` of the dataset stored.
#include "exchange.h"
#include "mix-gpu.h"
#include "partial-gpu.h"
#include "steps-gpu.h"
#include "team-gpu.h"

// Writes the final hash and the mix digest of `count` nonces.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1,
                                                GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4,
                                                GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7,
                                                u32 part_shift, u32 stored_pages, GLOBAL const unit *cache_rows,
                                                u32 cache_size, u32 cache_reciprocal, u32 page_count,
                                                u32 page_reciprocal, Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  SHARED unit handover[HANDOVER_QUADS];
  SHARED u32 votes[TEAMS];
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Tables tables = {{{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift}, stored_pages, cache};
  const Modulus pages = {page_count, page_reciprocal};
  u32 seed[16], digest[8] = {0};
  compute_seed(seed, &header, first_nonce + thread_in_launch());

  NO_UNROLL
  for (u32 owner = 0; owner < TEAM; owner += PAGES_AT_ONCE) {
    Mix mix[PAGES_AT_ONCE];
    UNROLLED(n, PAGES_AT_ONCE) mix[n] = start_mix(seed, owner + n, exchange);
    u32 reads_done[PAGES_AT_ONCE] = {0};
    Served served;
    do {
      Requests requests = {{0}};
      unit quads[PAGES_AT_ONCE];
      UNROLLED(n, PAGES_AT_ONCE) {
        const u32 page = page_number(mix[n], reads_done[n], pages, exchange);
        add_request(&requests, n, reads_done[n] < READS, page, own_member(), &tables);
      }
      served = serve_requests(quads, &requests, &tables, exchange, handover, votes);
      UNROLLED(n, PAGES_AT_ONCE) {
        if (served.nonces >> n & 1) {
          absorb_page(mix + n, quads[n]);
          reads_done[n]++;
        }
      }
    } while (served.go_on);
    UNROLLED(n, PAGES_AT_ONCE) collect_digest(digest, mix[n], owner + n, exchange);
  }

  finish_hash(out, seed, digest, count);
}
