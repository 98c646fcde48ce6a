// Bitcoin's double SHA-256 of one 80-byte message for each thread. This one file compiles as CUDA and as OpenCL.

#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define CONSTANT __constant__
#define THREAD ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#else
#define KERNEL __kernel
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define CONSTANT __constant
#define THREAD get_global_id(0)
#endif

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define SWAP_BYTES(x) ((ROTR(x, 8) & 0xff00ff00u) | (ROTR(x, 24) & 0x00ff00ffu))

// FIPS 180-4: the fractions of the first primes' square roots, and of their cube roots.
CONSTANT const unsigned START[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
CONSTANT const unsigned K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

FUNCTION void compress(unsigned state[8], unsigned w[16]) {
  unsigned v[8];
  EACH(i, 8) v[i] = state[i];
  _Pragma("unroll 1") for (int first = 0; first < 64; first += 16) EACH(t, 16) {
    if (first > 0) {
      unsigned x = w[(t + 1) % 16], y = w[(t + 14) % 16];
      w[t] += (ROTR(x, 7) ^ ROTR(x, 18) ^ x >> 3) + w[(t + 9) % 16] + (ROTR(y, 17) ^ ROTR(y, 19) ^ y >> 10);
    }
    unsigned t1 = v[7] + (ROTR(v[4], 6) ^ ROTR(v[4], 11) ^ ROTR(v[4], 25)) + ((v[4] & v[5]) ^ (~v[4] & v[6])) + K[first + t] + w[t];
    unsigned t2 = (ROTR(v[0], 2) ^ ROTR(v[0], 13) ^ ROTR(v[0], 22)) + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
    EACH(i, 7) v[7 - i] = v[6 - i];
    v[4] += t1;
    v[0] = t1 + t2;
  }
  EACH(i, 8) state[i] += v[i];
}

// Pads a last block that holds `words` words of a message of `bits` bits.
FUNCTION void pad(unsigned w[16], int words, unsigned bits) {
  EACH(i, 16) if (i >= words) w[i] = i == words ? 0x80000000u : i == 15 ? bits : 0;
}

KERNEL void sha256d(GLOBAL const unsigned *messages, GLOBAL unsigned *digests) {
  GLOBAL const unsigned *message = messages + 20 * THREAD;
  unsigned state[8], w[16];
  EACH(i, 8) state[i] = START[i];
  EACH(i, 16) w[i] = SWAP_BYTES(message[i]);
  compress(state, w);
  EACH(i, 4) w[i] = SWAP_BYTES(message[16 + i]);
  pad(w, 4, 640);
  compress(state, w);

  EACH(i, 8) w[i] = state[i], state[i] = START[i];
  pad(w, 8, 256);
  compress(state, w);
  EACH(i, 8) digests[8 * THREAD + i] = SWAP_BYTES(state[i]);
}
