// KawPow on a CPU, with a nonce's 16 lanes in one vector. The load-*.h before it gets it the dataset.

#ifdef SHAPE_CPU

// Its nonces go 16 at a time.
#ifdef WALK
#undef IN_FLIGHT
#define IN_FLIGHT 16
#endif

#if 16 % IN_FLIGHT != 0
#error "KawPow on a CPU needs an IN_FLIGHT that divides 16"
#endif

typedef union { lanes all; u32 of[16]; } LaneArray;
#define LANE_NUMBERS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// GATHER: 1 is the gather instruction where there is one, which is fast on some cores and slow on others.
INLINE lanes gather(GLOBAL const u32 *l1, lanes index) {
#if GATHER == 1 && defined(__AVX512F__)
  return as_uint16(__builtin_ia32_gathersiv16si((int16)0, (const void *)(size_t)l1, as_int16(index), 0xffff, 4));
#else
  // `volatile` passes the lanes through memory, which is cheaper than extracting each from the vector.
  volatile LaneArray at;
  lanes words;
  at.all = index;
  UNROLL for (int lane = 0; lane < 16; lane++) words[lane] = l1[at.of[lane]];
  return words;
#endif
}

// Turns a quad per lane into a vector per word, with lane l taking quad l ^ round.
INLINE void spread(lanes word[4], const Reads *reads, u32 n, u32 round) {
  lanes item[4];
  UNROLL for (u32 i = 0; i < 4; i++) item[i] = item_of(reads, n, i ^ (round / 4 % 4));
  lanes even[2] = {(lanes)(item[0].even, item[1].even), (lanes)(item[2].even, item[3].even)};
  lanes odd[2] = {(lanes)(item[0].odd, item[1].odd), (lanes)(item[2].odd, item[3].odd)};
  word[0] = (lanes)(even[0].even, even[1].even), word[1] = (lanes)(odd[0].even, odd[1].even);
  word[2] = (lanes)(even[0].odd, even[1].odd), word[3] = (lanes)(odd[0].odd, odd[1].odd);
  UNROLL for (int k = 0; k < 4; k++) {
    if (round & 1) word[k] = word[k].s1032547698badcfe;
    if (round & 2) word[k] = word[k].s23016745ab89efcd;
  }
}

#define R(i) r[n][i]
#define FROM_L1(i) gather(l1, R(i) % L1_WORDS)
#define LOADED(k) loaded[k]
#define READS 64
#define NUMBER(n, round) modulo(R(0)[(round) % 16], entries)
#define ABSORB(n, round) { lanes loaded[4]; spread(loaded, &reads, n, round); PROGRAM }

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL u32 *out, GLOBAL const u32 *l1, TABLE_PARAMETERS, u32 entry_count, u32 entry_reciprocal, Header header,
                        u64 first_nonce, u32 count) {
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus entries = {entry_count, entry_reciprocal};
  for (u32 first = FIRST_LANE; first < min(count, FIRST_LANE + LANES_PER_THREAD); first += 16) {
    lanes a[25];
    // Word i of each of the 16 nonces: the seed's or later the hash's for i below 8, and then the digest's.
    LaneArray words[16];

    // These nonces share their upper word, because a launch starts at a whole warp.
    UNROLL for (int i = 0; i < 8; i++) a[i] = header.word[i];
    a[8] = (u32)(first_nonce + first) + LANE_NUMBERS, a[9] = (u32)((first_nonce + first) >> 32);
    permute_padded(a, 10);
    UNROLL for (int i = 0; i < 8; i++) words[i].all = a[i];

    NO_UNROLL for (u32 owner = 0; owner < 16; owner += IN_FLIGHT) {
      lanes r[IN_FLIGHT][32];
      EACH(n, IN_FLIGHT) fill_registers(r[n], words[0].of[owner + n], words[1].of[owner + n], LANE_NUMBERS);
#ifdef WALK
      WALK()
#else
      Reads reads;
      EACH(n, IN_FLIGHT) request(&reads, n, &table, NUMBER(n, 0));
      NO_UNROLL for (u32 round = 0; round < READS; round++) {
        complete(&reads, &table);
        EACH(n, IN_FLIGHT) {
          ABSORB(n, round)
          if (round + 1 < READS) request(&reads, n, &table, NUMBER(n, round + 1));
        }
      }
#endif
      EACH(n, IN_FLIGHT) {
        lanes summary = fold_registers(r[n]);
        uint8 digest = FNV1A(FNV1A(FNV_BASIS, summary.lo), summary.hi);
        UNROLL for (int k = 0; k < 8; k++) words[8 + k].of[owner + n] = digest[k];
      }
    }

    UNROLL for (int i = 0; i < 16; i++) a[i] = words[i].all;
    permute_padded(a, 16);
    UNROLL for (int i = 0; i < 8; i++) words[i].all = a[i];
    EACH(n, 16) EACH(i, 16) out[(u64)(first + n) * 16 + i] = words[i].of[n];
  }
}

#endif
