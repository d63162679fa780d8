// A butterfly loads its terms, multiplies them by their twiddle factors, and transforms them in
// registers.
#include "Codegen/Loops/FourierPass.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Abi.h"
#include "Core/Assert.h"
#include "Core/Radices.h"
#include "Core/Shapes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

FourierPass::FourierPass(LoopBuilder &builder, ordered::FourierPassOp op, Value input, Value output,
                         int64_t vectorBytes)
    : b(builder), input(input), output(output),
      element(op.getType().getElementTypeBitWidth() == 64 ? b.getF32Type() : b.getF64Type()),
      isInverse(op.getInverse()), radix(op.getRadixAttr().getInt()),
      done(op.getDoneAttr().getInt()), fine(core::fineRootsOf(done)) {
  const Shape shape = extentsOf(op.getType());
  const int64_t axis = op.getAxisAttr().getInt(), length = op.getType().getDimSize(axis);
  TNP_ASSERT(length > 0 && length % (radix * done) == 0, "the axis holds whole transforms");
  iterations = extents = {Int(b, core::takeFront(shape, axis).product()), length / radix / done,
                          done / fine, fine, Int(b, core::dropFront(shape, axis + 1).product())};
  // The lanes go along the innermost loop that has more than one iteration. Each takes two floats.
  while (laneLoop != Signal && extents[laneLoop].is(1))
    laneLoop = static_cast<Loop>(laneLoop - 1);
  const int64_t fitting = vectorBytes * 4 / element.getWidth();
  lanes = std::max<int64_t>(
      std::min<int64_t>(fitting,
                        llvm::bit_floor<uint64_t>(extents[laneLoop].bound().value_or(fitting))),
      1);
  iterations[laneLoop] = ceilDiv(extents[laneLoop], lanes);
}

Int FourierPass::steps() const { return llvm::product_of(iterations, Int(1)); }

void FourierPass::emit(Int step) const {
  SmallVector<Int> place = delinearize(step, iterations);
  // The last vector overlaps the one before.
  place[laneLoop] = min(place[laneLoop] * lanes, extents[laneLoop] - lanes);
  const auto offsetIn = [&](const PerLoop &strides) {
    Int offset;
    for (auto [index, stride] : llvm::zip_equal(place, strides))
      offset = offset + index * stride;
    return offset;
  };
  // A term's digit is the slowest of its position, and becomes the slowest of its frequency.
  const Int columns = extents[Column], run = done * columns, gap = extents[Rest] * run;
  const PerLoop from{radix * gap, run, fine * columns, columns, 1},
      to{radix * gap, radix * run, fine * columns, columns, 1};
  const Value first = b.advance(input, element, 2 * offsetIn(from));
  Terms terms;
  for (const int64_t term : llvm::seq(radix))
    terms.push_back(load(first, term * gap, from[laneLoop]));
  for (const auto &[loop, order, count] :
       {std::tuple(Fine, radix * done, fine), {Coarse, radix * done / fine, done / fine}}) {
    if (count == 1)
      continue;
    const Value roots = b.advance(rootsOfUnity(order, count), element, 2 * place[loop]);
    for (const int64_t term : llvm::seq<int64_t>(1, radix))
      terms[term] = twiddle(terms[term], load(roots, (term - 1) * count, loop == laneLoop ? 1 : 0));
  }
  const Int target = offsetIn(to);
  terms = transform(terms);
  for (const int64_t term : llvm::seq(radix))
    store(terms[term], target + term * run, to[laneLoop]);
}

Expr FourierPass::load(Value pointer, Int offset, Int stride) const {
  if (stride.is(1))
    return {b, b.load(b.advance(pointer, element, 2 * offset), element, 2 * lanes)};
  const auto numbers = llvm::map_to_vector(llvm::seq(stride.is(0) ? 1 : lanes), [&](int64_t lane) {
    return b.load(b.advance(pointer, element, 2 * (offset + lane * stride)), element, 2);
  });
  return {b, b.shuffle(numbers, 2 * lanes, [&](int64_t i) { return stride.is(0) ? i % 2 : i; })};
}

void FourierPass::store(Expr value, Int offset, Int stride) const {
  const Value first = b.advance(output, element, 2 * offset);
  if (stride.is(1))
    return b.store(value, first);
  for (const int64_t lane : llvm::seq(lanes))
    b.store(b.shuffle(Value(value), 2, [&](int64_t part) { return 2 * lane + part; }),
            b.advance(first, element, 2 * lane * stride));
}

