// Grows a program by applying random primitives to the values that it has so far.
#include "RandomProgram.h"

#include "Core/Conditions.h"
#include "Core/Radices.h"
#include "Tracing/Bind/Bind.h"

#include <algorithm>
#include <limits>
#include <random>
#include <set>

namespace tnp::test {
namespace {
using namespace core;

/// Large enough for several tasks, and for more than one block of a product.
constexpr std::int64_t kMaxElements = 150'000;

bool isNeverEmpty(Extent extent) { return surely(isBelow(0, extent)); }

bool callsMathLibrary(Opcode opcode, DType dtype) {
  using enum Opcode;
  const bool isElementary = opcode == Power || (opcode >= Sqrt && opcode <= Erfc);
  return isElementary && isInexact(dtype) &&
         (isComplex(dtype) || !std::set{Sqrt, Hypot, Exp, Log, Tanh}.contains(opcode));
}

/// The most that `extent` can be in any call, if `largest` has that for each open symbol.
std::int64_t mostOf(Extent extent, const Dims &largest) {
  const auto widened = [&](const Atom &atom) -> std::optional<Extent> {
    if (atom.kind != Atom::Kind::Open)
      return std::nullopt;
    return computedSymbol(atom.index, 0, largest[atom.index]);
  };
  return rangeOf(substitute(extent, widened)).highest;
}

class Generator {
public:
  Generator(std::uint64_t seed, RandomOptions options) : engine(seed), options(options) {}

  RandomProgram run() {
    keepsShape = chance(4);
    const Shape first = firstShape();
    values = {input({first, dtype()})};
    grow(between(3, keepsShape ? 8 : 14));
    result.program.outputs = {values.back()};
    for (std::int64_t more = between(0, 3); more > 0; --more)
      result.program.outputs.push_back(any(values));
    return finish();
  }

  RandomProgram runWriter() {
    keepsShape = chance(3);
    const Spec spec{firstShape(), dtype()};
    std::vector<ValueId> arguments(between(1, 3));
    std::ranges::generate(arguments, [&] { return input(spec); });
    values = arguments;
    for (std::int64_t steps = between(1, 5); steps > 0; --steps) {
      ValueId &argument = arguments[between(0, std::ssize(arguments) - 1)];
      if (chance(12))
        std::swap(argument, arguments.front());
      else if (chance(6))
        values.push_back(step(any(values)));
      else
        argument = values.emplace_back(written(argument));
    }
    std::vector<ValueId> &outputs = result.program.outputs;
    for (const ValueId argument : arguments) {
      if (chance(4))
        outputs.push_back(any(values));
      result.program.ties.push_back({result.program.ties.size(), outputs.size()});
      outputs.push_back(argument);
    }
    return finish();
  }

private:
  /// For the body of a region.
  Generator nested() {
    Generator inner(engine(), options);
    inner.depth = depth + 1;
    inner.symbols = symbols;
    inner.result.largest = result.largest;
    return inner;
  }

  /// A call reads each open symbol off an input that has just that axis.
  RandomProgram finish() {
    for (const Extent symbol : symbols)
      input({symbol, int8});
    return std::move(result);
  }

