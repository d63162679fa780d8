// Counts the terms that each element of a cotangent can get, and adds them up accordingly.
#include "NDArray/Transforms/Sum.h"

#include "Core/Assert.h"
#include "NDArray/Rules/Accumulation.h"
#include "NDArray/Rules/Starts.h"
#include "NDArray/Transforms/Intervals.h"
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {
using core::concat;
using core::Dims;
using core::surely;
using core::surelyEqual;
using core::Update;

/// An element of a scatter costs about as much as this many of a dense pass.
constexpr double kScatterCost = 16;
/// A pass over fewer elements than this takes less time than starting another kernel.
constexpr int64_t kMinSparseElements = 256;
/// A wide copy of a smaller table stays in the cache, and costs less than counting the repeats.
constexpr int64_t kMinCountedElements = 32 << 10;
/// Counting a window costs about as much as widening this many elements.
constexpr int64_t kCountingCost = 4;
/// With this many, three windows seldom share a bucket by chance.
constexpr int64_t kBucketsPerWindow = 8;
/// An eager scatter copies its target, so this many or more are concatenated first.
constexpr size_t kMinConcatenated = 16;
/// With fewer iterations in a run, clearing and adding its sum would show.
constexpr int64_t kMinRunLength = 16;
/// Stands for the iterations of a `while`.
constexpr double kManyIterations = 1e9;

static int64_t estimatedSize(const Shape &shape) { return core::estimateOf(shape.product()); }

//===--- Planning ---===//

/// Whether `value` is an integer that is the same throughout a call, and small enough to add up.
static bool isOffset(Value value) {
  const std::optional<Extent> extent = extentIn(value);
  return extent && !core::isComputed(*extent) && -core::kMaxExtent <= core::constantOf(*extent) &&
         core::constantOf(*extent) <= core::kMaxExtent;
}

/// `start` as `slope * index + offset`, if offsets make it of `index` by adding and subtracting.
static std::optional<std::pair<int64_t, Extent>> affineForm(Value start, Value index) {
  if (start == index)
    return {{1, 0}};
  if (isOffset(start))
    return {{0, extentIn(start).value_or(0)}};
  Operation *op = start.getDefiningOp();
  if (!isa_and_present<AddOp, SubtractOp>(op) || llvm::none_of(op->getOperands(), isOffset))
    return std::nullopt;
  const auto left = affineForm(op->getOperand(0), index),
             right = affineForm(op->getOperand(1), index);
  if (!left || !right)
    return std::nullopt;
  const int64_t sign = isa<AddOp>(op) ? 1 : -1;
  return {{left->first + sign * right->first, left->second + sign * right->second}};
}

/// In how many iterations of `loop` the gather can read one element. For a scan's input that is
/// one.
static double iterationsPerElement(GatherOp gather, ForOp loop) {
  const auto [axes, window, unique] = primitiveOf<core::Gather>(gather);
  const Extent iterations = loop.getNumber();
  for (auto [axis, start] : llvm::zip_equal(axes, gather.getStarts())) {
    const auto form = affineForm(start, loop.getInductionVar());
    if (!form || form->first == 0)
      continue;
    const auto [slope, first] = *form;
    const Extent last = first + slope * (whereNotZero(iterations) - 1);
    const Extent room = shapeOf(gather.getInput()).extent(axis) - window.extent(axis);
    // A start that is never clamped moves on in each iteration, and soon leaves an element behind.
    if (surely(core::isAtMost(0, slope > 0 ? first : last)) &&
        surely(core::isAtMost(slope > 0 ? last : first, room)))
      return std::min(maxOf(iterations), maxOf(window.extent(axis)));
  }
  return maxOf(iterations);
}

/// Whether windows that repeat are better found by counting than feared by widening the table.
static bool countsRepeats(const Shape &table, const Dims &axes, const Shape &window, Value start) {
  return estimatedSize(table) >=
             std::max(kMinCountedElements, kCountingCost * estimatedSize(shapeOf(start))) &&
         surelyEqual(core::pick(window, axes).product(), 1);
}

/// Widening a loop's carry makes each iteration a pass over it. That is worth it only for so many
/// terms that half of the digits are at stake.
static bool staysNarrow(const SumPlan &plan, DType dtype, double terms) {
  return plan.isInPlace && terms <= std::exp2(core::infoOf(dtype).digits / 2.0);
}

SumPlan::SumPlan(Value value) {
  const Spec spec = specOf(value);
  const double size = wholeSize(spec.shape);
  // `terms` is the most that one element can get. `passes` counts how often a use runs, and `work`
  // the elements that all those runs touch.
  double terms = 0, passes = 0, work = 0;
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    auto gather = dyn_cast<GatherOp>(user);
    // Each loop between the value and its use multiplies both.
    double iterations = 1, hits = 1;
    for (Operation *op = user; op->getParentRegion() != value.getParentRegion();) {
      op = op->getParentOp();
      auto counted = dyn_cast<ForOp>(op);
      const double uncounted = isa<WhileOp>(op) ? kManyIterations : 1;
      iterations *= counted ? wholeSize(counted.getNumber()) : uncounted;
      hits *= !counted ? uncounted
              : gather ? iterationsPerElement(gather, counted)
                       : maxOf(counted.getNumber());
    }
    // All windows of one gather may be the same, unless their repeats are counted at run time.
    if (gather && !gather.getUnique() && !gather.getStarts().empty()) {
      const auto [axes, window, unique] = primitiveOf<core::Gather>(gather);
      if (iterations > 1 || !countsRepeats(spec.shape, axes, window, gather.getStarts()[0]))
        hits *= maxOf(shapeOf(gather.getStarts()[0]).product());
    }
    terms += hits;
    passes += iterations;
    // A use that passes the value through gives back a whole cotangent that exists anyway.
    if (hasTrait<PartialRead>(user))
      work += iterations * partSize(shapeOf(user->getResult(0)), spec.shape);
    else if (!passesThrough(use))
      work += iterations * size;
  }
  isSparse = passes > 1 && size >= kMinSparseElements && kScatterCost * work < passes * size;
  isInPlace =
      isSparse && kScatterCost * work < size && llvm::any_of(value.getUses(), passesThrough);
  accumulator =
      staysNarrow(*this, spec.dtype, terms) ? spec.dtype : accumulatorFor(spec.dtype, terms);
}

