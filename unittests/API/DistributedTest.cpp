// The collectives on trees. This passes on any number of ranks.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Distributed, TreesKeepTheirStructure) {
  const int rank = distributed::rank(), size = distributed::size();
  const auto exchange = [&](const Array &x) {
    distributed::barrier();
    const auto [total, count] = distributed::all_reduce(std::pair(x, ones({}, int32)));
    return std::vector{
        total / count, distributed::all_gather(x, {.tiled = true}),
        distributed::reduce_scatter(x + zeros({size, 1}), "max"),
        distributed::broadcast(std::map<std::string, Array>{{"x", x}}, size - 1).at("x"),
        distributed::send_receive(
            x, {.destination = (rank + 1) % size, .source = (rank + size - 1) % size})};
  };
  const Array x = full(1, rank, float64), last = full(1, size - 1, float64);
  for (const std::vector<Array> &results : {exchange(x), function(exchange)(x)})
    EXPECT_THAT(results,
                testing::ElementsAre(IsNear(last / 2, 0), IsNear(arange(size).astype(float64), 0),
                                     IsNear(last, 0), IsNear(last, 0), IsNear((x - 1) % size, 0)));
}

} // namespace
} // namespace tnp::test
