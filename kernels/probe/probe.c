// The memory's limits, with as little else as possible. The host puts platform.h in front, and defines GROUP_SIZE,
// STEPS, CHUNK_WORDS, READ_WORDS, PIECES and the device's kind: SHAPE_CPU, SHAPE_NVIDIA, SHAPE_AMD or none.
// A wide read takes one word of each of its PIECES, which makes the memory deliver it all.

#define THREAD (GROUP_ID * GROUP_SIZE + LOCAL_ID)

// A chain starts from its number, and each read decides the next address. Adding the number keeps chains apart.
INLINE u32 start_of(u32 chain) {
  chain ^= chain >> 16, chain *= 0x85ebca6bu, chain ^= chain >> 13, chain *= 0xc2b2ae35u;
  return chain ^ chain >> 16;
}
#define WORD_AT(at, piece) (table + ((u64)(at) * reads >> 32) * READ_WORDS + (piece) * (READ_WORDS / PIECES))

#if defined(SHAPE_CPU)

// A core hides latency only by prefetching.
#define READ(flavour, word) (*(word))
#define PREFETCH PREFETCH_AS
#define TEAM 1
// Left to itself, the compiler would use gather instructions, which are slower.
#define EACH_CHAIN _Pragma("clang loop vectorize(disable) unroll_count(4)") for (u32 c = 0; c < depth; c++)
typedef uint16 wide;
INLINE u32 sum_of(wide x) {
  uint4 y = x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi;
  return y.x + y.y + y.z + y.w;
}

#else

#define READ(flavour, word) (flavour ? read_past_l1(word) : READ_ONLY(word))
#define PREFETCH(flavour, word)
// Neighbouring threads follow the same chains and take a piece each, so that their requests merge.
#define TEAM PIECES
#define EACH_CHAIN UNROLL for (u32 c = 0; c < depth; c++)
typedef uint4 wide;
INLINE u32 sum_of(wide x) { return x.x + x.y + x.z + x.w; }

#endif

#define EACH_PIECE UNROLL for (u32 turn = 0; turn < PIECES / TEAM; turn++)
#define PIECE (turn + THREAD % TEAM)

// Each thread follows `depth` chains in turn, and writes where each ended plus the sum of its pieces.
// The multiplication keeps the addresses random even in a table of zeros.
#define CHASE(name, chains, flavour) \
  KERNEL void name(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain) { \
    const u32 depth = chains, mine = THREAD / TEAM * depth; \
    u32 at[chains], sum[chains]; \
    EACH_CHAIN { \
      at[c] = start_of(first_chain + mine + c), sum[c] = 0; \
      EACH_PIECE PREFETCH(flavour, WORD_AT(at[c], PIECE)); \
    } \
    NO_UNROLL for (u32 step = 0; step < STEPS; step++) EACH_CHAIN { \
      if (PIECES > 1) EACH_PIECE sum[c] += READ(flavour, WORD_AT(at[c], PIECE)); \
      at[c] = at[c] * 0x9e3779b1u + READ(flavour, WORD_AT(at[c], 0)) + (mine + c); \
      EACH_PIECE PREFETCH(flavour, WORD_AT(at[c], PIECE)); \
    } \
    EACH_CHAIN out[(mine + c) * TEAM + THREAD % TEAM] = at[c] + sum[c]; \
  }
#define DEPTH(chains) CHASE(chase_##chains##_0, chains, 0) CHASE(chase_##chains##_1, chains, 1)

#ifdef SHAPE_CPU
DEPTH(32) DEPTH(64) DEPTH(128) DEPTH(256)
#else
DEPTH(1) DEPTH(2) DEPTH(4) DEPTH(8)
#endif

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
