// KawPow on a GPU, where a team of 16 threads is a nonce's 16 lanes. The load-*.h before it gets it the dataset.

#ifndef SHAPE_CPU

// NVIDIA's assembler moves the entry's use up to its load, where the thread then waits. It moves nothing across a
// fence, even across these, which never run because `count` is even. The cap of 64 registers keeps 32 warps resident.
#if EARLY_LOAD
#define FENCE() (count & 1 ? __threadfence_block() : (void)0)
#undef KERNEL
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, IN_FLIGHT > 1 ? 1 : 1024 / GROUP_SIZE)
#else
#define FENCE() (void)0
#endif

#define R(i) r[n][i]
#define FROM_L1(i) l1[R(i) % L1_WORDS]
#define LOADED(k) (k == 0 ? (FENCE(), loaded[n].x) : k == 1 ? loaded[n].y : k == 2 ? loaded[n].z : loaded[n].w)
#define READS 64
#define NUMBER(n, round) modulo(FROM_MEMBER(R(0), (round) % TEAM), entries)
#define QUAD_NUMBER(round) ((MEMBER ^ (round)) % TEAM)
#define ABSORB(n, round) { PROGRAM }

// Writes the final hash and the mix digest of `count` nonces. Threads past `count` stay, since their teams need them.
KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL const u32 *stored_l1, TABLE_PARAMETERS, u32 entry_count, u32 entry_reciprocal,
                        Header header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  DECLARE_READS;
  DECLARE_VOTES;
  SHARED u32 l1[L1_WORDS];
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus entries = {entry_count, entry_reciprocal};
  const u64 nonce = first_nonce + OWN_LANE;
  u32 a[25], digest[8] = {0};

  for (u32 i = LOCAL_ID; i < L1_WORDS; i += GROUP_SIZE) l1[i] = stored_l1[i];
  EACH(i, 8) a[i] = header.word[i];
  a[8] = (u32)nonce, a[9] = (u32)(nonce >> 32);
  permute_padded(a, 10);
  SYNC();

  NO_UNROLL for (u32 owner = 0; owner < TEAM; owner += IN_FLIGHT) {
    u32 r[IN_FLIGHT][32];
    EACH(n, IN_FLIGHT) {
      u32 seed_low = FROM_MEMBER(a[0], owner + n), seed_high = FROM_MEMBER(a[1], owner + n);
      fill_registers(r[n], seed_low, seed_high, MEMBER);
    }

#ifdef WALK
    WALK()
#else
    // The program takes the entry last, so its other steps cover the load's latency.
    NO_UNROLL for (u32 round = 0; round < READS; round++) {
      unit loaded[IN_FLIGHT];
      u32 numbers[IN_FLIGHT];
      EACH(n, IN_FLIGHT) numbers[n] = NUMBER(n, round);
      READ_QUADS(loaded, &table, numbers, QUAD_NUMBER(round));
      FENCE();
      EACH(n, IN_FLIGHT) ABSORB(n, round)
    }
#endif

    EACH(n, IN_FLIGHT) {
      u32 summary = fold_registers(r[n]);
      u32 folded = FNV1A(FNV1A(FNV_BASIS, summary), FROM_MEMBER(summary, MEMBER | 8));
      EACH(k, 8) {
        u32 word = FROM_MEMBER(folded, k);
        if (MEMBER == owner + n) digest[k] = word;
      }
    }
  }

  EACH(i, 8) a[8 + i] = digest[i];
  permute_padded(a, 16);
  if (OWN_LANE < count) write_result(out + (u64)OWN_LANE * 4, a, digest);
}

#endif
