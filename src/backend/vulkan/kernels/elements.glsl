// Loads and stores elements of any dtype as T, converting as core/math/convert.hpp does.

layout(buffer_reference, buffer_reference_align = 1) buffer Bits8 { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer Bits16 { uint16_t value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Bits32 { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer Bits64 { uint64_t value; };

uint load8(int64_t at) { return uint(Bits8(uint64_t(at)).value); }
uint load16(int64_t at) { return uint(Bits16(uint64_t(at)).value); }
uint load32(int64_t at) { return Bits32(uint64_t(at)).value; }
uint64_t load64(int64_t at) { return Bits64(uint64_t(at)).value; }

uint64_t load_bits(int64_t at, int size) {
  if (size == 1) return load8(at);
  if (size == 2) return load16(at);
  if (size == 4) return load32(at);
  return load64(at);
}

void store_bits(int64_t at, int size, uint64_t bits) {
  if (size == 1) Bits8(uint64_t(at)).value = uint8_t(uint(bits));
  if (size == 2) Bits16(uint64_t(at)).value = uint16_t(uint(bits));
  if (size == 4) Bits32(uint64_t(at)).value = uint(bits);
  if (size == 8) Bits64(uint64_t(at)).value = bits;
}

#if defined(FLOAT64)
#define T double
#define WORD uint64_t
#define to_word doubleBitsToUint64
#define from_word uint64BitsToDouble
const int kWorkSize = 8;
#elif defined(INTEGER)
#define T int64_t
#define WORD uint64_t
#define to_word uint64_t
#define from_word int64_t
const int kWorkSize = 8;
bool unsigned_work = false;  // whether a T holds the bits of a uint64
#else
#define T float
#define WORD uint
#define to_word floatBitsToUint
#define from_word uintBitsToFloat
const int kWorkSize = 4;
#endif

// A number that the host has added as a double, and a T in scratch memory.
T real(int64_t argument) { return from_word(WORD(argument)); }
T load_work(int64_t at) { return from_word(WORD(load_bits(at, kWorkSize))); }
void store_work(int64_t at, T x) { store_bits(at, kWorkSize, to_word(x)); }

// A float dtype is a specialisation constant. The others share the constant 0, which saves most of the pipelines.
struct Type {
  int float_dtype;
  int dtype;
};
#define TYPE(constant, argument) Type(constant, int(argument))

int size_of(Type type) {
  if (type.float_dtype != 0) return type.float_dtype == DTYPE_FLOAT64 ? 8 : type.float_dtype == DTYPE_FLOAT32 ? 4 : 2;
  return 1 << ((type.dtype - DTYPE_INT8) & 3);
}

bool is_signed(int dtype) { return dtype <= DTYPE_INT64; }

int top_bit(uint64_t bits) { return bits >> 32 != 0 ? 32 + findMSB(uint(bits >> 32)) : findMSB(uint(bits)); }

// By hand, as in core/math/half.hpp: Vulkan leaves the rounding of its own conversions open.
float from_float16(uint bits) {
  const uint shifted = (bits & 0x7FFFu) << 13;
  precise float subnormal = uintBitsToFloat(shifted + 0x38800000u) - 6.103515625e-5;
  const uint normal = shifted + (shifted >= 0x0F800000u ? 0x70000000u : 0x38000000u);
  return uintBitsToFloat((bits & 0x8000u) << 16 | (shifted < 0x00800000u ? floatBitsToUint(subnormal) : normal));
}

uint to_half(float x, int dtype) {
  const uint word = floatBitsToUint(x);
  const uint magnitude = word & 0x7FFFFFFFu;
  const bool nan = magnitude > 0x7F800000u;
  if (dtype == DTYPE_BFLOAT16) return (nan ? word | 0x00400000u : word + 0x7FFFu + (word >> 16 & 1u)) >> 16;
  precise float aligned = uintBitsToFloat(magnitude) + 0.5;
  const uint normal = (magnitude - 0x38000000u + 0xFFFu + (magnitude >> 13 & 1u)) >> 13;
  const uint finite = magnitude < 0x38800000u ? floatBitsToUint(aligned) - 0x3F000000u : normal;
  return word >> 16 & 0x8000u | (nan ? 0x7E00u : magnitude >= 0x47800000u ? 0x7C00u : finite);
}

int64_t integer_of(uint64_t bits, int dtype) {
  if (dtype == DTYPE_BOOL) return (bits & 0xFF) != 0 ? 1 : 0;
  const int unused = 64 - 8 * size_of(Type(0, dtype));
  return is_signed(dtype) ? int64_t(bits << unused) >> unused : int64_t(bits << unused >> unused);
}

// A uint64 stops at the largest int64, so that it never passes for a negative number.
int64_t load_index(int64_t at, int64_t dtype) {
  const int64_t index = integer_of(load_bits(at, size_of(TYPE(0, dtype))), int(dtype));
  return dtype == DTYPE_UINT64 && index < 0 ? 0x7FFFFFFFFFFFFFFFl : index;
}

#ifdef INTEGER

bool is_nan(T x) { return false; }
bool less(T a, T b) { return unsigned_work ? uint64_t(a) < uint64_t(b) : a < b; }

T from_bits(uint64_t bits, Type type) { return integer_of(bits, type.dtype); }

uint64_t to_bits(T x, Type type) {
  if (type.float_dtype == 0) return type.dtype == DTYPE_BOOL ? uint64_t(x != 0) : uint64_t(x);
  if (type.float_dtype == DTYPE_FLOAT32) return floatBitsToUint(unsigned_work ? float(uint64_t(x)) : float(x));
  // Narrowed to an odd float, so that the half type is rounded once.
  const uint64_t magnitude = uint64_t(less(x, 0) ? -x : x);
  const int shift = max(top_bit(magnitude) - 23, 0);
  const uint kept = uint(magnitude >> shift) | uint(magnitude >> shift << shift != magnitude);
  return to_half(ldexp(less(x, 0) ? -float(kept) : float(kept), shift), type.float_dtype);
}

#else

#ifdef FLOAT64
const int kFraction = 52;
const int kBias = 1023;
#else
const int kFraction = 23;
const int kBias = 127;
#endif
const WORD kSign = WORD(1) << (8 * kWorkSize - 1);
const WORD kInfinityWord = WORD(2 * kBias + 1) << kFraction;
#define INFINITY from_word(kInfinityWord)
#define NAN from_word(kInfinityWord | WORD(1) << (kFraction - 1))

// By their bits, since a driver may assume that every float is finite.
WORD magnitude_of(T x) { return to_word(x) & ~kSign; }
bool is_nan(T x) { return magnitude_of(x) > kInfinityWord; }
bool is_finite(T x) { return magnitude_of(x) < kInfinityWord; }
bool less(T a, T b) { return !is_nan(a) && !is_nan(b) && a < b; }
T with_sign(T x, T other) { return from_word(magnitude_of(x) | to_word(other) & kSign); }
T power_of_two(int n) { return from_word(WORD(n + kBias) << kFraction); }

T from_bits(uint64_t bits, Type type) {
  if (type.float_dtype == DTYPE_FLOAT32) return T(uintBitsToFloat(uint(bits)));
  if (type.float_dtype == DTYPE_FLOAT16) return T(from_float16(uint(bits)));
  if (type.float_dtype == DTYPE_BFLOAT16) return T(uintBitsToFloat(uint(bits) << 16));
  if (type.float_dtype == DTYPE_FLOAT64) return from_word(WORD(bits));
  return type.dtype == DTYPE_UINT64 ? T(bits) : T(integer_of(bits, type.dtype));
}

float narrow_to_odd(T x) {
  precise float nearest = float(x);
  precise T back = T(nearest);
  if (back == x || is_nan(x)) return nearest;
  return uintBitsToFloat((floatBitsToUint(nearest) - uint(abs(back) > abs(x))) | 1u);
}

uint64_t to_bits(T x, Type type) {
  if (type.float_dtype == DTYPE_FLOAT64) return to_word(x);
  if (type.float_dtype == DTYPE_FLOAT32) return floatBitsToUint(float(x));
  if (type.float_dtype != 0) return to_half(kWorkSize == 4 ? float(x) : narrow_to_odd(x), type.float_dtype);
  if (type.dtype == DTYPE_BOOL) return uint64_t(magnitude_of(x) != 0);
  const int digits = 8 * size_of(type) - int(is_signed(type.dtype));
  const uint64_t most = ~uint64_t(0) >> (64 - digits);
  if (is_nan(x)) return 0;
  if (x >= power_of_two(digits)) return most;
  if (x >= 0) return uint64_t(x);
  return !is_signed(type.dtype) ? 0 : x > -power_of_two(digits) ? uint64_t(int64_t(x)) : ~most;
}

#endif

T load(int64_t at, Type type) { return from_bits(load_bits(at, size_of(type)), type); }
void store(int64_t at, Type type, T x) { store_bits(at, size_of(type), to_bits(x, type)); }

// Call it first, with the dtype that the work is done in.
void work_as(int64_t dtype) {
#ifdef INTEGER
  unsigned_work = dtype == DTYPE_UINT64;
#endif
}

// core/streams/fault.hpp's record.
void note_fault(int64_t at, int kind, int64_t value, int64_t limit) {
  store_bits(at, 8, uint64_t(value));
  store_bits(at + 8, 8, uint64_t(limit));
  memoryBarrierBuffer();  // the host may be looking, and goes by the kind
  store_bits(at + 16, 4, uint64_t(kind));
}