//===--- Adding ---===//

/// The scatter's operands, with one axis for all of its starts.
static Tensors flattened(const Tensors &operands, const Shape &window) {
  const Extent count = operands[1].shape().product();
  Tensors flat{operands[0].reshape(concat(count, window))};
  for (const Tensor start : llvm::drop_begin(operands))
    flat.push_back(start.reshape(count));
  return flat;
}

/// Adds windows that are the same or do not meet. If one repeats too often for a sum in the table's
/// type, all are first added up in the type `wide`.
static Tensor scatterCounting(Tensor table, const core::Scatter &scatter, const Tensors &operands,
                              DType wide) {
  ImplicitLocOpBuilder &b = table.builder();
  const Tensors flat = flattened(operands, windowOf(operands[0].value(), table.value()));
  const Tensors starts(llvm::drop_begin(flat));
  const Extent count = starts[0].extent(0);

  // A grid has one integer for each place at which a window can start.
  const Shape extents = core::pick(table.shape(), scatter.axes);
  const auto toGrid = [&](Update update, const Shape &grid, Tensor numbers, const Tensors &at) {
    const int64_t rank = core::rankOf(grid);
    return constant(b, 0, {grid, int64})
        .apply(core::Scatter{update, core::range(0, rank)},
               join(numbers.reshape(concat(count, core::repeated(1, rank))), at));
  };
  // Counting in a hash table costs no pass over a large grid. A collision only costs time.
  const Extent rounded = count.is_static() ? Extent(llvm::PowerOf2Ceil(count.value())) : count + 1;
  const Extent buckets = rounded * kBucketsPerWindow - 1;
  const Tensor ones = constant(b, 1, {count, int64});
  const Tensor repeats =
      core::estimateOf(buckets) < estimatedSize(extents)
          ? toGrid(Update::Sum, buckets, ones,
                   {placesOf(starts, extents)
                        .apply(core::Opcode::Remainder, ones.filledWithExtent(buckets))})
          : toGrid(Update::Sum, extents, ones, starts);
  const Tensor most =
      repeats.apply(core::Reduce{core::Combiner::Max, core::range(0, repeats.rank()), int64});

  // The wide sums take the shape of the table or that of the updates, whichever is smaller.
  const auto addWide = [&] {
    const Tensor updates = flat[0].convert(wide);
    if (estimatedSize(table.shape()) <= estimatedSize(updates.shape()))
      return table + constant(b, 0, {table.shape(), wide})
                         .apply(scatter, join(updates, starts))
                         .convert(table.dtype());
    // The last update at each place takes the sum of all there, and the others become zero.
    const int64_t rank = core::rankOf(extents);
    const Tensor last =
        toGrid(Update::Set, extents, ones.positionsAlong(0), starts)
            .apply(core::Gather{core::range(0, rank), core::repeated(1, rank)}, starts)
            .reshape(count);
    Shape rows = updates.shape();
    rows.insert(1, 1);
    const Tensor sums =
        updates.filledWith(0).apply(core::Scatter{Update::Sum, 0}, {updates.reshape(rows), last});
    return table.apply(scatter, join(sums.convert(table.dtype()), starts));
  };
  return createControl(b, core::Control::Kind::Cond, 0,
                       {most.filledWith(capacityOf(table.dtype())) < most},
                       [&](unsigned region, const Tensors &) {
                         return Tensors{region == 0 ? addWide() : table.apply(scatter, operands)};
                       })[0];
}

