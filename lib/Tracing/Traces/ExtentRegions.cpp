// Finds the runs of instructions that need a symbol, and makes each the body of an operation.
#include "Tracing/Traces/ExtentRegions.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tnp::tracing {
using core::Atom;
using core::Control;
using core::Instruction;
using core::Program;
using core::ValueId;

namespace {

using Symbols = std::vector<const Atom *>;

void addSymbols(const Shape &shape, Symbols &symbols) {
  if (!shape.is_static())
    for (const Extent extent : shape.extents())
      core::collectSymbols(extent, symbols, /*inRanges=*/true);
}

/// An instruction, which may stand for several by now.
struct Item {
  Instruction step;
  /// The position that the last of those had.
  std::size_t last;
  /// Those of the bindings that it needs.
  Symbols symbols;
};

class RegionFormer {
public:
  RegionFormer(Program &program, const Bindings &bindings)
      : program(program), bindings(bindings), lastUse(program.specs.size()) {}

  void addSymbolOperands() {
    for (Instruction &step : program.body)
      for (const Atom *symbol : symbolsOf(step))
        step.operands.push_back(bindings.at(symbol));
  }

  void run() {
    std::vector<Item> items;
    for (Instruction &step : std::exchange(program.body, {})) {
      Symbols symbols = symbolsOf(step);
      for (const ValueId operand : step.operands)
        lastUse[operand] = items.size();
      // `tidy` may have put another value in the place of a symbol's.
      for (const Atom *symbol : std::views::reverse(symbols)) {
        values[symbol] = step.operands.back();
        step.operands.pop_back();
      }
      items.push_back({std::move(step), items.size(), std::move(symbols)});
    }
    for (const ValueId output : program.outputs)
      lastUse[output] = items.size();
    // Cutting where no symbol is live first keeps a long trace with many symbols linear.
    forEachRun(items, nullptr, [&](std::span<Item> run) {
      for (Item &item : bindAll({std::move_iterator(run.begin()), std::move_iterator(run.end())}))
        program.body.push_back(std::move(item.step));
    });
  }

private:
  Symbols symbolsOf(const Instruction &step) const {
    Symbols symbols = core::freeSymbolsOf(step.operation);
    for (const ValueId operand : step.operands)
      addSymbols(program.specs[operand].shape, symbols);
    std::erase_if(symbols, [&](const Atom *symbol) { return !bindings.contains(symbol); });
    return symbols;
  }

  /// Whether the shape of `value` has `wanted`; or any of the bindings, if that is null.
  bool has(ValueId value, const Atom *wanted) const {
    Symbols symbols;
    addSymbols(program.specs[value].shape, symbols);
    return std::ranges::any_of(symbols, [&](const Atom *symbol) {
      return wanted ? symbol == wanted : bindings.contains(symbol);
    });
  }

  /// Cuts `items` wherever no value that `has` the symbol is live.
  void forEachRun(std::span<Item> items, const Atom *symbol, const auto &visit) const {
    std::size_t begin = 0, reach = 0;
    for (std::size_t position = 0; position < items.size(); ++position) {
      for (const ValueId result : items[position].step.results)
        if (has(result, symbol))
          reach = std::max(reach, lastUse[result]);
      if (items[position].last < reach && position + 1 < items.size())
        continue;
      visit(items.subspan(begin, position + 1 - begin));
      begin = position + 1;
    }
  }

  /// A symbol's range and value may depend on earlier ones, so the latest is bound innermost.
  std::vector<Item> bindAll(std::vector<Item> items) {
    for (const Atom *symbol : std::views::reverse(symbolsIn(items))) {
      std::vector<Item> bound;
      forEachRun(items, symbol, [&](std::span<Item> run) {
        const bool isNeeded = std::ranges::count(run.front().symbols, symbol) > 0;
        bound.push_back(isNeeded ? bind(run, *symbol) : std::move(run.front()));
      });
      items = std::move(bound);
    }
    return items;
  }

  static Symbols symbolsIn(std::span<const Item> items) {
    Symbols symbols;
    for (const Item &item : items)
      symbols.insert(symbols.end(), item.symbols.begin(), item.symbols.end());
    std::ranges::sort(symbols, {}, &Atom::index);
    symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
    return symbols;
  }

  Item bind(std::span<Item> run, const Atom &symbol) {
    const auto *only = run.size() == 1 ? std::get_if<Control>(&run[0].step.operation) : nullptr;
    Symbols symbols = symbolsIn(run);
    std::erase(symbols, &symbol);
    Item region{only && only->kind == Control::Kind::WithExtents ? std::move(run[0].step)
                                                                 : outline(run),
                run.back().last, std::move(symbols)};
    auto &control = std::get<Control>(region.step.operation);
    control.symbols.insert(0, core::extentOf(symbol));
    ++control.arity;
    region.step.operands.insert(0, values.at(&symbol));
    return region;
  }

  /// A `with_extents` of no symbols, whose body is `run`.
  Instruction outline(std::span<Item> run) {
    Instruction outer{Control{Control::Kind::WithExtents}, {}, {}, false, run[0].step.location};
    auto &control = std::get<Control>(outer.operation);
    auto body = std::make_shared<Program>();
    body->location = outer.location;
    std::unordered_map<ValueId, ValueId> inner;
    for (Item &item : run) {
      for (ValueId &operand : item.step.operands) {
        if (!inner.contains(operand)) {
          inner[operand] = body->addInput(program.specs[operand]);
          outer.operands.push_back(operand);
        }
        operand = inner[operand];
      }
      for (ValueId &result : item.step.results) {
        const ValueId own = inner[result] = body->addValue(program.specs[result]);
        if (lastUse[result] > run.back().last) {
          body->outputs.push_back(own);
          outer.results.push_back(result);
          control.results.push_back(program.specs[result]);
        }
        result = own;
      }
      body->body.push_back(std::move(item.step));
    }
    control.bodies.push_back(std::move(body));
    return outer;
  }

  Program &program;
  const Bindings &bindings;
  Bindings values;
  /// The position of the last instruction that reads each value. The outputs count as one more.
  std::vector<std::size_t> lastUse;
};

} // namespace

void formExtentRegions(Program &program, const Bindings &bindings,
                       const std::function<void()> &tidy) {
  RegionFormer former(program, bindings);
  former.addSymbolOperands();
  tidy();
  former.run();
}

} // namespace tnp::tracing
