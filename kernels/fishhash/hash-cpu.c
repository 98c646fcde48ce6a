// FishHash on a CPU. load-stored.h makes it the honest kernel, and load-inline.h the shortcut.

#ifdef SHAPE_CPU

#if IN_FLIGHT % 16 != 0 || DELAY < 0 || DELAY > IN_FLIGHT
#error "FishHash on a CPU needs an IN_FLIGHT that is a multiple of 16, and a DELAY from 0 to that"
#endif

typedef union { unit part[2]; u32 word[32]; } Mix;

DEFINE_TRANSPOSE(transpose_words, uint16, 16)

INLINE void request_pages(Reads reads[3], u32 n, const Table *table, const Mix *mix, Modulus pages) {
  UNROLLED(i, 3) request(reads + i, n, table, modulo(mix[n].word[4 * i], pages));
}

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
      EACH(i, 16) request_pages(reads, n + i, &table, mix, pages);
    }

    NO_UNROLL for (u32 next = 1; next <= 32; next++) {
      UNROLLED(i, 3) complete(reads + i, &table);
      EACH(n, IN_FLIGHT) {
        UNROLLED(i, 2) {
          const unit old = mix[n].part[i], a = item_of(reads, n, i), b = item_of(reads + 1, n, i), c = item_of(reads + 2, n, i);
          mix[n].part[i] = as_uint16(as_ulong8(a) * as_ulong8(FNV1(old, b)) + as_ulong8(c ^ old));
        }
        // An earlier nonce's addresses are ready, whereas a prefetch for this one would wait for its multiplications.
        if (next < 32 && n >= DELAY) request_pages(reads, n - DELAY, &table, mix, pages);
      }
      if (next < 32) EACH(n, DELAY) request_pages(reads, IN_FLIGHT - DELAY + n, &table, mix, pages);
    }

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
