// Computes an entry of the table. Its message is the index, the height and the numbers below 1024: 65 blocks.

INLINE void compute_entry(cell entry[4], cell index, u32 height) {
  cell h[8];
  blake2b_start(h, 32);
  NO_UNROLL for (u32 block = 0; block <= 64; block++) {
    cell m[16];
    UNROLLED(i, 16) {
      const u32 number = block < 64 || i == 0 ? 16 * block + i - 1 : 0;
      m[i] = (u64)BYTES_SWAPPED(number) << 32;
    }
    if (block == 0) m[0] = swapped(index << 32 | height);
    blake2b_block(h, m, min(128 * block + 128, 8200u), block == 64);
  }
  UNROLLED(i, 4) entry[i] = swapped(h[3 - i]);
  entry[3] &= ~(u64)0 >> 8;
}
