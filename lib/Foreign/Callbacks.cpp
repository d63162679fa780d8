// The targets that call functions of the application. Runtime/Callbacks.h says how they are found.
//
//   Target             Made by
//   callback.foreign   `foreign`
//   callback.pure      Python's `pure_callback`
//   callback.debug     `debug::print` and `debug::callback`
//
// The operands are the handle and then the function's inputs. The attributes are its `name`,
// whether it takes a `batch`, and the dtype and the shape of each result.
#include "Runtime/Callbacks.h"

#include "Core/CallTarget.h"
#include "Core/DTypes.h"
#include "NDArray/Rules/CallRules.h"

namespace tnp::targets {
namespace {
using Kind = detail::Callback::Kind;
using runtime::dtypeAttribute;
using runtime::shapeAttribute;

class CallbackTarget : public core::CallTarget, public nd::BatchedTarget {
public:
  CallbackTarget(Kind kind, const core::CallTraits &own)
      : CallTarget(std::string(runtime::targetOf(kind)), withCommonTraits(own)) {}

  std::vector<Spec> inferResults(const core::Call &call,
                                 std::span<const Spec> operands) const override {
    require<TypeError>(!operands.empty() && operands[0] == Spec{{}, int64},
                       "needs a handle as its first operand: an int64 without axes");
    require(!nameOf(call).empty(), "needs a name");
    std::vector<Spec> results;
    for (size_t next = 0; call.attributes.contains(dtypeAttribute(next)); ++next) {
      const auto &text = call.get<std::string>(dtypeAttribute(next));
      const std::optional<DType> dtype = core::dtypeNamed(text);
      require(dtype.has_value(), "there is no dtype ", text);
      results.push_back({call.get<core::Dims>(shapeAttribute(next)), dtype.value()});
    }
    require(!traits.isObserver || results.empty(), "has no results");
    // The batching rule reads it, and must not be the first to find it of another kind.
    takesBatch(call);
    return results;
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    const auto &callback = runtime::Callback::find(*buffers.operand<int64_t>(0));
    callback.function(detail::Access::make<Buffers>(std::string_view(callback.name),
                                                    site.operands.subspan(1), site.results,
                                                    buffers.operands + 1));
  }

  std::string_view nameOf(const core::Call &call) const override {
    return call.get<std::string>("name");
  }

  std::string_view exportedSymbolOf(const core::Call &call) const override {
    return traits.isStandalone ? nameOf(call) : "";
  }

  bool takesBatch(const core::Call &call) const override { return call.getOr("batch", false); }

  /// All but the handle get an axis over the rows.
  nd::Tensors batch(const core::Call &call, const nd::Batch &rows) const override {
    core::Call batched = call;
    for (size_t next = 0; call.attributes.contains(shapeAttribute(next)); ++next)
      batched.attributes[shapeAttribute(next)] =
          core::concat(rows.size, call.get<core::Dims>(shapeAttribute(next)));
    require(!rows.operands[0].stacked, "all rows of a map must call the same function");
    nd::Tensors operands{rows.operands[0].tensor};
    while (operands.size() < rows.operands.size())
      operands.push_back(rows.stacked(operands.size()));
    return nd::createCall(operands[0].builder(), batched, operands);
  }

private:
  static core::CallTraits withCommonTraits(core::CallTraits own) {
    own.takesHandle = own.mayFail = true;
    return own;
  }
};

const core::RegisterTarget<CallbackTarget> kForeign(Kind::foreign,
                                                    core::CallTraits{.isStandalone = true});
const core::RegisterTarget<CallbackTarget>
    kPure(Kind::interpreted,
          core::CallTraits{.library = "Python, through pure_callback",
                           .standaloneRemedy = "compute that with tnp's functions, or outside"});
const core::RegisterTarget<CallbackTarget>
    kDebug(Kind::observer, core::CallTraits{.library = "debug.print or debug.callback",
                                            .hasEffect = true,
                                            .isObserver = true,
                                            .standaloneRemedy = "take those out"});

} // namespace
} // namespace tnp::targets
