// The program, from pack.json's program_seed. hash.c defines the instructions.

#define FIRST_ADDRESS 1
#define PROGRAM \
  SHFL(0, 5, 1) \
  ROTR(6, 4) \
  SHFL(6, 3, 3) \
  LOAD(3, 1) \
  SUB(2, 4) \
  SHFL(5, 3, 5) \
  MAD(4, 7, 6) \
  LOAD(0, 3) \
  SHFL(2, 1, 1) \
  SUB(1, 0) \
  MUL(7, 3) \
  LOAD(4, 0) \
  ROTR(0, 4) \
  SHFL(3, 2, 27) \
  MUL(3, 4) \
  LOAD(6, 4) \
  SUB(2, 3) \
  MAD(3, 5, 6) \
  ADD(1, 3, 0x7ae5a695u) \
  LOAD(2, 6) \
  ADD(1, 4, 0xf31ec625u) \
  SUB(0, 1) \
  MULHI(7, 2, 5) \
  LOAD(7, 2) \
  ROTR(1, 3) \
  XROT(2, 1, 6) \
  MULHI(3, 4, 0) \
  LOAD(5, 7) \
  ADD(4, 1, 0x1691162cu) \
  MULHI(3, 6, 1) \
  MULHI(3, 1, 7) \
  LOAD(1, 5) \
  XROT(7, 5, 16) \
  MAD(2, 5, 4) \
  MAD(5, 6, 4) \
  LOAD(3, 1) \
  MULHI(5, 4, 4) \
  ROTR(6, 5) \
  ROTR(0, 2) \
  LOAD(0, 3) \
  SUB(6, 7) \
  SUB(7, 3) \
  XROT(1, 7, 1) \
  LOAD(4, 0) \
  SHFL(2, 1, 31) \
  ADD(2, 7, 0xc2939b94u) \
  MULHI(7, 0, 0) \
  LOAD(6, 4) \
  MUL(5, 7) \
  MAD(3, 2, 1) \
  ADD(3, 6, 0x10592209u) \
  LOAD(2, 6) \
  MUL(5, 6) \
  XROT(5, 6, 20) \
  ROTR(1, 4) \
  LOAD(7, 2) \
  MUL(0, 4) \
  ADD(2, 6, 0x6686eb82u) \
  MAD(4, 6, 3) \
  LOAD(5, 7) \
  MUL(2, 4) \
  XROT(7, 6, 20) \
  XROT(7, 0, 22) \
  LOAD(1, 5)
