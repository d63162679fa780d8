// Tests nested containers of arrays, alone and through the transformations.
#include "TestUtil.h"

namespace {
/// Stands for someone else's type, which cannot be given a `leaves`.
struct Interval {
  tnp::Array low, high;
};
} // namespace

template <> struct tnp::TreeTraits<Interval> {
  static void for_each(Interval &range, auto &&visit) {
    visit(range.low);
    visit(range.high);
  }
};

namespace tnp::test {
namespace {

using testing::ElementsAre;

struct Layer {
  Array weights;
  std::optional<Array> bias;
  std::string activation;
  auto leaves() { return std::tie(weights, bias, activation); }
};

struct Node {
  std::vector<Node> children;
  auto leaves() { return std::tie(children); }
};

std::vector<int> numbersIn(const auto &tree) {
  std::vector<int> numbers;
  for (const Array &leaf : tree::leaves(tree))
    numbers.push_back(leaf.item<int>());
  return numbers;
}

auto everyContainer() {
  return std::tuple{asarray(1),
                    std::pair{asarray(2), 99},
                    std::array{asarray(3), asarray(4)},
                    std::map<std::string, Array>{{"b", asarray(6)}, {"a", asarray(5)}},
                    std::vector<Layer>{{asarray(7), asarray(8), "relu"}, {asarray(9), {}, "tanh"}},
                    Interval{asarray(10), asarray(11)}};
}

TEST(Trees, LeavesComeInOrder) {
  EXPECT_THAT(numbersIn(everyContainer()), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(numbersIn(asarray(1)), ElementsAre(1));
  EXPECT_THAT(numbersIn(std::tuple<>()), ElementsAre());
}

TEST(Trees, UnflattenKeepsStaticValues) {
  const Layer layer = tree::unflatten(Layer{{}, Array(), "relu"}, {asarray(1), asarray(2)});
  EXPECT_THAT(numbersIn(layer), ElementsAre(1, 2));
  EXPECT_EQ(layer.activation, "relu");
}

TEST(Trees, MapPairsTheLeaves) {
  EXPECT_THAT(numbersIn(tree::map(multiply, everyContainer(), everyContainer())),
              ElementsAre(1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121));
}

TEST(Trees, CountsMustMatch) {
  const std::vector<Array> one{1};
  const std::vector<Array> two{1, 2};
  EXPECT_THROW(tree::unflatten(one, two), ValueError);
  EXPECT_THROW(tree::unflatten(two, one), ValueError);
  EXPECT_THROW(tree::map(add, one, two), ValueError);
}

TEST(Trees, DepthIsLimited) {
  Node root;
  Node *tip = &root;
  for (int depth = 0; depth < 300; ++depth)
    tip = &tip->children.emplace_back();
  EXPECT_THAT([&] { tree::leaves(root); }, ThrowsWith<ValueError>("200"));
}

TEST(Trees, PassThroughACompiledFunction) {
  const auto negate = function([](const auto &tree) { return tree::map(negative, tree); });
  const auto result = negate(everyContainer());
  EXPECT_THAT(numbersIn(result), ElementsAre(-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11));
  EXPECT_EQ(std::get<1>(result).second, 99);
  EXPECT_EQ(std::get<4>(result)[1].activation, "tanh");
}

TEST(Trees, StructureIsPartOfTheSignature) {
  using Tree = std::map<std::string, std::optional<Array>>;
  const auto identity = function([](const Tree &tree) { return tree; });
  const Array one = asarray(1);
  EXPECT_TRUE(identity({{"a", one}, {"b", {}}}).at("a").has_value());
  EXPECT_FALSE(identity({{"a", {}}, {"b", one}}).at("a").has_value());
  EXPECT_TRUE(identity({{"a", {}}, {"c", one}}).contains("c"));
  EXPECT_THAT(numbersIn(identity({{"a", {}}, {"c", asarray(2)}})), ElementsAre(2));
  EXPECT_EQ(identity.trace_count(), 3);
}

TEST(Trees, GradientsAndMapsKeepTheStructure) {
  const auto area = [](const Interval &range) { return range.low * range.high; };
  const Interval slopes =
      vectorized_map(grad(area), Interval{asarray({1.0, 2.0}), asarray({3.0, 4.0})});
  EXPECT_THAT(slopes.low, Is(asarray({3.0, 4.0})));
  EXPECT_THAT(slopes.high, Is(asarray({1.0, 2.0})));
}

} // namespace
} // namespace tnp::test