Tensor convertIfNeeded(Tensor x, DType dtype) {
  return !x || x.dtype() == dtype ? x : x.convert(dtype);
}

void Sum::add(Tensor term) {
  if (!term || addAsWindows(term))
    return;
  // A wider term is the running sum of a chain of updates.
  if (term.dtype() != value.dtype())
    return restore(term);
  const bool isWidened = plan.accumulator != value.dtype();
  run = run + convertIfNeeded(term, isWidened ? core::computedAs(value.dtype()) : value.dtype());
  if (++runLength == kRunLength)
    endRun();
}

Tensor Sum::finish() && {
  endRun();
  scatterWindows();
  return convertIfNeeded(total, value.dtype());
}

Tensor Sum::unrounded() && {
  endRun();
  scatterWindows();
  return total ? total : zeroTotal();
}

Tensor Sum::lend() {
  endRun();
  return std::exchange(total, Tensor());
}

void Sum::restore(Tensor lent) { total = total + convertIfNeeded(lent, plan.accumulator); }

Tensor Sum::zeroTotal() const {
  return constant(value.builder(), 0, {value.shape(), plan.accumulator});
}

void Sum::endRun() {
  total = total + convertIfNeeded(std::exchange(run, Tensor()), plan.accumulator);
  runLength = 0;
}

bool Sum::addAsWindows(Tensor term) {
  ImplicitLocOpBuilder &b = value.builder();
  core::Scatter primitive{Update::Sum, {}, true};
  Tensors operands;
  // The transposes of a gather and of a slice put windows among zeros. The windows go straight to
  // the total instead, and the array of zeros is never made.
  if (auto op = term.value().getDefiningOp<ScatterOp>();
      op && op.getUpdate() == Update::Sum && isZero(op.getInput())) {
    primitive = primitiveOf<core::Scatter>(op);
    operands = tensorsOf(b, op.getOperands().drop_front());
  } else if (auto pad = term.value().getDefiningOp<PadOp>();
             pad &&
             (plan.isSparse ||
              core::isComputed(concat(shapeOf(pad.getInput()), pad.getStarts()))) &&
             llvm::all_of(pad.getSteps(), [](int64_t step) { return step == 1; })) {
    operands = {{b, pad.getInput()}};
    for (const int64_t axis : llvm::seq(value.rank()))
      if (!surelyEqual(operands[0].extent(axis), value.extent(axis))) {
        primitive.axes.push_back(axis);
        operands.push_back(extentValue(b, pad.getStarts().extent(axis)));
      }
  }
  if (operands.size() < 2)
    return false;

  const Shape window = windowOf(operands[0].value(), value.value());
  auto *alike = llvm::find_if(waiting, [&](const Windows &each) {
    return each.scatter.fields() == primitive.fields() && surelyEqual(each.window, window) &&
           each.operands[0][0].dtype() == term.dtype();
  });
  if (alike == waiting.end())
    alike = &waiting.emplace_back(Windows{primitive, window, {}});
  alike->operands.push_back(operands);
  waitingElements += wholeSize(operands[0].shape());
  // The windows that wait never take more memory than the total does.
  if (waitingElements >= wholeSize(value.shape())) {
    endRun();
    scatterWindows();
  }
  return true;
}

