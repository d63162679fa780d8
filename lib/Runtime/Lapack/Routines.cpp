// Small matrices are shared among tnp's threads. A large one gets as many of LAPACK's.
#include "Runtime/Lapack/Routines.h"

#include "Core/DTypes.h"
#include "Core/Text.h"
#include "Runtime/Lapack/Solver.h"
#include "Runtime/Threads.h"

#include <cmath>
#include <cstring>
#include <pthread.h>

namespace tnp::lapack {

/// In products of two numbers. Below the first, waking LAPACK's threads costs more than they save.
/// The second is a task's share, which takes some tens of microseconds.
constexpr double kLargeWork = 8e6, kTaskWork = 2e4;
/// The largest buffer that builds of OpenBLAS use. They touch little of it, so asking for many at
/// once would fail where they succeed.
constexpr std::size_t kBufferBytes = 129 << 20, kMaxCountedThreads = 4;

/// How many columns a blocked routine takes at a time.
constexpr double kBlock = 32;

/// The length of the longest array of working memory, as the routines' manuals give it.
static double longestWorkspace(Factorization kind, bool isComplex, double m, double n) {
  using enum Factorization;
  const double k = std::min(m, n), longer = std::max(m, n);
  switch (kind) {
  case Cholesky:
  case Lu:
    return 0;
  case Qr:
  case QrTriangle:
    return kBlock * n;
  case FullQr:
    return kBlock * longer;
  case Eigh:
    return 1 + (6 * n) + (2 * n * n);
  case Eigvalsh:
  case Eig:
  case Eigvals:
  case Svdvals:
    return 4 * kBlock * k;
  case Svd:
  case FullSvd:
    break;
  }
  // A matrix that is far from square is reduced to a triangle first, which takes a further square.
  const bool isOblong = longer >= std::floor(k * (isComplex ? 17.0 / 9 : 11.0 / 6));
  if (isComplex)
    return std::max((5 * k * k) + (5 * k), isOblong ? 0 : (2 * longer * k) + (2 * k * k) + k);
  return ((isOblong ? 4 : 3) * k * k) + (7 * k);
}

void requireCountable(std::string_view function, Factorization kind, DType dtype, std::int64_t rows,
                      std::int64_t columns) {
  constexpr double kMaxCount = std::numeric_limits<int>::max();
  const auto m = static_cast<double>(rows), n = static_cast<double>(columns);
  if (std::max({m, n, longestWorkspace(kind, core::isComplex(dtype), m, n)}) > kMaxCount)
    core::fail<MemoryError>(function,
                            ": LAPACK counts in 32 bits, which is too few for the working ",
                            "memory of a ", rows, " x ", columns, " matrix",
                            kind == Factorization::Eigh || kind == Factorization::Svd
                                ? "; eigvalsh and svdvals take larger ones"
                                : "");
}

namespace {

/// The matrices of a call: those that are factored, or a solve's right-hand sides.
struct Batch {
  explicit Batch(const Spec &spec)
      : dtype(spec.dtype), rows(spec.shape[spec.shape.size() - 2]), columns(spec.shape.back()),
        count(core::elementCount(spec.shape) / (rows * columns)) {}

  DType dtype;
  std::int64_t rows, columns, count;
};

/// One of a call's buffers, which has an equal part for each matrix.
struct Parts {
  Parts() = default;
  Parts(void *buffer, const Spec &spec, const Batch &batch)
      : first(static_cast<char *>(buffer)), bytes(core::bufferBytes(spec) / batch.count) {}

  template <class T = void> T *of(std::int64_t matrix) const {
    return reinterpret_cast<T *>(first + (matrix * bytes));
  }

  char *first = nullptr;
  std::size_t bytes = 0;
};

} // namespace

/// OpenBLAS's threaded LU keeps megabytes of bookkeeping on the caller's stack.
static bool hasStackForThreads() {
  constexpr std::size_t kMinStackBytes = 6 << 20;
  static thread_local const bool hasIt = [] {
    std::size_t bytes = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstacksize(&attributes, &bytes);
      pthread_attr_destroy(&attributes);
    }
    return bytes >= kMinStackBytes;
  }();
  return hasIt;
}

