// The collectives, on MPI's targets. Each array travels as a row for each receiver, or as one row
// for all, so that small ones can lie side by side in one message.
#include "Core/Fingerprint.h"
#include "Core/Text.h"
#include "NumPy/Library.h"
#include "Runtime/Mpi/Collectives.h"

#include <map>

namespace tnp {
using namespace numpy;
using mpi::Exchange;

namespace {

/// Copying this much into a message and out again takes about as long as one more on a network.
constexpr std::int64_t kSmallBytes = 64 << 10;
/// Up to this much in all, one exchange of everything is quicker than two of parts.
constexpr std::int64_t kGatheredBytes = 64 << 10;

std::int64_t bytesOf(const Array &x) {
  return static_cast<std::int64_t>(arrays::bytesOf(x.spec()));
}

/// One call of a user's.
class Call {
public:
  Call(std::string what, const detail::FlatTree &tree) : purpose(std::move(what)) {
    for (const Array &x : tree.leaves)
      purpose += core::text(&x == tree.leaves.data() ? " of " : ", ", x.dtype(), x.shape());
    if (!tree.structure.empty())
      purpose += " in " + tree.structure;
  }

  Array send(Exchange kind, const Array &x, std::int64_t source = mpi::kNobody,
             std::int64_t destination = mpi::kNobody) const {
    if (ranks > 1) {
      const mpi::Collective exchange{kind, ranks, purpose, source, destination};
      const auto convert = [](const Array &y, DType to) {
        return y.dtype() == to ? y : bind(core::Convert{to}, y);
      };
      const Array sent = convert(x, mpi::sentAs(kind, x.dtype()));
      return convert(tracing::bindCall(exchange.call(), std::array{&sent})[0], x.dtype());
    }
    // A program for one rank stays free to fuse and to export.
    if (kind == Exchange::SendReceive && source == mpi::kNobody)
      return zeros_like(x);
    return kind == Exchange::AllGather ? x(newaxis) : x.is_lent() ? array(x) : x;
  }

  /// `exchange` of each of `rows`, whose last axes it must keep.
  Arrays inMessages(const Arrays &rows, const std::function<Array(const Array &)> &exchange) const {
    if (rows.empty())
      send(Exchange::AllReduce, zeros(0));
    Arrays results(rows.size());
    std::map<DType, std::vector<std::size_t>> small;
    for (std::size_t leaf = 0; leaf < rows.size(); ++leaf)
      if (ranks > 1 && bytesOf(rows[leaf]) <= kSmallBytes)
        small[rows[leaf].dtype()].push_back(leaf);
      else
        results[leaf] = exchange(rows[leaf]);
    for (const auto &[dtype, leaves] : small) {
      Arrays parts;
      for (const std::size_t leaf : leaves)
        parts.push_back(rows[leaf]);
      const Array all = exchange(parts.size() == 1 ? parts[0] : concatenate(parts, -1));
      for (std::int64_t end = 0; const std::size_t leaf : leaves) {
        const std::int64_t begin = std::exchange(end, end + rows[leaf].shape().back());
        results[leaf] = all(ellipsis, slice(begin, end)).to_device(rows[leaf].device());
      }
    }
    return results;
  }

  /// The same for whole arrays. What `exchange` puts before their one row stays before their axes.
  Arrays flattened(const Arrays &leaves,
                   const std::function<Array(const Array &)> &exchange) const {
    const auto restore = [](const Array &row, const Array &x) {
      return row.reshape(
          core::concat(core::pick(row.shape(), core::range(0, row.ndim() - 1)), x.shape()));
    };
    const auto flatten = [](const Array &x) { return x.reshape(x.size()); };
    return tree::map(restore, inMessages(tree::map(flatten, leaves), exchange), leaves);
  }

  const std::int64_t ranks = mpi::size();

private:
  std::string purpose;
};

/// How the ranks' elements combine. Integers keep their dtype, but bools are counted.
class Combination {
public:
  Combination(std::string_view function, std::string_view op) : op(op) {
    const std::size_t choice =
        pickOption(function, "op", op, {"sum", "prod", "max", "min", "mean"});
    if (op != "mean")
      combiner = static_cast<core::Combiner>(choice);
  }

  bool isSum() const { return combiner == core::Combiner::Sum; }

  /// A mean of 16-bit floats could overflow on its way.
  Array terms(const Array &x) const {
    if (op == "mean")
      return x.astype(core::computedAs(resultDType(x)));
    return x.astype(resultDType(x));
  }
  Array ofRows(const Array &rows) const {
    return bind(core::Reduce{combiner, 0, rows.dtype()}, rows);
  }
  Array result(const Array &combined, const Array &x) const {
    const Formula formula(combined);
    return op == "mean" ? (combined / mpi::size()).astype(resultDType(x)) : combined;
  }

private:
  DType resultDType(const Array &x) const {
    if (op == "mean")
      return orFloat64(x.dtype());
    return x.dtype() == bool_ && (op == "sum" || op == "prod") ? int64 : x.dtype();
  }

