// Times a function's kernels, and lays out their table.
#include "Tracing/Function/Explain.h"

#include "Array/Node.h"
#include "Core/Text.h"
#include "Eager/CompiledProgram.h"
#include "Runtime/Blocking.h"
#include "Runtime/Stopwatch.h"
#include "tnp/settings.h"

#include <algorithm>
#include <iomanip>

namespace tnp::tracing {
namespace {

using runtime::Stopwatch;
using Clock = Stopwatch::Clock;

/// The first run pays for fresh memory and sleeping threads. Short ones go on for a while.
constexpr int kMinRuns = 2;
constexpr std::chrono::milliseconds kMinTime{20};

struct Run {
  Clock::duration time = Clock::duration::max();
  std::vector<Stopwatch::Total> kernels = {};
};

Run bestRun(const eager::CompiledProgram &compiled, const Arrays &inputs, std::size_t kernels,
            Clock::duration leastTime) {
  Run best;
  const Clock::time_point first = Clock::now();
  for (int runs = 0; runs < kMinRuns || Clock::now() - first < leastTime; ++runs) {
    const Stopwatch watch(kernels);
    const Clock::time_point start = Clock::now();
    compiled(inputs);
    if (const Clock::duration time = Clock::now() - start; time < best.time)
      best = {time, watch.totals};
  }
  return best;
}

std::string microseconds(Clock::duration time) {
  return core::text(std::fixed, std::setprecision(1),
                    std::chrono::duration<double, std::micro>(time).count());
}

using Row = std::array<std::string, 8>;

std::string layOut(const std::vector<Row> &rows) {
  std::array<int, std::tuple_size_v<Row>> widths{};
  for (const Row &row : rows)
    std::ranges::transform(row, widths, widths.begin(), [](const std::string &cell, int width) {
      return std::max(width, static_cast<int>(cell.size()));
    });
  std::string table;
  for (const Row &row : rows) {
    table += core::text(std::left, std::setw(widths[0]), row[0]);
    for (std::size_t column = 1; column + 1 < row.size(); ++column)
      table += core::text(std::setw(widths[column] + 2), row[column]);
    table += "  " + row.back() + '\n';
  }
  return table;
}

} // namespace

std::string explain(const core::Program &program, std::string_view name, Arrays inputs,
                    Device device) {
  for (Array &input : inputs) {
    if (isTraced(input))
      core::fail<TracerError>(
          name, ": explain runs the function, so it needs values; call it outside any trace");
    input = eager::CompiledProgram::asInput(input, device);
  }
  std::vector<core::KernelReport> kernels;
  const eager::CompiledProgram compiled(program, [&] {
    const runtime::BlockingSection compiling;
    return compiler::compileTimed(program, name, device, kernels);
  }());
  // Another process may share its effects, and must then run it equally often.
  const Run run =
      bestRun(compiled, inputs, kernels.size(), program.hasEffect() ? Clock::duration() : kMinTime);

  std::vector<Row> rows{{"kernel", "us", "calls", "threads", "bytes", "largest", "lanes", "fused"}};
  Clock::duration rest = run.time;
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    const core::KernelReport &kernel = kernels[number];
    const auto [time, calls] = run.kernels[number];
    rest -= time;
    Row row{kernel.name,
            microseconds(time),
            core::text(calls),
            core::text(device.is_gpu() ? kernel.tasks
                                       : std::min<std::int64_t>(kernel.tasks, get_num_threads())),
            core::text(std::fixed, std::setprecision(0), kernel.bytes),
            core::text(kernel.shape)};
    if (kernel.stages.empty()) {
      row[3].clear();
      rows.push_back(row);
    }
    for (const core::LoopReport &stage : kernel.stages) {
      row[6] = core::text(stage.lanes);
      for (const std::string &primitive : stage.primitives)
        row[7] += (row[7].empty() ? "" : " ") + primitive;
      if (stage.primitives.empty())
        row[7] = "(a fill or a copy)";
      rows.push_back(std::exchange(row, {}));
    }
  }
  rows.push_back({"others", microseconds(rest), "", "", "", "", "",
                  "the call, copies, and loops over a few numbers"});
  return core::text(name, ": ", microseconds(run.time), " us\n", layOut(rows));
}

} // namespace tnp::tracing
