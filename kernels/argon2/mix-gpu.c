// Argon2 on a GPU. A warp fills one lane, and each of its threads holds four words of the current block.
#include "ends.h"
#include "layout.h"
#include "parts.h"
#include "stages-gpu.h"
#include "threads.h"
#include "words.h"

#if NONCES_PER_THREAD != 1
#error "a GPU shape needs a lanes_per_thread of 1"
#endif

#define BLOCK_QUADS (BLOCK_WORDS / 2)

// A warp's shared memory. The variant that always shuffles never touches it, so the compiler drops it.
typedef struct {
  u64 block[BLOCK_WORDS], addresses[BLOCK_WORDS], first_word;
} WarpMemory;

// `shares` points to this thread's first quad of block 0. A thread reads only the words that it would write itself, so
// a lane needs no memory fence.
INLINE Share load_share(GLOBAL const unit *shares, u32 block) {
  Share share;
  UNROLLED(i, 2) {
    const unit quad = shares[(u64)block * BLOCK_QUADS + WARP * i];
    share.word[2 * i] = join_words(quad.x, quad.y);
    share.word[2 * i + 1] = join_words(quad.z, quad.w);
  }
  return share;
}

INLINE void store_share(GLOBAL unit *shares, u32 block, Share share) {
  UNROLLED(i, 2) {
    const u64 low = share.word[2 * i], high = share.word[2 * i + 1];
    shares[(u64)block * BLOCK_QUADS + WARP * i] = QUAD((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
  }
}

// Computes the block of addresses that holds the random word of that step.
INLINE Share make_addresses(IN_SHARED WarpMemory *warp, Slice slice, u32 lane, u32 step) {
  Share x;
  UNROLLED(k, 4) x.word[k] = address_input(slice, lane, step, word_held(0, k));
  ROLLED(i, 2) x = xor_of(x, permuted(x, warp->block));
#if SHUFFLES != ALWAYS
  UNROLLED(k, 4) warp->addresses[word_held(0, k)] = x.word[k];
  sync_warp();
#endif
  return x;
}

// Returns that step's random word from the latest block of addresses, to every thread of the warp.
INLINE u64 address_of(u32 step, Share addresses, IN_SHARED WarpMemory *warp) {
#if SHUFFLES == ALWAYS
  return shuffle_word(reordered(addresses, step / 4 % 4).word[0], holder_of(0, step % BLOCK_WORDS), WARP);
#else
  return warp->addresses[step % BLOCK_WORDS];
#endif
}

// Returns the block's first word to every thread of the warp.
INLINE u64 first_word_of(Share x, IN_SHARED WarpMemory *warp) {
#if SHUFFLES == ALWAYS
  return shuffle_word(x.word[0], 0, WARP);
#else
  if (thread_in_group() % WARP == 0) warp->first_word = x.word[0];
  sync_warp();
  return warp->first_word;
#endif
}

// Runs the steps from first_step to just before end_step of slice number `loop`, in every lane of `count` hashes.
// Warps past `count` must not leave early, since a barrier needs them, but they write nothing.
KERNEL SUB_GROUPS_OF(16) void mix_memory(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7,
                                         u32 part_shift, u64 bytes_each, u32 kib, u32 loop, u32 first_step,
                                         u32 end_step, u32 count) {
  SHARED WarpMemory warps[GROUP_SIZE / WARP];
  const u32 first = first_to_compute(loop, first_step);
  if (first >= end_step) return;
  IN_SHARED WarpMemory *warp = warps + thread_in_group() / WARP;
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Slice slice = slice_of(kib, loop);
  const u32 warp_in_launch = GROUP_ID * (GROUP_SIZE / WARP) + thread_in_group() / WARP;
  const u32 hash = warp_in_launch / LANES, lane = warp_in_launch % LANES;
  GLOBAL unit *shares = memory_of(&memory, bytes_each, min(hash, count - 1)) + thread_in_group() % WARP;
  Share x = load_share(shares, block_before(slice, lane, first));

  if (is_independent(slice)) {
    NO_UNROLL
    for (u32 step = first; step < end_step;) {
      const u32 end = min(end_step, (step / BLOCK_WORDS + 1) * BLOCK_WORDS);
      const Share addresses = make_addresses(warp, slice, lane, step);
      Share reference = load_share(shares, reference_block(slice, lane, step, address_of(step, addresses, warp)));
      NO_UNROLL
      for (; step < end; step++) {
        const Share input = xor_of(x, reference);
        Share old = {{0}};
        if (slice.pass > 0) old = load_share(shares, block_number(slice, lane, step));
        // Argon2 never picks the newest block as a reference, so the next step's reference can be loaded before this
        // step's block has been written.
        if (step + 1 < end)
          reference = load_share(shares, reference_block(slice, lane, step + 1, address_of(step + 1, addresses, warp)));
        x = xor_of(xor_of(input, old), permuted(input, warp->block));
        if (hash < count) store_share(shares, block_number(slice, lane, step), x);
      }
    }
  } else {
    NO_UNROLL
    for (u32 step = first; step < end_step; step++) {
      Share old = {{0}};
      if (slice.pass > 0) old = load_share(shares, block_number(slice, lane, step));
      // The first word of the previous block chooses the reference block.
      const Share input = xor_of(x, load_share(shares, reference_block(slice, lane, step, first_word_of(x, warp))));
      x = xor_of(xor_of(input, old), permuted(input, warp->block));
      if (hash < count) store_share(shares, block_number(slice, lane, step), x);
    }
  }
}
