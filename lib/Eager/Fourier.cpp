// Runs the passes that compiled code would, each as products and one transform of a short length.
// So there is code for each radix and not for each length, and the bits are the same.
#include "Eager/Fourier.h"

#include "Array/Views.h"
#include "Core/Fingerprint.h"
#include "Core/Radices.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Control.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Eager/Warmth.h"

namespace tnp::eager {
namespace {

/// The transforms of the middle axis of `x`, which has three.
Array butterflies(const Array &x, bool inverse) {
  const std::int64_t radix = x.shape()[1];
  const auto compile = [&] {
    constexpr std::int64_t kTypicalSignals = 4, kTypicalColumns = 256;
    core::Program program;
    const core::ValueId terms = program.addInput(
        {{core::openSymbol(0, kTypicalSignals), radix, core::openSymbol(1, kTypicalColumns)},
         x.dtype()});
    program.outputs = {program.append(core::Fourier{1, inverse}, {terms})};
    return CompiledProgram(program, compiler::compileFunction(program, "butterflies", x.device()));
  };
  struct Butterflies {
    CompiledProgram code;
  };
  return runtime::BoundedCache<Butterflies>::get(
             core::keyOf(radix, x.dtype(), inverse, x.device().name()),
             [&] { return Butterflies{compile()}; })
      ->code({x})[0];
}

/// The root of unity of `order` to the power `term * k`, for each term below `radix`, and each `k`
/// below `count`.
Array rootsOfUnity(std::int64_t radix, std::int64_t count, std::int64_t order, bool inverse,
                   const Array &like) {
  struct Table {
    Array roots;
    std::size_t bytes = bytesOf(roots.spec());
  };
  const auto tabulate = [&] {
    const Array roots = allocateArray({{radix, count}, complex128});
    for (std::int64_t position = 0; auto &root : elementsOf<std::complex<double>>(roots)) {
      root = core::rootOfUnity(position / count * (position % count), order);
      root = inverse ? root : std::conj(root);
      ++position;
    }
    return Table{run(core::Convert{like.dtype()}, std::array{&roots}, like.device())};
  };
  return runtime::BoundedCache<Table>::get(
             core::keyOf(radix, count, order, inverse, like.dtype(), like.device().name()),
             tabulate)
      ->roots;
}

/// The axes of the terms of a pass, as in `ordered.fourier_pass`.
enum Axis : std::uint8_t { Signal, Term, Rest, Coarse, Fine, Column };

Array twiddled(const Array &terms, Axis axis, std::int64_t order, bool inverse) {
  const Shape &shape = terms.shape();
  if (shape[axis] == 1)
    return terms;
  const Array roots = broadcastView(rootsOfUnity(shape[Term], shape[axis], order, inverse, terms),
                                    {shape, {Term, axis}});
  Array products =
      run(core::Arithmetic{core::Opcode::Multiply}, std::array{&terms, &roots}, terms.device());
  // The first term is not multiplied, which shows in an infinity and in the sign of a zero.
  core::StridedSlice first{shape, core::repeated(0, terms.ndim()), core::repeated(1, terms.ndim())};
  first.shape[Term] = 1;
  copyElements(sliceView(terms, first), sliceView(products, first));
  return products;
}

} // namespace

Array fourier(const core::Fourier &primitive, const Array &x) {
  const auto [axis, inverse] = primitive;
  if (x.size() == 0)
    return allocateArray(x.spec(), x.device());
  // A function that calls this several times, and is compiled as a whole, gets warm first.
  constexpr std::int64_t kMaxCallsPerFunction = 4;
  if (isWarm(core::keyOf(primitive.fields(), x.spec(), x.device().name()), x.size(),
             kMaxCallsPerFunction))
    return runCompiled(primitive, core::Fourier::kName, {x})[0];

  const auto reshaped = [&](const Array &array, const Shape &shape) {
    return run(core::Reshape{shape}, std::array{&array}, x.device());
  };
  const std::int64_t length = x.shape()[axis];
  const std::int64_t signals = core::elementCount(core::takeFront(x.shape(), axis)),
                     columns = x.size() / signals / length;
  Array sofar = x;
  const core::Dims radices = core::radicesOf(length).value();
  for (std::int64_t done = 1; const std::int64_t radix : radices) {
    const std::int64_t fine = core::fineRootsOf(done);
    const Shape shape{signals, radix, length / radix / done, done / fine, fine, columns};
    sofar = twiddled(reshaped(sofar, shape), Fine, radix * done, inverse);
    sofar = twiddled(sofar, Coarse, radix * done / fine, inverse);
    sofar = butterflies(reshaped(sofar, {signals, radix, x.size() / signals / radix}), inverse);
    sofar = transposeView(reshaped(sofar, shape), {Signal, Rest, Term, Coarse, Fine, Column});
    done *= radix;
  }
  return radices.empty() ? copy(x) : reshaped(sofar, x.shape());
}

} // namespace tnp::eager
