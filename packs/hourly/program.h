// The program, from pack.json's program_seed. hash.c defines the instructions.

#define FIRST_ADDRESS 2
#define PROGRAM \
  MAD(1, 0, 6) \
  XROT(1, 3, 13) \
  ADD(5, 6, 0xcd945edbu) \
  LOAD(5, 2) \
  SHFL(0, 5, 1) \
  MAD(7, 2, 5) \
  SHFL(2, 5, 13) \
  LOAD(0, 5) \
  ROTR(5, 2) \
  SUB(7, 5) \
  XROT(5, 7, 4) \
  LOAD(4, 0) \
  ADD(1, 2, 0x4a95cdb2u) \
  ROTR(3, 6) \
  MULHI(2, 5, 1) \
  LOAD(3, 4) \
  MAD(0, 4, 3) \
  MULHI(5, 0, 6) \
  MUL(4, 5) \
  LOAD(7, 3) \
  MULHI(2, 4, 5) \
  MUL(0, 5) \
  ADD(5, 6, 0x1afd1138u) \
  LOAD(6, 7) \
  XROT(5, 1, 23) \
  MULHI(4, 0, 7) \
  XROT(1, 4, 23) \
  LOAD(1, 6) \
  ROTR(2, 6) \
  SUB(5, 7) \
  XROT(3, 7, 8) \
  LOAD(2, 1) \
  MULHI(5, 2, 2) \
  ROTR(7, 3) \
  SHFL(5, 7, 27) \
  LOAD(5, 2) \
  SHFL(1, 0, 19) \
  MAD(1, 2, 5) \
  MUL(7, 6) \
  LOAD(0, 5) \
  ROTR(5, 7) \
  SUB(5, 2) \
  SHFL(2, 5, 13) \
  LOAD(4, 0) \
  SHFL(6, 3, 20) \
  MULHI(6, 2, 7) \
  ADD(7, 1, 0xc1273170u) \
  LOAD(3, 4) \
  SUB(7, 5) \
  MAD(0, 1, 4) \
  ROTR(6, 5) \
  LOAD(7, 3) \
  MAD(5, 1, 0) \
  MUL(2, 0) \
  SUB(6, 0) \
  LOAD(6, 7) \
  ADD(4, 2, 0xa3d0b856u) \
  XROT(1, 6, 17) \
  MUL(4, 7) \
  LOAD(1, 6) \
  ADD(6, 0, 0x8386fff2u) \
  SUB(5, 3) \
  MUL(7, 4) \
  LOAD(2, 1)
