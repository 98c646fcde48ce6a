// scrypt's steps on a CPU: a thread has a hash in each place of its vectors, and their blocks in the buffer `work`.
// BlockMix leaves each chunk where it was, which doubles the distance from one to the next, modulo CHUNKS - 1.

#ifdef SHAPE_CPU

#if KEEP_EVERY != 1
#error "the CPU shape keeps every block, so it needs a KEEP_EVERY of 1"
#endif

#define WIDTH LANES_PER_THREAD
#define EACH_HASH(h) UNROLLED(h, WIDTH)
// A read is prefetched this many chunks before its use.
#define AHEAD 2

typedef union { word all; u32 of[WIDTH]; } Words;

DEFINE_TRANSPOSE(transpose, word, WIDTH)

INLINE Piece load_chunk(GLOBAL unit *const blocks[WIDTH], u64 chunk) {
  Piece x;
  UNROLLED(part, 16 / WIDTH) {
    EACH_HASH(h) x.of[part * WIDTH + h] = ((GLOBAL const word *)(blocks[h] + chunk))[part];
    transpose(x.of + part * WIDTH);
  }
  return x;
}

INLINE void store_chunk(GLOBAL unit *const blocks[WIDTH], u64 chunk, Piece x, bool streaming) {
  UNROLLED(part, 16 / WIDTH) transpose(x.of + part * WIDTH);
  EACH_HASH(h) UNROLLED(part, 16 / WIDTH) STORE_AS(streaming, x.of[part * WIDTH + h], (GLOBAL word *)(blocks[h] + chunk) + part);
}

INLINE void request_chunk(GLOBAL unit *const blocks[WIDTH], u32 chunk) { EACH_HASH(h) PREFETCH_AS(LOAD_FLAVOUR, blocks[h] + chunk); }

INLINE u32 further(u32 place, u32 distance) { return min(place + distance, place + distance - (CHUNKS - 1)); }
#define EACH_CHUNK(i, place) \
  NO_UNROLL for (u32 i = 0, place = 0; i < CHUNKS; i++, place = i == CHUNKS - 1 ? i : further(place, distance))

// The places past `count` repeat the last hash, and so write the same words to its memory.
KERNEL void mix_memory(DATASET_PARAMETERS, u64 bytes_each, u32 n, GLOBAL Piece *work, u32 loop, u32 first_step, u32 end_step, u32 count) {
  if (first_step >= end_step || FIRST_LANE >= count) return;
  const Dataset memory = DATASET_FROM_PARAMETERS;
  GLOBAL Piece *block = work + (u64)OWN_LANE * 3 * CHUNKS;
  GLOBAL unit *own[WIDTH], *chosen[WIDTH];
  u32 distance = 1, step = first_step;
  EACH(h, WIDTH) own[h] = memory_of(&memory, bytes_each, min(FIRST_LANE + h, count - 1));
  EACH_CHUNK(i, place) block[place] = load_chunk(own, loop * CHUNKS + i);

  for (; step < min(end_step, n); step++, distance = further(distance, distance)) {
    Piece x = block[CHUNKS - 1];
    EACH_CHUNK(i, place) {
      store_chunk(own, (u64)(P + step) * CHUNKS + i, block[place], STREAM);
      block[place] = x = salsa(xor_of(x, block[place]));
    }
  }

  for (; step < end_step; step++, distance = further(distance, distance)) {
    const Words numbers = {block[CHUNKS - 1].of[0] & (n - 1)};
    EACH(h, WIDTH) chosen[h] = own[h] + (u64)(P + numbers.of[h]) * CHUNKS;
    request_chunk(chosen, CHUNKS - 1);
    UNROLLED(i, AHEAD) if (i < CHUNKS - 1) request_chunk(chosen, i);
    Piece x = xor_of(block[CHUNKS - 1], load_chunk(chosen, CHUNKS - 1));
    EACH_CHUNK(i, place) {
      if (i + AHEAD < CHUNKS - 1) request_chunk(chosen, i + AHEAD);
      block[place] = x = salsa(xor_of(xor_of(x, block[place]), load_chunk(chosen, i)));
    }
  }

  EACH_CHUNK(i, place) store_chunk(own, loop * CHUNKS + i, block[place], false);
}

#endif
