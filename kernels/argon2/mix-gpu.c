// Argon2's steps on a GPU. A warp takes one lane, and each of its threads holds four words of the block: the inputs of
// one G. Rows become columns through shared memory. With SHUFFLES, the diagonals do not need it.

#ifndef SHAPE_CPU

#if LANES_PER_THREAD != 1
#error "a GPU shape needs a lanes_per_thread of 1"
#endif

#ifdef __CUDACC__
#define SYNC_WARP() __syncwarp()
// The compiler would multiply the upper halves too, though they are zero.
INLINE u64 wide_product(u32 a, u32 b) {
  u64 product;
  ASM("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}
#define PRODUCT wide_product
#else
#define SYNC_WARP() SYNC()
#define PRODUCT(a, b) ((u64)(u32)(a) * (u32)(b))
#endif

#define TEAM_OF_FOUR (THREAD_IN_GROUP % 32 / 4)
#define MEMBER (THREAD_IN_GROUP % 4)

typedef struct { u64 word[4]; } Share;
typedef struct { u64 block[BLOCK_WORDS], addresses[BLOCK_WORDS], first_word; } WarpMemory;

INLINE Share xor_of(Share a, Share b) {
  EACH(k, 4) a.word[k] ^= b.word[k];
  return a;
}

// A thread reads only the words that it would write itself, so a lane needs no fence.
INLINE Share load_share(GLOBAL const unit *shares, u32 block) {
  Share share;
  EACH(i, 2) {
    const unit quad = shares[(u64)block * 64 + 32 * i];
    share.word[2 * i] = (u64)quad.y << 32 | quad.x, share.word[2 * i + 1] = (u64)quad.w << 32 | quad.z;
  }
  return share;
}

INLINE void store_share(GLOBAL unit *shares, u32 block, Share share) {
  EACH(i, 2) {
    const u64 low = share.word[2 * i], high = share.word[2 * i + 1];
    shares[(u64)block * 64 + 32 * i] = QUAD((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
  }
}

// Where shared memory has input k of this thread's G. The stages are the rows, their diagonals, the columns and theirs.
// The xor spreads the words of every stage over all the banks.
INLINE u32 shared_place(u32 stage, u32 k) {
  const u32 input = 4 * k + (MEMBER + stage % 2 * k) % 4;
  const u32 row = stage < 2 ? TEAM_OF_FOUR : input / 2, column = stage < 2 ? input : 2 * TEAM_OF_FOUR + input % 2;
  return 16 * row + (column ^ ((row * 8 + row / 2 * 4) % 16));
}

INLINE Share permuted(Share x, IN_SHARED u64 *block) {
  EACH(stage, 4) {
    MIX(x.word[0], x.word[1], x.word[2], x.word[3]);
#if SHUFFLES
    if (stage % 2 == 0) {
      UNROLL for (u32 k = 1; k < 4; k++) {
        const u32 low = FROM_TEAM((u32)x.word[k], (MEMBER + k) % 4, 4), high = FROM_TEAM((u32)(x.word[k] >> 32), (MEMBER + k) % 4, 4);
        x.word[k] = (u64)high << 32 | low;
      }
      continue;
    }
#endif
    EACH(k, 4) block[shared_place(stage, k)] = x.word[k];
    SYNC_WARP();
    EACH(k, 4) x.word[k] = block[shared_place((stage + 1) % 4, k)];
  }
  return x;
}

INLINE void make_addresses(IN_SHARED WarpMemory *warp, Slice slice, u32 lane, u32 step) {
  Share x;
  EACH(k, 4) x.word[k] = address_input(slice, lane, step, 16 * TEAM_OF_FOUR + 4 * k + MEMBER);
  NO_UNROLL for (u32 i = 0; i < 2; i++) x = xor_of(x, permuted(x, warp->block));
  EACH(k, 4) warp->addresses[16 * TEAM_OF_FOUR + 4 * k + MEMBER] = x.word[k];
  SYNC_WARP();
}

// Warps past `count` stay, since a barrier needs them, but write nothing.
KERNEL SUB_GROUPS_OF(16) void mix_memory(DATASET_PARAMETERS, u64 bytes_each, u32 kib, u32 loop, u32 first_step, u32 end_step, u32 count) {
  SHARED WarpMemory warps[GROUP_SIZE / 32];
  const u32 first = first_to_compute(loop, first_step);
  if (first >= end_step) return;
  IN_SHARED WarpMemory *warp = warps + THREAD_IN_GROUP / 32;
  const Dataset memory = DATASET_FROM_PARAMETERS;
  const Slice slice = slice_of(kib, loop);
  const u32 chain = GROUP_ID * (GROUP_SIZE / 32) + THREAD_IN_GROUP / 32, hash = chain / LANES, lane = chain % LANES;
  GLOBAL unit *shares = memory_of(&memory, bytes_each, min(hash, count - 1)) + THREAD_IN_GROUP % 32;
  Share x = load_share(shares, block_before(slice, lane, first));

  if (is_independent(slice)) {
    NO_UNROLL for (u32 step = first; step < end_step;) {
      const u32 end = min(end_step, (step / BLOCK_WORDS + 1) * BLOCK_WORDS);
      make_addresses(warp, slice, lane, step);
      Share referred = load_share(shares, block_referred_to(slice, lane, step, warp->addresses[step % BLOCK_WORDS]));
      NO_UNROLL for (; step < end; step++) {
        const Share input = xor_of(x, referred);
        Share old = {{0}};
        if (slice.pass > 0) old = load_share(shares, block_number(slice, lane, step));
        // No step refers to the block just before it, so the next one's load can start now.
        if (step + 1 < end) referred = load_share(shares, block_referred_to(slice, lane, step + 1, warp->addresses[(step + 1) % BLOCK_WORDS]));
        x = xor_of(xor_of(input, old), permuted(input, warp->block));
        if (hash < count) store_share(shares, block_number(slice, lane, step), x);
      }
    }
  } else {
    NO_UNROLL for (u32 step = first; step < end_step; step++) {
      Share old = {{0}};
      if (slice.pass > 0) old = load_share(shares, block_number(slice, lane, step));
      if (THREAD_IN_GROUP % 32 == 0) warp->first_word = x.word[0];
      SYNC_WARP();
      const Share input = xor_of(x, load_share(shares, block_referred_to(slice, lane, step, warp->first_word)));
      x = xor_of(xor_of(input, old), permuted(input, warp->block));
      if (hash < count) store_share(shares, block_number(slice, lane, step), x);
    }
  }
}

#endif