Value FourierPass::rootsOfUnity(int64_t order, int64_t count) const {
  const std::string name = ("roots_" + Twine(radix) + "x" + Twine(count) + "_of_" + Twine(order) +
                            "_f" + Twine(element.getIntOrFloatBitWidth()))
                               .str();
  auto module = b.getInsertionBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto table = module.lookupSymbol<LLVM::GlobalOp>(name);
  if (!table) {
    SmallVector<Attribute> parts;
    for (const int64_t term : llvm::seq<int64_t>(1, radix))
      for (const int64_t k : llvm::seq(count)) {
        const std::complex<double> root = core::rootOfUnity(term * k, order);
        parts.append({b.getFloatAttr(element, root.real()), b.getFloatAttr(element, root.imag())});
      }
    auto top = ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), module.getBody());
    table = LLVM::GlobalOp::create(
        top, LLVM::LLVMArrayType::get(element, parts.size()), /*isConstant=*/true,
        LLVM::Linkage::External, name,
        DenseElementsAttr::get(RankedTensorType::get({std::ssize(parts)}, element), parts),
        abi::kAlignment, cast<LLVM::LLVMPointerType>(input.getType()).getAddressSpace());
  }
  return LLVM::AddressOfOp::create(b, table);
}

Expr FourierPass::constant(double real, double imaginary) const {
  SmallVector<Attribute> parts;
  for (const int64_t i : llvm::seq(2 * lanes))
    parts.push_back(b.getFloatAttr(element, i % 2 == 0 ? real : imaginary));
  return {b, arith::ConstantOp::create(
                 b, DenseElementsAttr::get(VectorType::get({2 * lanes}, element), parts))};
}

/// `z` times -i, or times i if the transform is the inverse.
Expr FourierPass::quarterTurn(Expr z) const {
  return Expr(b, b.shuffle(Value(z), 2 * lanes, [](int64_t i) { return i ^ 1; })) *
         (isInverse ? constant(-1, 1) : constant(1, -1));
}

Expr FourierPass::twiddle(Expr z, Expr root) const {
  const auto part = [&](int64_t which) {
    return Expr(b, b.shuffle(Value(root), 2 * lanes, [&](int64_t i) { return i - i % 2 + which; }));
  };
  const Expr along = z * part(0), across = quarterTurn(z);
  return along + across * part(1);
}

Expr FourierPass::twiddle(Expr z, int64_t power, int64_t order) const {
  // Multiples of a quarter turn only swap and negate, so they need no rounding.
  if (4 * power % order == 0)
    return power == 0 ? z : twiddle(quarterTurn(z), 4 * power - order, 4 * order);
  const std::complex<double> root = core::rootOfUnity(power, order);
  return twiddle(z, constant(root.real(), root.imag()));
}

/// Cooley and Tukey's split, into transforms of every `ways`th term and then across those.
FourierPass::Terms FourierPass::transform(const Terms &terms) const {
  const int64_t n = std::ssize(terms);
  int64_t ways = n > 4 && n % 4 == 0 ? 4 : 2;
  while (n % ways != 0)
    ++ways;
  if (ways == n)
    return transformPrime(terms);
  SmallVector<Terms, 4> parts(ways);
  for (const int64_t term : llvm::seq(n))
    parts[term % ways].push_back(terms[term]);
  for (Terms &part : parts)
    part = transform(part);
  Terms result = terms;
  for (const int64_t k : llvm::seq(n / ways)) {
    Terms across;
    for (const int64_t way : llvm::seq(ways))
      across.push_back(twiddle(parts[way][k], way * k, n));
    across = transform(across);
    for (const int64_t way : llvm::seq(ways))
      result[k + way * (n / ways)] = across[way];
  }
  return result;
}

/// Opposite terms share their products, and so do opposite frequencies.
FourierPass::Terms FourierPass::transformPrime(const Terms &terms) const {
  const int64_t n = std::ssize(terms);
  if (n == 2)
    return {terms[0] + terms[1], terms[0] - terms[1]};
  Terms result = terms, sums, differences;
  for (int64_t j = 1; j <= n / 2; ++j) {
    sums.push_back(terms[j] + terms[n - j]);
    differences.push_back(quarterTurn(terms[j] - terms[n - j]));
    result[0] = result[0] + sums.back();
  }
  for (int64_t k = 1; k <= n / 2; ++k) {
    Expr even = terms[0], odd = constant(-0.0, -0.0);
    for (int64_t j = 1; j <= n / 2; ++j) {
      const std::complex<double> root = core::rootOfUnity(j * k, n);
      even = even + sums[j - 1] * constant(root.real(), root.real());
      odd = odd + differences[j - 1] * constant(root.imag(), root.imag());
    }
    result[k] = even + odd;
    result[n - k] = even - odd;
  }
  return result;
}

} // namespace tnp::codegen
