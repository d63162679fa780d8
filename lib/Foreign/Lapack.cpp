// LAPACK's targets: one for each factorization, and the two that `solve` runs as.
#include "Codegen/StableHLO/Systems.h"
#include "Codegen/StableHLO/TranslatedTarget.h"
#include "Core/CallTarget.h"
#include "Runtime/Lapack/Routines.h"

#include <cstring>

namespace tnp::targets {
namespace {
using lapack::Factorization;

/// No tangent passes through a factorization. Its derivative is the rule of a `custom` op around
/// the call, and that of a solve is the `solve` primitive's.
constexpr core::CallTraits kTraits{
    .library = "LAPACK",
    .takesBatch = true,
    .stopsGradients = true,
    .standaloneRemedy =
        "only solves, inverses, determinants and Cholesky factors of up to 6 rows do not"};

bool isEmpty(const Spec &spec) { return core::surelyEmpty(spec.shape); }

/// Takes matrices in the last two axes. Gives the factors of each, and last whether that has
/// failed.
class Factor : public core::CallTarget, public hlo::TranslatedTarget {
public:
  explicit Factor(Factorization kind)
      : CallTarget(std::string(lapack::targetOf(kind)), kTraits), kind(kind) {}

  std::vector<Spec> inferResults(const core::Call &,
                                 std::span<const Spec> operands) const override {
    using enum Factorization;
    require(operands.size() == 1, "needs one operand, got ", operands.size());
    const auto &[shape, dtype] = operands[0];
    constexpr std::array kOfSquares{Cholesky, Lu, Eigh, Eigvalsh, Eig, Eigvals};
    core::checkMatrices(name, operands[0], llvm::is_contained(kOfSquares, kind));

    std::vector<Spec> results =
        factorsOf(shape.extent(shape.size() - 2), shape.extent(shape.size() - 1), dtype);
    results.push_back({{}, bool_});
    const Shape batch = core::dropBack(shape, 2);
    for (Spec &result : results)
      result.shape = core::concat(batch, result.shape);
    return results;
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    if (!isEmpty(site.operands[0]))
      return lapack::factor(kind, site, buffers);
    // LAPACK takes no empty matrix. Nothing has failed, and the NumPy layer fills in a square Q.
    for (auto [spec, result] :
         llvm::zip_equal(site.results, std::span(buffers.results, site.results.size())))
      if (!isEmpty(spec))
        std::memset(result, 0, core::bufferBytes(spec));
  }

  std::optional<nd::Tensors> translate(const core::CallSite &site,
                                       const nd::Tensors &operands) const override {
    if (isEmpty(site.operands[0]))
      return llvm::map_to_vector<4>(site.results, [&](const Spec &spec) {
        return nd::constant(operands[0].builder(), 0, spec);
      });
    if (kind == Factorization::Cholesky)
      return hlo::factorCholesky(operands[0]);
    if (kind == Factorization::Lu)
      return hlo::factorLu(operands[0]);
    return std::nullopt;
  }

private:
  /// The factors of one m by n matrix. LAPACK is column-major, so each matrix among them is the
  /// transpose of the factor, but for Cholesky's.
  std::vector<Spec> factorsOf(Extent m, Extent n, DType dtype) const {
    using enum Factorization;
    const Extent k = min(m, n);
    const DType real = core::realOf(dtype), complex = promote_types(dtype, complex64);
    switch (kind) {
    case Cholesky:
      return {{{n, n}, dtype}};
    case Lu: // Both triangles, and the row that each step swapped in, counted from 1.
      return {{{n, n}, dtype}, {n, int32}};
    case Qr:
      return {{{k, m}, dtype}, {{n, k}, dtype}};
    case FullQr:
      return {{{m, m}, dtype}, {{n, m}, dtype}};
    case QrTriangle:
      return {{{n, k}, dtype}};
    case Eigh:
      return {{n, real}, {{n, n}, dtype}};
    case Eig:
      return {{n, complex}, {{n, n}, complex}};
    case Eigvals:
      return {{n, complex}};
    case Svd:
      return {{k, real}, {{k, m}, dtype}, {{n, k}, dtype}};
    case FullSvd:
      return {{k, real}, {{m, m}, dtype}, {{n, n}, dtype}};
    case Eigvalsh:
    case Svdvals:
      break;
    }
    return {{k, real}};
  }

  Factorization kind;
};

/// Takes triangular matrices, or the factors and pivots from `lapack.lu`; and then the right-hand
/// sides. Gives the solutions.
class Solve : public core::CallTarget {
public:
  explicit Solve(std::string_view target) : CallTarget(std::string(target), kTraits) {}

  std::vector<Spec> inferResults(const core::Call &call,
                                 std::span<const Spec> operands) const override {
    const core::Solve solve = primitiveOf(call);
    const std::size_t count = solve.operandsOfCall().size();
    require(operands.size() == count, "needs ", count, " operands, got ", operands.size());
    // The primitive's own rule decides. The factors stand in for the matrices that it also takes.
    const std::array specs{&operands.front(), &operands.back(), &operands.front(), &operands[1]};
    return {core::inferSpec(solve, std::span(specs).first(count == 2 ? 2 : 4))};
  }

  void run(const core::CallSite &site, core::CallBuffers buffers) const override {
    core::checkMatrices(name, site.results[0], /*square=*/false);
    if (const core::Solve solve = primitiveOf(site.call); !isEmpty(site.results[0]))
      lapack::solve(solve.structure, solve.transposed, site, buffers);
  }

private:
  /// The inverse of `core::Solve::call`.
  static core::Solve primitiveOf(const core::Call &call) {
    using enum core::Structure;
    const bool transposed = call.get<bool>("transposed");
    if (call.name() == core::kLuSolveTarget)
      return {Factored, transposed};
    if (call.get<bool>("unit"))
      return {call.get<bool>("lower") ? UnitLower : UnitUpper, transposed};
    return {call.get<bool>("lower") ? Lower : Upper, transposed};
  }
};

const std::array<core::RegisterTarget<Factor>, lapack::kTargets.size()> kFactors{
    Factorization::Cholesky, Factorization::Lu,         Factorization::Qr,
    Factorization::FullQr,   Factorization::QrTriangle, Factorization::Eigh,
    Factorization::Eigvalsh, Factorization::Eig,        Factorization::Eigvals,
    Factorization::Svd,      Factorization::FullSvd,    Factorization::Svdvals};
const std::array<core::RegisterTarget<Solve>, 2> kSolves{core::kTriangularSolveTarget,
                                                         core::kLuSolveTarget};

} // namespace
} // namespace tnp::targets
