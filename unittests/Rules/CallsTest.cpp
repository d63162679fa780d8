// Targets that libraries could register, through eager dispatch, each pipeline and each
// transformation.
#include "../API/TestUtil.h"
#include "Jit/Compile.h"
#include "NDArray/Rules/CallRules.h"
#include "Runtime/Cuda/Driver.h"
#include "Tracing/Bind/Bind.h"

#include <filesystem>
#include <fstream>
#include <numeric>

namespace tnp::test {
namespace {

using Arrays = std::vector<Array>;
using testing::ElementsAre, testing::HasSubstr;

Arrays callTarget(std::string_view target, const Arrays &operands,
                  core::CallAttributes attributes = {}) {
  return tracing::bindCall(core::Call(target, std::move(attributes)),
                           tracing::pointersTo(operands));
}

/// Calls `test(wrap)`, where `wrap` leaves a function eager, and then where it compiles it.
void eagerAndCompiled(const auto &test) {
  {
    SCOPED_TRACE("eager");
    test([](auto f) { return f; });
  }
  SCOPED_TRACE("compiled");
  test([](const auto &f) { return function(f); });
}

//===--- The example of docs/extending.md ---===//

class Bessel : public core::CallTarget {
public:
  Bessel() : CallTarget("test.jn", {.takesBatch = true, .isStandalone = true}) {}

  std::vector<Spec> inferResults(const core::Call &call,
                                 std::span<const Spec> operands) const override {
    require(operands.size() == 1, "needs one operand, got ", operands.size());
    require<TypeError>(operands[0].dtype == float64, "needs float64, got ", operands[0].dtype);
    const auto order = call.get<std::int64_t>("order");
    require(std::in_range<int>(order), "needs an order of 32 bits, got ", order);
    return {operands[0]};
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    const auto order = static_cast<int>(site.call.get<std::int64_t>("order"));
    const std::span x(buffers.operand<double>(0), core::elementCount(site.operands[0].shape));
    std::ranges::transform(x, buffers.result<double>(0),
                           [&](double at) { return ::jn(order, at); });
  }
};
const core::RegisterTarget<Bessel> kBessel;

Array jn(std::int64_t n, const Array &x) {
  const auto value = [n](const Array &at) {
    return tracing::bindCall(core::Call("test.jn", {{"order", n}}), std::array{&at})[0];
  };
  const auto rule = [n](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto &[at] = primals;
    return std::pair(jn(n, at), (jn(n - 1, at) - jn(n + 1, at)) / 2 * std::get<0>(tangents));
  };
  return custom_jvp(value, rule)(asarray(x, float64));
}

Array expectedBessel(int order, const Array &x) {
  const std::vector<double> at = valuesOf(x);
  return tabulate(x.shape(), float64, [&](std::size_t i) { return ::jn(order, at[i]); });
}

TEST(Calls, ACustomRuleGivesTheDerivative) {
  const Array x = reals({5});
  eagerAndCompiled([&](auto wrap) {
    EXPECT_THAT(wrap([](const Array &at) { return jn(2, at); })(x), Is(expectedBessel(2, x)));
    const auto slopes = vmap(grad([](const Array &at) { return jn(0, at); }));
    EXPECT_THAT(wrap(slopes)(x), IsClose(-expectedBessel(1, x)));
  });
}

TEST(Calls, WithoutARuleATangentIsAnError) {
  const auto bare = [](const Array &x) { return callTarget("test.jn", {x}, {{"order", 0}})[0]; };
  EXPECT_THAT([&] { grad(bare)(asarray(1.0)); },
              ThrowsWith<Error>("cannot differentiate a call of test.jn; give it a rule"));
  EXPECT_THAT(grad([&](const Array &x) { return x * bare(stop_gradient(x)); })(asarray(1.0)),
              Is(asarray(::jn(0, 1.0))));
}

TEST(Calls, TheTargetChecksItsOperandsAndAttributes) {
  eagerAndCompiled([](auto wrap) {
    const auto f =
        wrap([](const Array &x) { return callTarget("test.jn", {x}, {{"order", 0.5}}); });
    EXPECT_THAT([&] { f(ones(2, int32)); }, ThrowsWith<TypeError>("test.jn: needs float64"));
    EXPECT_THAT([&] { f(ones(2)); }, ThrowsWith<ValueError>("the attribute order as an integer"));
  });
}

TEST(Calls, ANameStandsForOneTarget) {
  EXPECT_THAT([] { core::Call("test.none"); }, ThrowsWith<ValueError>("no target is registered"));
  EXPECT_THAT([] { core::registerTarget(Bessel()); }, ThrowsWith<ValueError>("already registered"));
}

//===--- Several results, and exceptions ---===//

/// The least element of a vector, and its position. It takes no batch.
class Least : public core::CallTarget {
public:
  Least() : CallTarget("test.least", {.isStandalone = true, .exportedSymbol = "test_least"}) {}

