// Times a function's kernels, and lays out their table.
#include "Tracing/Function/Explain.h"

#include "Array/Node.h"
#include "Core/Bounds.h"
#include "Core/Text.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Copies.h"
#include "Eager/OpenAxes.h"
#include "Runtime/Blocking.h"
#include "Runtime/Stopwatch.h"
#include "tnp/settings.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <numeric>
#include <set>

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

Run bestRun(const eager::CompiledProgram &compiled, const Arrays &inputs,
            std::span<const core::Program::Tie> ties, std::size_t kernels,
            Clock::duration leastTime) {
  Run best;
  const Clock::time_point first = Clock::now();
  for (int runs = 0; runs < kMinRuns || Clock::now() - first < leastTime; ++runs) {
    // Each run starts from the same values, and none changes the caller's arrays.
    Arrays fresh = inputs;
    for (const core::Program::Tie &tie : ties)
      fresh[tie.input] = eager::copy(inputs[tie.input]);
    const Stopwatch watch(kernels);
    const Clock::time_point start = Clock::now();
    compiled(fresh);
    if (const Clock::duration time = Clock::now() - start; time < best.time)
      best = {time, watch.totals};
  }
  return best;
}

std::string microseconds(Clock::duration time) {
  return core::text(std::fixed, std::setprecision(1),
                    std::chrono::duration<double, std::micro>(time).count());
}

using Cells = std::array<std::string, 8>;

struct Row {
  Cells cells;
  /// The lines of text under it.
  std::vector<std::string> notes = {};
};

/// The Python package reads this layout back for a notebook's table.
std::string layOut(const std::vector<Row> &rows) {
  std::array<int, std::tuple_size_v<Cells>> widths{};
  for (const Row &row : rows)
    std::ranges::transform(row.cells, widths, widths.begin(),
                           [](const std::string &cell, int width) {
                             return std::max(width, static_cast<int>(cell.size()));
                           });
  std::string table;
  for (const auto &[cells, notes] : rows) {
    table += core::text(std::left, std::setw(widths[0]), cells[0]);
    for (std::size_t column = 1; column + 1 < cells.size(); ++column)
      table += core::text(std::setw(widths[column] + 2), cells[column]);
    table += "  " + cells.back() + '\n';
    for (const std::string &note : notes)
      table += "  " + note + '\n';
  }
  return table;
}

std::string_view fileName(const core::Location &location) {
  const std::string_view path = location.file;
  return path.substr(path.rfind('/') + 1);
}

/// As in "3-5,9".
std::string ranges(const std::set<std::uint32_t> &lines) {
  std::string text;
  for (const std::uint32_t line : lines)
    if (!lines.contains(line - 1))
      text += core::text(text.empty() ? "" : ",", line);
    else if (!lines.contains(line + 1))
      text += core::text('-', line);
  return text;
}

/// Where `kernel` comes from, and what it stores. `name` is the outermost scope.
std::vector<std::string> notesOn(const core::KernelReport &kernel,
                                 const std::vector<core::Location> &locations,
                                 std::string_view name) {
  using Place = std::tuple<bool, std::string_view, std::string_view>;
  std::map<Place, std::set<std::uint32_t>> linesOf;
  for (const std::size_t position : kernel.positions)
    if (const core::Location &location = locations[position]; location.file)
      linesOf[{location.isBackward, location.scope ? location.scope : name, fileName(location)}]
          .insert(location.line);
  std::vector<std::string> notes;
  for (const auto &[place, lines] : linesOf) {
    const auto &[isBackward, scope, file] = place;
    notes.push_back(core::text("from ", file, ':', ranges(lines),
                               scope == name ? "" : core::text(" in ", scope),
                               isBackward ? ", backward" : ""));
  }
  for (const core::StoreReport &store : kernel.stores) {
    const core::Location &location = locations[store.position];
    notes.push_back(
        core::text("stores ", store.primitive, ' ', core::withUnknowns(store.shape),
                   location.file ? core::text(" of ", fileName(location), ':', location.line) : "",
                   ": ", store.reason));
  }
  return notes;
}

/// One for each stage.
std::vector<Row> rowsOf(const core::KernelReport &kernel, Stopwatch::Total total, Device device) {
  const std::int64_t threads =
      device.is_gpu() ? kernel.tasks : std::min<std::int64_t>(kernel.tasks, get_num_threads());
  std::vector<Row> rows(std::max<std::size_t>(kernel.stages.size(), 1));
  rows[0].cells = {kernel.name,
                   microseconds(total.time),
                   core::text(total.calls),
                   kernel.stages.empty() ? "" : core::text(threads),
                   core::text(std::fixed, std::setprecision(0), kernel.bytes),
                   core::withUnknowns(kernel.shape)};
  for (std::size_t number = 0; const core::LoopReport &stage : kernel.stages) {
    Cells &cells = rows[number++].cells;
    cells[6] = core::text(stage.lanes);
    for (const std::string &primitive : stage.primitives)
      cells[7] += (cells[7].empty() ? "" : " ") + primitive;
    if (stage.primitives.empty())
      cells[7] = "(a fill or a copy)";
  }
  return rows;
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
  const core::Dims symbols = eager::OpenAxes(program).valuesFor(inputs);
  std::vector<core::KernelReport> kernels;
  const eager::CompiledProgram compiled(program, [&] {
    const runtime::BlockingSection compiling;
    return compiler::compileTimed(program, name, device, symbols, kernels);
  }());
  // Another process may share its effects, and must then run it equally often.
  const Run run = bestRun(compiled, inputs, program.ties, kernels.size(),
                          program.hasEffect() ? Clock::duration() : kMinTime);

  std::vector<std::size_t> slowestFirst(kernels.size());
  std::iota(slowestFirst.begin(), slowestFirst.end(), 0);
  std::ranges::sort(slowestFirst, {}, [&](std::size_t number) {
    return std::pair(-run.kernels[number].time, number);
  });
  const std::vector<core::Location> locations = program.locations();
  std::vector<Row> rows{
      {{"kernel", "us", "calls", "threads", "bytes", "largest", "lanes", "fused"}}};
  Clock::duration rest = run.time;
  for (const std::size_t number : slowestFirst) {
    rest -= run.kernels[number].time;
    std::ranges::move(rowsOf(kernels[number], run.kernels[number], device),
                      std::back_inserter(rows));
    rows.back().notes = notesOn(kernels[number], locations, name);
  }
  rows.push_back({{"others", microseconds(rest), "", "", "", "", "",
                   "the call, copies, and loops over a few numbers"}});
  return core::text(name, ": ", microseconds(run.time), " us\n", layOut(rows));
}

} // namespace tnp::tracing
