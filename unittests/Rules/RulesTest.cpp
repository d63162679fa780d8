// Takes every primitive, in every dtype, through each transformation.
#include "Cases.h"

#include <set>

namespace tnp::test {
namespace {

using Arrays = std::vector<Array>;
using Function = std::function<Array(const Arrays &)>;

TEST(Primitives, EachHasACase) {
  std::set<std::size_t> kinds;
  for (const Case &use : allCases()) {
    if (use.primitive())
      kinds.insert(use.primitive()->index());
    EXPECT_TRUE(std::ranges::any_of(core::kDTypes,
                                    [&](const auto &info) { return use.takes(info.dtype); }));
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<core::Primitive>);
}

class EachPrimitive : public testing::TestWithParam<Case> {
protected:
  /// Differences need more digits than the narrowest floats have.
  static void forEachDType(bool forSlopes, const std::function<void(DType)> &test) {
    for (const core::DTypeInfo &info : core::kDTypes)
      if (const DType dtype = info.dtype;
          GetParam().takes(dtype) &&
          (!forSlopes || dtype == float32 || dtype == float64 || dtype == complex128)) {
        SCOPED_TRACE(dtype);
        test(dtype);
      }
  }

  static bool hasSlope(const Array &result) {
    return core::isInexact(result.dtype()) &&
           !std::get_if<core::StopGradient>(GetParam().primitive()) &&
           !(GetParam().call() && GetParam().call()->target->traits.stopsGradients);
  }

  static double toleranceFor(DType dtype) { return itemsize(dtype) >= 8 ? 1e-6 : 1e-4; }
};

INSTANTIATE_TEST_SUITE_P(, EachPrimitive, testing::ValuesIn(allCases()), [](const auto &info) {
  return testing::PrintToString(info.param) + "_" + std::to_string(info.index);
});

Array slopeOf(const Function &f, const Arrays &x, const Arrays &direction) {
  return jvp(f, std::tuple(x), std::tuple(direction)).second;
}

Array widened(const Array &a) { return a.astype(promote_types(a.dtype(), float64)); }

/// By central differences, in float64.
Array differences(const Function &f, const Arrays &x, const Arrays &direction) {
  constexpr double kStep = 1e-6;
  const auto moved = [&](double step) {
    const auto move = [&](const Array &a, const Array &d) {
      return core::isInexact(a.dtype()) ? widened(a) + widened(d) * step : a;
    };
    return f(tree::map(move, x, direction));
  };
  return (moved(kStep) - moved(-kStep)) / (2 * kStep);
}

Array inner(const Arrays &a, const Arrays &b) {
  Array total = zeros({});
  for (std::size_t i = 0; i < a.size(); ++i)
    total += real(vdot(widened(a[i]), widened(b[i])));
  return total;
}

TEST_P(EachPrimitive, JvpMatchesDifferencesAndIsAdjointToVjp) {
  const Function f = GetParam();
  forEachDType(true, [&](DType dtype) {
    const Arrays x = GetParam().sample(dtype, 0), v = GetParam().sample(dtype, 10);
    const auto [y, pullback] = vjp(f, x);
    const Array slope = slopeOf(f, x, v), u = reals(y.shape(), 20, y.dtype());
    const Array expected = hasSlope(y) ? differences(f, x, v).astype(y.dtype()) : zeros_like(y);
    EXPECT_THAT(slope, IsNear(expected, toleranceFor(dtype)));
    EXPECT_THAT(inner(std::get<0>(pullback(u)), v),
                IsNear(inner({u}, {slope}), toleranceFor(dtype)));
  });
}

TEST_P(EachPrimitive, HasSecondDerivatives) {
  forEachDType(true, [&](DType dtype) {
    const Arrays x = GetParam().sample(dtype, 0), v = GetParam().sample(dtype, 10),
                 w = GetParam().sample(dtype, 20);
    if (!hasSlope(GetParam()(x)))
      return;
    // The square gives a linear primitive a second derivative to pass on.
    const Function energy = [&](const Arrays &at) {
      return real(sum(square(GetParam()(at)))).astype(float64);
    };
    const Function reverse = [&](const Arrays &at) { return inner(grad(energy)(at), w); };
    const Function forward = [&](const Arrays &at) { return slopeOf(energy, at, w); };
    const auto fourWays = function([&](const Arrays &at) {
      return std::array{slopeOf(reverse, at, v), slopeOf(forward, at, v),
                        inner(grad(reverse)(at), v), inner(grad(forward)(at), v)};
    });
    EXPECT_THAT(fourWays(x),
                testing::Each(IsNear(differences(reverse, x, v), 10 * toleranceFor(dtype))));
  });
}

TEST_P(EachPrimitive, MapEqualsStackedCalls) {
  constexpr int kRows = 5;
  const Case &f = GetParam();
  forEachDType(false, [&](DType dtype) {
    std::vector<Arrays> rows;
    for (int row = 0; row < kRows; ++row) {
      rows.push_back(f.sample(dtype, 10 * row));
      // Starts differ by row too.
      for (std::size_t operand = 0; operand < f.operands.size(); ++operand)
        if (const auto *fixed = std::get_if<Array>(&f.operands[operand]);
            fixed && fixed->dtype() == int64)
          rows.back()[operand] = *fixed - row;
    }
    Arrays expected;
    std::vector<std::function<Array(const std::vector<Arrays> &)>> maps;
    // Each subset of the operands is mapped. Between them, they take each axis.
    for (unsigned mapped = 0, turn = 0; mapped < 1U << f.operands.size(); ++mapped)
      for (int repeat = 0; repeat < (std::has_single_bit(mapped + 1) ? 4 : 1); ++repeat, ++turn) {
        const auto isMapped = [=](std::size_t operand) { return (mapped >> operand & 1) != 0; };
        Arrays results;
        for (Arrays row : rows) {
          for (std::size_t operand = 0; operand < row.size(); ++operand)
            row[operand] = isMapped(operand) ? row[operand] : rows[0][operand];
          results.push_back(f(row));
        }
        expected.push_back(stack(results));
        maps.emplace_back([=](const std::vector<Arrays> &all) {
          Arrays batches{arange(kRows)};
          std::vector<std::optional<std::int64_t>> axes{0};
          for (std::size_t operand = 0; operand < all[0].size(); ++operand) {
            Arrays column;
            for (const Arrays &row : all)
              column.push_back(row[operand]);
            const std::int64_t axis = turn % (column[0].ndim() + 1);
            batches.push_back(isMapped(operand) ? stack(column, axis) : column[0]);
            axes.push_back(isMapped(operand) ? std::optional(axis) : std::nullopt);
          }
          const auto onRow = [&](const Arrays &row) {
            return Arrays{f({row.begin() + 1, row.end()})};
          };
          return detail::map_axes(onRow, batches, axes)[0];
        });
      }
    const Arrays actual = function([&](const std::vector<Arrays> &all) {
      Arrays results;
      for (const auto &map : maps)
        results.push_back(map(all));
      return results;
    })(rows);
    for (std::size_t map = 0; map < maps.size(); ++map)
      EXPECT_THAT(actual[map], IsNear(expected[map], core::realOf(dtype) == float64 ? 1e-12 : 1e-5))
          << map;
  });
}

} // namespace
} // namespace tnp::test