void Sum::scatterWindows() {
  for (const auto &[primitive, window, each] : std::exchange(waiting, {})) {
    if (each.size() < kMinConcatenated) {
      for (const Tensors &operands : each)
        scatter(primitive, operands);
      continue;
    }
    SmallVector<Tensors> columns(each[0].size());
    for (const Tensors &operands : each)
      for (auto [column, operand] : llvm::zip_equal(columns, flattened(operands, window)))
        column.push_back(operand);
    scatter({Update::Sum, primitive.axes},
            llvm::map_to_vector<4>(columns, [](const Tensors &parts) {
              return parts[0].apply(core::Concat{0}, ArrayRef(parts).drop_front());
            }));
  }
  waitingElements = 0;
}

void Sum::scatter(const core::Scatter &primitive, Tensors operands) {
  if (!total)
    total = zeroTotal();
  operands[0] = convertIfNeeded(operands[0], plan.accumulator);
  const double repeats = primitive.unique ? 1 : maxOf(operands[1].shape().product());
  const DType needed = accumulatorFor(plan.accumulator, repeats);
  const bool counts =
      needed != plan.accumulator && !staysNarrow(plan, value.dtype(), repeats) &&
      countsRepeats(value.shape(), primitive.axes, windowOf(operands[0].value(), value.value()),
                    operands[1].value());
  total = counts ? scatterCounting(total, primitive, operands, needed)
                 : total.apply(primitive, operands);
}

//===--- Adding over the iterations of a loop ---===//

bool growsInEachIteration(Value value, ForOp loop) {
  return maxOf(loop.getNumber()) > kRunLength && llvm::all_of(value.getUses(), [&](OpOperand &use) {
           Operation *user = use.getOwner();
           return user->getParentOp() == loop ? !hasTrait<PartialRead>(user) && !passesThrough(use)
                                              : !loop->isProperAncestor(user);
         });
}

/// Iterations that are left over need one more copy of the body, so a divisor is best.
static int64_t runLengthFor(int64_t iterations) {
  for (int64_t length = kRunLength; length >= kMinRunLength; --length)
    if (iterations % length == 0)
      return length;
  return kRunLength;
}

Tensors loopInRuns(ImplicitLocOpBuilder &b, Extent iterations, size_t sums, const Tensors &carries,
                   function_ref<Tensors(Tensor, const Tensors &)> iteration) {
  TNP_ASSERT(sums <= carries.size(), "the sums are the first carries");
  const auto loop = [&](Tensor first, Extent count, const Tensors &initial) {
    return createControl(b, core::Control::Kind::For, count, initial, [&](unsigned, Tensors all) {
      const Tensor index = all.pop_back_val();
      return iteration(first + index, all);
    });
  };
  if (sums == 0 || maxOf(iterations) <= kRunLength)
    return loop({}, iterations, carries);

  const int64_t length = iterations.is_static() ? runLengthFor(iterations.value()) : kRunLength;
  const auto run = [&](Tensor number, const Tensors &before) {
    Tensors after = before;
    for (auto [sum, like] : llvm::zip(MutableArrayRef(after).take_front(sums), carries))
      sum = like.filledWith(0);
    after = loop(number * number.filledWith(length), length, after);
    for (auto [sum, earlier] : llvm::zip(MutableArrayRef(after).take_front(sums), before))
      sum = earlier + convertIfNeeded(sum, earlier.dtype());
    return after;
  };
  // The runs are the iterations of an outer loop. A static one is cut into runs in its turn.
  const Extent runs = iterations / length, rest = iterations % length;
  Tensors results = carries;
  if (!runs.is_static())
    for (Tensor &sum : MutableArrayRef(results).take_front(sums))
      sum = convertIfNeeded(sum, accumulatorFor(sum.dtype(), maxOf(runs)));
  results = loopInRuns(b, runs, runs.is_static() ? sums : 0, results, run);
  for (auto [result, like] : llvm::zip_equal(results, carries))
    result = convertIfNeeded(result, like.dtype());
  return surelyEqual(rest, 0) ? results : loop(extentValue(b, iterations - rest), rest, results);
}

} // namespace tnp::nd