  std::string_view op;
  core::Combiner combiner = core::Combiner::Sum;
};

std::int64_t requireRank(std::string_view function, std::string_view role,
                         std::optional<int> rank) {
  if (rank && (*rank < 0 || *rank >= mpi::size()))
    core::fail<ValueError>(function, ": the ", role, " must be a rank from 0 to ", mpi::size() - 1,
                           ", got ", *rank);
  return rank.value_or(mpi::kNobody);
}

std::string layoutOf(const auto &options) {
  return core::text("axis=", options.axis, options.tiled ? ", tiled" : "");
}

} // namespace

std::string detail::describe_structure(const Signature &structure) {
  return core::text("the tree ", std::hex, std::hash<std::string>()(core::keyOf(structure.words)));
}

int distributed::rank() { return mpi::rank(); }
int distributed::size() { return mpi::size(); }
void distributed::barrier() { Call("a barrier", {}).send(Exchange::AllReduce, zeros(0)); }

// MPI's own maximum loses NaN and has no derivative, so only sums are left to it.
Arrays detail::all_reduce(const FlatTree &tree, std::string_view op) {
  const Arrays &x = tree.leaves;
  const Combination combination("all_reduce", op);
  const Call call(core::text("all_reduce(", op, ")"), tree);
  const auto exchange = [&](const Array &row) {
    if (combination.isSum())
      return call.send(Exchange::AllReduce, row);
    if (call.ranks * bytesOf(row) <= kGatheredBytes)
      return combination.ofRows(call.send(Exchange::AllGather, row));
    const std::int64_t share = (row.size() + call.ranks - 1) / call.ranks;
    const Array shares = withLength(row, call.ranks * share).reshape({call.ranks, share});
    const Array own = combination.ofRows(call.send(Exchange::AllToAll, shares));
    return ravel(call.send(Exchange::AllGather, own))(slice(row.size()));
  };
  return tree::map(
      std::bind_front(&Combination::result, combination),
      call.flattened(tree::map(std::bind_front(&Combination::terms, combination), x), exchange), x);
}

Arrays detail::all_gather(const FlatTree &tree, distributed::GatherOptions options) {
  const Arrays &x = tree.leaves;
  const Call call("all_gather(" + layoutOf(options) + ")", tree);
  const auto axisOf = [&](const Array &leaf) {
    return normalizeAxis("all_gather", options.axis, leaf.ndim() + (options.tiled ? 0 : 1));
  };
  std::ranges::for_each(x, axisOf);
  const auto arrange = [&](const Array &stacked, const Array &leaf) {
    const std::int64_t axis = axisOf(leaf);
    const Array moved = moveaxis(stacked, 0, axis);
    return options.tiled
               ? moved.reshape(withExtent(leaf.shape(), axis, call.ranks * leaf.shape()[axis]))
               : moved;
  };
  return tree::map(
      arrange,
      call.flattened(x, [&](const Array &row) { return call.send(Exchange::AllGather, row); }), x);
}

Arrays detail::reduce_scatter(const FlatTree &tree, std::string_view op,
                              distributed::ScatterOptions options) {
  const Arrays &x = tree.leaves;
  const Combination combination("reduce_scatter", op);
  const Call call(core::text("reduce_scatter(", op, ", ", layoutOf(options), ")"), tree);
  std::vector<Shape> shapes;
  Arrays rows;
  for (const Array &leaf : x) {
    const std::int64_t axis = normalizeAxis("reduce_scatter", options.axis, leaf.ndim());
    const std::int64_t extent = leaf.shape()[axis];
    if (options.tiled ? extent % call.ranks != 0 : extent != call.ranks)
      core::fail<ValueError>("reduce_scatter: axis ", axis, " of ", leaf.shape(), " must be ",
                             options.tiled ? "a multiple of " : "", "the number of ranks, ",
                             call.ranks, options.tiled ? "" : "; or pass tiled");
    const Shape &share = shapes.emplace_back(
        options.tiled ? withExtent(leaf.shape(), axis, extent / call.ranks)
                      : core::pick(leaf.shape(), core::otherAxes(axis, leaf.ndim())));
    Shape split = share;
    split.insert(axis, call.ranks);
    rows.push_back(moveaxis(combination.terms(leaf).reshape(split), axis, 0)
                       .reshape({call.ranks, core::elementCount(share)}));
  }
  Arrays results = call.inMessages(rows, [&](const Array &shares) {
    return combination.ofRows(call.send(Exchange::AllToAll, shares));
  });
  for (std::size_t leaf = 0; leaf < x.size(); ++leaf)
    results[leaf] = combination.result(results[leaf].reshape(shapes[leaf]), x[leaf]);
  return results;
}

Arrays detail::broadcast(const FlatTree &tree, int root) {
  const Arrays &x = tree.leaves;
  const std::int64_t source = requireRank("broadcast", "root", root);
  const Call call(core::text("broadcast(root=", root, ")"), tree);
  return call.flattened(
      x, [&](const Array &row) { return call.send(Exchange::Broadcast, row, source); });
}

Arrays detail::send_receive(const FlatTree &tree, distributed::Peers peers) {
  const Arrays &x = tree.leaves;
  const std::int64_t source = requireRank("send_receive", "source", peers.source),
                     destination = requireRank("send_receive", "destination", peers.destination);
  const Call call("send_receive", tree);
  if (call.ranks == 1 && source != destination)
    core::fail<ValueError>(
        "send_receive: the only rank must be both source and destination, or neither");
  return call.flattened(x, [&](const Array &row) {
    return call.send(Exchange::SendReceive, row, source, destination);
  });
}

} // namespace tnp
