// Fills a custom pack's per_nonce buffer with one message for each nonce. Each thread writes one word.
#include "platform.h"

// `codes` describes the `length` bytes of a message. A code below NONCE_BYTE is the byte itself, and NONCE_BYTE + k
// stands for byte k of the nonce.
#define NONCE_BYTE 256

KERNEL void write_messages(GLOBAL u32 *out, GLOBAL const u32 *codes, u32 length, u64 first_nonce, u64 words) {
  const u64 word = (u64)GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (word >= words) return;
  u64 nonce = first_nonce + 4 * word / length;
  u32 at = 4 * word % length, bytes = 0;
  UNROLLED(i, 4) {
    const u32 code = codes[at];
    bytes |= (code < NONCE_BYTE ? code : (u32)(nonce >> 8 * (code - NONCE_BYTE)) & 255) << 8 * i;
    if (++at == length) {
      at = 0;
      nonce++;
    }
  }
  out[word] = bytes;
}
