// The program, from pack.json's program_seed. hash.c defines the instructions.

#define FIRST_ADDRESS 1
#define PROGRAM \
  MAD(7, 2, 0) \
  SUB(0, 3) \
  MULHI(5, 0, 4) \
  LOAD(4, 1) \
  MAD(7, 3, 2) \
  SHFL(0, 4, 9) \
  ROTR(3, 5) \
  LOAD(7, 4) \
  ROTR(2, 0) \
  XROT(0, 6, 12) \
  MUL(3, 1) \
  LOAD(6, 7) \
  SUB(7, 0) \
  ADD(1, 0, 0x42ad4604u) \
  XROT(1, 7, 22) \
  LOAD(5, 6) \
  SUB(7, 5) \
  SUB(2, 6) \
  XROT(3, 4, 16) \
  LOAD(2, 5) \
  XROT(5, 4, 4) \
  MULHI(6, 0, 0) \
  SHFL(1, 3, 4) \
  LOAD(0, 2) \
  SUB(1, 5) \
  MUL(7, 6) \
  MAD(4, 6, 0) \
  LOAD(3, 0) \
  SHFL(4, 0, 9) \
  XROT(1, 5, 13) \
  XROT(4, 0, 5) \
  LOAD(1, 3) \
  MAD(0, 5, 6) \
  ROTR(3, 2) \
  MUL(2, 3) \
  LOAD(4, 1) \
  MAD(7, 5, 2) \
  MUL(7, 6) \
  MULHI(6, 7, 4) \
  LOAD(7, 4) \
  ADD(5, 4, 0xa6c9b491u) \
  ROTR(5, 6) \
  ADD(4, 0, 0x70b1ba4bu) \
  LOAD(6, 7) \
  SHFL(1, 5, 20) \
  MUL(5, 6) \
  MULHI(0, 2, 3) \
  LOAD(5, 6) \
  SHFL(6, 4, 23) \
  ROTR(4, 6) \
  ADD(2, 5, 0x0f0a15c1u) \
  LOAD(2, 5) \
  MAD(0, 2, 3) \
  ADD(5, 1, 0x70f816f4u) \
  MUL(3, 1) \
  LOAD(0, 2) \
  SUB(4, 6) \
  MULHI(6, 1, 1) \
  ADD(5, 2, 0x31ebdf52u) \
  LOAD(3, 0) \
  SHFL(4, 2, 16) \
  ROTR(0, 1) \
  MULHI(7, 3, 0) \
  LOAD(1, 3)