  std::vector<Spec> inferResults(const core::Call &,
                                 std::span<const Spec> operands) const override {
    require(operands[0].shape.size() == 1, "needs a vector");
    return {{{}, float64}, {{}, int32}};
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    const std::span x(buffers.operand<double>(0), site.operands[0].shape[0]);
    if (std::ranges::any_of(x, [](double each) { return std::isnan(each); }))
      throw std::domain_error("no order");
    const auto least = std::ranges::min_element(x);
    *buffers.result<double>(0) = *least;
    *buffers.result<int>(1) = static_cast<int>(least - x.begin());
  }
};
const core::RegisterTarget<Least> kLeast;

Arrays least(const Array &x) { return callTarget("test.least", {x}); }

TEST(Calls, AMapLoopsOverATargetThatTakesNoBatch) {
  const Array x = reals({2, 3, 5});
  eagerAndCompiled([&](auto wrap) {
    EXPECT_THAT(wrap(vmap(vmap(least), {1}))(x),
                ElementsAre(Is(min(x, 2).T()), Is(argmin(x, 2).T().astype(int32))));
  });
  EXPECT_THAT(function(vmap([](const Array &at) { return jn(0, at); })).ir("ndarray", x),
              testing::Not(HasSubstr("ndarray.for")));
}

TEST(Calls, ThePlainPipelineMakesThem) {
  core::Program program;
  const core::ValueIds results =
      program.append(core::Call("test.least"), {program.addInput({3, float64})});
  program.outputs.assign(results.begin(), results.end());
  std::array x{2.0, -1.0, 3.0};
  double value = 0;
  int position = 0;
  const std::array<void *, 3> buffers{x.data(), &value, &position};
  EXPECT_EQ(compiler::compileOracle(program).runFunction(buffers.data()).message, nullptr);
  EXPECT_EQ(std::pair(value, position), std::pair(-1.0, 1));
}

TEST(Calls, StandAloneOnlyIfTheTargetMay) {
  const DeviceScope here("CPU");
  const Compiled compiled = function(least).compile(Spec{2, float64});
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  std::array x{2.0, -1.0};
  double value = 0;
  int position = 0;
  EXPECT_TRUE(compiled.run({x.data()}, {&value, &position}, scratch.data()).ok());
  EXPECT_EQ(std::pair(value, position), std::pair(-1.0, 1));

  // The status holds the exception, which must not surface in a later call.
  x[0] = NAN;
  const Status status = compiled.run({x.data()}, {&value, &position}, scratch.data());
  EXPECT_STREQ(status.message(), "test.least: the call has failed");
  EXPECT_THAT([&] { status.throw_if_failed(); }, ThrowsWith<std::domain_error>("no order"));
  EXPECT_THAT(function(least)(ones(2))[0], Is(asarray(1.0)));

  const auto logged = function([](const Array &at) { return callTarget("test.log", {at}); });
  EXPECT_THAT([&] { logged.compile(Spec{{}, float64}); },
              ThrowsWith<ValueError>("cannot be compiled by itself, since it calls test.log"));
}

TEST(Calls, AnExportCallsTheTargetsOwnFunction) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / "tnp_calls_least";
  function(least).export_to(path, Spec{2, float64}, {.name = "least"});
  std::ifstream object(path.string() + ".o");
  const std::string bytes(std::istreambuf_iterator<char>(object), {});
  EXPECT_NE(bytes.find("test_least"), std::string::npos);
  EXPECT_EQ(bytes.find(abi::kCallName), std::string::npos);
  for (const char *extension : {".o", ".h"})
    std::filesystem::remove(path.string() + extension);

  const auto bessel = function([](const Array &at) { return jn(0, at); });
  EXPECT_THAT([&] { bessel.export_to(path, Spec{2, float64}, {.name = "bessel"}); },
              ThrowsWith<ValueError>("since it calls test.jn"));
}

//===--- Effects ---===//

std::vector<double> logged;
core::CallAttributes lastAttributes;

/// Notes a number and its own attributes, and has no result.
class Log : public core::CallTarget {
public:
  Log() : CallTarget("test.log", {.hasEffect = true}) {}

  std::vector<Spec> inferResults(const core::Call &, std::span<const Spec>) const override {
    return {};
  }
  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    logged.push_back(*buffers.operand<double>(0));
    lastAttributes = site.call.attributes;
  }
};
const core::RegisterTarget<Log> kLog;

Array note(const Array &x) {
  callTarget("test.log", {x});
  return x;
}

std::vector<double> logOf(const auto &f, const Array &x) {
  logged.clear();
  f(x);
  return logged;
}

TEST(Calls, AnEffectIsNeitherDroppedNorMergedNorHoisted) {
  const auto f = [](const Array &x) {
    note(x);
    note(x);
    fori_loop(0, 2, [&](const Array &, const Array &unused) { return unused + note(x + 1); }, x);
    note(x + 2);
    return x;
  };
  eagerAndCompiled(
      [&](auto wrap) { EXPECT_THAT(logOf(wrap(f), asarray(1.0)), ElementsAre(1, 1, 2, 2, 3)); });
}

