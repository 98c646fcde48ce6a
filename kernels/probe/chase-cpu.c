// The probe's random reads on a CPU, which hides latency only by prefetching. Each thread follows `depth` chains in
// turn, where `depth` is a multiple of 32, and writes the last state of each.
//
// chase_scalar and chase_vector compute their addresses in the two ways that warpmix's VECTOR_INDEXES chooses between.
#include "loads.h"
#include "platform.h"
#include "probe.h"

#define MOST_CHAINS 256

// The compiler would otherwise vectorize or unroll this loop, and either is slower.
#define EACH_CHAIN(c, depth) \
  _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)") for (u32 c = 0; c < (depth & ~31u); c++)

// A word for each chain.
typedef union {
  uint8 vector[MOST_CHAINS / 8];
  u32 of[MOST_CHAINS];
} Chains;

INLINE void prefetch_pieces(u32 flavour, GLOBAL const u32 *table, u64 read) {
  UNROLLED(piece, PIECES) prefetch_as(flavour, piece_at(table, read, piece));
}

INLINE u32 sum_of_pieces(GLOBAL const u32 *table, u64 read) {
  u32 sum = 0;
  UNROLLED(piece, PIECES) sum += *piece_at(table, read, piece);
  return sum;
}

INLINE void chase_scalar(u32 flavour, GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 depth) {
  u32 state[MOST_CHAINS];
  EACH_CHAIN(c, depth) {
    state[c] = start_of(first_chain + THREAD * depth + c);
    prefetch_pieces(flavour, table, read_for(state[c], reads));
  }
  ROLLED(step, STEPS) {
    EACH_CHAIN(c, depth) {
      state[c] = NEXT_STATE(state[c], step, sum_of_pieces(table, read_for(state[c], reads)));
      prefetch_pieces(flavour, table, read_for(state[c], reads));
    }
  }
  EACH_CHAIN(c, depth) out[THREAD * depth + c] = state[c];
}

// read_for, for eight chains. Wider vectors would save nothing that matters here, and they slow some cores' clocks.
INLINE uint8 reads_for(uint8 states, u32 reads) {
  const ulong4 even = (as_ulong4(states) & 0xffffffffu) * reads, odd = (as_ulong4(states) >> 32) * reads;
  return as_uint8(even >> 32 | (odd & 0xffffffff00000000ul));
}

// Takes the chains 32 at a time, as four vectors. Each read is paired with a prefetch for one of the previous 32
// chains, whose next addresses have just been stored.
INLINE void chase_vector(u32 flavour, GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 depth) {
  Chains state;
  // `volatile` passes the addresses through memory, which is cheaper than extracting each from its vector.
  volatile Chains read;
  EACH_CHAIN(c, depth) {
    state.of[c] = start_of(first_chain + THREAD * depth + c);
    read.of[c] = read_for(state.of[c], reads);
    UNROLLED(piece, PIECES) prefetch_as(flavour, piece_at(table, read.of[c], piece));
  }
  ROLLED(step, STEPS) {
    NO_UNROLL
    for (u64 v = 0, previous = depth / 8 - 4; v < depth / 8; previous = v, v += 4) {
      UNROLLED(i, 4) {
        uint8 words;
        UNROLLED(element, 8) {
          prefetch_pieces(flavour, table, read.of[(previous + i) * 8 + element]);
          words[element] = sum_of_pieces(table, read.of[(v + i) * 8 + element]);
        }
        state.vector[v + i] = NEXT_STATE(state.vector[v + i], step, words);
        read.vector[v + i] = reads_for(state.vector[v + i], reads);
      }
    }
  }
  EACH_CHAIN(c, depth) out[THREAD * depth + c] = state.of[c];
}

// The host tries every flavour of prefetch, in kernels whose names end in its number.
#define DEFINE_CHASE(name, chase, flavour) \
  KERNEL void name(GLOBAL u32 *out, GLOBAL const u32 *table, u32 reads, u32 first_chain, u32 depth) { \
    chase(flavour, out, table, reads, first_chain, depth); \
  }

DEFINE_CHASE(chase_scalar_0, chase_scalar, PREFETCH_TO_L2)
DEFINE_CHASE(chase_scalar_1, chase_scalar, PREFETCH_TO_L1)
DEFINE_CHASE(chase_scalar_2, chase_scalar, PREFETCH_NON_TEMPORAL)

// The host turns these on for narrow reads only.
#if VECTOR_INDEXES
DEFINE_CHASE(chase_vector_0, chase_vector, PREFETCH_TO_L2)
DEFINE_CHASE(chase_vector_1, chase_vector, PREFETCH_TO_L1)
DEFINE_CHASE(chase_vector_2, chase_vector, PREFETCH_NON_TEMPORAL)
#endif
