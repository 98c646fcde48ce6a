"""Prints the hash for each line of header and nonce. kernels.c computes the same."""

import os
import struct
import sys

WORDS = int(os.environ["GPUBENCH_WORDS"])
ROUNDS = int(os.environ["GPUBENCH_ROUNDS"])
TABLE_WORDS = int(os.environ["GPUBENCH_DATASET_MIB"]) << 18
MASK = 0xFFFFFFFF


def scramble(x: int) -> int:
    x &= MASK
    x = (x ^ x >> 16) * 0x85EBCA6B & MASK
    x = (x ^ x >> 13) * 0xC2B2AE35 & MASK
    return x ^ x >> 16


def digest(header: bytes, nonce: int) -> int:
    high, low = nonce >> 32, nonce & MASK
    seeds = [scramble(scramble(high ^ word) + low) for word in struct.unpack("<8I", header)]
    places = [scramble(seeds[word % 8] + word) * TABLE_WORDS >> 32 for word in range(WORDS)]
    scratch = [scramble(place + 1) for place in places]
    for _ in range(ROUNDS):
        low = scramble(low + scratch[high % WORDS])
        high = scramble(high ^ low)
    return high << 32 | low


for line in sys.stdin:
    header_hex, nonce_hex = line.split()
    print(f"{digest(bytes.fromhex(header_hex), int(nonce_hex, 16)):016x}", flush=True)
