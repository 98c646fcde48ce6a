// The hash. load-stored.h makes it the honest kernel, and load-inline.h the shortcut.

typedef struct { u32 word[8]; } Header;

// The instructions that program.h is written in.
#define R(n) r[n].of[v]
#define ADD(d, s, imm) EACH_VECTOR(v) R(d) += R(s) + imm;
#define SUB(d, s) EACH_VECTOR(v) R(d) -= R(s);
#define XROT(d, s, k) EACH_VECTOR(v) R(d) = rotl(R(d) ^ R(s), (u32)k);
#define MAD(d, s, t) EACH_VECTOR(v) R(d) += R(s) * R(t);
#define MULHI(d, s, t) EACH_VECTOR(v) R(d) ^= mulhi(R(s), R(t));
#define MUL(d, s) EACH_VECTOR(v) R(d) *= R(s) | 1u;
#define ROTR(d, s) EACH_VECTOR(v) R(d) = rotl(R(d), 0u - R(s));
#define SHFL(d, s, k) EACH_VECTOR(v) R(d) ^= FROM_LANE_XOR(r[s].of, v, k);
#define LOAD(d, s) load(&r[d], &r[s], table, dataset_words, cache_lines);

// A vector's nonces share their upper word, because a launch starts at a whole warp.
INLINE void absorb(lanes x[16], const lanes key[8], u64 vector_nonce, u32 domain) {
  set_state(x, key, (u32)vector_nonce + LANE_OFFSETS, (u32)(vector_nonce >> 32), 0u, domain);
  core(x, 4);
}

// Writes `count` hashes. `first_nonce` and `count` are multiples of 32.
KERNEL WHOLE_WARPS void hash_nonces(GLOBAL u64 *out, GLOBAL const u32 *table, u32 dataset_words, u32 cache_lines,
                                    Header header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  Words r[8];
  lanes key[8], x[16];

  EACH_VECTOR(v) {
    UNROLL for (int i = 0; i < 8; i++) key[i] = header.word[i];
    absorb(x, key, first_nonce + LANE_NUMBER(v), 2u);
    UNROLL for (int i = 0; i < 8; i++) R(i) = x[i];
  }

  NO_UNROLL for (int pass = 0; pass < 8; pass++) { PROGRAM }

  EACH_VECTOR(v) {
    UNROLL for (int i = 0; i < 8; i++) key[i] = R(i);
    absorb(x, key, first_nonce + LANE_NUMBER(v), 3u);
    if (LANE_NUMBER(v) < count) write_hashes(out + LANE_NUMBER(v), x[0], x[1]);
  }
}