  /// Its estimate may be far from any size that it gets.
  Extent addOpenSymbol(std::int64_t largest) {
    const std::int64_t bound = chance(3) ? largest : kMaxExtent;
    const std::int64_t estimate = any(std::array<std::int64_t, 4>{1, largest, largest, 100'000});
    result.largest.push_back(largest);
    return symbols.emplace_back(openSymbol(symbols.size(), std::min(estimate, bound), bound));
  }

  Shape firstShape() {
    Shape extents = keepsShape ? largeShape() : shape();
    if (!options.open)
      return extents;
    if (extents.empty())
      extents.push_back(any(std::array{67, 4099}));
    const auto open = [&](std::size_t axis) {
      extents.set(axis, addOpenSymbol(std::max<std::int64_t>(most(extents.extent(axis)) | 1, 3)));
    };
    const std::size_t axis = chance(3) ? between(0, rankOf(extents) - 1) : 0;
    open(axis);
    if (axis + 1 < extents.size() && chance(3))
      open(extents.size() - 1);
    else
      addOpenSymbol(any(std::array{5, 17, 67}));
    return extents;
  }

  void grow(std::int64_t steps) {
    // Mostly from a recent value, so that chains grow.
    for (; steps > 0; --steps) {
      const ValueId x = chance(3) ? any(values) : values.back();
      const bool hasRows = !specOf(x).shape.empty() && most(specOf(x).shape) > 0;
      values.push_back(keepsShape && hasRows && (depth > 0 || !chance(6)) ? stepInPlace(x)
                                                                          : step(x));
    }
  }

  std::int64_t between(std::int64_t lowest, std::int64_t highest) {
    return lowest + static_cast<std::int64_t>(engine() % (highest - lowest + 1));
  }
  bool chance(int oneIn) { return between(1, oneIn) == 1; }
  template <class Range> std::ranges::range_value_t<Range> any(const Range &options) {
    return options[between(0, std::ssize(options) - 1)];
  }
  DType dtype() { return chance(2) ? any(std::array{float32, float64}) : any(kDTypes).dtype; }
  Spec specOf(ValueId x) const { return result.program.specs[x]; }
  std::int64_t most(Extent extent) const { return mostOf(extent, result.largest); }
  /// The most elements that `shape` can have.
  std::int64_t most(const Shape &shape) const {
    std::int64_t count = 1;
    for (const Extent extent : shape.extents())
      count *= most(extent);
    return count;
  }
  std::int64_t sizeOf(ValueId x) const { return std::max<std::int64_t>(most(specOf(x).shape), 1); }

  /// From `lowest` to `highest`, which is at least that.
  Extent within(std::int64_t lowest, Extent highest) {
    if (highest.is_static())
      return between(lowest, highest.value());
    if (chance(2))
      return min(highest, lowest + between(0, 3));
    return min(highest, lowest + (chance(2) ? highest / 2 : any(symbols)));
  }

  /// An extent for a new axis of something that has `size` elements without it.
  Extent extent(std::int64_t size) {
    if (!symbols.empty() && chance(3))
      if (const Extent wanted = any(symbols) + (chance(4) ? 1 : 0);
          most(wanted) * size <= kMaxElements)
        return wanted;
    const std::int64_t wanted =
        chance(40) ? 0 : any(std::array{1, 2, 3, 4, 5, 6, 7, 12, 17, 33, 64, 67, 130, 300, 4099});
    return std::min(wanted, std::max<std::int64_t>(kMaxElements / size, 1));
  }

  Shape shape() {
    Shape extents;
    for (std::int64_t rank = between(0, 4); rank > 0; --rank)
      extents.push_back(extent(std::max<std::int64_t>(most(extents), 1)));
    return extents;
  }

  /// Enough rows, and enough bytes, for sweeps.
  Shape largeShape() {
    Shape extents{between(2, 3)};
    for (std::int64_t rank = between(0, 2); rank > 0; --rank)
      extents.push_back(any(std::array{2, 3, 8, 17, 40}));
    extents[chance(4) && extents.size() > 2 ? 1 : 0] *=
        between(20'000, 60'000) / elementCount(extents);
    return extents;
  }

  Dims shuffled(Dims axes) {
    std::ranges::shuffle(axes, engine);
    return axes;
  }

  Dims subset(const Dims &axes) {
    Dims chosen;
    std::ranges::copy_if(axes, std::back_inserter(chosen), [&](std::int64_t) { return chance(2); });
    return chosen;
  }

  Scalar number(DType type) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (chance(50))
      return convertScalar(any(std::array{0.0, -0.0, 1.0, -1.0, 1e-40, 1e30, kInfinity, -kInfinity,
                                          std::numeric_limits<double>::quiet_NaN()}),
                           type);
    if (isComplex(type))
      return std::complex(number(realOf(type)).as<double>(), number(realOf(type)).as<double>());
    return isFloat(type) ? static_cast<double>(between(-4000, 4000)) / 999
                         : convertScalar(between(-9, 9) * between(0, 1), type);
  }

  ValueId input(const Spec &spec) {
    if (depth > 0) {
      const ValueId counts = add(Reshape{spec.shape}, {add(Iota{spec.shape.product()})});
      return wholeBelow(static_cast<int>(between(2, 11)), counts, spec.dtype);
    }
    std::vector<std::byte> bytes(most(spec.shape) * itemsize(spec.dtype));
    for (std::size_t offset = 0; offset < bytes.size(); offset += itemsize(spec.dtype))
      storeScalar(&bytes[offset], spec.dtype, number(spec.dtype));
    result.elements.push_back(std::move(bytes));
    return result.program.addInput(spec);
  }

  ValueId add(const Primitive &primitive, const ValueIds &operands = {}) {
    return result.program.append(primitive, operands);
  }
  ValueId filled(const Shape &shape, Extent value) {
    return value.is_static() ? add(Constant{value.value(), {shape, int64}})
                             : add(Broadcast{shape, {}}, {add(ExtentValue{value})});
  }
  ValueId convert(ValueId x, DType type) {
    return specOf(x).dtype == type ? x : add(Convert{type}, {x});
  }

  /// Some value of `spec`: an earlier one if there is one, or a constant, or a new input.
  ValueId partner(const Spec &spec) {
    for (const ValueId earlier : values)
      if (specOf(earlier).shape == spec.shape && chance(3))
        return convert(earlier, spec.dtype);
    if (chance(4))
      return add(Constant{number(spec.dtype), spec});
    const Dims axes = subset(range(0, rankOf(spec.shape)));
    return chance(2)
               ? input(spec)
               : add(Broadcast{spec.shape, axes}, {input({pick(spec.shape, axes), spec.dtype})});
  }

  /// `x` as numbers below `limit`, in `type`.
  ValueId wholeBelow(int limit, ValueId x, DType type) {
    const ValueId whole = convert(x, int32);
    return convert(add(Arithmetic{Opcode::Remainder}, {whole, add(Constant{limit, specOf(whole)})}),
                   type);
  }

  /// Hides the sign of a zero, which a maximum of both zeros may take from either.
  ValueId withoutNegativeZero(ValueId x) {
    return isFloat(specOf(x).dtype) ? add(Arithmetic{Opcode::Add}, {x, add(Constant{0, specOf(x)})})
                                    : x;
  }

  ValueId arithmetic(ValueId x) {
    const auto opcode = static_cast<Opcode>(between(0, chance(2) ? 8 : kOpcodes.size() - 1));
    while (!admits(infoOf(opcode).domain, specOf(x).dtype))
      x = convert(x, dtype());
    if (options.portable && callsMathLibrary(opcode, specOf(x).dtype))
      return arithmetic(x);
    if (infoOf(opcode).arity == 1)
      return add(Arithmetic{opcode}, {x});
    ValueId y = partner(specOf(x));
    // The sign of a NaN is as free as its payload.
    if (opcode == Opcode::Copysign)
      y = add(Select{}, {add(Compare{Comparison::Eq}, {y, y}), y, add(Constant{1, specOf(y)})});
    return add(Arithmetic{opcode}, {x, y});
  }

  ValueId reshape(ValueId x) {
    Shape extents;
    std::int64_t left = 1;
    // A run-time extent stays whole, as a factor of some axis.
    std::vector<Extent> factors;
    for (const Extent extent : specOf(x).shape.extents())
      if (extent.is_static())
        left *= extent.value();
      else
        factors.push_back(extent);
    for (std::int64_t tries = between(0, 6); tries > 0 && extents.size() < 3; --tries)
      if (const std::int64_t factor = any(std::array{1, 2, 3, 4, 5, 6, 17, 67});
          left % factor == 0) {
        extents.push_back(factor);
        left /= factor;
      }
    extents = shuffled(concat(extents, left));
    for (const Extent factor : factors) {
      const std::int64_t axis = between(0, rankOf(extents) - 1);
      if (extents.size() < 4 && chance(2))
        extents.insert(axis, factor);
      else
        extents.set(axis, extents.extent(axis) * factor);
    }
    return add(Reshape{extents}, {x});
  }

  ValueId broadcast(ValueId x) {
    Broadcast p{specOf(x).shape, {}};
    const std::int64_t position = between(0, rankOf(p.shape));
    p.shape.insert(position, extent(sizeOf(x)));
    p.axes = otherAxes(position, rankOf(p.shape));
    return add(p, {x});
  }

  StridedSlice sliceOf(ValueId x) {
    const auto margin = [&](Extent whole) { return chance(2) ? 0 : within(0, whole / 2); };
    StridedSlice p;
    for (const Extent whole : specOf(x).shape.extents()) {
      const std::int64_t step = any(std::array{1, 1, 1, 2, 3, -1, -2});
      const Extent skipped = margin(whole), length = max(whole - skipped - margin(whole), 0);
      p.shape.push_back((length + std::abs(step) - 1) / std::abs(step));
      p.starts.push_back(step > 0 ? skipped : whole - 1 - skipped);
      p.steps.push_back(step);
    }
    return p;
  }

  ValueId pad(ValueId x) {
    Pad p;
    for (const Extent part : specOf(x).shape.extents()) {
      const bool grows = sizeOf(x) < kMaxElements / 16 && chance(2);
      const std::int64_t step = grows ? any(std::array{1, 2, -2}) : any(std::array{1, -1}),
                         margin = grows ? between(0, 2) : 0;
      const Extent whole = part * std::abs(step) + margin;
      p.shape.push_back(whole);
      p.starts.push_back(step > 0 ? between(0, margin) : whole - 1);
      p.steps.push_back(step);
    }
    return add(p, {x});
  }

  ValueId reduce(ValueId x) {
    const Spec spec = specOf(x);
    const Dims axes = subset(range(0, rankOf(spec.shape)));
    const auto combiner = static_cast<Combiner>(between(0, 3));
    if (combiner == Combiner::Max || combiner == Combiner::Min) {
      // Which of several complex NaNs wins depends on the order.
      if (isComplex(spec.dtype))
        return add(Part{chance(2)}, {x});
      if (axes.size() == 1 && isNeverEmpty(spec.shape.extent(axes[0])) && chance(2))
        return add(ArgReduce{combiner, axes[0]}, {x});
      return withoutNegativeZero(add(Reduce{combiner, axes, spec.dtype}, {x}));
    }
    if (!isInexact(spec.dtype))
      return add(Reduce{combiner, axes, any(std::array{uint8, int32, int64})}, {x});
    return add(Reduce{combiner, axes, spec.dtype},
               {wholeBelow(combiner == Combiner::Sum ? 5 : 2, x, spec.dtype)});
  }

  ValueId cumulative(ValueId x, std::int64_t axis) {
    const DType type = specOf(x).dtype;
    const auto combiner = static_cast<Combiner>(between(type == bool_ ? 2 : 0, 3));
    if (options.portable && isInexact(type) && (combiner <= Combiner::Prod || isComplex(type)))
      x = wholeBelow(combiner == Combiner::Prod ? 2 : 5, x, type);
    return add(Cumulative{combiner, axis}, {x});
  }

  ValueId dot(ValueId x) {
    const Spec spec = specOf(x);
    const DType type = spec.dtype == bool_ ? int32 : spec.dtype;
    const Dims all = range(0, rankOf(spec.shape)), contracting = shuffled(subset(all));
    const Dims batch = chance(2) ? Dims() : shuffled(subset(otherAxes(contracting, rankOf(all))));
    Shape other = pick(spec.shape, concat(batch, contracting));
    // New axes enlarge the other operand, the result and the work alike.
    const std::int64_t kept = most(pick(spec.shape, otherAxes(contracting, rankOf(all))));
    std::int64_t largest = std::max({most(other), kept, sizeOf(x) / 64, std::int64_t{1}});
    for (std::int64_t free = any(std::array{0, 1, 1, 1, 2}); free > 0; --free) {
      const Extent added = extent(largest);
      other.push_back(added);
      largest *= std::max<std::int64_t>(most(added), 1);
    }
    const Dims order = shuffled(range(0, rankOf(other))), where = inversePermutation(order);
    const DotGeneral::Side side{
        pick(where, range(0, rankOf(batch))),
        pick(where, range(rankOf(batch), rankOf(batch) + rankOf(contracting)))};
    const ValueId y = wholeBelow(3, partner({pick(other, order), int32}), type);
    x = wholeBelow(5, x, type);
    return chance(2) ? add(DotGeneral{{batch, contracting}, side}, {x, y})
                     : add(DotGeneral{side, {batch, contracting}}, {y, x});
  }

  /// A gather from `x`, and its operands. Starts may be negative or too large.
  std::pair<Gather, ValueIds> windows(ValueId x) {
    const Shape whole = specOf(x).shape;
    Gather p{subset(range(0, rankOf(whole))), whole};
    for (std::int64_t axis = 0; axis < rankOf(whole); ++axis)
      if (const Extent all = whole.extent(axis);
          most(all) > 0 && (contains(p.axes, axis) || chance(4)))
        p.window.set(axis, chance(2) ? min(all, 1) : within(isNeverEmpty(all) ? 1 : 0, all));
    Shape starts;
    for (std::int64_t rank = whole.size() < 4 ? between(0, 2) : 0; rank > 0; --rank)
      starts.push_back(extent(std::max<std::int64_t>(most(concat(starts, p.window)), 1)));
    ValueIds operands{x};
    while (operands.size() <= p.axes.size())
      operands.push_back(partner({starts, int64}));
    p.unique = starts.empty();
    return {p, operands};
  }

  ValueId scatter(ValueId x) {
    auto [gather, operands] = windows(x);
    operands.insert(1, partner(specOf(values.emplace_back(add(gather, operands)))));
    const auto update = static_cast<Update>(between(specOf(x).dtype == bool_ ? 2 : 0, 4));
    return add(Scatter{update, gather.axes, gather.unique}, operands);
  }

  ValueId alongAxis(ValueId x) {
    const Spec spec = specOf(x);
    const std::int64_t axis = between(0, rankOf(spec.shape) - 1);
    if (chance(3))
      return add(Sort{chance(2)}, {convert(x, realOf(spec.dtype))});
    if (chance(4) && spec.shape.extent(axis).is_static() && radicesOf(spec.shape[axis]))
      return add(Fourier{axis, chance(2)}, {convert(x, chance(2) ? complex64 : complex128)});
    if (chance(2) || sizeOf(x) > kMaxElements / 3)
      return cumulative(x, axis);
    Spec piece = spec;
    piece.shape.set(axis, within(0, options.open ? spec.shape.extent(axis) : 3));
    return add(Concat{axis}, {x, partner(piece), x});
  }

  /// A program of `inputs`. For each of `results` it gives some value of that spec, or an update.
  std::shared_ptr<Program> body(const std::vector<Spec> &inputs, const std::vector<Spec> &results,
                                std::optional<std::int64_t> limit = {}) {
    Generator inner = nested();
    inner.keepsShape = keepsShape;
    Program &program = inner.result.program;
    for (const Spec &spec : inputs)
      inner.values.push_back(program.addInput(spec));
    std::ranges::shuffle(inner.values, engine);
    inner.grow(between(0, 5));
    for (const Spec &spec : results) {
      std::vector<ValueId> fitting;
      std::ranges::copy_if(inner.values, std::back_inserter(fitting),
                           [&](ValueId id) { return program.specs[id].shape == spec.shape; });
      const ValueId chosen = inner.convert(chance(2) ? fitting.back() : any(fitting), spec.dtype);
      program.outputs.push_back(!keepsShape && chance(3) ? inner.scatter(chosen) : chosen);
    }
    // A `while` counts in its second carry.
    if (limit) {
      const Spec count{{}, int64};
      program.outputs[1] =
          inner.add(Arithmetic{Opcode::Add}, {program.inputs[1], inner.add(Constant{1, count})});
      program.outputs[0] = inner.add(Compare{Comparison::Lt},
                                     {program.outputs[1], inner.add(Constant{*limit, count})});
    }
    return std::make_shared<Program>(std::move(program));
  }

  /// Up to `highest`. A count that is not a number may also be less than `lowest`.
  Extent iterations(std::int64_t lowest, std::int64_t highest) {
    const std::int64_t count = between(lowest, highest);
    return options.open && chance(3) ? min(any(symbols), count) : count;
  }

  /// What some steps make of a slice of `x` with computed bounds: that slice put back into `x` or
  /// into zeros if it `keeps` the spec of `x`, and else a sum over the computed axes.
  ValueId throughComputedSlice(ValueId x, bool keeps) {
    const Spec spec = specOf(x);
    const std::int64_t rank = rankOf(spec.shape), axis = between(0, rank - 1);
    const Extent whole = spec.shape.extent(axis);
    const Extent start = computedSymbol(symbols.size(), 0, whole),
                 length = computedSymbol(symbols.size() + 1, 0, whole - start);
    StridedSlice p{spec.shape, repeated(0, rank), repeated(1, rank)};
    p.shape.set(axis, length);
    p.starts.set(axis, start);

    Generator inner = nested();
    inner.symbols.insert(inner.symbols.end(), {start, length});
    inner.keepsShape = keeps;
    Program &program = inner.result.program;
    const ValueId captured = program.addInput(spec);
    inner.values = {inner.add(p, {captured})};
    inner.grow(between(0, 3));
    ValueId y = inner.values.back();
    if (keeps) {
      y = inner.convert(inner.specOf(y).shape == p.shape ? y : inner.values[0], spec.dtype);
      y = chance(2) ? inner.withSlice(captured, p, y)
                    : inner.add(Pad{spec.shape, p.starts, p.steps}, {y});
    } else {
      const Shape shape = inner.specOf(y).shape;
      Dims axes;
      std::ranges::copy_if(range(0, rankOf(shape)), std::back_inserter(axes),
                           [&](std::int64_t each) { return isComputed(shape.extent(each)); });
      y = inner.add(Reduce{Combiner::Sum, axes, float32}, {inner.wholeBelow(5, y, float32)});
    }
    program.outputs = {y};

    // The region clamps its bounds, which are small numbers of either sign times a scale.
    const auto bound = [&] {
      const Spec scalar{{}, int64};
      const ValueId count = wholeBelow(9, depth > 0 ? partner(scalar) : input(scalar), int64);
      const ValueId scaled = add(Arithmetic{Opcode::Multiply},
                                 {count, add(Constant{between(1, most(whole) / 8 + 1), scalar})});
      return add(Arithmetic{Opcode::Add},
                 {scaled, add(Constant{between(-2, most(whole) / 2), scalar})});
    };
    Control op{.kind = Control::Kind::WithExtents,
               .arity = 2,
               .results = {inner.specOf(y)},
               .symbols = {start, length}};
    op.bodies = {std::make_shared<Program>(std::move(program))};
    return result.program.append(op, {bound(), bound(), x})[0];
  }

  bool slicesByComputedBounds(ValueId x) {
    return options.open && depth < 2 && !specOf(x).shape.empty() && chance(8);
  }

  ValueId control(ValueId x) {
    Control op{any(std::array{Control::Kind::Cond, Control::Kind::For, Control::Kind::While})};
    ValueIds own;
    if (op.kind == Control::Kind::While)
      own = {partner({{}, bool_}), add(Constant{0, {{}, int64}})};
    own.append(ValueIds{x, partner(specOf(x)), any(values)});
    for (const ValueId id : own)
      op.results.push_back(specOf(id));
    std::vector<Spec> inputs = op.results;
    op.arity = op.kind == Control::Kind::Cond ? 1 : own.size();
    if (op.kind == Control::Kind::Cond) {
      own.insert(0, partner({{}, bool_}));
      op.bodies = {body(inputs, op.results), body(inputs, op.results)};
    } else {
      if (op.kind == Control::Kind::For) {
        op.number = iterations(0, 4);
        inputs.push_back({{}, int64});
      }
      own.push_back(any(values));
      inputs.push_back(specOf(own.back()));
      op.bodies = {
          body(inputs, op.results,
               op.kind == Control::Kind::While ? std::optional(between(1, 4)) : std::nullopt)};
    }
    const ValueIds results = result.program.append(op, own);
    values.insert(values.end(), results.end() - 2, results.end());
    return *(results.end() - 3);
  }

  /// `x` moved along an axis: around, into zeros, or with its edge repeated.
  ValueId shifted(ValueId x) {
    const Shape whole = specOf(x).shape;
    const std::int64_t rank = rankOf(whole), axis = chance(2) ? 0 : between(0, rank - 1);
    const Extent distance = min(whole.extent(axis), between(1, 3)),
                 rest = whole.extent(axis) - distance;
    const auto along = [&](Dims dims, Extent value) {
      dims.set(axis, value);
      return dims;
    };
    const auto part = [&](Extent start, Extent length) {
      return add(
          StridedSlice{along(whole, length), along(repeated(0, rank), start), repeated(1, rank)},
          {x});
    };
    const bool forwards = chance(2);
    const ValueId kept = part(forwards ? 0 : distance, rest);
    if (chance(3))
      return add(Pad{whole, along(repeated(0, rank), forwards ? distance : 0), repeated(1, rank)},
                 {kept});
    const ValueId edge = part(chance(2) ? 0 : rest, distance);
    return add(Concat{axis}, forwards ? ValueIds{edge, kept} : ValueIds{kept, edge});
  }

  /// A loop of many iterations, whose carries keep the shape of `x` throughout.
  ValueId timeSteps(ValueId x) {
    const Spec spec = specOf(x);
    Control op{Control::Kind::For};
    op.results = {spec, spec};
    op.arity = op.results.size();
    op.number = iterations(2, 20);
    op.bodies = {body({spec, spec, {{}, int64}}, op.results)};
    const ValueIds results = result.program.append(op, {x, partner(spec)});
    values.push_back(results[1]);
    return results[0];
  }

  /// What stencils and normalizations are made of.
  ValueId stepInPlace(ValueId x) {
    if (slicesByComputedBounds(x))
      return throughComputedSlice(x, /*keeps=*/true);
    const Spec spec = specOf(x);
    const auto joined = [&](ValueId y) {
      return add(Select{},
                 {add(Compare{Comparison::Lt}, {x, partner(spec)}), x, convert(y, spec.dtype)});
    };
    switch (between(0, 5)) {
    case 0:
    case 1:
      return joined(shifted(x));
    case 2: {
      const std::int64_t axis =
          between(depth > 0 ? rankOf(spec.shape) - 1 : 0, rankOf(spec.shape) - 1);
      const ValueId sums = add(Reduce{Combiner::Sum, axis, float32}, {wholeBelow(5, x, float32)});
      return joined(add(Broadcast{spec.shape, otherAxes(axis, rankOf(spec.shape))}, {sums}));
    }
    case 3:
      return depth == 0 ? timeSteps(x) : joined(shifted(x));
    default:
      return arithmetic(x);
    }
  }

  /// `x` with `part` in the place of its slice `p`, spelled as indexing spells it.
  ValueId withSlice(ValueId x, const StridedSlice &p, ValueId part) {
    const Dims all = range(0, rankOf(p.shape));
    Dims strided;
    std::ranges::copy_if(all, std::back_inserter(strided),
                         [&](std::int64_t axis) { return p.steps[axis] != 1; });
    const Shape batch = pick(p.shape, strided);
    Shape window = p.shape;
    ValueIds starts;
    for (const std::int64_t axis : all)
      starts.push_back(filled(batch, p.starts.extent(axis)));
    for (std::int64_t position = 0; const std::int64_t axis : strided) {
      const Spec line{batch.extent(position), int64};
      const ValueId steps = add(Arithmetic{Opcode::Multiply}, {add(Iota{batch.extent(position)}),
                                                               add(Constant{p.steps[axis], line})});
      const ValueId places =
          add(Arithmetic{Opcode::Add}, {steps, filled(line.shape, p.starts.extent(axis))});
      starts[axis] = add(Broadcast{batch, position++}, {places});
      window.set(axis, 1);
    }
    part = add(Transpose{concat(strided, otherAxes(strided, rankOf(all)))}, {part});
    ValueIds operands{x, add(Reshape{concat(batch, window)}, {part})};
    operands.append(starts);
    return add(Scatter{Update::Set, all, /*unique=*/true}, operands);
  }

  /// `x` after a write to it or to a view of it, or after several in a loop or a branch.
  ValueId written(ValueId x, int views = 0) {
    const Spec spec = specOf(x);
    const bool hasRows = !spec.shape.empty() && most(spec.shape) > 0;
    const auto inView = [&](ValueId view) {
      // Whatever the write reads of the view may be read again later.
      if (chance(3))
        values.push_back(view);
      view = written(view, views + 1);
      return chance(4) ? values.emplace_back(written(view, views + 1)) : view;
    };
    switch (between(0, hasRows && views < 3 ? 11 : 2)) {
    case 0:
      return convert(arithmetic(x), spec.dtype);
    case 1:
    case 2:
      return scatter(x);
    case 3:
      return convert(stepInPlace(x), spec.dtype);
    case 4:
      return depth < 2 ? writtenInRegion(x) : x;
    case 5:
      return add(Reshape{spec.shape}, {inView(reshape(x))});
    case 6: {
      const Dims order = shuffled(range(0, rankOf(spec.shape)));
      return add(Transpose{inversePermutation(order)}, {inView(add(Transpose{order}, {x}))});
    }
    case 7: {
      auto [gather, operands] = windows(x);
      operands.insert(1, inView(add(gather, operands)));
      return add(Scatter{Update::Set, gather.axes, gather.unique}, operands);
    }
    case 8:
    case 9: {
      // Most of the array, from the same elements or from their neighbours.
      StridedSlice p{spec.shape, repeated(0, rankOf(spec.shape)), repeated(1, rankOf(spec.shape))};
      const std::int64_t axis = between(0, rankOf(p.shape) - 1);
      const Extent margin = within(0, p.shape.extent(axis) / 2);
      p.shape.set(axis, p.shape.extent(axis) - margin);
      p.starts.set(axis, within(0, margin));
      const ValueId part = convert(arithmetic(add(p, {x})), spec.dtype);
      if (!chance(2))
        p.starts.set(axis, within(0, margin));
      return withSlice(x, p, part);
    }
    default: {
      const StridedSlice p = sliceOf(x);
      const ValueId part = add(p, {x});
      return withSlice(x, p, chance(6) ? part : inView(part));
    }
    }
  }

  ValueId writtenInRegion(ValueId x) {
    const Spec spec = specOf(x);
    const bool isLoop = chance(2);
    Control op{isLoop ? Control::Kind::For : Control::Kind::Cond};
    op.results = {spec};
    op.arity = 1;
    op.number = isLoop ? iterations(0, 5) : 0;
    while (op.bodies.size() < (isLoop ? 1 : 2)) {
      Generator inner = nested();
      Program &program = inner.result.program;
      inner.values = {program.addInput(spec)};
      if (isLoop)
        inner.values.push_back(program.addInput({{}, int64}));
      program.outputs = {inner.values[0]};
      for (std::int64_t writes = between(0, 2); writes > 0; --writes)
        program.outputs[0] = inner.written(program.outputs[0]);
      op.bodies.push_back(std::make_shared<Program>(std::move(program)));
    }
    return result.program.append(op, isLoop ? ValueIds{x} : ValueIds{partner({{}, bool_}), x})[0];
  }

  ValueId step(ValueId x) {
    if (slicesByComputedBounds(x))
      return throughComputedSlice(x, /*keeps=*/chance(2));
    const Spec spec = specOf(x);
    switch (between(0, 23)) {
    case 0:
      return add(Compare{static_cast<Comparison>(between(0, 5))}, {x, partner(spec)});
    case 1:
      return add(Select{}, {partner({spec.shape, bool_}), x, partner(spec)});
    case 2:
      return add(Convert{dtype()}, {x});
    case 3:
      return reshape(between(0, 3) == 0 ? add(Copy{.dense = between(0, 1) == 0}, {x}) : x);
    case 4:
      return spec.shape.size() < 4 ? broadcast(x) : reshape(x);
    case 5:
      return add(Transpose{shuffled(range(0, rankOf(spec.shape)))}, {x});
    case 6:
      return add(sliceOf(x), {x});
    case 7:
      return pad(x);
    case 8:
    case 9:
      return reduce(x);
    case 10:
    case 11:
      return dot(x);
    case 12: {
      const ValueId counts = add(Reshape{spec.shape}, {add(Iota{spec.shape.product()})});
      return add(Arithmetic{Opcode::Maximum}, {x, convert(counts, spec.dtype)});
    }
    case 13: {
      const auto [gather, operands] = windows(x);
      return add(gather, operands);
    }
    case 14:
      return scatter(x);
    case 15:
    case 16:
      return spec.shape.empty() ? broadcast(x) : alongAxis(x);
    case 17:
    case 18:
      return depth < 2 ? control(x) : scatter(x);
    case 19:
      return add(Bitcast{float32}, {convert(add(StopGradient{}, {x}), int32)});
    case 20:
      if (spec.dtype == float32 || spec.dtype == float64)
        return add(MakeComplex{}, {x, partner(spec)});
      return arithmetic(x);
    default:
      return arithmetic(x);
    }
  }

  std::mt19937_64 engine;
  RandomOptions options;
  /// The regions around the program.
  int depth = 0;
  /// Those in scope, by their indices.
  std::vector<Extent> symbols;
  RandomProgram result;
  /// Most steps then give a value of their operand's shape.
  bool keepsShape = false;
  std::vector<ValueId> values;
};

} // namespace

std::vector<Array> RandomProgram::inputsAt(const Dims &sizes) const {
  std::vector<Array> inputs;
  for (const ValueId input : program.inputs) {
    const Spec &spec = program.specs[input];
    inputs.push_back(
        arrays::copyOf(elements[inputs.size()].data(), {evaluate(spec.shape, sizes), spec.dtype}));
  }
  return inputs;
}

RandomProgram makeRandomProgram(unsigned seed, RandomOptions options) {
  return Generator(seed, options).run();
}

RandomProgram makeRandomWriter(unsigned seed, RandomOptions options) {
  return Generator(seed, options).runWriter();
}

} // namespace tnp::test