TEST(Calls, AnEffectHappensOnceUnderAGradient) {
  const auto slope = grad([](const Array &x) { return x * note(x * x); });
  eagerAndCompiled(
      [&](auto wrap) { EXPECT_THAT(logOf(wrap(slope), asarray(3.0)), ElementsAre(9)); });
}

TEST(Calls, AMapHasTheEffectsOfTheRowsThatTakeABranch) {
  const auto rows =
      vmap([](const Array &x) { return cond(x > 0, note, [](const Array &y) { return y; }, x); });
  eagerAndCompiled([&](auto wrap) {
    EXPECT_THAT(logOf(wrap(rows), asarray({-1.0, 2.0, -3.0, 4.0})), ElementsAre(2, 4));
  });
}

TEST(Calls, AnExceptionEndsTheFunctionAndReachesItsCaller) {
  eagerAndCompiled([](auto wrap) {
    const auto f = wrap([](const Array &x) { return note(least(x)[0]); });
    logged.clear();
    EXPECT_THAT([&] { f(full(2, NAN, float64)); }, ThrowsWith<std::domain_error>("no order"));
    f(ones(2));
    EXPECT_THAT(logged, ElementsAre(1));
  });
}

TEST(Calls, CompiledCodeKeepsEachKindOfAttribute) {
  const core::CallAttributes all{{"flag", true},
                                 {"integer", std::numeric_limits<std::int64_t>::min()},
                                 {"whole", 1.0},
                                 {"tenth", 0.1},
                                 {"infinite", -std::numeric_limits<double>::infinity()},
                                 {"text", std::string("\"π\"\n\0.", 7)},
                                 {"list", core::Dims{3, -1}},
                                 {"empty", core::Dims{}}};
  function([&](const Array &x) { return callTarget("test.log", {x}, all); })(asarray(1.0));
  EXPECT_TRUE(lastAttributes == all);
}

//===--- Linear targets ---===//

/// The running sum of a vector, from its start or from its end.
class RunningSum : public core::CallTarget, public nd::LinearTarget {
public:
  RunningSum() : CallTarget("test.running_sum") {}

  std::vector<Spec> inferResults(const core::Call &,
                                 std::span<const Spec> operands) const override {
    return {operands[0]};
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    const std::span x(buffers.operand<double>(0), site.operands[0].shape[0]);
    const std::span sums(buffers.result<double>(0), x.size());
    if (site.call.get<bool>("backwards"))
      std::partial_sum(x.rbegin(), x.rend(), sums.rbegin());
    else
      std::partial_sum(x.begin(), x.end(), sums.begin());
  }

  nd::Tensors transpose(const core::Call &call, nd::CallPullback &pullback) const override {
    const core::Call back(name, {{"backwards", !call.get<bool>("backwards")}});
    return nd::createCall(pullback.cotangents[0].builder(), back, pullback.cotangents);
  }
};
const core::RegisterTarget<RunningSum> kRunningSum;

TEST(Calls, ALinearTargetHasDerivativesOfAnyOrder) {
  const auto foreign = [](const Array &x) {
    return callTarget("test.running_sum", {x}, {{"backwards", false}})[0];
  };
  const auto native = [](const Array &x) { return cumsum(x); };
  const auto curvatureOf = [](auto f) {
    return hessian([=](const Array &x) { return sum(sin(vmap(f)(x))); });
  };
  const Array x = reals({2, 3});
  eagerAndCompiled([&](auto wrap) {
    EXPECT_THAT(wrap(curvatureOf(foreign))(x), IsClose(curvatureOf(native)(x)));
  });
}

//===--- A GPU's buffers ---===//

/// Gives bytes that say where it ran: 1 on the host, and 2 on a GPU. It declines a single byte
/// there.
class Place : public core::CallTarget {
public:
  Place() : CallTarget("test.place") {}

  std::vector<Spec> inferResults(const core::Call &,
                                 std::span<const Spec> operands) const override {
    return {{operands[0].shape, uint8}};
  }
  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    std::fill_n(buffers.result<std::uint8_t>(0), core::bufferBytes(site.results[0]), 1);
  }
  bool runOnGpu(const core::CallSite &site, core::CallBuffers buffers,
                void *stream) const override {
    const std::size_t bytes = core::bufferBytes(site.results[0]);
    if (bytes > 1)
      cuda::driver().memsetD8Async(cuda::addressOf(buffers.result(0)), 2, bytes,
                                   static_cast<cuda::Stream>(stream));
    return bytes > 1;
  }
};
const core::RegisterTarget<Place> kPlace;

TEST(Calls, ATargetMayTakeAGpusBuffersOrLeaveThemToTheHost) {
  const bool isOnGpu = ones(1).device().is_gpu();
  eagerAndCompiled([&](auto wrap) {
    const auto f = wrap([](const Array &x) { return callTarget("test.place", {x + 1})[0] + 1; });
    EXPECT_THAT(f(ones(40)), Is(full(40, isOnGpu ? 3 : 2, uint8)));
    EXPECT_THAT(f(ones(1)), Is(full(1, 2, uint8)));
  });
}

} // namespace
} // namespace tnp::test
