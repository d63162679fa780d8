// A use of each primitive and of some foreign calls, for the tests of its kernel, its lowering and
// its rules.
#pragma once

#include "../API/TestUtil.h"
#include "Core/CallTarget.h"
#include "Runtime/Mpi/Collectives.h"
#include "Tracing/Bind/Bind.h"

namespace tnp::test {

struct Case {
  /// An operand of the dtype under test, or a fixed one.
  using Operand = std::variant<Shape, Array>;

  /// Of a call, the tests see the first result.
  std::variant<core::Primitive, core::Call> operation;
  std::vector<Operand> operands;
  /// What is added to the samples, which lie between 0.1 and 0.9.
  double shift = 0;

  const core::Primitive *primitive() const { return std::get_if<core::Primitive>(&operation); }
  const core::Call *call() const { return std::get_if<core::Call>(&operation); }

  std::vector<Array> sample(DType dtype, unsigned seed) const {
    std::vector<Array> arrays;
    for (const Operand &operand : operands) {
      const auto *shape = std::get_if<Shape>(&operand);
      const std::vector<double> reals =
          shape ? valuesOf(test::reals(*shape, ++seed)) : std::vector<double>();
      const auto smooth = [&](std::size_t i) { return (reals[i] - 0.3) * 0.5 + shift; };
      const Array sampled = !shape                    ? std::get<Array>(operand)
                            : !core::isInexact(dtype) ? digits(*shape, seed, dtype)
                                                      : tabulate(*shape, dtype, smooth);
      arrays.push_back(shape && core::isComplex(dtype) ? sampled * std::complex(1.0, 0.25)
                                                       : sampled);
    }
    return arrays;
  }

  bool takes(DType dtype) const {
    std::vector<Spec> specs;
    for (const Array &array : sample(dtype, 0))
      specs.push_back(array.spec());
    std::vector<const Spec *> pointers;
    pointers.reserve(specs.size());
    for (const Spec &spec : specs)
      pointers.push_back(&spec);
    try {
      if (primitive())
        core::inferSpec(*primitive(), pointers);
      else
        call()->target->inferResults(*call(), specs);
      return true;
    } catch (const TypeError &) {
      return false;
    }
  }

  Array operator()(const std::vector<Array> &arrays) const {
    return primitive() ? tracing::bindAll(*primitive(), arrays)
                       : tracing::bindCall(*call(), tracing::pointersTo(arrays))[0];
  }

  friend void PrintTo(const Case &use, std::ostream *out) {
    const std::string_view name = use.call() ? use.call()->name() : core::nameOf(*use.primitive());
    *out << name.substr(name.find('.') + 1);
  }
};

inline std::vector<Case> allCases() {
  using namespace core;
  const Shape m{3, 4};
  const Array rows = asarray({{2, 0}, {-1, 9}}), columns = asarray({{1, 1}, {1, 0}});
  std::vector<Case> cases{
      {Compare{Comparison::Le}, {m, m}},
      {Select{}, {digits(m, 0, bool_), m, m}},
      {Convert{float64}, {m}},
      {Convert{int32}, {m}},
      {Bitcast{int32}, {m}},
      {Bitcast{int64}, {m}},
      {Part{false}, {m}},
      {Part{true}, {m}},
      {MakeComplex{}, {m, m}},
      {StopGradient{}, {m}},
      {Copy{.dense = true}, {m}},
      {Copy{.dense = false}, {m}},
      {Constant{2.5, {m, float32}}, {}},
      {Iota{5}, {}},
      {ExtentValue{5}, {}},
      {Broadcast{{2, 3, 4}, {1, 2}}, {Shape{3, 1}}},
      {Reshape{{2, 6}}, {m}},
      {Transpose{{2, 0, 1}}, {Shape{2, 3, 2}}},
      {StridedSlice{{2, 2}, {2, 0}, {-1, 3}}, {m}},
      {Pad{{5, 9}, {3, 1}, {-1, 2}}, {m}},
      {Concat{1}, {m, Shape{3, 1}, m}},
      {Gather{{0, 1}, {1, 2}}, {m, rows, columns}},
      {Gather{1, {3, 2}, true}, {m, asarray(1)}},
      {Scatter{Update::Set, 1, true}, {m, Shape{3, 2}, asarray(1)}},
      {Sort{false}, {m}},
      {Sort{true}, {m}},
      {ArgReduce{Combiner::Max, 0}, {m}},
      {ArgReduce{Combiner::Min, 1}, {m}},
      {DotGeneral{{0, 1}, {1, 0}}, {Shape{2, 3, 2}, Shape{3, 2, 2}}},
      {Fourier{0, false}, {m}},
      {Fourier{1, true}, {Shape{2, 18}}},
      {Call("lapack.lu"), {Shape{2, 3, 3}}},
      {Call("lapack.svdvals"), {m}},
      {Solve{Structure::Lower}, {Shape{2, 3, 3}, Shape{2, 3, 2}}, 1},
      {Solve{Structure::UnitUpper, true}, {Shape{3, 3}, Shape{3, 1}}},
  };
  for (std::size_t number = 0; number < kOpcodes.size(); ++number) {
    const auto opcode = static_cast<Opcode>(number);
    cases.push_back({Arithmetic{opcode}, std::vector<Case::Operand>(infoOf(opcode).arity, m),
                     opcode == Opcode::Acosh ? 1.0 : 0.0});
  }
  for (const Combiner combiner : {Combiner::Sum, Combiner::Prod, Combiner::Max, Combiner::Min}) {
    cases.push_back({Reduce{combiner, {0, 2}, float64}, {Shape{2, 2, 3}}});
    cases.push_back({Cumulative{combiner, 0}, {m}});
  }
  using mpi::Exchange;
  for (const Exchange kind : {Exchange::AllReduce, Exchange::AllGather, Exchange::AllToAll,
                              Exchange::Broadcast, Exchange::Reduce, Exchange::SendReceive}) {
    const auto peer = [&](Exchange rooted) {
      return kind == rooted || kind == Exchange::SendReceive ? 0 : mpi::kNobody;
    };
    cases.push_back(
        {mpi::Collective{kind, 1, "a test", peer(Exchange::Broadcast), peer(Exchange::Reduce)}
             .call(),
         {Shape{1, 4}}});
  }
  for (const Update update : {Update::Sum, Update::Prod, Update::Max, Update::Min, Update::Set})
    cases.push_back({Scatter{update, {0, 1}}, {m, Shape{2, 2, 1, 2}, rows, columns}});
  return cases;
}

} // namespace tnp::test
