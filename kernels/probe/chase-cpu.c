// Random reads on a CPU, which hides latency only by prefetching. Each thread follows `depth` chains in turn, a multiple
// of 32, and writes where each ended. The two kernels compute their addresses in the two ways that warpmix can.

#define MOST_CHAINS 256
#define EACH_PIECE UNROLL for (u32 piece = 0; piece < PIECES; piece++)
#define REQUEST(flavour, read) EACH_PIECE PREFETCH_AS(flavour, PIECE_AT(read, piece))
#define PARAMETERS GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 depth
// Left to itself, the compiler would vectorize or unroll this, and either is slower.
#define EACH_CHAIN _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)") for (u32 c = 0; c < (depth & ~31u); c++)

typedef union { uint8 vector[MOST_CHAINS / 8]; u32 of[MOST_CHAINS]; } Chains;

INLINE u32 sum_of_pieces(GLOBAL const u32 *table, u64 read) {
  u32 sum = 0;
  EACH_PIECE sum += *PIECE_AT(read, piece);
  return sum;
}

#define SCALAR_CHASE(flavour) \
  KERNEL void chase_scalar_##flavour(PARAMETERS) { \
    u32 at[MOST_CHAINS]; \
    EACH_CHAIN { \
      at[c] = start_of(first_chain + THREAD * depth + c); \
      REQUEST(flavour, READ_FOR(at[c])); \
    } \
    NO_UNROLL for (u32 step = 0; step < STEPS; step++) EACH_CHAIN { \
      at[c] = NEXT(at[c], sum_of_pieces(table, READ_FOR(at[c]))); \
      REQUEST(flavour, READ_FOR(at[c])); \
    } \
    EACH_CHAIN out[THREAD * depth + c] = at[c]; \
  }

// Wider vectors would save nothing that matters here, and they slow some cores' clocks.
INLINE uint8 reads_for(uint8 at, u32 reads) {
  ulong4 even = (as_ulong4(at) & 0xffffffffu) * reads, odd = (as_ulong4(at) >> 32) * reads;
  return as_uint8(even >> 32 | (odd & 0xffffffff00000000ul));
}

// Each read goes with a prefetch for the chains 32 places before, whose addresses are the newest that have been stored.
#define VECTOR_CHASE(flavour) \
  KERNEL void chase_vector_##flavour(PARAMETERS) { \
    Chains at; \
    volatile Chains read; \
    EACH_CHAIN { \
      at.of[c] = start_of(first_chain + THREAD * depth + c); \
      read.of[c] = READ_FOR(at.of[c]); \
      REQUEST(flavour, read.of[c]); \
    } \
    NO_UNROLL for (u32 step = 0; step < STEPS; step++) { \
      NO_UNROLL for (u64 v = 0, upcoming = depth / 8 - 4; v < depth / 8; upcoming = v, v += 4) UNROLL for (u32 i = 0; i < 4; i++) { \
        uint8 words; \
        UNROLL for (u32 lane = 0; lane < 8; lane++) { \
          const u32 wanted = read.of[(upcoming + i) * 8 + lane]; \
          REQUEST(flavour, wanted); \
          words[lane] = sum_of_pieces(table, read.of[(v + i) * 8 + lane]); \
        } \
        at.vector[v + i] = NEXT(at.vector[v + i], words); \
        read.vector[v + i] = reads_for(at.vector[v + i], reads); \
      } \
    } \
    EACH_CHAIN out[THREAD * depth + c] = at.of[c]; \
  }

SCALAR_CHASE(0) SCALAR_CHASE(1) SCALAR_CHASE(2)
#if VECTOR_INDEXES
VECTOR_CHASE(0) VECTOR_CHASE(1) VECTOR_CHASE(2)
#endif
