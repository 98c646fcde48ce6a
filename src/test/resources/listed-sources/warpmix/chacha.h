// ChaCha's state and rounds, for every lane at once.

// One register, or one index, for all the lanes of a thread.
typedef struct { lanes of[VECTORS]; } Words;

#define QUARTER_ROUND(a, b, c, d) \
  x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 16u), x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 12u), \
  x[a] += x[b], x[d] = rotl(x[d] ^ x[a], 8u), x[c] += x[d], x[b] = rotl(x[b] ^ x[c], 7u)

// AFTER(n) follows quarter round number n.
#define DOUBLE_ROUND(AFTER) \
  QUARTER_ROUND(0, 4, 8, 12), AFTER(0), QUARTER_ROUND(1, 5, 9, 13), AFTER(1), \
  QUARTER_ROUND(2, 6, 10, 14), AFTER(2), QUARTER_ROUND(3, 7, 11, 15), AFTER(3), \
  QUARTER_ROUND(0, 5, 10, 15), AFTER(4), QUARTER_ROUND(1, 6, 11, 12), AFTER(5), \
  QUARTER_ROUND(2, 7, 8, 13), AFTER(6), QUARTER_ROUND(3, 4, 9, 14), AFTER(7)
#define NOTHING(n) (void)0

INLINE void double_round(lanes x[16]) { DOUBLE_ROUND(NOTHING); }

#define CHACHA_CONSTANTS 0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u

INLINE void set_state(lanes x[16], const lanes key[8], lanes a, lanes b, lanes c, lanes d) {
  const u32 constants[4] = {CHACHA_CONSTANTS};
  UNROLL for (int i = 0; i < 4; i++) x[i] = constants[i];
  UNROLL for (int i = 0; i < 8; i++) x[4 + i] = key[i];
  x[12] = a, x[13] = b, x[14] = c, x[15] = d;
}

INLINE void core(lanes x[16], int double_rounds) {
  lanes original[16];
  UNROLL for (int i = 0; i < 16; i++) original[i] = x[i];
  NO_UNROLL for (int n = 0; n < double_rounds; n++) double_round(x);
  UNROLL for (int i = 0; i < 16; i++) x[i] += original[i];
}
