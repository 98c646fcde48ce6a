// Argon2 on a CPU. A vector holds the same word of WIDTH rows of a block, so the permutation moves no word within it.
//
// Within a lane, each step waits for the one before. So a thread works on up to CHAINS lanes of its hashes in turn, and
// prefetches for one while it computes the next.
#include "ends.h"
#include "layout.h"
#include "loads.h"
#include "parts.h"
#include "permutation.h"
#include "threads.h"
#include "transpose.h"

#define CHAINS 4
// The vectors that hold one word of all 8 rows.
#define VECTORS_PER_WORD (8 / WIDTH)
#define BLOCK_VECTORS (16 * VECTORS_PER_WORD)

DEFINE_TRANSPOSE(transpose, word, WIDTH)

typedef union {
  word of[16][VECTORS_PER_WORD];
  word all[BLOCK_VECTORS];
  u64 words[BLOCK_WORDS];
} Block;

// A lane that is being filled.
typedef struct {
  // The block that was computed last, and the current block of addresses.
  Block last, addresses;
  // The hash's memory, and the two blocks that the next step will read, to be prefetched.
  GLOBAL Block *memory, *reference, *overwritten;
  u32 lane;
} Chain;

// Permutes each row, and turns rows into columns. Meanwhile it prefetches eight cache lines from each of two addresses.
INLINE void permute(Block *out, const Block *in, size_t first, size_t second) {
  UNROLLED(rows, VECTORS_PER_WORD) {
    word v[16];
    UNROLLED(i, 16) v[i] = in->of[i][rows];
    UNROLLED(g, 8) {
      const u32 line = (8 * rows + g) / VECTORS_PER_WORD;
      if (g % VECTORS_PER_WORD == 0) {
        prefetch_address(LOAD_FLAVOUR, first + 64 * line);
        prefetch_address(LOAD_FLAVOUR, second + 64 * line);
      }
      mix_four(v, g % 4, 4 + (g + g / 4) % 4, 8 + (g + g / 4 * 2) % 4, 12 + (g + g / 4 * 3) % 4);
    }
    UNROLLED(odd, 2) {
      UNROLLED(columns, VECTORS_PER_WORD) {
        word square[WIDTH];
        UNROLLED(i, WIDTH) square[i] = v[2 * (columns * WIDTH + i) + odd];
        transpose(square);
        UNROLLED(i, WIDTH) out->of[2 * (rows * WIDTH + i) + odd][columns] = square[i];
      }
    }
  }
}

// Xors a block with its permutation, and meanwhile prefetches the blocks of another chain's next step.
INLINE void compress(Block *block, const Chain *waiting) {
  Block columns, rows;
  permute(&columns, block, (size_t)waiting->reference, (size_t)waiting->overwritten);
  permute(&rows, &columns, (size_t)waiting->reference + sizeof(Block) / 2,
          (size_t)waiting->overwritten + sizeof(Block) / 2);
  UNROLLED(i, BLOCK_VECTORS) block->all[i] ^= rows.all[i];
}

NOINLINE void make_addresses(Chain *chain, Slice slice, u32 step) {
  EACH(i, BLOCK_WORDS) chain->addresses.words[place_of(i)] = address_input(slice, chain->lane, step, i);
  EACH(i, 2) compress(&chain->addresses, chain);
}

// Works out which blocks that step of the chain will read.
INLINE void plan_step(Chain *chain, Slice slice, u32 step, bool is_first) {
  if (is_independent(slice) && (is_first || step % BLOCK_WORDS == 0)) make_addresses(chain, slice, step);
  const u64 random =
      is_independent(slice) ? chain->addresses.words[place_of(step % BLOCK_WORDS)] : chain->last.words[0];
  chain->reference = chain->memory + reference_block(slice, chain->lane, step, random);
  // With STREAM, the first pass stores its blocks past the caches, so they must not be prefetched into them.
  chain->overwritten =
      STREAM && slice.pass == 0 ? chain->reference : chain->memory + block_number(slice, chain->lane, step);
}

// Runs the steps from first_step to just before end_step of slice number `loop`, in every lane of `count` hashes.
KERNEL void mix_memory(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                       GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                       u64 bytes_each, u32 kib, u32 loop, u32 first_step, u32 end_step, u32 count) {
  const u32 first = first_to_compute(loop, first_step);
  if (first >= end_step || thread_start() >= count) return;
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Slice slice = slice_of(kib, loop);
  const u64 own_lanes = (u64)min(count - thread_start(), (u32)NONCES_PER_THREAD) * LANES;

  for (u64 done = 0; done < own_lanes; done += CHAINS) {
    const u32 taken = min(own_lanes - done, (u64)CHAINS);
    Chain chains[CHAINS];
    EACH(c, taken) {
      Chain *chain = chains + c;
      chain->memory = (GLOBAL Block *)memory_of(&memory, bytes_each, thread_start() + (done + c) / LANES);
      chain->reference = chain->overwritten = chain->memory;
      chain->lane = (done + c) % LANES;
      chain->last = chain->memory[block_before(slice, chain->lane, first)];
      plan_step(chain, slice, first, true);
    }

    const Chain *waiting = chains + taken - 1;
    NO_UNROLL
    for (u32 step = first; step < end_step; step++) {
      EACH(c, taken) {
        Chain *chain = chains + c;
        GLOBAL Block *written = chain->memory + block_number(slice, chain->lane, step);
        Block x;
        UNROLLED(i, BLOCK_VECTORS) x.all[i] = chain->last.all[i] ^ chain->reference->all[i];
        compress(&x, waiting);
        if (slice.pass > 0) {
          UNROLLED(i, BLOCK_VECTORS) written->all[i] = x.all[i] ^= written->all[i];
        } else {
          UNROLLED(i, BLOCK_VECTORS) STORE_AS(STREAM, x.all[i], written->all + i);
        }
        UNROLLED(i, BLOCK_VECTORS) chain->last.all[i] = x.all[i];
        if (step + 1 < end_step) plan_step(chain, slice, step + 1, false);
        waiting = chain;
      }
    }
  }
}
