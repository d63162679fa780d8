// Lowers `ndarray.call` to `runtime.call`, which spells out the dtypes that its types will lose.
#include "Codegen/Lowering/CallsToRuntime.h"

#include "NDArray/IR/Calls.h"
#include "RuntimeCalls/RuntimeCalls.h"

using namespace mlir;

namespace tnp::codegen {

ValueRange createRuntimeCall(ImplicitLocOpBuilder &b, const core::CallSite &site,
                             ValueRange operands, TypeRange results) {
  SmallVector<StringRef> dtypes;
  for (const Spec &spec : llvm::concat<const Spec>(site.operands, site.results))
    dtypes.push_back(name(spec.dtype));
  return rt::CallOp::create(b, results, site.call.name(), operands, /*outputs=*/ValueRange(),
                            nd::dictionaryOf(b.getContext(), site.call.attributes),
                            b.getStrArrayAttr(dtypes), site.call.hasEffect)
      .getResults();
}

namespace {

struct LowerCall : OpConversionPattern<nd::CallOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult matchAndRewrite(nd::CallOp op, OpAdaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> results;
    if (failed(getTypeConverter()->convertTypes(op.getResultTypes(), results)))
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOp(op, createRuntimeCall(b, nd::siteOf(op), adaptor.getInputs(), results));
    return success();
  }
};

} // namespace

void populateCallsToRuntimePatterns(const TypeConverter &types, RewritePatternSet &patterns) {
  patterns.add<LowerCall>(types, patterns.getContext());
}

} // namespace tnp::codegen
