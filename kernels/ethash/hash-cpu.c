// Ethash on a CPU. The load-*.h before it gets it the dataset.

#ifdef SHAPE_CPU

#if IN_FLIGHT % 8 != 0
#error "Ethash on a CPU needs an IN_FLIGHT that is a multiple of 8"
#endif

typedef union { unit part[2]; u32 word[32]; } Mix;

#define READS 64
#define NUMBER(n, read) modulo(FNV1((read) ^ seed_word[n], mix[n].word[(read) % 32]), pages)
#define ABSORB(n, read) UNROLLED(i, 2) mix[n].part[i] = FNV1(mix[n].part[i], item_of(&reads, n, i))

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL unit *out, TABLE_PARAMETERS, u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce, u32 count) {
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = FIRST_LANE; first < min(count, FIRST_LANE + LANES_PER_THREAD); first += IN_FLIGHT) {
    cell seeds[IN_FLIGHT], a[25];
    Mix mix[IN_FLIGHT];
    u32 seed_word[IN_FLIGHT];
    Reads reads;

    NO_UNROLL for (u32 n = 0; n < IN_FLIGHT; n += 8) {
      UNROLL for (int i = 0; i < 4; i++) a[i] = (u64)header.word[2 * i + 1] << 32 | header.word[2 * i];
      a[4] = first_nonce + first + n + (cell)(0, 1, 2, 3, 4, 5, 6, 7);
      K512(a, 5);
      UNROLL for (int i = 0; i < 8; i++) seeds[n + i] = a[i];
      transpose_cells(a);
      UNROLL for (int i = 0; i < 8; i++) mix[n + i].part[0] = mix[n + i].part[1] = as_uint16(a[i]);
      EACH(i, 8) seed_word[n + i] = mix[n + i].word[0];
#ifndef WALK
      EACH(i, 8) request(&reads, n + i, &table, NUMBER(n + i, 0));
#endif
    }

#ifdef WALK
    WALK()
#else
    NO_UNROLL for (u32 next = 1; next <= READS; next++) {
      complete(&reads, &table);
      EACH(n, IN_FLIGHT) {
        ABSORB(n, next - 1);
        if (next < READS) request(&reads, n, &table, NUMBER(n, next));
      }
    }
#endif

    NO_UNROLL for (u32 n = 0; n < IN_FLIGHT && first + n < count; n += 8) {
      cell digests[8];
      UNROLL for (int i = 0; i < 8; i++) {
        unit even = (unit)(mix[n + i].part[0].even, mix[n + i].part[1].even), odd = (unit)(mix[n + i].part[0].odd, mix[n + i].part[1].odd);
        uint8 digest = FNV1(FNV1(FNV1(even.even, odd.even), even.odd), odd.odd);
        digests[i] = as_ulong8((unit)(digest, digest));
      }
      transpose_cells(digests);
      UNROLL for (int i = 0; i < 12; i++) a[i] = i < 8 ? seeds[n + i] : digests[i % 8];
      K256(a, 12);
      UNROLL for (int i = 0; i < 4; i++) a[4 + i] = digests[i];
      transpose_cells(a);
      UNROLL for (int i = 0; i < 8; i++) out[first + n + i] = as_uint16(a[i]);
    }
  }
}

#endif
