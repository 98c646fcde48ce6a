// FishHash on a CPU. The load-*.h before it gets it the dataset.

#ifdef SHAPE_CPU

#if IN_FLIGHT % 16 != 0 || DELAY < 0 || DELAY > IN_FLIGHT
#error "FishHash on a CPU needs an IN_FLIGHT that is a multiple of 16, and a DELAY from 0 to that"
#endif

typedef union { unit part[2]; u32 word[32]; } Mix;

DEFINE_TRANSPOSE(transpose_words, uint16, 16)

INLINE unit mixed(unit mix, unit a, unit b, unit c) { return as_uint16(as_ulong8(a) * as_ulong8(FNV1(mix, b)) + as_ulong8(c ^ mix)); }

// A step has three reads. WALK takes them one by one, so the first two wait in `held`.
#define READS 96
#define NUMBER(n, read) modulo(mix[n].word[(read) % 3 * 4], pages)
#define ABSORB(n, read) UNROLLED(i, 2) { \
    if ((read) % 3 < 2) held[n][(read) % 3].part[i] = item_of(&reads, n, i); \
    else mix[n].part[i] = mixed(mix[n].part[i], held[n][0].part[i], held[n][1].part[i], item_of(&reads, n, i)); \
  }
#define REQUEST_PAGES(n) UNROLLED(read, 3) request(reads + read, n, &table, NUMBER(n, read))

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint8 *out, TABLE_PARAMETERS, u32 page_count, u32 page_reciprocal, LongHeader header, u64 first_nonce, u32 count) {
  const Table table = TABLE_FROM_PARAMETERS;
  const Modulus pages = {page_count, page_reciprocal};
  word after_header[16];
  absorb_header(after_header, &header);

  for (u32 first = FIRST_LANE; first < min(count, FIRST_LANE + LANES_PER_THREAD); first += IN_FLIGHT) {
    word seeds[IN_FLIGHT], v[16];
    Mix mix[IN_FLIGHT];
    Reads reads[3];

    NO_UNROLL for (u32 n = 0; n < IN_FLIGHT; n += 16) {
      const ulong16 nonces = first_nonce + first + n + (ulong16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      UNROLLED(i, 8) v[i] = after_header[i];
      absorb_nonce(v, &header, convert_uint16(nonces >> 32), convert_uint16(nonces));
      UNROLLED(i, 16) seeds[n + i] = v[i];
      transpose_words(v);
      UNROLLED(i, 16) mix[n + i].part[0] = mix[n + i].part[1] = v[i];
#ifndef WALK
      EACH(i, 16) REQUEST_PAGES(n + i);
#endif
    }

#ifdef WALK
    Mix held[IN_FLIGHT][2];
    WALK()
#else
    NO_UNROLL for (u32 next = 1; next <= 32; next++) {
      UNROLLED(i, 3) complete(reads + i, &table);
      EACH(n, IN_FLIGHT) {
        UNROLLED(i, 2) mix[n].part[i] = mixed(mix[n].part[i], item_of(reads, n, i), item_of(reads + 1, n, i), item_of(reads + 2, n, i));
        // An earlier nonce's addresses are ready, whereas a prefetch for this one would wait for its multiplications.
        if (next < 32 && n >= DELAY) REQUEST_PAGES(n - DELAY);
      }
      if (next < 32) EACH(n, DELAY) REQUEST_PAGES(IN_FLIGHT - DELAY + n);
    }
#endif

    NO_UNROLL for (u32 n = 0; n < IN_FLIGHT && first + n < count; n += 16) {
      word seed[16], digests[16];
      UNROLLED(i, 16) {
        unit even = (unit)(mix[n + i].part[0].even, mix[n + i].part[1].even), odd = (unit)(mix[n + i].part[0].odd, mix[n + i].part[1].odd);
        uint8 digest = FNV1(FNV1(FNV1(even.even, odd.even), even.odd), odd.odd);
        digests[i] = (unit)(digest, digest), seed[i] = seeds[n + i];
      }
      transpose_words(digests);
      final_hash(v, seed, digests);
      transpose_words(v);
      UNROLLED(i, 16) out[first + n + i] = v[i].lo;
    }
  }
}

#endif
