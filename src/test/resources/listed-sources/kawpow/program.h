// The program of the period that holds pack.json's block. operations.h defines the steps.

#define PROGRAM \
  ROTR_XOR(18, FROM_L1(29), 6) \
  MUL_ADD(31, MATH_MIN(R(21), R(14))) \
  ROTR_XOR(13, FROM_L1(8), 20) \
  ROTR_XOR(19, MATH_AND(R(22), R(16)), 14) \
  ROTL_XOR(3, FROM_L1(31), 8) \
  ROTR_XOR(22, MATH_CLZ(R(13), R(14)), 28) \
  XOR_MUL(28, FROM_L1(4)) \
  MUL_ADD(0, MATH_XOR(R(28), R(9))) \
  ROTL_XOR(14, FROM_L1(1), 13) \
  ROTL_XOR(23, MATH_MIN(R(12), R(31)), 7) \
  XOR_MUL(24, FROM_L1(18)) \
  MUL_ADD(21, MATH_ROTR(R(28), R(19))) \
  MUL_ADD(5, FROM_L1(11)) \
  ROTL_XOR(16, MATH_OR(R(17), R(23)), 22) \
  MUL_ADD(26, FROM_L1(27)) \
  ROTR_XOR(12, MATH_MIN(R(5), R(10)), 19) \
  ROTR_XOR(20, FROM_L1(24), 16) \
  ROTR_XOR(4, MATH_AND(R(29), R(6)), 27) \
  MUL_ADD(27, FROM_L1(17)) \
  XOR_MUL(11, MATH_XOR(R(2), R(12))) \
  MUL_ADD(10, FROM_L1(7)) \
  ROTL_XOR(8, MATH_POPCOUNT(R(7), R(13)), 26) \
  ROTR_XOR(7, MATH_XOR(R(16), R(21)), 7) \
  XOR_MUL(1, MATH_OR(R(28), R(21))) \
  ROTR_XOR(9, MATH_CLZ(R(0), R(2)), 3) \
  ROTL_XOR(17, MATH_ROTL(R(24), R(9)), 12) \
  MUL_ADD(25, MATH_MUL(R(8), R(13))) \
  MUL_ADD(6, MATH_POPCOUNT(R(30), R(4))) \
  ROTR_XOR(29, MATH_AND(R(6), R(24)), 12) \
  ROTR_XOR(0, LOADED(0), 17) \
  ROTL_XOR(15, LOADED(1), 4) \
  ROTR_XOR(2, LOADED(2), 29) \
  ROTR_XOR(30, LOADED(3), 22)
