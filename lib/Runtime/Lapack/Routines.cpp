// Small matrices are shared among tnp's threads. A large one gets as many of LAPACK's.
#include "Runtime/Lapack/Routines.h"

#include "Core/FloatEnvironment.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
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
static double longestWorkspace(core::Factorization kind, bool isComplex, double m, double n) {
  using enum core::Factorization;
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

void requireCountable(std::string_view function, core::Factorization kind, DType dtype,
                      std::int64_t rows, std::int64_t columns) {
  constexpr double kMaxCount = std::numeric_limits<int>::max();
  const auto m = static_cast<double>(rows), n = static_cast<double>(columns);
  if (std::max({m, n, longestWorkspace(kind, core::isComplex(dtype), m, n)}) > kMaxCount)
    core::fail<MemoryError>(function,
                            ": LAPACK counts in 32 bits, which is too few for the working ",
                            "memory of a ", rows, " x ", columns, " matrix",
                            kind == core::Factorization::Eigh || kind == core::Factorization::Svd
                                ? "; eigvalsh and svdvals take larger ones"
                                : "");
}

template <class T>
static void runSome(const core::LapackCall &call, std::int64_t begin, std::int64_t end,
                    const void *matrices, const void *sides, void *result) {
  Solver<T> solver(static_cast<int>(call.rows), static_cast<int>(call.columns));
  const auto [matrixBytes, sideBytes, resultBytes] = call.bytes();
  const auto kind = static_cast<core::Factorization>(call.kind);
  const DType packed = core::packedDType(kind, dtype_of<T>);
  for (std::int64_t i = begin; i < end; ++i) {
    const auto at = [&](const void *all, std::int64_t bytes) {
      return static_cast<const T *>(all) + (i * (bytes / call.count / sizeof(T)));
    };
    T *const out = const_cast<T *>(at(result, resultBytes));
    if (call.solves) {
      solver.solve(static_cast<core::Structure>(call.kind), call.transposed != 0,
                   at(matrices, matrixBytes), at(sides, sideBytes), out);
      continue;
    }
    const bool failed = !solver.factor(kind, at(matrices, matrixBytes), out);
    const std::size_t bytes = (resultBytes / call.count) - itemsize(packed);
    // The factors of a singular matrix are whole, and give its determinant. Others become NaN.
    if (failed && kind != core::Factorization::Lu)
      std::memset(static_cast<void *>(out), 0xff, bytes);
    core::storeScalar(reinterpret_cast<char *>(out) + bytes, packed, failed);
  }
}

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

void run(const core::LapackCall &call, const void *matrices, const void *sides, void *result) {
  // OpenBLAS's threads start under this too, and keep the modes that they start in.
  const core::DefaultFloatEnvironment environment;
  constexpr std::array kByDType{runSome<float>, runSome<double>, runSome<std::complex<float>>,
                                runSome<std::complex<double>>};
  const auto some = kByDType[call.dtype - static_cast<int>(float32)];
  requireCountable(
      "linalg", call.solves ? core::Factorization::Lu : static_cast<core::Factorization>(call.kind),
      static_cast<DType>(call.dtype), call.rows, call.columns);
  const double work =
      static_cast<double>(call.rows * call.columns) *
      static_cast<double>(call.solves ? call.rows : std::min(call.rows, call.columns));
  // OpenBLAS maps a buffer for each thread when it first needs one. Asking would slow tiny calls.
  static thread_local bool hasAsked = false;
  if (const double total = work * static_cast<double>(call.count); !hasAsked || total >= kTaskWork)
    runtime::requireHeadroom(
        "linalg", kBufferBytes *
                      (1 + std::min<std::size_t>(runtime::threadsForCaller(), kMaxCountedThreads)));
  hasAsked = true;
  const Lease lease(work >= kLargeWork && hasStackForThreads() ? runtime::threadsForCaller() : 1);
  const std::int64_t share = lease.isExclusive() || work >= kLargeWork
                                 ? call.count
                                 : 1 + static_cast<std::int64_t>(kTaskWork / work);
  std::exception_ptr error;
  std::once_flag failing;
  runtime::parallelFor((call.count + share - 1) / share, [&](std::int64_t task) {
    try {
      some(call, task * share, std::min((task + 1) * share, call.count), matrices, sides, result);
    } catch (...) {
      std::call_once(failing, [&] { error = std::current_exception(); });
    }
  });
  if (error)
    std::rethrow_exception(error);
}

void runFromCode(const core::LapackCall *call, const void *matrices, const void *sides,
                 void *result) noexcept {
  try {
    run(*call, matrices, sides, result);
  } catch (...) {
    runtime::deferException();
  }
}

} // namespace tnp::lapack
