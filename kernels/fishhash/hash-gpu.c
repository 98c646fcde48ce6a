// FishHash on a GPU, in teams of 8 threads with 4 mix words each. The load-*.h before it gets it the dataset.

#ifndef SHAPE_CPU

#ifndef UNROLL_READS
#define UNROLL_READS UNROLL
#endif

#define PAIR(low, high) ((u64)(high) << 32 | (low))

INLINE unit mixed(unit mix, unit a, unit b, unit c) {
  b = fnv_quads(mix, b);
  const u64 low = PAIR(a.x, a.y) * PAIR(b.x, b.y) + PAIR(c.x ^ mix.x, c.y ^ mix.y);
  const u64 high = PAIR(a.z, a.w) * PAIR(b.z, b.w) + PAIR(c.z ^ mix.z, c.w ^ mix.w);
  return QUAD((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
}

// A step has three reads. WALK takes them one by one, so the first two wait in `a` and `b`.
#define READS 96
#define NUMBER(n, read) FROM_MEMBER(modulo(mix[n].x, pages), (read) % 3)
#define QUAD_NUMBER(read) MEMBER
#define ABSORB(n, read) mix[n] = (read) % 3 == 2 ? mixed(mix[n], a[n], b[n], loaded[n]) : mix[n], a[n] = b[n], b[n] = loaded[n]

// Writes the hashes of `count` nonces. Threads past `count` stay, since their teams need them.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, TABLE_PARAMETERS, u32 page_count, u32 page_reciprocal, LongHeader header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  DECLARE_READS;
  DECLARE_VOTES;
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus pages = {page_count, page_reciprocal};
  const u64 nonce = first_nonce + OWN_LANE;
  u32 seed[16], digest[8] = {0};

  absorb_header(seed, &header);
  absorb_nonce(seed, &header, (u32)(nonce >> 32), (u32)nonce);

  NO_UNROLL for (u32 owner = 0; owner < TEAM; owner += IN_FLIGHT) {
    unit mix[IN_FLIGHT];
    EACH(n, IN_FLIGHT) EACH(i, 4) {
      u32 x = FROM_MEMBER(seed[4 * i], owner + n), y = FROM_MEMBER(seed[4 * i + 1], owner + n);
      u32 z = FROM_MEMBER(seed[4 * i + 2], owner + n), w = FROM_MEMBER(seed[4 * i + 3], owner + n);
      if (i == 0 || MEMBER % 4 == i) mix[n] = QUAD(x, y, z, w);
    }

#ifdef WALK
    unit a[IN_FLIGHT], b[IN_FLIGHT];
    EACH(n, IN_FLIGHT) a[n] = b[n] = mix[n];
    WALK()
#else
    NO_UNROLL for (u32 step = 0; step < 32; step++) {
      unit a[IN_FLIGHT], b[IN_FLIGHT], c[IN_FLIGHT];
      EACH(n, IN_FLIGHT) b[n] = c[n] = mix[n];
      // The pages move up through c, b and a, so that a loop that is not unrolled needs no index.
      UNROLL_READS for (u32 member = 0; member < 3; member++) {
        u32 numbers[IN_FLIGHT];
        EACH(n, IN_FLIGHT) a[n] = b[n], b[n] = c[n], numbers[n] = NUMBER(n, member);
        READ_QUADS(c, &table, numbers, MEMBER);
      }
      EACH(n, IN_FLIGHT) mix[n] = mixed(mix[n], a[n], b[n], c[n]);
    }
#endif

    EACH(n, IN_FLIGHT) {
      u32 folded = FNV1(FNV1(FNV1(mix[n].x, mix[n].y), mix[n].z), mix[n].w);
      EACH(k, 8) {
        u32 theirs = FROM_MEMBER(folded, k);
        if (MEMBER == owner + n) digest[k] = theirs;
      }
    }
  }

  u32 hash[16];
  final_hash(hash, seed, digest);
  if (OWN_LANE < count) EACH(i, 2) out[(u64)OWN_LANE * 2 + i] = QUAD(hash[4 * i], hash[4 * i + 1], hash[4 * i + 2], hash[4 * i + 3]);
}

#endif
