// Argon2's steps on a CPU. A vector holds the same word of WIDTH rows, so the permutation moves no word within it.
// A thread takes the lanes of its hashes CHAINS at a time and in turn, and fetches for one while it computes the next.

#ifdef SHAPE_CPU

#if WIDTH == 8
typedef ulong8 vector;
#elif WIDTH == 4
typedef ulong4 vector;
#else
#error "WIDTH must be 8 or 4"
#endif
DEFINE_TRANSPOSE(transpose, vector, WIDTH)

#define CHAINS 4
#define GROUPS (8 / WIDTH)
#define PRODUCT(a, b) (((a) & 0xffffffffu) * ((b) & 0xffffffffu))

typedef union { vector of[16][GROUPS]; vector all[16 * GROUPS]; u64 word[BLOCK_WORDS]; } Block;
typedef struct { Block last, addresses; GLOBAL Block *memory, *referred, *written; u32 lane; } Chain;

// Permutes each row, and turns rows into columns. Meanwhile it prefetches eight lines from each of two places.
INLINE void permute(Block *out, const Block *in, size_t first, size_t second) {
  UNROLLED(rows, GROUPS) {
    vector v[16];
    UNROLLED(i, 16) v[i] = in->of[i][rows];
    UNROLLED(g, 8) {
      const u32 line = (8 * rows + g) / GROUPS;
      if (g % GROUPS == 0) PREFETCH_AS(LOAD_FLAVOUR, first + 64 * line), PREFETCH_AS(LOAD_FLAVOUR, second + 64 * line);
      MIX(v[g % 4], v[4 + (g + g / 4) % 4], v[8 + (g + g / 4 * 2) % 4], v[12 + (g + g / 4 * 3) % 4]);
    }
    UNROLLED(odd, 2) UNROLLED(columns, GROUPS) {
      vector square[WIDTH];
      UNROLLED(i, WIDTH) square[i] = v[2 * (columns * WIDTH + i) + odd];
      transpose(square);
      UNROLLED(i, WIDTH) out->of[2 * (rows * WIDTH + i) + odd][columns] = square[i];
    }
  }
}

// Turns a block into itself xor its permutation.
INLINE void compress(Block *block, const Chain *fetched) {
  Block columns, rows;
  permute(&columns, block, (size_t)fetched->referred, (size_t)fetched->written);
  permute(&rows, &columns, (size_t)fetched->referred + 512, (size_t)fetched->written + 512);
  UNROLLED(i, 16 * GROUPS) block->all[i] ^= rows.all[i];
}

NOINLINE void make_addresses(Chain *chain, Slice slice, u32 step) {
  EACH(word, BLOCK_WORDS) chain->addresses.word[PLACE_OF(word)] = address_input(slice, chain->lane, step, word);
  EACH(i, 2) compress(&chain->addresses, chain);
}

INLINE void aim(Chain *chain, Slice slice, u32 step, bool is_first) {
  if (is_independent(slice) && (is_first || step % BLOCK_WORDS == 0)) make_addresses(chain, slice, step);
  const u64 random = is_independent(slice) ? chain->addresses.word[PLACE_OF(step % BLOCK_WORDS)] : chain->last.word[0];
  chain->referred = chain->memory + block_referred_to(slice, chain->lane, step, random);
  // A block that goes past the caches must not be fetched into them.
  chain->written = STREAM && slice.pass == 0 ? chain->referred : chain->memory + block_number(slice, chain->lane, step);
}

KERNEL void mix_memory(DATASET_PARAMETERS, u64 bytes_each, u32 kib, u32 loop, u32 first_step, u32 end_step, u32 count) {
  const u32 first = first_to_compute(loop, first_step);
  if (first >= end_step || FIRST_LANE >= count) return;
  const Dataset memory = DATASET_FROM_PARAMETERS;
  const Slice slice = slice_of(kib, loop);
  const u64 all = (u64)min(count - FIRST_LANE, (u32)LANES_PER_THREAD) * LANES;

  for (u64 done = 0; done < all; done += CHAINS) {
    const u32 taken = min(all - done, (u64)CHAINS);
    Chain chains[CHAINS];
    EACH(c, taken) {
      Chain *chain = chains + c;
      chain->referred = chain->written = chain->memory = (GLOBAL Block *)memory_of(&memory, bytes_each, FIRST_LANE + (done + c) / LANES);
      chain->lane = (done + c) % LANES;
      chain->last = chain->memory[block_before(slice, chain->lane, first)];
      aim(chain, slice, first, true);
    }

    const Chain *fetched = chains + taken - 1;
    NO_UNROLL for (u32 step = first; step < end_step; step++) EACH(c, taken) {
      Chain *chain = chains + c;
      GLOBAL Block *written = chain->memory + block_number(slice, chain->lane, step);
      Block x;
      UNROLLED(i, 16 * GROUPS) x.all[i] = chain->last.all[i] ^ chain->referred->all[i];
      compress(&x, fetched);
      if (slice.pass > 0) {
        UNROLLED(i, 16 * GROUPS) written->all[i] = x.all[i] ^= written->all[i];
      } else {
        UNROLLED(i, 16 * GROUPS) STORE_AS(STREAM, x.all[i], written->all + i);
      }
      UNROLLED(i, 16 * GROUPS) chain->last.all[i] = x.all[i];
      if (step + 1 < end_step) aim(chain, slice, step + 1, false);
      fetched = chain;
    }
  }
}

#endif
