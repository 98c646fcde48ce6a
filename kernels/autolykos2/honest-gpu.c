// Autolykos on a GPU, with the whole table stored. Each thread hashes one nonce, and waits for IN_FLIGHT entries at
// once.
//
// An entry takes two loads of a quad each. With PAIRED, two neighbouring threads load the two quads of one entry
// together, which the memory sees as one request.
#include "blake2b.h"
#include "exchange.h"
#include "loads.h"
#include "messages.h"
#include "numbers.h"
#include "parts.h"
#include "threads.h"

#if SUMMED_ENTRIES % IN_FLIGHT != 0
#error "IN_FLIGHT must divide 32"
#endif

INLINE GLOBAL const unit *entry_at(const Dataset *table, u32 index) {
  return __builtin_expect(is_in_one_buffer(table), 1) ? table->part[0] + (u64)index * 2
                                                      : item_at(table, index / 2) + index % 2 * 2;
}

// Writes the hashes of `count` nonces. Threads past `count` must not leave early, since their neighbours need them.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1,
                                                GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4,
                                                GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7,
                                                u32 part_shift, u32 entry_count, u32 entry_reciprocal, Header header,
                                                u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  const Dataset table = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus entries = {entry_count, entry_reciprocal};
  const u64 nonce = first_nonce + thread_in_launch();
  u64 m[16], h[8], entry[4], columns[8] = {0};

  first_message(m, &header, nonce);
  blake2b(h, DIGEST_BYTES, m, FIRST_BYTES);
  GLOBAL const unit *first = entry_at(&table, (u32)first_index(h, entries));
  UNROLLED(i, 2) {
    const unit quad = READ_ONLY(first + i);
    entry[2 * i] = join_words(quad.x, quad.y);
    entry[2 * i + 1] = join_words(quad.z, quad.w);
  }
  seed_message(m, entry, &header, nonce);
  blake2b(h, DIGEST_BYTES, m, SEED_BYTES);
  to_seed(h);

  // Which thread of its pair this is.
  const u32 side = thread_in_group() % 2;
  NO_UNROLL
  for (u32 k = 0; k < SUMMED_ENTRIES; k += IN_FLIGHT) {
    unit quads[IN_FLIGHT][2];
    UNROLLED(n, IN_FLIGHT) {
      UNROLLED(i, 2) {
        const u32 index = (u32)index_at(h, n, entries);
#if PAIRED
        quads[n][i] = load_quad(entry_at(&table, from_team(index, i, 2, exchange)) + side);
#else
        quads[n][i] = load_quad(entry_at(&table, index) + i);
#endif
      }
    }
    UNROLLED(n, IN_FLIGHT) {
      UNROLLED(i, 2) {
        columns[4 * i] += quads[n][i].x;
        columns[4 * i + 1] += quads[n][i].y;
        columns[4 * i + 2] += quads[n][i].z;
        columns[4 * i + 3] += quads[n][i].w;
      }
    }
    rotate_seed(h, IN_FLIGHT);
  }

#if PAIRED
  // Each thread has summed its side of the entries for both nonces. It trades its neighbour's sums for the rest of its
  // own.
  UNROLLED(i, 4) {
    const u64 given = side ? columns[i] : columns[4 + i];
    const u32 low = from_team((u32)given, 1 - side, 2, exchange);
    const u32 high = from_team((u32)(given >> 32), 1 - side, 2, exchange);
    columns[i] = side ? join_words(low, high) : columns[i];
    columns[4 + i] = side ? columns[4 + i] : join_words(low, high);
  }
#endif
  sum_message(m, columns);
  blake2b(h, DIGEST_BYTES, m, SUM_BYTES);
  if (thread_in_launch() < count) write_hashes(out + (u64)thread_in_launch() * 2, h);
}
