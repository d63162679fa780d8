// Operators on unboxed scalars.
//
// Where C++'s own operator means what NumPy's does, it runs here. Every other case, such as a
// negative remainder, an oversized shift, a power or a complex product, goes to the kernel that
// arrays use. So no rule for an edge is written a second time.
#include "tnp/detail/unboxed.h"

#include "Core/FloatEnvironment.h"
#include "NumPy/Arguments.h"
#include "Tracing/Bind/Shortcuts.h"

#include <bit>
#include <cstring>

namespace tnp::detail {

using core::Kind;
using core::Opcode;

namespace {

constexpr int bitsIn(DType dtype) { return 8 * core::infoOf(dtype).bytes; }
constexpr std::uint64_t signBitOf(DType dtype) { return std::uint64_t{1} << (bitsIn(dtype) - 1); }

/// The low bits of `word` that an integer `dtype` keeps, extended to a word again.
constexpr std::uint64_t wrap(std::uint64_t word, DType dtype) {
  const int unused = 64 - bitsIn(dtype);
  return core::kindOf(dtype) == Kind::Signed ? static_cast<std::int64_t>(word << unused) >> unused
                                             : word << unused >> unused;
}

bool isNegativeInteger(const Unboxed &x) {
  return core::kindOf(x.dtype) == Kind::Signed && static_cast<std::int64_t>(x.words[0]) < 0;
}

template <class T> T read(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// Calls `use` with a zero of the unsigned type that is as wide as `dtype`, up to a word.
auto withWidthOf(DType dtype, const auto &use) {
  switch (core::infoOf(dtype).bytes) {
  case 1:
    return use(std::uint8_t{});
  case 2:
    return use(std::uint16_t{});
  case 4:
    return use(std::uint32_t{});
  default:
    return use(std::uint64_t{});
  }
}

bool give(Unboxed &result, DType dtype, std::uint64_t word) {
  result = {{word, 0}, dtype, /*weak=*/false};
  return true;
}

/// Converting such an integer reads no floating-point mode, and sets no flag.
bool isExactInFloat64(const Unboxed &x) {
  constexpr std::uint64_t kLimit = std::uint64_t{1} << core::infoOf(float64).digits;
  return core::kindOf(x.dtype) == Kind::Signed && x.words[0] + kLimit <= 2 * kLimit;
}

std::uint64_t float64BitsOf(const Unboxed &integer) {
  return std::bit_cast<std::uint64_t>(
      static_cast<double>(static_cast<std::int64_t>(integer.words[0])));
}

[[gnu::noinline]] void convertInexactly(const Unboxed &x, DType dtype, Unboxed &result) {
  give(result, dtype, 0);
  // Handing on the `Scalar` of `loadScalar` stalls the CPU, so the commonest source is read here.
  if (x.dtype == float64)
    core::storeScalar(&result.words, dtype, read<double>(&x.words));
  else
    core::storeScalar(&result.words, dtype, core::loadScalar(&x.words, x.dtype));
}

/// `x` as a `dtype` that is of no lower level: itself, or a value in `room`. Null for an integer
/// that does not fit.
[[gnu::always_inline]] inline const Unboxed *convert(const Unboxed &x, DType dtype, Unboxed &room) {
  if (x.dtype == dtype)
    return &x;
  const std::uint64_t word = x.words[0];
  if (core::isInteger(dtype)) {
    give(room, dtype, wrap(word, dtype));
    return room.words[0] == word && isNegativeInteger(room) == isNegativeInteger(x) ? &room
                                                                                    : nullptr;
  }
  if (dtype == float64 && isExactInFloat64(x))
    give(room, dtype, float64BitsOf(x));
  else
    convertInexactly(x, dtype, room);
  return &room;
}

/// The dtype that `a` and `b` promote to, unless that is weak or the mode refuses them.
[[gnu::always_inline]] inline std::optional<DType> commonDType(const Unboxed &a, const Unboxed &b) {
  TNP_ASSERT(!a.weak || !b.weak, "the language computes on its own numbers by itself");
  // That a number takes the dtype of what it meets holds in every mode, and needs no call.
  if (const Unboxed &strong = a.weak ? b : a, &other = a.weak ? a : b;
      other.weak && core::levelOf(other.dtype) <= core::levelOf(strong.dtype))
    return strong.dtype;
  const std::optional<core::WeakDType> type = core::promote({a.dtype, a.weak}, {b.dtype, b.weak});
  return type && !type->weak ? std::optional(type->dtype) : std::nullopt;
}

/// Two's complement gives the same low bits for either signedness.
[[gnu::always_inline]] inline std::optional<std::uint64_t> onIntegers(Operator op, const Unboxed &x,
                                                                      const Unboxed &y) {
  const std::uint64_t a = x.words[0], b = y.words[0];
  switch (op) {
  case Operator::add:
    return a + b;
  case Operator::subtract:
    return a - b;
  case Operator::multiply:
    return a * b;
  case Operator::bitwise_and:
    return a & b;
  case Operator::bitwise_or:
    return a | b;
  case Operator::bitwise_xor:
    return a ^ b;
  case Operator::floor_divide:
  case Operator::remainder:
    if (isNegativeInteger(x) || isNegativeInteger(y) || b == 0)
      return std::nullopt;
    return op == Operator::remainder ? a % b : a / b;
  case Operator::left_shift:
  case Operator::right_shift:
    if (isNegativeInteger(x) || std::cmp_greater_equal(b, bitsIn(x.dtype)))
      return std::nullopt;
    return op == Operator::left_shift ? a << b : a >> b;
  default:
    return std::nullopt;
  }
}

template <class Float, class Bits>
[[gnu::noinline]] bool onFloats(Operator op, const Unboxed &x, const Unboxed &y, Unboxed &result) {
  const core::DefaultFloatEnvironment environment;
  // The compiler knows nothing of modes, so only `volatile` keeps the operation inside them.
  const volatile auto a = read<Float>(&x.words);
  const auto b = read<Float>(&y.words);
  const volatile Float value = op == Operator::add        ? a + b
                               : op == Operator::subtract ? a - b
                               : op == Operator::multiply ? a * b
                                                          : a / b;
  return give(result, x.dtype, std::bit_cast<Bits>(Float{value}));
}

[[gnu::noinline]] bool byKernel(Operator op, const Unboxed &a, const Unboxed &b, Unboxed &result) {
  static constexpr std::array kByOperator{
      Opcode::Add,         Opcode::Subtract,   Opcode::Multiply,  Opcode::Divide,
      Opcode::FloorDivide, Opcode::Remainder,  Opcode::Power,     Opcode::BitwiseAnd,
      Opcode::BitwiseOr,   Opcode::BitwiseXor, Opcode::LeftShift, Opcode::RightShift};
  // A negative power of an integer is an error.
  if (op == Operator::power && isNegativeInteger(b))
    return false;
  std::array<std::uint64_t, 2> element{};
  tracing::runOnElements(kByOperator[static_cast<std::size_t>(op)], a.dtype, &a.words, &b.words,
                         &element);
  unbox(&element, a.dtype, result);
  return true;
}

/// The bit of `Relation` for how two reals of one dtype are ordered. Floats are ordered by their
/// bits, as sign and magnitude, since their own comparison depends on the modes and sets flags.
[[gnu::always_inline]] inline unsigned orderOf(const Unboxed &a, const Unboxed &b) {
  const auto outcome = [](auto x, auto y) { return 1U << ((x >= y) + (x > y)); };
  if (core::kindOf(a.dtype) <= Kind::Unsigned)
    return outcome(a.words[0], b.words[0]);
  if (core::kindOf(a.dtype) == Kind::Signed)
    return outcome(static_cast<std::int64_t>(a.words[0]), static_cast<std::int64_t>(b.words[0]));
  const std::uint64_t sign = signBitOf(a.dtype),
                      infinity = sign - (std::uint64_t{1} << (core::infoOf(a.dtype).digits - 1));
  constexpr unsigned kUnordered = 0b1000;
  if ((a.words[0] & ~sign) > infinity || (b.words[0] & ~sign) > infinity)
    return kUnordered;
  const auto rank = [&](std::uint64_t word) {
    return static_cast<std::int64_t>((word & sign) != 0 ? sign - word : word);
  };
  return outcome(rank(a.words[0]), rank(b.words[0]));
}

// The functions for operands of one dtype call nothing, or end in a call, and so need no frame.

[[gnu::always_inline]] inline bool applyAlike(Operator op, const Unboxed &a, const Unboxed &b,
                                              Unboxed &result) {
  const DType dtype = a.dtype;
  if (dtype == float64 && op <= Operator::divide)
    return onFloats<double, std::uint64_t>(op, a, b, result);
  if (dtype == float32 && op <= Operator::divide)
    return onFloats<float, std::uint32_t>(op, a, b, result);
  // Bools have rules of their own, but for their bits.
  if (dtype == bool_ && (op < Operator::bitwise_and || op > Operator::bitwise_xor))
    return false;
  if (!core::isInexact(dtype))
    if (const std::optional<std::uint64_t> word = onIntegers(op, a, b))
      return give(result, dtype, wrap(*word, dtype));
  return byKernel(op, a, b, result);
}

[[gnu::noinline]] bool promoteAndApply(Operator op, const Unboxed &a, const Unboxed &b,
                                       Unboxed &result) {
  const std::optional<DType> common = commonDType(a, b);
  if (!common)
    return false;
  const DType dtype = op == Operator::divide ? numpy::orFloat64(*common) : *common;
  // As in `power`, a square is a product. For complex numbers that changes the bits.
  if (op == Operator::power && b.weak && dtype == a.dtype && dtype != bool_) {
    if (b.dtype == complex128)
      return false;
    if (b.words[0] == (b.dtype == int64 ? 2 : std::bit_cast<std::uint64_t>(2.0)))
      return apply(Operator::multiply, a, a, result);
  }
  std::array<Unboxed, 2> room;
  const Unboxed *x = convert(a, dtype, room[0]), *y = convert(b, dtype, room[1]);
  return x && y && applyAlike(op, *x, *y, result);
}

[[gnu::always_inline]] inline bool compareAlike(Relation relation, const Unboxed &a,
                                                const Unboxed &b, Unboxed &result) {
  return !core::isComplex(a.dtype) &&
         give(result, bool_, (orderOf(a, b) & static_cast<unsigned>(relation)) != 0 ? 1 : 0);
}

[[gnu::noinline]] bool promoteAndCompare(Relation relation, const Unboxed &a, const Unboxed &b,
                                         Unboxed &result) {
  const std::optional<DType> dtype = commonDType(a, b);
  // Integers compare exactly, even those whose common dtype is a float.
  if (!dtype || (core::isFloat(*dtype) && !core::isFloat(a.dtype) && !core::isFloat(b.dtype)))
    return false;
  std::array<Unboxed, 2> room;
  const Unboxed *x = convert(a, *dtype, room[0]), *y = convert(b, *dtype, room[1]);
  return x && y && compareAlike(relation, *x, *y, result);
}

[[gnu::noinline]] bool convertAndStore(const Unboxed &x, DType dtype, void *element) {
  Unboxed room;
  return core::levelOf(x.dtype) <= core::levelOf(dtype) && convert(x, dtype, room) &&
         store(room, dtype, element);
}

} // namespace

void unbox(const void *element, DType dtype, Unboxed &result) noexcept {
  const std::uint64_t word =
      withWidthOf(dtype, [&]<class Bits>(Bits) -> std::uint64_t { return read<Bits>(element); });
  // Any byte but 0 is true.
  give(result, dtype,
       dtype == bool_                        ? std::uint64_t{word != 0}
       : core::kindOf(dtype) == Kind::Signed ? wrap(word, dtype)
                                             : word);
  if (dtype == complex128)
    result.words[1] = read<std::uint64_t>(static_cast<const std::byte *>(element) + sizeof word);
}

Array box(const Unboxed &x) {
  TNP_ASSERT(!x.weak, "the language's own numbers become arrays as literals");
  Array boxed = arrays::allocateArray({{}, x.dtype});
  store(x, x.dtype, arrays::nodeOf(boxed).data);
  return boxed;
}

Array box(std::span<const Unboxed> elements, DType dtype) {
  Array vector = arrays::allocateArray({std::ssize(elements), dtype});
  for (std::byte *next = arrays::nodeOf(vector).data; const Unboxed &element : elements) {
    [[maybe_unused]] const bool isStored = store(element, dtype, next);
    TNP_ASSERT(isStored, "the vector's dtype holds each element");
    next += core::infoOf(dtype).bytes;
  }
  return vector;
}

bool store(const Unboxed &x, DType dtype, void *element) {
  if (x.dtype != dtype)
    return convertAndStore(x, dtype, element);
  withWidthOf(dtype, [&](auto bits) { std::memcpy(element, &x.words, sizeof bits); });
  if (dtype == complex128)
    std::memcpy(element, &x.words, sizeof x.words);
  return true;
}

bool apply(Operator op, const Unboxed &a, const Unboxed &b, Unboxed &result) {
  const bool isAlike = a.dtype == b.dtype && op != Operator::power &&
                       (op != Operator::divide || core::isInexact(a.dtype));
  return isAlike ? applyAlike(op, a, b, result) : promoteAndApply(op, a, b, result);
}

bool apply(Operator op, const Unboxed &x, Unboxed &result) {
  const DType dtype = x.dtype;
  const std::uint64_t word = x.words[0];
  if (op == Operator::invert)
    return !core::isInexact(dtype) &&
           give(result, dtype, dtype == bool_ ? word ^ 1 : wrap(~word, dtype));
  const bool negates = op == Operator::negative;
  if (core::isFloat(dtype))
    return give(result, dtype, negates ? word ^ signBitOf(dtype) : word & ~signBitOf(dtype));
  return core::isInteger(dtype) &&
         give(result, dtype, negates || isNegativeInteger(x) ? wrap(0 - word, dtype) : word);
}

bool compare(Relation relation, const Unboxed &a, const Unboxed &b, Unboxed &result) {
  // As in `x > 0`. With the dtypes known, this is a few instructions.
  if (a.dtype == float64 && b.dtype == int64 && b.weak && isExactInFloat64(b))
    return compareAlike(relation, a, {{float64BitsOf(b)}, float64, /*weak=*/true}, result);
  return a.dtype == b.dtype ? compareAlike(relation, a, b, result)
                            : promoteAndCompare(relation, a, b, result);
}

} // namespace tnp::detail
