// Ethash on a GPU, in teams of 8 threads with 4 mix words each. The load-*.h before it gets it the dataset.

#ifndef SHAPE_CPU

#ifndef UNROLL_READS
#define UNROLL_READS UNROLL
#endif

// With this many nonces in flight, the assembler would spill to fit more groups.
#if defined(__CUDACC__) && IN_FLIGHT > 4
#undef KERNEL
#define KERNEL LARGE_KERNEL
#endif

#define READS 64
#define NUMBER(n, read) FROM_MEMBER(modulo(FNV1((read) ^ seed_word[n], word_of(mix[n], (read) % 4)), pages), (read) / 4 % TEAM)
#define QUAD_NUMBER(read) MEMBER
#define ABSORB(n, read) mix[n] = fnv_quads(mix[n], loaded[n])

// Writes the final hash and the mix digest of `count` nonces. Threads past `count` stay, since their teams need them.
KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, TABLE_PARAMETERS, u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  DECLARE_READS;
  DECLARE_VOTES;
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus pages = {page_count, page_reciprocal};
  cell a[25];
  u32 digest[8] = {0};

  EACH(i, 4) a[i] = (u64)header.word[2 * i + 1] << 32 | header.word[2 * i];
  a[4] = first_nonce + OWN_LANE;
  K512(a, 5);

  NO_UNROLL for (u32 owner = 0; owner < TEAM; owner += IN_FLIGHT) {
    unit mix[IN_FLIGHT];
    u32 seed_word[IN_FLIGHT];
    EACH(n, IN_FLIGHT) EACH(i, 4) {
      u32 x = FROM_MEMBER((u32)a[2 * i], owner + n), y = FROM_MEMBER((u32)(a[2 * i] >> 32), owner + n);
      u32 z = FROM_MEMBER((u32)a[2 * i + 1], owner + n), w = FROM_MEMBER((u32)(a[2 * i + 1] >> 32), owner + n);
      if (i == 0) seed_word[n] = x;
      if (i == 0 || MEMBER % 4 == i) mix[n] = QUAD(x, y, z, w);
    }

#ifdef WALK
    WALK()
#else
    NO_UNROLL for (u32 four = 0; four < READS / 4; four++) {
      UNROLL_READS for (u32 i = 0; i < 4; i++) {
        unit loaded[IN_FLIGHT];
        u32 numbers[IN_FLIGHT];
        EACH(n, IN_FLIGHT) numbers[n] = NUMBER(n, four << 2 | i);
        READ_QUADS(loaded, &table, numbers, MEMBER);
        EACH(n, IN_FLIGHT) ABSORB(n, four << 2 | i);
      }
    }
#endif

    EACH(n, IN_FLIGHT) {
      u32 folded = FNV1(FNV1(FNV1(mix[n].x, mix[n].y), mix[n].z), mix[n].w);
      EACH(k, 8) {
        u32 word = FROM_MEMBER(folded, k);
        if (MEMBER == owner + n) digest[k] = word;
      }
    }
  }

  u32 hash[8];
  EACH(i, 4) a[8 + i] = (u64)digest[2 * i + 1] << 32 | digest[2 * i];
  K256(a, 12);
  EACH(i, 4) hash[2 * i] = (u32)a[i], hash[2 * i + 1] = (u32)(a[i] >> 32);
  if (OWN_LANE < count) write_result(out + (u64)OWN_LANE * 4, hash, digest);
}

#endif
