// Autolykos with only the first `stored_entries` of the table stored, in every shape.
//
// A miss costs 65 blocks of BLAKE2b. So that no thread or element is idle meanwhile, a group queues its misses, and
// shares them out evenly. Whichever thread computes an entry adds it to the sum of the nonce that wanted it.
#include "blake2b.h"
#include "cells.h"
#include "entry.h"
#include "loads.h"
#include "messages.h"
#include "numbers.h"
#include "parts.h"
#include "threads.h"

#if defined(SHAPE_CPU) && GROUP_SIZE != 1
#error "the CPU shape of the partial kernel needs a group_size of 1"
#endif

#define CELLS_PER_THREAD (NONCES_PER_THREAD / CELL_WIDTH)
#define NONCES_PER_GROUP (GROUP_SIZE * NONCES_PER_THREAD)

// A nonce's sum is kept as 16 sums of 16-bit digits. Their 32-bit words cannot overflow, so atomic additions suffice.
#define DIGITS 16

// Returns the number within the group of element n of this thread's cell c.
INLINE u32 own_nonce(u32 c, u32 n) { return (LOCAL_ID * CELLS_PER_THREAD + c) * CELL_WIDTH + n; }

// Returns where `sums` keeps one digit of a nonce's sum. On a GPU, neighbouring threads use neighbouring words.
INLINE u32 place_of(u32 nonce, u32 digit) {
#ifdef SHAPE_CPU
  return nonce * DIGITS + digit;
#else
  return digit * NONCES_PER_GROUP + nonce;
#endif
}

// Returns an entry's digit, given its word number digit / 4.
INLINE u32 digit_of(u64 word, u32 digit) { return (u32)(word >> digit % 4 * 16) & 0xffffu; }

// Adds to a word that the whole group may change, and returns its old value.
INLINE u32 add_to(IN_SHARED u32 *total, u32 value) {
#ifdef SHAPE_CPU
  return (*total += value) - value;
#else
  return ATOMIC_ADD(total, value);
#endif
}

INLINE GLOBAL const u64 *stored_entry(const Dataset *table, u32 index) {
  return (GLOBAL const u64 *)item_at(table, index / 2) + index % 2 * 4;
}

// Returns the sums of this thread's cell c as the columns that sum_message takes, and clears them.
INLINE void take_sums(cell columns[8], IN_SHARED u32 *sums, u32 c) {
  UNROLLED(i, 8) {
    Elements column;
    EACH(n, CELL_WIDTH) {
      const u32 low = place_of(own_nonce(c, n), 2 * i), high = place_of(own_nonce(c, n), 2 * i + 1);
      column.of[n] = sums[low] + ((u64)sums[high] << 16);
      sums[low] = sums[high] = 0;
    }
    columns[i] = column.all;
  }
}

