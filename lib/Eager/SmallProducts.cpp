// Describes the operands to the kernel of `dot_general` directly, with no views and no type rule.
#include "Eager/SmallProducts.h"

#include "Eager/Copies.h"
#include "Eager/FixedRank.h"
#include "Eager/Launch.h"

namespace tnp::eager {

/// `x` as a batch of one matrix. A vector is a row.
static Matrices matrixOf(const Node &x) {
  const Shape &shape = x.spec.shape;
  if (shape.size() == 1)
    return {x.data, x.spec.dtype, {1, 1, shape[0]}, {1, 1, x.strides[0]}};
  return {x.data, x.spec.dtype, {1, shape[0], shape[1]}, {1, x.strides[0], x.strides[1]}};
}

/// `p + i * q`, from the parts of its two inputs.
static core::ValueId addRotated(core::Program &program, const core::ValueIds &in) {
  const auto part = [&](std::size_t input, bool imaginary) {
    return program.append(core::Part{imaginary}, {in[input]});
  };
  const auto combine = [&](core::Opcode opcode, bool imaginary) {
    return program.append(core::Arithmetic{opcode}, {part(0, imaginary), part(1, !imaginary)});
  };
  return program.append(core::MakeComplex{},
                        {combine(core::Opcode::Subtract, false), combine(core::Opcode::Add, true)});
}

/// `lhs @ rhs` is `real(lhs) @ rhs + i * (imag(lhs) @ rhs)`. The rows of `rhs`, which must be
/// contiguous, are also rows of twice as many reals. So the four real products of
/// `core::decompose` are one launch, whose batch is the two parts of `lhs`.
static void multiplyComplex(const Matrices &lhs, const Matrices &rhs, const Array &result) {
  const DType dtype = lhs.dtype, real = core::realOf(dtype);
  const std::int64_t m = lhs.shape[1], k = lhs.shape[2], n = rhs.shape[2], size = m * n;
  const Array halves = allocateArray({2 * size, dtype});
  multiplyMatrices({lhs.data, real, {2, m, k}, {1, 2 * lhs.strides[1], 2 * lhs.strides[2]}},
                   {rhs.data, real, {2, k, 2 * n}, {0, 2 * rhs.strides[1], 1}}, halves);

  const FusedFunction function{
      reinterpret_cast<const void *>(addRotated),
      [](std::span<const Spec> specs) { return programOf(specs, addRotated); }};
  Launch launch(function, Device(), /*buffers=*/3, size);
  std::byte *first = nodeOf(halves).data;
  for (std::byte *data : {first, first + size * core::infoOf(dtype).bytes, nodeOf(result).data})
    launch.add(data, dtype, {{size, loop(0), 1, Stride::Unit}});
  launch.run();
}

std::optional<Array> multiplySmall(const Array &a, const Array &b) {
  const auto isSmall = [](const Node &x) {
    const std::int64_t size = core::elementCount(x.spec.shape);
    return x.spec.shape.size() <= 2 && size > 0 && size < runtime::kLongWorkElements && !x.weak &&
           !x.device.is_gpu();
  };
  const DType dtype = a.dtype();
  if (b.dtype() != dtype || dtype == bool_ || core::isHalf(dtype) || !isSmall(concreteNodeOf(a)) ||
      !isSmall(concreteNodeOf(b)))
    return std::nullopt;
  const Matrices lhs = matrixOf(nodeOf(a)),
                 rhs = b.ndim() == 1 ? matrixOf(nodeOf(b)).transposed() : matrixOf(nodeOf(b));
  TNP_ASSERT(lhs.shape[2] == rhs.shape[1], "the caller has compared the inner extents");
  if (core::isComplex(dtype) && rhs.shape[2] > 1 && rhs.strides[2] != 1)
    return multiplySmall(a, copy(b));

  Spec spec{{}, dtype};
  if (a.ndim() == 2)
    spec.shape.push_back(lhs.shape[1]);
  if (b.ndim() == 2)
    spec.shape.push_back(rhs.shape[2]);
  Array result = allocateArray(spec);
  if (core::isComplex(dtype))
    multiplyComplex(lhs, rhs, result);
  else if (runsTransposed(lhs, rhs))
    multiplyMatrices(rhs.transposed(), lhs.transposed(), result);
  else
    multiplyMatrices(lhs, rhs, result);
  return result;
}

} // namespace tnp::eager
