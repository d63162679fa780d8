// MPI's targets: the collectives. Each is linear, and has an effect, since other ranks wait for it.
//
//   Target             Result                                        Transpose
//   mpi.all_reduce     The sum of all operands                       Itself
//   mpi.all_gather     All operands, stacked                         all_to_all, and a sum of rows
//   mpi.all_to_all     The row that each operand has for this rank   Itself
//   mpi.broadcast      The operand of `source`                       reduce
//   mpi.reduce         The sum on `destination`, and zeros elsewhere broadcast
//   mpi.send_receive   The operand of `source`, or zeros             The way back
//
// A call fails unless all ranks agree on its `purpose`. Each rule extends that text, so that one
// rank's tangent or batch cannot meet another's plain value.
#include "Codegen/StableHLO/TranslatedTarget.h"
#include "Codegen/StableHLO/Translations.h"
#include "Core/CallTarget.h"
#include "NDArray/Rules/CallRules.h"
#include "Runtime/Mpi/Collectives.h"

using namespace mlir;

namespace tnp::targets {
namespace {
using mpi::Collective;
using mpi::Exchange;
using nd::Tensor;
using nd::Tensors;

/// `exchange` of `x`, by way of a wider dtype if MPI cannot add in its own.
Tensor apply(const Collective &exchange, Tensor x) {
  const auto convert = [](Tensor y, DType to) { return y.dtype() == to ? y : y.convert(to); };
  const Tensor sent = convert(x, mpi::sentAs(exchange.kind, x.dtype()));
  return convert(nd::createCall(x.builder(), exchange.call(), sent)[0], x.dtype());
}

class CollectiveTarget : public core::CallTarget,
                         public nd::LinearTarget,
                         public nd::BatchedTarget,
                         public hlo::TranslatedTarget {
public:
  explicit CollectiveTarget(Exchange kind)
      : CallTarget(std::string(mpi::targetOf(kind)), {.library = "other ranks", .hasEffect = true}),
        kind(kind) {}

  std::vector<Spec> inferResults(const core::Call &call,
                                 std::span<const Spec> operands) const override {
    using enum Exchange;
    require(operands.size() == 1, "needs one operand, got ", operands.size());
    const Collective exchange = Collective::of(kind, call);
    require(exchange.ranks > 0, "needs at least one rank");
    const auto requirePeer = [&](std::string_view role, std::int64_t peer, bool isRoot) {
      const bool isRank = peer >= 0 && peer < exchange.ranks;
      require(isRoot ? isRank : peer == mpi::kNobody || (isRank && kind == SendReceive),
              "cannot have the ", role, " ", peer);
    };
    requirePeer("source", exchange.source, kind == Broadcast);
    requirePeer("destination", exchange.destination, kind == Reduce);
    const auto &[shape, dtype] = operands[0];
    require<TypeError>(mpi::sentAs(kind, dtype) == dtype, "needs numbers of at least 32 bits, got ",
                       dtype);
    if (kind == AllToAll)
      require(core::isEqual(shape.empty() ? 0 : shape.extent(0), exchange.ranks),
              "needs a row for each rank, got shape ", shape);
    return {{kind == AllGather ? core::concat(exchange.ranks, shape) : shape, dtype}};
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    mpi::run(Collective::of(kind, site.call), site.operands[0], buffers.operand(0),
             buffers.result(0));
  }

  //===--- Derivatives ---===//

  core::Call callOnTangents(const core::Call &call) const override {
    return extended("the derivative of ", call).call();
  }

  /// Where ranks have different roles, one that has no use for its result may still be owed a
  /// cotangent. The others do not run on zeros, which would make NaN of an infinite slope in a
  /// value that is only reported.
  bool isAlwaysTransposed() const override {
    return kind == Exchange::Broadcast || kind == Exchange::Reduce || kind == Exchange::SendReceive;
  }

  Tensors transpose(const core::Call &call, nd::CallPullback &pullback) const override {
    using enum Exchange;
    Collective back = extended("the way back of ", call);
    back.kind = kind == AllGather   ? AllToAll
                : kind == Broadcast ? Reduce
                : kind == Reduce    ? Broadcast
                                    : kind;
    std::swap(back.source, back.destination);

    // Whether this rank has a cotangent says nothing about those that the others send.
    const Tensor cotangent = pullback.cotangents[0], isPresent = std::exchange(pullback.guard, {});
    if (!isAlwaysTransposed())
      return {kind == AllGather ? apply(back, cotangent).sum(0) : apply(back, cotangent)};

    // So one more element in the message says whether the sender's is present. A rank that gets
    // no message finds a zero there.
    const Extent count = cotangent.shape().product();
    const Tensor flag = isPresent ? isPresent.convert(cotangent.dtype()).reshape(1)
                                  : nd::constant(cotangent.builder(), 1, {1, cotangent.dtype()});
    const Tensor received = apply(back, cotangent.reshape(count).apply(core::Concat{0}, flag));
    pullback.guard = received.slice(0, count, 1).reshape({}).convert(bool_);
    return {received.slice(0, 0, count).reshape(cotangent.shape())};
  }

  //===--- Batching ---===//

  /// All rows travel in one message. An axis over the ranks must stay the first one.
  Tensors batch(const core::Call &call, const nd::Batch &operands) const override {
    const Tensor rows = operands.stacked();
    // The ranks compare the sizes of their messages too, which covers a run-time number of rows.
    const Extent count = rows.extent(0);
    const Collective all =
        extended(count.is_static() ? core::text(count, " rows of ") : "rows of ", call);
    if (kind == Exchange::AllToAll)
      return {apply(all, rows.moveAxis(1, 0)).moveAxis(0, 1)};
    return {kind == Exchange::AllGather ? apply(all, rows).moveAxis(0, 1) : apply(all, rows)};
  }

  //===--- StableHLO ---===//

  /// The ranks become replicas, which all run one program. So there is no form for `send_receive`,
  /// which knows only its own peers.
  std::optional<Tensors> translate(const core::CallSite &site,
                                   const Tensors &operands) const override {
    const Collective exchange = Collective::of(kind, site.call);
    const Spec &result = site.results[0];
    const Tensor x = operands[0];
    ImplicitLocOpBuilder &b = x.builder();
    if (core::surelyEmpty(result.shape))
      return Tensors{nd::constant(b, 0, result)};

    const NamedAttribute all("replica_groups",
                             hlo::tableOf(x, {1, exchange.ranks}, core::range(0, exchange.ranks)));
    const Attribute first = b.getI64IntegerAttr(0);
    const auto sum = [&](Tensor terms) {
      const auto combiner = terms.dtype() == bool_ ? core::Combiner::Max : core::Combiner::Sum;
      return hlo::make("all_reduce", result, {terms}, all, [&](const Tensors &pair) {
        return hlo::combine(combiner, pair[0], pair[1]);
      });
    };
    const auto onlyOn = [&](int64_t root, Tensor value, Scalar otherwise) {
      const Type number = nd::typeOf(b.getContext(), Spec{{}, uint32});
      const Tensor own(b, hlo::create(b, "replica_id", number, {})->getResult(0));
      return select((own == own.filledWith(root)).apply(core::Broadcast{result.shape, {}}), value,
                    value.filledWith(otherwise));
    };
    switch (kind) {
    case Exchange::AllReduce:
      return Tensors{sum(x)};
    case Exchange::AllGather:
      return Tensors{hlo::make("all_gather", result, {x.reshape(core::concat(1, x.shape()))},
                               {all, {"all_gather_dim", first}})};
    case Exchange::AllToAll:
      return Tensors{hlo::make("all_to_all", result, operands,
                               {all,
                                {"split_dimension", first},
                                {"concat_dimension", first},
                                {"split_count", b.getI64IntegerAttr(exchange.ranks)}})};
    case Exchange::Broadcast:
      return Tensors{sum(onlyOn(exchange.source, x, hlo::kAddsNothing))};
    case Exchange::Reduce:
      return Tensors{onlyOn(exchange.destination, sum(x), 0)};
    case Exchange::SendReceive:
      break;
    }
    return std::nullopt;
  }

private:
  /// The exchange of `call`, with `prefix` before its purpose.
  Collective extended(std::string_view prefix, const core::Call &call) const {
    Collective exchange = Collective::of(kind, call);
    exchange.purpose.insert(0, prefix);
    return exchange;
  }

  Exchange kind;
};

const std::array<core::RegisterTarget<CollectiveTarget>, mpi::kTargets.size()> kCollectives{
    Exchange::AllReduce, Exchange::AllGather, Exchange::AllToAll,
    Exchange::Broadcast, Exchange::Reduce,    Exchange::SendReceive};

} // namespace
} // namespace tnp::targets
