// Indexing a `Variable`, and writing to it by NumPy's rules.
#include "NumPy/Indexing/Index.h"
#include "NumPy/Indexing/Indexing.h"
#include "NumPy/Library.h"
#include "NumPy/Shapes/Reshaping.h"
#include "Tracing/Variables/Imports.h"
#include "Tracing/Variables/Writing.h"
#include "tnp/detail/one_pass.h"
#include "tnp/detail/unboxed.h"

namespace tnp {

using namespace numpy;
using arrays::Layout;
using tracing::storageOf;
using tracing::viewOf;

Variable Variable::borrow(void *data, const Spec &spec, const Shape &strides,
                          std::function<void()> deleter) {
  Array lent = asarray(data, spec, strides, std::move(deleter));
  if (!lent.is_lent() && lent.size() > 0)
    fail<ValueError>("borrow: needs memory that is aligned for ", spec.dtype);
  return detail::make_variable(std::move(lent), {.writes = detail::Writes::through});
}

/// A view of `whole`, whose layout `fill` writes where it will stay. Nothing records it.
static Variable unobservedView(const Variable &whole, const auto &fill) {
  const detail::View &parent = viewOf(whole);
  auto view = std::make_shared<detail::View>();
  view->storage = parent.storage;
  view->isWriteable = parent.isWriteable;
  view->device = tracing::placeOfView(parent);
  fill(view->layout);
  return Access::make<Variable>(std::move(view));
}

Variable detail::unobserved_slice(const Variable &whole, std::span<const Index> items) {
  return unobservedView(
      whole, [&](Layout &part) { selectLayout(viewOf(whole).layout, items, "raise", part); });
}

Variable Variable::reshape(const Shape &shape) const {
  if (detail::is_unobserved()) {
    const Spec wanted{resolveShape(spec(), shape), dtype()};
    core::checkSpec("reshape", wanted);
    if (core::elementCount(wanted.shape) == size())
      if (std::optional<Layout> layout = viewOf(*this).layout.reshaped(wanted.shape))
        return unobservedView(*this, [&](Layout &own) { own = std::move(*layout); });
  }
  return view([&](const Array &value) { return value.reshape(shape); });
}

Variable Variable::T() const {
  if (!detail::is_unobserved())
    return view(&Array::T);
  return unobservedView(*this, [&](Layout &reversed) {
    reversed = viewOf(*this).layout;
    std::ranges::reverse(reversed.spec.shape);
    std::ranges::reverse(reversed.strides);
  });
}

static Array withDiagonal(const Array &a, std::int64_t offset, std::int64_t axis1,
                          std::int64_t axis2, const Array &values) {
  const Array steps = arange(values.extent(-1)), matrices = moveaxis(a, {axis1, axis2}, {-2, -1});
  const Array rows = steps + std::max<std::int64_t>(-offset, 0), columns = rows + offset;
  return moveaxis(matrices.at(ellipsis, rows, columns).set(values, {"clip"}), {-2, -1},
                  {axis1, axis2});
}

/// No view primitive gives a diagonal, so steps cannot lead to one. The items of its derivation are
/// the arguments of `diagonal`.
static Variable derivedDiagonal(const Variable &parent, std::vector<Index> arguments, Array value) {
  static constexpr auto kCall = [](auto function, const auto &a, std::span<const Index> items,
                                   const auto &...rest) {
    const auto at = [&](int item) { return std::get<std::int64_t>(Access::item(items[item])); };
    return function(a, at(0), at(1), at(2), rest...);
  };
  Variable derived = tracing::makeDerived(
      {parent, std::move(arguments),
       [](const Array &a, std::span<const Index> items) { return kCall(diagonal, a, items); },
       [](const Variable &a, std::span<const Index> items) {
         return kCall(detail::diagonal_view, a, items);
       },
       [](const Array &a, std::span<const Index> items, const Array &values) {
         return kCall(withDiagonal, a, items, values);
       },
       storageOf(parent).version},
      std::move(value));
  viewOf(derived).isWriteable = false;
  return derived;
}

Variable detail::diagonal_view(const Variable &a, std::int64_t offset, std::int64_t axis1,
                               std::int64_t axis2) {
  const Variable local = tracing::localFor(a);
  const Array value = diagonal(local, offset, axis1, axis2);
  const Layout &whole = viewOf(local).layout;
  const Dims pair = normalizeAxes("diagonal", {axis1, axis2}, a.ndim());
  if (!whole.isStatic())
    return derivedDiagonal(local, {offset, axis1, axis2}, value);
  const std::int64_t down = whole.strides[pair[0]], across = whole.strides[pair[1]];
  const std::int64_t skipped = value.size() == 0 ? 0
                               : offset < 0      ? -offset * down
                                                 : offset * across;
  Variable view = tracing::makeView(
      local,
      {value.spec(),
       core::concat(core::pick(whole.strides, core::otherAxes(pair, a.ndim())), down + across),
       whole.offset + skipped * core::infoOf(a.dtype()).bytes},
      value);
  viewOf(view).isWriteable = false;
  return view;
}

namespace {

/// The array of `item`, if that is one integer.
const Array *positionIn(const Index &item) {
  const auto *array = std::get_if<Array>(&Access::item(item));
  return array && array->ndim() == 0 && core::isInteger(array->dtype()) ? array : nullptr;
}

bool isPosition(const Index &item) {
  return std::holds_alternative<std::int64_t>(Access::item(item)) || positionIn(item);
}

/// Whether it selects evenly spaced elements, with a step that is a number.
bool isStrided(const Index &item) {
  const auto *range = std::get_if<ExtentSlice>(&Access::item(item));
  return range ? range->step.is_static()
               : !std::holds_alternative<Array>(Access::item(item)) &&
                     !std::holds_alternative<DynamicSlice>(Access::item(item));
}

bool isExtentSlice(const Index &item) {
  return std::holds_alternative<ExtentSlice>(Access::item(item));
}

/// Whether what `items` select of `whole` has a static layout.
bool isStatic(const Variable &whole, std::span<const Index> items) {
  return viewOf(whole).layout.isStatic() && std::ranges::all_of(items, isStrided) &&
         std::ranges::none_of(items, isExtentSlice);
}

/// Where the elements that static `items` select lie.
Layout layoutOf(const Variable &whole, std::span<const Index> items, std::string_view mode) {
  Layout part{};
  selectLayout(viewOf(whole).layout, items, mode, part);
  return part;
}

tracing::Derivation derivationOf(const Variable &parent, std::span<const Index> items) {
  return {parent,
          {items.begin(), items.end()},
          [](const Array &whole, std::span<const Index> index) { return whole.index(index); },
          [](const Variable &whole, std::span<const Index> index) { return whole.index(index); },
          [](const Array &whole, std::span<const Index> index, const Array &values) {
            return updated("assign", core::Update::Set, whole, index, values, {});
          }};
}

/// The view that basic `items` give, some of which are arrays or have a traced step.
Variable viewAtPositions(const Variable &whole, std::span<const Index> items) {
  if (detail::current_trace() != 0) {
    tracing::Derivation derivation = derivationOf(whole, items);
    Array value = whole.value().index(items);
    derivation.version = storageOf(whole).version;
    return tracing::makeDerived(std::move(derivation), std::move(value));
  }
  std::vector<Index> known(items.begin(), items.end());
  for (Index &item : known)
    if (const Array *position = positionIn(item))
      item = integersOf("index", *position).item<std::int64_t>();
  return whole.index(known);
}

void scatterTo(std::string_view function, const Variable &whole, core::Update update,
               std::span<const Index> items, Array values, const IndexOptions &options) {
  tracing::requireWriteable(function, whole);
  if (tracing::isRecorded(values) || !tracing::InPlaceWrite::isPossible(whole)) {
    const tracing::WriteTurn turn({&whole, 1});
    return tracing::store(whole, updated(function, update, whole, items, values, options));
  }
  // The application's memory could hold the very positions that say where it is written.
  std::vector<Index> steady(items.begin(), items.end());
  for (Index &item : steady)
    if (const auto *positions = std::get_if<Array>(&Access::item(item));
        positions && storageOf(whole).memory)
      item = tracing::unshared(*positions);
  const tracing::InPlaceWrite write(whole, {&values, 1});
  const OperationScope scope(storageOf(whole).device);
  updateInPlace(function, update, write, steady, std::move(values), options);
}

/// `result`, cast to the dtype of `target` if `casting` allows that.
Array castFor(std::string_view function, const Variable &target, const Array &result,
              std::string_view casting) {
  const DType dtype = target.dtype();
  // A number fits any dtype of its kind or a higher one, unless its value is out of range.
  const bool fitsAsNumber =
      result.is_weak() && core::levelOf(result.dtype()) <= core::levelOf(dtype);
  if (!can_cast(result.dtype(), dtype, casting) && !fitsAsNumber)
    fail<TypeError>(function, ": cannot write ", result.dtype(), " to an array of ", dtype,
                    " by the rule \"", casting, "\"; use astype, or make a new array");
  return conform(function, result, {result.shape(), dtype});
}

} // namespace

bool detail::is_basic_index(std::span<const Index> items) {
  return std::ranges::all_of(items, [](const Index &item) {
    return isStrided(item) || isExtentSlice(item) || positionIn(item);
  });
}

Variable Variable::index(std::span<const Index> items) const {
  const bool isElement = std::ssize(items) == ndim() && std::ranges::all_of(items, isPosition);
  if (isElement || !detail::is_basic_index(items))
    return detail::private_variable(detail::detached(value().index(items)));
  const Variable local = tracing::localFor(*this);
  if (!std::ranges::all_of(items, isStrided))
    return viewAtPositions(local, items);
  if (!isStatic(local, items))
    return local.view([&](const Array &whole) { return whole.index(items); });
  Layout layout = layoutOf(local, items, "raise");
  if (!tracing::Recorder::anyRecording())
    return tracing::makeView(local, std::move(layout));
  // What records then sees the slice that the user wrote, of the array that they wrote it on.
  const std::scoped_lock lock(storageOf(local).lock);
  const Array whole = tracing::load(local);
  return tracing::isRecorded(whole)
             ? tracing::makeView(local, std::move(layout), whole.index(items))
             : tracing::makeView(local, std::move(layout));
}

void Variable::assign(Array values) const {
  tracing::requireWriteable("assign", *this);
  values = conformValues("assign", std::move(values), spec());
  tracing::store(*this, std::move(values));
}

void Variable::set(std::span<const Index> items, Array values, const IndexOptions &options) const {
  if (const Variable local = tracing::localFor(*this); isStatic(local, items)) {
    Variable part = tracing::makeView(local, layoutOf(local, items, options.mode));
    (viewOf(part).layout == viewOf(local).layout ? local : part).assign(std::move(values));
  } else {
    scatterTo("assign", *this, core::Update::Set, items, std::move(values), options);
  }
}

void detail::scatter(const Variable &a, Combine combine, std::span<const Index> items, Array values,
                     const IndexOptions &options) {
  static_assert(static_cast<core::Update>(Combine::set) == core::Update::Set &&
                static_cast<core::Update>(Combine::max) == core::Update::Max);
  scatterTo("at", a, static_cast<core::Update>(combine), items, std::move(values), options);
}

void Variable::update(Array (*function)(const Array &, const Array &), Array operand) const {
  constexpr std::string_view kName = "an in-place operator";
  tracing::requireWriteable(kName, *this);
  Array own = value();
  if (detail::compute_into(*this, function, own, operand))
    return;
  // Both may hold this variable's buffer, so they go before the write.
  Array result = function(std::exchange(own, {}), std::exchange(operand, {}));
  if (!surelyEqual(result.shape(), shape())) {
    agreedShape(result.shape(), shape(), kName, ": a result of shape ", result.shape(),
                " does not fit an array of ", shape(), "; make a new array, as with x = x + y");
    result = fitted(result, shape());
  }
  if (result.dtype() != dtype())
    result = castFor(kName, *this, result, "same_kind");
  tracing::store(*this, std::move(result));
}

void copyto(const Variable &dst, Array src, const CopyOptions &options) {
  tracing::requireWriteable("copyto", dst);
  src = castFor("copyto", dst, src, options.casting);
  src = conformValues("copyto", std::move(src), dst.spec());
  if (options.where) {
    if (options.where->dtype() != bool_)
      fail<TypeError>("copyto: where must hold bools, got ", options.where->dtype());
    checkBroadcastsTo("copyto", options.where->shape(), dst.shape());
    const tracing::WriteTurn turn({&dst, 1});
    return tracing::store(dst,
                          fitted(where(*options.where, std::exchange(src, {}), dst), dst.shape()));
  }
  tracing::store(dst, std::move(src));
}

Indexed::Indexed(const Variable &whole, std::vector<Index> items)
    : Variable(whole.index(items)), whole_(whole), items_(std::move(items)) {}

void Indexed::update_whole(Array (*function)(const Array &, const Array &), Array operand) && {
  update(function, std::move(operand));
  const bool isView = detail::have_same_storage(*this, whole_) || storageOf(*this).derivation;
  if (!isView)
    whole_.set(items_, value());
}

} // namespace tnp
