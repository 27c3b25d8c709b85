// ./dev generate writes this file from the C headers.
// clang-format off
#pragma once

// X(enumerator, name, ABI suffix, ABI value).

#define DEVMAT_UNARY_OPS(X) \
  X(kNegate, negate, NEGATE, 1) \
  X(kAbs, abs, ABS, 2) \
  X(kRelu, relu, RELU, 3) \
  X(kSqrt, sqrt, SQRT, 4) \
  X(kExp, exp, EXP, 5) \
  X(kLog, log, LOG, 6) \
  X(kTanh, tanh, TANH, 7) \
  X(kSigmoid, sigmoid, SIGMOID, 8) \
  X(kGelu, gelu, GELU, 9) \
  X(kGeluTanh, gelu_tanh, GELU_TANH, 10) \
  X(kSilu, silu, SILU, 11) \
  X(kSin, sin, SIN, 12) \
  X(kCos, cos, COS, 13) \
  X(kFloor, floor, FLOOR, 14) \
  X(kCeil, ceil, CEIL, 15) \
  X(kRound, round, ROUND, 16) \
  X(kSign, sign, SIGN, 17) \
  X(kIsnan, isnan, ISNAN, 18) \
  X(kIsfinite, isfinite, ISFINITE, 19)

#define DEVMAT_BINARY_OPS(X) \
  X(kAdd, add, ADD, 1) \
  X(kSubtract, subtract, SUBTRACT, 2) \
  X(kMultiply, multiply, MULTIPLY, 3) \
  X(kDivide, divide, DIVIDE, 4) \
  X(kPower, power, POWER, 5) \
  X(kMinimum, minimum, MINIMUM, 6) \
  X(kMaximum, maximum, MAXIMUM, 7) \
  X(kEqual, equal, EQUAL, 8) \
  X(kNotEqual, not_equal, NOT_EQUAL, 9) \
  X(kLess, less, LESS, 10) \
  X(kLessEqual, less_equal, LESS_EQUAL, 11) \
  X(kGreater, greater, GREATER, 12) \
  X(kGreaterEqual, greater_equal, GREATER_EQUAL, 13) \
  X(kFloorDivide, floor_divide, FLOOR_DIVIDE, 14) \
  X(kRemainder, remainder, REMAINDER, 15)

#define DEVMAT_REDUCE_OPS(X) \
  X(kSum, sum, SUM, 1) \
  X(kMean, mean, MEAN, 2) \
  X(kMin, min, MIN, 3) \
  X(kMax, max, MAX, 4) \
  X(kArgmin, argmin, ARGMIN, 5) \
  X(kArgmax, argmax, ARGMAX, 6) \
  X(kNorm, norm, NORM, 7) \
  X(kProd, prod, PROD, 8) \
  X(kVariance, variance, VARIANCE, 9) \
  X(kStdDev, std_dev, STD_DEV, 10) \
  X(kSampleVariance, sample_variance, SAMPLE_VARIANCE, 11) \
  X(kSampleStdDev, sample_std_dev, SAMPLE_STD_DEV, 12)
