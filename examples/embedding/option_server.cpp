// Prices call options by Monte Carlo, with their gradients, for the clients of several threads.
#include <tnp/tnp.h>

#include <iomanip>
#include <iostream>
#include <thread>

using tnp::Array;

struct Market {
  Array spot, volatility;
  auto leaves() { return std::tie(spot, volatility); }
};

struct Quote {
  double strike, price = 0, delta = 0, vega = 0;
};

/// For a year from now, without interest. Each call draws new paths.
static Array price(const Market &market, const Array &strike) {
  const Array noise = tnp::random::randn(1'000'000);
  const Array growth = tnp::exp(market.volatility * (noise - market.volatility / 2));
  return tnp::mean(tnp::maximum(market.spot * growth - strike, 0));
}

int main() {
  // The server has threads of its own, so each call stays on the one that makes it.
  const auto quote = tnp::function(tnp::value_and_grad(price), {.num_threads = 1});
  const Market market{tnp::asarray(100.0), tnp::asarray(0.2)};
  std::vector<Quote> requests{{90}, {100}, {110}, {120}};
  {
    std::vector<std::jthread> workers;
    workers.reserve(requests.size());
    for (Quote &request : requests)
      workers.emplace_back([&] {
        const auto [value, slopes] = quote(market, request.strike);
        request = {request.strike, value.item<double>(), slopes.spot.item<double>(),
                   slopes.volatility.item<double>()};
      });
  }
  for (const auto &[strike, value, delta, vega] : requests)
    std::cout << std::fixed << std::setprecision(2) << "strike " << strike << ": price " << value
              << ", delta " << delta << ", vega " << vega << '\n';
  std::cout << "traces: " << quote.trace_count() << '\n';
}
