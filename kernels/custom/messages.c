// Fills a custom pack's per_nonce buffer, a word for each thread. The host puts platform.h in front.
// Each of the `length` codes is a byte of the message, or 256 + k for the nonce's byte k.

KERNEL void write_messages(GLOBAL u32 *out, GLOBAL const u32 *codes, u32 length, u64 first_nonce, u64 words) {
  u64 word = (u64)GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (word >= words) return;
  u64 nonce = first_nonce + 4 * word / length;
  u32 at = 4 * word % length, bytes = 0;
  UNROLL for (int i = 0; i < 4; i++) {
    u32 code = codes[at];
    bytes |= (code < 256 ? code : (u32)(nonce >> 8 * (code - 256)) & 255) << 8 * i;
    if (++at == length) at = 0, nonce++;
  }
  out[word] = bytes;
}
