// The shortcut, for every shape: each entry is computed when it is needed.

LARGE_KERNEL void hash_nonces(GLOBAL uint4 *out, u32 height, u32 entry_count, u32 entry_reciprocal, Header header, u64 first_nonce, u32 count) {
  const Modulus entries = {entry_count, entry_reciprocal};
  EACH_CELL(first, count) {
    const cell nonce = first_nonce + first + LANE_NUMBERS;
    cell m[16], h[8], entry[4], columns[8];
    first_message(m, &header, nonce);
    blake2b(h, 32, m, FIRST_BYTES);
    compute_entry(entry, first_index(h, entries), height);
    seed_message(m, entry, &header, nonce);
    blake2b(h, 32, m, SEED_BYTES);
    to_seed(h);
    UNROLLED(i, 8) columns[i] = 0;
    NO_UNROLL for (u32 k = 0; k < 32; k++) {
      compute_entry(entry, index_at(h, 0, entries), height);
      UNROLLED(i, 4) columns[2 * i] += entry[i] & 0xffffffffu, columns[2 * i + 1] += entry[i] >> 32;
      advance(h, 1);
    }
    sum_message(m, columns);
    blake2b(h, 32, m, SUM_BYTES);
    write_hashes(out + (u64)first * 2, h);
  }
}