// Writes the hashes of `count` nonces. Threads past `count` must not leave early, since their group needs them.
LARGE_KERNEL void hash_nonces(GLOBAL uint4 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                              GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                              GLOBAL unit *part7, u32 part_shift, u32 stored_entries, u32 height, u32 entry_count,
                              u32 entry_reciprocal, Header header, u64 first_nonce, u32 count) {
  // The queue of misses has `queued` places, each with the entry's index and the nonce that wants it.
  SHARED u32 sums[DIGITS * NONCES_PER_GROUP], missed_index[2 * NONCES_PER_GROUP], missed_by[2 * NONCES_PER_GROUP],
      queued;
  const Dataset table = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus entries = {entry_count, entry_reciprocal};
  const u32 first = (GROUP_ID * GROUP_SIZE + LOCAL_ID) * NONCES_PER_THREAD;
  cell seeds[CELLS_PER_THREAD][4], m[16], h[8];
  // The entry that each nonce reads next.
  Elements index[CELLS_PER_THREAD];

  if (LOCAL_ID == 0) queued = 0;
  ROLLED(c, CELLS_PER_THREAD) {
    first_message(m, &header, first_nonce + first + c * CELL_WIDTH + CELL_ELEMENTS);
    blake2b(h, DIGEST_BYTES, m, FIRST_BYTES);
    index[c].all = first_index(h, entries);
    EACH(n, CELL_WIDTH) {
      UNROLLED(i, DIGITS) sums[place_of(own_nonce(c, n), i)] = 0;
    }
  }

  // Read 0 gets the entry from which the seed is made, as a sum of one entry. Reads 1 to 32 make the real sum.
  NO_UNROLL
  for (u32 read = 0; read <= SUMMED_ENTRIES; read++) {
    // Adds the entries that are stored, and queues the others.
    sync_group();
#ifdef SHAPE_CPU
    ROLLED(c, CELLS_PER_THREAD) {
      EACH(n, CELL_WIDTH) {
        if (index[c].of[n] < stored_entries) prefetch_as(PREFETCH_TO_L2, stored_entry(&table, index[c].of[n]));
      }
    }
#endif
    ROLLED(c, CELLS_PER_THREAD) {
      EACH(n, CELL_WIDTH) {
        if (first + c * CELL_WIDTH >= count) continue;
        const u32 wanted = (u32)index[c].of[n];
        if (wanted < stored_entries) {
          u64 words[4];
          UNROLLED(i, 4) words[i] = READ_ONLY(stored_entry(&table, wanted) + i);
          UNROLLED(i, DIGITS) sums[place_of(own_nonce(c, n), i)] += digit_of(words[i / 4], i);
        } else {
          const u32 place = add_to(&queued, 1u);
          missed_index[place] = wanted;
          missed_by[place] = own_nonce(c, n);
        }
      }
    }

    // Computes the queued entries. Any that are too few to keep the whole group busy wait, unless a sum is needed now.
    sync_group();
    const u32 all = queued, left = read % SUMMED_ENTRIES == 0 ? 0 : all % (GROUP_SIZE * CELL_WIDTH);
    NO_UNROLL
    for (u32 place = left + LOCAL_ID * CELL_WIDTH; place < all; place += GROUP_SIZE * CELL_WIDTH) {
      Elements wanted, words[4];
      cell entry[4];
      EACH(n, CELL_WIDTH) wanted.of[n] = missed_index[min(place + n, all - 1)];
      compute_entry(entry, wanted.all, height);
      UNROLLED(i, 4) words[i].all = entry[i];
      EACH(n, CELL_WIDTH) {
        if (place + n >= all) continue;
        UNROLLED(i, DIGITS) add_to(&sums[place_of(missed_by[place + n], i)], digit_of(words[i / 4].of[n], i));
      }
    }
    sync_group();
    if (LOCAL_ID == 0) queued = left;

    // Hashes a finished sum into the seed or the final hash, and chooses the next entries.
    ROLLED(c, CELLS_PER_THREAD) {
      if (read % SUMMED_ENTRIES == 0) {
        cell columns[8];
        take_sums(columns, sums, c);
        if (read == 0) {
          cell entry[4];
          UNROLLED(i, 4) entry[i] = columns[2 * i + 1] << 32 | columns[2 * i];
          seed_message(m, entry, &header, first_nonce + first + c * CELL_WIDTH + CELL_ELEMENTS);
        } else {
          sum_message(m, columns);
        }
        blake2b(h, DIGEST_BYTES, m, read == 0 ? SEED_BYTES : SUM_BYTES);
        UNROLLED(i, 4) seeds[c][i] = swapped(h[i]);
        if (read == SUMMED_ENTRIES && first + c * CELL_WIDTH < count)
          write_hashes(out + (u64)(first + c * CELL_WIDTH) * 2, h);
      }
      index[c].all = index_at(seeds[c], 0, entries);
      rotate_seed(seeds[c], 1);
    }
  }
}
