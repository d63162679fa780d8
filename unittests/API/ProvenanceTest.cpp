// Tests what converted control flow asks about the storages and the values of a trace.
#include "TestUtil.h"

#include <tnp/detail/provenance.h>

namespace tnp::test {
namespace {

using namespace detail;

/// `a if condition else b`.
Variable chosen(const Array &condition, const Variable &a, const Variable &b, bool isWhole = true) {
  Variable result(where(condition, a, b));
  add_alias(result, {condition, a, isWhole});
  add_alias(result, {logical_not(condition), b, isWhole});
  return result;
}

/// Runs `body` with the index of a loop.
void forEach(const Array &count, const std::function<void(const Array &)> &body) {
  tnp::fori_loop(0, count, [&](const Array &i, const Array &unused) { return body(i), unused; }, 0);
}

/// Compares `steps` on a variable that traced conditions chose with the same on a plain alias.
void expectPlainAliasing(void (*steps)(const Variable &r, const Variable &a, const Variable &b)) {
  const auto run = [&](const Array &x, const auto &choose) {
    const Variable a(x + 1), b(x * 10), c(-x);
    const Variable r = choose(1, choose(0, a, b), c);
    steps(r, a, b);
    return stack({r.value(), a.value(), b.value(), c.value()});
  };
  const auto traced = function([&](const Array &x, const Array &flags) {
    return run(x, [&](int which, const Variable &a, const Variable &b) {
      return chosen(flags(which), a, b);
    });
  });
  for (const std::vector<bool> &flags :
       std::vector<std::vector<bool>>{{false, false}, {false, true}, {true, false}, {true, true}})
    EXPECT_THAT(traced(digits(4), asarray(flags)),
                Is(run(digits(4), [&](int which, const Variable &a, const Variable &b) {
                  return flags[which] ? a : b;
                })));
}

TEST(Provenance, AWriteShowsInAnAlias) {
  expectPlainAliasing([](const Variable &r, const Variable &a, const Variable &b) {
    r(0) = 7;
    a(slice(2)) += r(slice(2, 4));
    b(3) = r(0) + r(1);
    r(kReversed)(0) *= 2;
  });
}

TEST(Provenance, AnAliasHoldsInLoopsAndBranches) {
  expectPlainAliasing([](const Variable &r, const Variable &a, const Variable &b) {
    forEach(3, [&](const Array &i) {
      r(i) += a(i + 1) + 1;
      b(i + 1) += r(i);
    });
    forEach(2, [&](const Array &i) { a(i) = sum(r); });
    forEach(2, [&](const Array &i) { r(i) += 1; });
    tnp::cond(sum(a) > 0, [&] { return a(3) = 5, r(3) += 1, Array(0); }, [] { return Array(0); });
  });
}

TEST(Provenance, AnUnknownViewIsReadOnlyAndMustNotGoStale) {
  const auto with = [](void (*steps)(const Variable &r, const Variable &a)) {
    return [=] {
      return function([&](const Array &x) {
        const Variable a(x + 1), b(-x), r = chosen(x(0) > 0, a, b, /*isWhole=*/false);
        steps(r, a);
        return r.value();
      })(ones(2));
    };
  };
  EXPECT_THAT(with([](const Variable &, const Variable &) {})(), Is(full(2, 2.0)));
  EXPECT_THAT(with([](const Variable &r, const Variable &) { r(0) = 1; }),
              ThrowsWith<TracerError>("cannot write to this array"));
  EXPECT_THAT(with([](const Variable &, const Variable &a) { a(0) = 1; }),
              ThrowsWith<TracerError>("cannot read this array after a write"));
}

TEST(Provenance, AStorageKeepsItsNameInALoop) {
  function([](const Array &x) {
    const Variable a(x + 1), b(x + 2);
    const std::uint64_t name = storage_id(a);
    EXPECT_NE(storage_id(b), name);
    forEach(2, [&](const Array &i) {
      const Variable row = a(i), fresh(x * 3);
      EXPECT_EQ(storage_id(row), name);
      EXPECT_TRUE(outer_variable(row));
      EXPECT_FALSE(outer_variable(fresh));
      EXPECT_FALSE(is_written(a));
      row(0) = b(0, 0);
      EXPECT_TRUE(is_written(a));
      EXPECT_FALSE(is_written(b));
    });
    return a.value();
  })(ones({2, 2}));
}

TEST(Provenance, ACounterBesideDataIsKnown) {
  using Pair = std::pair<Array, Array>;
  const auto f = function([](const Array &x) {
    const auto step = [&](const Array &i, const Pair &before) {
      const Array total = before.second + sum(x(slice(i + 1)));
      return Pair(tnp::cond(
          i % 2 == 0, [&] { return Pair(before.first + i, total); },
          [&] { return Pair(before.first, -total); }));
    };
    const auto [counter, total] = tnp::fori_loop(0, 5, step, Pair(0, 0.0));
    EXPECT_THAT(known_value(counter), testing::Optional(Is(asarray(6))));
    EXPECT_EQ(dependence_of(counter), Dependence::constants);
    EXPECT_FALSE(known_value(total));
    EXPECT_EQ(dependence_of(total), Dependence::data);
    EXPECT_TRUE(is_traced(counter));
    return total + counter;
  });
  EXPECT_THAT(f(ones(5)), Is(asarray(7.0)));
}

TEST(Provenance, AValueThatWouldRaiseIsNotKnown) {
  const auto f = function([](const Array &x) {
    const auto step = [](const Array &i, const Array &total) { return total + arange(3)(i); };
    const Array beyond = tnp::fori_loop(0, 4, step, 0);
    EXPECT_FALSE(known_value(beyond));
    return x + beyond;
  });
  EXPECT_THROW(f(ones(1)), IndexError);
}

TEST(Provenance, RangesDecideConditions) {
  const auto body = [](const Array &x) {
    const Array n(x.extent(0));
    EXPECT_EQ(dependence_of(n), Dependence::open_axes);
    EXPECT_FALSE(known_value(n));
    EXPECT_EQ(decided(n >= 0), true);
    EXPECT_EQ(decided(n > 3), std::nullopt);
    EXPECT_FALSE(upper_bound(astype(x(0), int64)));
    forEach(10, [&](const Array &i) {
      EXPECT_EQ(dependence_of(i), Dependence::counters);
      EXPECT_EQ(upper_bound(2 * i + 1).value().value(), 19);
      EXPECT_EQ(decided(i < 10), true);
      EXPECT_EQ(decided(i < 9), std::nullopt);
      EXPECT_EQ(decided(logical_and(i > 10, x(0) > 0)), false);
      EXPECT_EQ(decided(logical_or(x(0) > 0, logical_not(i < 0))), true);
      forEach(i, [&](const Array &j) { EXPECT_EQ(decided(j <= i), true); });
    });
    EXPECT_THAT([&] { return decided(n); }, ThrowsWith<TypeError>("one bool"));
    return x;
  };
  const auto f = function(body, {.input_signature = std::vector{Spec{{any}, float64}}});
  for (const std::int64_t size : {2, 5})
    f(ones(size));
  EXPECT_EQ(f.trace_count(), 1);
}

TEST(Provenance, RollingRefusesAnExtentThatUnrollingWouldStretch) {
  const auto withSlices = [](std::int64_t shortest) {
    return [=] {
      function([&](const Array &x) {
        const Scope scope = rolling();
        forEach(3, [&](const Array &i) { sum(x(slice(i + shortest)) + x(slice(3))); });
        return x;
      }).ir("ndarray", ones(8));
    };
  };
  EXPECT_THAT(withSlices(1), ThrowsWith<TracerError>("may be 1"));
  EXPECT_NO_THROW(withSlices(2)());
}

} // namespace
} // namespace tnp::test
