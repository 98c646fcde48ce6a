// What goes into the three hashes of one nonce, and what is taken from them. An entry is a number in four cells, with
// the lowest first, as the table holds it.

#define FIRST_BYTES 40
#define SEED_BYTES 71
#define SUM_BYTES 32

INLINE void first_message(cell m[16], const Header *header, cell nonce) {
  UNROLLED(i, 16) m[i] = i == 4 ? swapped(nonce) : (cell)0;
  UNROLLED(i, 4) m[i] = (u64)header->word[2 * i + 1] << 32 | header->word[2 * i];
}

INLINE cell first_index(const cell h[8], Modulus entries) { return swapped(h[3]) % (u64)entries.size; }

// An entry has only 31 bytes, which moves all that follows it by one.
INLINE void seed_message(cell m[16], const cell entry[4], const Header *header, cell nonce) {
  cell whole[20];
  UNROLLED(i, 4) whole[i] = swapped(entry[3 - i]);
  first_message(whole + 4, header, nonce);
  UNROLLED(i, 16) m[i] = whole[i] >> 8 | whole[i + 1] << 56;
}

// Turns a digest into the seed: its big-endian words, in order.
INLINE void to_seed(cell h[8]) { UNROLLED(i, 4) h[i] = swapped(h[i]); }

INLINE cell seed_from(const cell seed[4], u32 byte) {
  const cell here = seed[byte / 8 % 4], next = seed[(byte / 8 + 1) % 4];
  return byte % 8 == 0 ? here : here << (byte % 8 * 8) | next >> (64 - byte % 8 * 8);
}

INLINE cell index_at(const cell seed[4], u32 byte, Modulus entries) { return remainders(seed_from(seed, byte) >> 32, entries); }

// A loop that is not unrolled moves the seed on, since an index would take it out of the registers.
INLINE void advance(cell seed[4], u32 bytes) {
  cell moved[4];
  UNROLLED(i, 4) moved[i] = seed_from(seed, 8 * i + bytes);
  UNROLLED(i, 4) seed[i] = moved[i];
}

// Each column is the sum of one 32-bit word of the entries, so nothing is carried until here.
INLINE void sum_message(cell m[16], const cell columns[8]) {
  cell carry = 0;
  UNROLLED(i, 16) m[i] = 0;
  UNROLLED(i, 4) {
    const cell low = columns[2 * i] + carry, high = columns[2 * i + 1] + (low >> 32);
    m[3 - i] = swapped(high << 32 | (low & 0xffffffffu));
    carry = high >> 32;
  }
}

INLINE void write_hashes(GLOBAL uint4 *out, cell h[8]) {
#ifdef SHAPE_CPU
  transpose_cells(h);
  UNROLLED(n, 8) ((GLOBAL ulong4 *)out)[n] = h[n].lo;
#else
  UNROLLED(i, 2) out[i] = QUAD((u32)h[2 * i], (u32)(h[2 * i] >> 32), (u32)h[2 * i + 1], (u32)(h[2 * i + 1] >> 32));
#endif
}
