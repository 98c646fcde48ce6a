// The hash. The load-*.h before it gets it the dataset.

typedef struct { u32 word[8]; } Header;

// The instructions that program.h is written in. A thread's vectors run them in turns, VECTORS_PER_TURN at a time, and
// a turn lasts from one load to the next. LOAD therefore ends one loop over the turns and starts another.
#define EACH_TURN UNROLL_FOR_REGISTERS for (u32 turn = 0; turn < VECTORS; turn += VECTORS_PER_TURN)
#define IN_TURN(v) \
  PREFETCH_A_FEW(); \
  UNROLL_A_WARP for (u32 done = 0, v = turn; done < VECTORS_PER_TURN; done++, v++)
#define R(n) r[n].of[v]
#define ADD(d, s, imm) IN_TURN(v) R(d) += R(s) + imm;
#define SUB(d, s) IN_TURN(v) R(d) -= R(s);
#define XROT(d, s, k) IN_TURN(v) R(d) = rotl(R(d) ^ R(s), (u32)k);
#define MAD(d, s, t) IN_TURN(v) R(d) += R(s) * R(t);
#define MULHI(d, s, t) IN_TURN(v) R(d) ^= mulhi(R(s), R(t));
#define MUL(d, s) IN_TURN(v) R(d) *= R(s) | 1u;
#define ROTR(d, s) IN_TURN(v) R(d) = rotl(R(d), 0u - R(s));
#define SHFL(d, s, k) IN_TURN(v) R(d) ^= FROM_LANE_XOR(r[s].of, v, k);
#define LOAD(d, s) XOR_WORDS(&r[d], &r[s]); } EACH_TURN {

// A vector's nonces share their upper word, because a launch starts at a whole warp.
INLINE void absorb(lanes x[16], const lanes key[8], u64 vector_nonce, u32 domain) {
  set_state(x, key, (u32)vector_nonce + LANE_OFFSETS, (u32)(vector_nonce >> 32), 0u, domain);
  core(x, 4);
}

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL SUB_GROUPS_OF(32) void hash_nonces(GLOBAL u64 *out, TABLE_PARAMETERS, Header header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  DECLARE_READS;
  Words r[8];
  lanes key[8], x[16];

  EACH_VECTOR(v) {
    UNROLL for (int i = 0; i < 8; i++) key[i] = header.word[i];
    absorb(x, key, first_nonce + LANE_NUMBER(v), 2u);
    UNROLL for (int i = 0; i < 8; i++) R(i) = x[i];
    REQUEST_FIRST(v, R(FIRST_ADDRESS));
  }

  NO_UNROLL for (int pass = 0; pass < 8; pass++) { EACH_TURN { PROGRAM } }

  EACH_VECTOR(v) {
    UNROLL for (int i = 0; i < 8; i++) key[i] = R(i);
    absorb(x, key, first_nonce + LANE_NUMBER(v), 3u);
    if (LANE_NUMBER(v) < count) write_hashes(out + LANE_NUMBER(v), x[0], x[1]);
  }
}
