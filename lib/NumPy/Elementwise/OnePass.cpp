// Finds the one primitive that a function would bind, and gives its kernel the target for a result.
#include "tnp/detail/one_pass.h"

#include "NumPy/Library.h"
#include "Tracing/Bind/Shortcuts.h"
#include "Tracing/Variables/Writing.h"

namespace tnp::detail {

using namespace numpy;
using arrays::nodeOf;
using arrays::Operands;

namespace {

// The functions that are just their opcode, for each dtype in its domain. The commonest come first.

constexpr auto kBinary = std::to_array<std::pair<BinaryFunction, Opcode>>({
    {add, Opcode::Add},
    {subtract, Opcode::Subtract},
    {multiply, Opcode::Multiply},
    {divide, Opcode::Divide},
    {maximum, Opcode::Maximum},
    {minimum, Opcode::Minimum},
    {floor_divide, Opcode::FloorDivide},
    {remainder, Opcode::Remainder},
    {bitwise_and, Opcode::BitwiseAnd},
    {bitwise_or, Opcode::BitwiseOr},
    {bitwise_xor, Opcode::BitwiseXor},
    {left_shift, Opcode::LeftShift},
    {right_shift, Opcode::RightShift},
    {arctan2, Opcode::Atan2},
    {hypot, Opcode::Hypot},
    {copysign, Opcode::Copysign},
});

constexpr auto kUnary = std::to_array<std::pair<UnaryFunction, Opcode>>({
    {negative, Opcode::Negative}, {abs, Opcode::Abs},       {sqrt, Opcode::Sqrt},
    {exp, Opcode::Exp},           {log, Opcode::Log},       {sin, Opcode::Sin},
    {cos, Opcode::Cos},           {tanh, Opcode::Tanh},     {floor, Opcode::Floor},
    {ceil, Opcode::Ceil},         {trunc, Opcode::Trunc},   {rint, Opcode::Rint},
    {expm1, Opcode::Expm1},       {log1p, Opcode::Log1p},   {log2, Opcode::Log2},
    {log10, Opcode::Log10},       {exp2, Opcode::Exp2},     {cbrt, Opcode::Cbrt},
    {tan, Opcode::Tan},           {arcsin, Opcode::Asin},   {arccos, Opcode::Acos},
    {arctan, Opcode::Atan},       {sinh, Opcode::Sinh},     {cosh, Opcode::Cosh},
    {arcsinh, Opcode::Asinh},     {arccosh, Opcode::Acosh}, {arctanh, Opcode::Atanh},
});

bool isInDomain(Opcode opcode, DType dtype) {
  using enum core::Domain;
  const core::Domain domain = core::infoOf(opcode).domain;
  if (dtype == bool_)
    return domain == Any || domain == Bits;
  if (core::isInteger(dtype))
    return domain != Inexact && domain != Floats;
  return domain == Any || domain == Numbers || domain == Inexact ||
         (core::isFloat(dtype) && (domain == Reals || domain == Floats));
}

bool broadcastsTo(const Shape &from, const Shape &to) {
  return from.size() <= to.size() && std::equal(from.begin(), from.end(), to.end() - from.size(),
                                                [](std::int64_t own, std::int64_t wanted) {
                                                  return own == wanted || own == 1;
                                                });
}

/// The opcode of `function`, if one kernel on the CPU makes an array of `spec` from `operands`.
std::optional<Opcode> opcodeFor(const auto &table, auto function, Operands operands,
                                const Spec &spec) {
  const auto *entry = std::ranges::find(table, function, [](const auto &row) { return row.first; });
  if (entry == table.end() || !isInDomain(entry->second, spec.dtype) || !is_unobserved() ||
      core::elementCount(spec.shape) == 0)
    return std::nullopt;
  for (const Array *x : operands)
    if (arrays::isTraced(*x) || x->device().is_gpu() || !broadcastsTo(x->shape(), spec.shape))
      return std::nullopt;
  const std::optional<core::WeakDType> type =
      core::promote(typeOf(*operands.front()), typeOf(*operands.back()));
  return type && !type->weak && type->dtype == spec.dtype ? std::optional(entry->second)
                                                          : std::nullopt;
}

void run(Opcode opcode, Operands operands, const Array &target) {
  if (tracing::runFlatInto(opcode, operands, target))
    return;
  Arrays conformed;
  conformed.reserve(operands.size());
  for (const Array *x : operands)
    conformed.push_back(conform(core::infoOf(opcode).name, *x, target.spec()));
  tracing::runInto(opcode, arrays::pointersTo(conformed), target);
}

/// Whether `x` is just those elements of `root`, where they lie.
bool liesAt(const Array &x, const Array &root, const arrays::Layout &layout) {
  return nodeOf(x).data == nodeOf(root).data + layout.offset && x.spec() == layout.spec &&
         nodeOf(x).strides == layout.strides && arrays::isRowMajor(nodeOf(root));
}

template <std::size_t Arity>
bool computeInto(const Variable &target, const auto &table, auto function,
                 std::array<Array *, Arity> operands) {
  const View &view = tracing::viewOf(target);
  tracing::Storage &storage = *view.storage;
  const std::optional<Opcode> opcode = opcodeFor(table, function, operands, view.layout.spec);
  if (!opcode || !view.isWriteable || storage.device.is_gpu())
    return false;
  const std::scoped_lock lock(storage.lock);
  if (!tracing::InPlaceWrite::isPossible(target))
    return false;
  // A whole storage that shares its buffer does better to adopt a new result than to copy itself.
  const arrays::Node &root = nodeOf(storage.value);
  if (view.isRoot && !storage.memory &&
      (!arrays::isRowMajor(root) ||
       root.references >
           1 + std::ranges::count(operands, &root, [](const Array *x) { return &nodeOf(*x); })))
    return false;

  std::array<bool, Arity> isTarget{};
  std::array<Array, Arity> others;
  std::size_t count = 0;
  for (std::size_t index = 0; index < Arity; ++index) {
    Array operand = std::move(*operands[index]);
    isTarget[index] =
        (view.isRoot && &nodeOf(operand) == &root) || liesAt(operand, storage.value, view.layout);
    if (!isTarget[index])
      others[count++] = std::move(operand);
  }
  const tracing::InPlaceWrite write(target, std::span(others).first(count));
  std::array<const Array *, Arity> sources{};
  for (std::size_t index = 0, other = 0; index < Arity; ++index)
    sources[index] = isTarget[index] ? &write.target() : &others[other++];
  run(*opcode, sources, write.target());
  return true;
}

} // namespace

bool compute_into(const Variable &target, UnaryFunction function, Array &x) {
  return computeInto(target, kUnary, function, std::array{&x});
}

bool compute_into(const Variable &target, BinaryFunction function, Array &a, Array &b) {
  return computeInto(target, kBinary, function, std::array{&a, &b});
}

bool compute_into(Unboxed &result, UnaryFunction function, const Unboxed &x) {
  const auto *entry =
      std::ranges::find(kUnary, function, [](const auto &row) { return row.first; });
  // The other settings give a number's result another dtype, or leave it weak.
  if (entry == kUnary.end() || (x.weak && promotion_settings() != 0))
    return false;
  const bool makesFloats = core::infoOf(entry->second).domain == core::Domain::Inexact;
  const DType dtype = x.dtype == int64 && makesFloats ? float64 : x.dtype;
  std::uint64_t operand = 0;
  if (!core::isFloat(dtype) || !store(x, dtype, &operand))
    return false;
  result = {{}, dtype, /*weak=*/false};
  tracing::runOnElements(entry->second, dtype, &operand, nullptr, &result.words);
  return true;
}

std::optional<Array> compute_with_number(BinaryFunction function, const Array &x,
                                         const Unboxed &number, std::size_t place) {
  const auto *entry =
      std::ranges::find(kBinary, function, [](const auto &row) { return row.first; });
  std::array<std::uint64_t, 2> element;
  // Where `store` takes a weak number, promotion gives the array's dtype too.
  if (entry == kBinary.end() || x.is_weak() || !isInDomain(entry->second, x.dtype()) ||
      (!number.weak && number.dtype != x.dtype()) || !store(number, x.dtype(), &element))
    return std::nullopt;
  return tracing::runFlatWithNumber(entry->second, x, &element, place);
}

bool is_sole_holder(const Array &x) noexcept {
  const arrays::Node &node = nodeOf(x);
  return node.references == 1 && node.isKnownRowMajor && &arrays::ownerOf(x) == &node &&
         !arrays::isLent(x) && !node.weak;
}

bool compute_over(const Array &temporary, BinaryFunction function, const Array &a, const Array &b) {
  TNP_ASSERT(&nodeOf(temporary) == &nodeOf(a) || &nodeOf(temporary) == &nodeOf(b),
             "the temporary is an operand");
  const std::array operands{&a, &b};
  const std::optional<Opcode> opcode = opcodeFor(kBinary, function, operands, temporary.spec());
  if (opcode)
    run(*opcode, operands, temporary);
  return opcode.has_value();
}

} // namespace tnp::detail