/// Calls `step(solver, matrix)` for each matrix of `batch`, which takes `work` products of numbers.
static void forEachMatrix(const Batch &batch, double work, const auto &step) {
  // OpenBLAS maps a buffer for each thread when it first needs one. Asking would slow tiny calls.
  static thread_local bool hasAsked = false;
  if (const double total = work * static_cast<double>(batch.count); !hasAsked || total >= kTaskWork)
    runtime::requireHeadroom(
        "linalg", kBufferBytes *
                      (1 + std::min<std::size_t>(runtime::threadsForCaller(), kMaxCountedThreads)));
  hasAsked = true;
  const Lease lease(work >= kLargeWork && hasStackForThreads() ? runtime::threadsForCaller() : 1);
  const std::int64_t share = lease.isExclusive() || work >= kLargeWork
                                 ? batch.count
                                 : 1 + static_cast<std::int64_t>(kTaskWork / work);
  std::exception_ptr error;
  std::once_flag failing;
  runtime::parallelFor((batch.count + share - 1) / share, [&](std::int64_t task) {
    try {
      const auto run = [&]<class T>(T) {
        Solver<T> solver(static_cast<int>(batch.rows), static_cast<int>(batch.columns));
        const std::int64_t end = std::min((task + 1) * share, batch.count);
        for (std::int64_t matrix = task * share; matrix < end; ++matrix)
          step(solver, matrix);
      };
      if (core::isComplex(batch.dtype))
        batch.dtype == complex64 ? run(std::complex<float>()) : run(std::complex<double>());
      else
        batch.dtype == float32 ? run(float{}) : run(double{});
    } catch (...) {
      std::call_once(failing, [&] { error = std::current_exception(); });
    }
  });
  if (error)
    std::rethrow_exception(error);
}

void factor(Factorization kind, const core::CallSite &site, core::CallBuffers buffers) {
  const Batch batch(site.operands[0]);
  requireCountable("linalg", kind, batch.dtype, batch.rows, batch.columns);
  const Parts matrices(buffers.operands[0], site.operands[0], batch);
  detail::SmallVector<Parts, kMaxFactors> factors;
  for (std::size_t result = 0; result + 1 < site.results.size(); ++result)
    factors.push_back({buffers.results[result], site.results[result], batch});
  auto *const failures = buffers.result<bool>(factors.size());

  const double work = static_cast<double>(batch.rows * batch.columns) *
                      static_cast<double>(std::min(batch.rows, batch.columns));
  forEachMatrix(batch, work, [&]<class T>(Solver<T> &solver, std::int64_t matrix) {
    Factors own{};
    std::ranges::transform(factors, own.begin(), [&](Parts parts) { return parts.of(matrix); });
    failures[matrix] = !solver.factor(kind, matrices.of<T>(matrix), own);
    // The factors of a singular matrix are whole, and give its determinant. Others become NaN.
    if (failures[matrix] && kind != Factorization::Lu)
      for (const Parts parts : factors)
        std::memset(parts.of(matrix), 0xff, parts.bytes);
  });
}

void solve(core::Structure structure, bool transposed, const core::CallSite &site,
           core::CallBuffers buffers) {
  const Batch batch(site.results[0]);
  const Parts matrices(buffers.operands[0], site.operands[0], batch),
      sides(buffers.operands[site.operands.size() - 1], site.operands.back(), batch),
      solutions(buffers.results[0], site.results[0], batch);
  const double work =
      static_cast<double>(batch.rows * batch.columns) * static_cast<double>(batch.rows);
  forEachMatrix(batch, work, [&]<class T>(Solver<T> &solver, std::int64_t matrix) {
    const T *const a = matrices.of<T>(matrix), *const b = sides.of<T>(matrix);
    if (structure == core::Structure::Factored)
      solver.solveLu(transposed, a, buffers.operand<int>(1) + (matrix * batch.rows), b,
                     solutions.of<T>(matrix));
    else
      solver.solveTriangular(structure, transposed, a, b, solutions.of<T>(matrix));
  });
}

} // namespace tnp::lapack
