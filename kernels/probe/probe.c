// What the memory's limits are measured with. The host puts platform.h in front, and defines GROUP_SIZE, STEPS,
// CHUNK_WORDS, READ_WORDS, PIECES, TEAM, VECTOR_INDEXES and the device's kind: SHAPE_CPU, SHAPE_NVIDIA, SHAPE_AMD or none.
// A wide read takes one word of each of its PIECES, which makes the memory deliver it all.

#define THREAD (GROUP_ID * GROUP_SIZE + LOCAL_ID)

// A chain starts from its number, and each read decides the next address.
INLINE u32 start_of(u32 chain) {
  chain ^= chain >> 16, chain *= 0x85ebca6bu, chain ^= chain >> 13, chain *= 0xc2b2ae35u;
  return chain ^ chain >> 16;
}

// The multiplication keeps the addresses scattered even in a table of zeros, and a factor of 9 costs one instruction.
// Without the step, a chain that met another's path would follow it from there on, through lines still in the cache.
#define NEXT(at, word) ((at) * 9u + step + (word))
#define PIECE_AT(read, piece) (table + (u64)(read) * READ_WORDS + (piece) * (READ_WORDS / PIECES))
#define READ_FOR(at) ((u64)(at) * reads >> 32)

#ifdef SHAPE_CPU
typedef uint16 wide;
INLINE u32 sum_of(wide x) {
  uint4 y = x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi;
  return y.x + y.y + y.z + y.w;
}
#else
typedef uint4 wide;
INLINE u32 sum_of(wide x) { return x.x + x.y + x.z + x.w; }
#endif

// Fills a table of the probe's own with words that the host can work out.
KERNEL void fill_table(GLOBAL u32 *out, GLOBAL u32 *table) {
  for (u32 i = LOCAL_ID; i < CHUNK_WORDS; i += GROUP_SIZE) table[GROUP_ID * CHUNK_WORDS + i] = start_of(GROUP_ID * CHUNK_WORDS + i);
}

// One chain on an idle device, so that each read takes its whole latency. chase-gpu.c explains the team and the mask.
KERNEL void chase_alone(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 chain, u32 mask, u32 steps) {
  if (THREAD >= TEAM) return;
  u32 at = start_of(chain), sum = 0;
  NO_UNROLL for (u32 step = 0; step < steps; step++) {
    u32 word = 0;
    UNROLL for (u32 piece = 0; piece < PIECES; piece += TEAM) word += *PIECE_AT(READ_FOR(at), piece + THREAD);
    at = NEXT(at, word & mask), sum += word & ~mask;
  }
  out[THREAD] = at + sum;
}

// Each group reads one chunk, with neighbouring threads on neighbouring words, and each thread writes its sum.
KERNEL void stream(GLOBAL u32 *out, GLOBAL const u32 *table, u32 chunks, u32 first_chunk) {
  GLOBAL const wide *chunk = (GLOBAL const wide *)(table + (u64)((first_chunk + GROUP_ID) % chunks) * CHUNK_WORDS);
  u32 sum = 0;
#ifdef SHAPE_CPU
  wide sums = 0u;
  for (u32 i = LOCAL_ID; i < CHUNK_WORDS / 16; i += GROUP_SIZE) sums += chunk[i];
  sum = sum_of(sums);
#else
  _Pragma("unroll 8") for (u32 i = 0; i < CHUNK_WORDS / 4 / GROUP_SIZE; i++) sum += sum_of(READ_ONLY(chunk + i * GROUP_SIZE + LOCAL_ID));
#endif
  out[THREAD] = sum;
}
