// Counts what `Compiled::run` allocates and locks, on a thread that has never used tnp.
#include <tnp/tnp.h>

#include <dlfcn.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <thread>

static thread_local int calls = 0;

void *libcMalloc(std::size_t) asm("__libc_malloc");
void *libcMemalign(std::size_t, std::size_t) asm("__libc_memalign");

extern "C" void *malloc(std::size_t bytes) {
  ++calls;
  return libcMalloc(bytes);
}

extern "C" int posix_memalign(void **block, std::size_t alignment, std::size_t bytes) {
  ++calls;
  *block = libcMemalign(alignment, bytes);
  return *block ? 0 : ENOMEM;
}

extern "C" int pthread_mutex_lock(pthread_mutex_t *mutex) {
  ++calls;
  return reinterpret_cast<int (*)(pthread_mutex_t *)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"))(
      mutex);
}

static void runWithFixedShapes() {
  const std::map<double, double> table{{1, 0.5}};
  const auto lookUp = tnp::foreign(
      "look_up",
      [&](const tnp::Buffers &buffers) {
        buffers.output<double>(0)[0] = table.at(buffers.input<double>(0)[0]);
      },
      tnp::Spec{{}, tnp::float64});
  const auto f = tnp::function([&](const tnp::Array &x) {
    return tnp::sort(tnp::sin(tnp::matmul(x, x)) + lookUp(x(0, 0)) * tnp::random::randn(300, 300));
  });
  const tnp::Compiled compiled = f.compile(tnp::Spec{{300, 300}, tnp::float64});
  std::vector<double> x(300 * 300, 1), y(x.size());
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  std::thread([&] {
    calls = 0;
    const bool ok = compiled.run({x.data()}, {y.data()}, scratch.data()).ok();
    const int inRun = std::exchange(calls, 0);
    f(tnp::ones({300, 300}));
    std::cout << "ok: " << ok << ", in run: " << inRun
              << ", in a plain call: " << (calls > 0 ? "some" : "none") << '\n';
  }).join();
}

static void runWithOpenAxes() {
  constexpr std::int64_t kBound = 300;
  const auto negate = tnp::foreign(
      "negate",
      [](const tnp::Buffers &buffers) {
        std::ranges::transform(buffers.input<double>(0), buffers.output<double>(0).begin(),
                               std::negate());
      },
      [](const std::vector<tnp::Spec> &specs) { return specs[0]; });
  const auto f = tnp::function([&](const tnp::Array &x, const tnp::Array &y) {
    const tnp::Array sums = tnp::sort(tnp::sum(tnp::matmul(x, x.T()), 1) + y);
    const auto step = [&](const tnp::Array &i, const tnp::Array &total) {
      return total + tnp::sum(tnp::cumsum(sums(tnp::slice(i))));
    };
    return negate(sums(sums > 0)) + tnp::fori_loop(0, tnp::Array(y.extent(0)), step, 0.0);
  });
  const tnp::OpenAxis rows{.bound = kBound};
  const tnp::Compiled compiled =
      f.compile(tnp::Spec{{rows, 40}, tnp::float64}, tnp::Spec{{rows}, tnp::float64});
  std::vector<double> x(kBound * 40, 1), y(kBound);
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  std::thread([&] {
    for (const auto [first, second] :
         {std::array<std::int64_t, 2>{kBound, kBound}, {0, 0}, {3, 4}, {kBound + 1, 1}}) {
      std::array<std::int64_t, 1> count{-1};
      calls = 0;
      const tnp::Status status =
          compiled.run({x.data(), x.data()}, {y.data()}, scratch.data(), {first, second}, count);
      const int inRun = calls;
      std::cout << "count: " << count[0] << ", in run: " << inRun << ", " << status.message()
                << '\n';
    }
  }).join();
}

int main() {
  runWithFixedShapes();
  runWithOpenAxes();
}
