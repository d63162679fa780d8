// Stands in for cuBLAS's batched matrix product.
#include "Driver/Driver.h"
#include "Machine/Half.h"

#include <cstring>

namespace standin {

namespace {
struct Session {
  int device;
  Handle stream = 0;
  Address workspace = 0;
  size_t workspaceBytes = 0;
};

/// A batch of column-major matrices, as they are stored.
struct Matrices {
  size_t elementSize() const { return type == kReal64 ? 8 : type == kReal32 ? 4 : 2; }
  Address columnAt(int64_t batch, int64_t column) const {
    return address + (batch * stride + column * leading) * elementSize();
  }

  Address address;
  int type;
  int64_t rows, columns, leading, stride;
  bool transposed;
};

struct Product {
  int device, batches;
  Matrices a, b, c;
  double alpha, beta;
};
} // namespace

constexpr size_t kWorkspaceAlignment = 256;

/// The driver's status behind this thread's latest failure, whose text the driver has.
static thread_local Status latestFailure = Success;

static int toBlasStatus(Status status) {
  if (status == Success)
    return 0;
  if (status == InvalidValue)
    return kBlasInvalidValue;
  if (status == NotSupported)
    return kBlasNotSupported;
  bool unprepared = status == NotInitialized || status == InvalidContext || status == InvalidHandle;
  return unprepared ? kBlasNotInitialized : kBlasExecutionFailed;
}

static int callBlas(const char *name, const std::function<void()> &body) {
  Status status = call(name, body);
  if (status != Success)
    latestFailure = status;
  return toBlasStatus(status);
}

template <class T> static T loadAs(const void *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

static double loadElement(int type, const void *bytes) {
  if (type == kReal32 || type == kReal64)
    return type == kReal32 ? loadAs<float>(bytes) : loadAs<double>(bytes);
  return (type == kReal16 ? Float16::widen : BFloat16::widen)(loadAs<uint16_t>(bytes));
}

static void storeElement(int type, void *bytes, double value) {
  auto store = [&](auto rounded) { std::memcpy(bytes, &rounded, sizeof(rounded)); };
  if (type == kReal64)
    store(value);
  else if (type == kReal32)
    store(static_cast<float>(value));
  else
    store((type == kReal16 ? Float16::narrow : BFloat16::narrow)(value));
}

/// Returns one matrix of a batch as the product uses it, with dense columns.
template <class T> static std::vector<T> gather(const Matrices &m, int batch, int device) {
  std::vector<T> values(m.rows * m.columns);
  for (int64_t column = 0; m.rows && column < m.columns; ++column) {
    const Region &region = findRegion(m.address, device);
    const uint8_t *bytes =
        region.read(m.columnAt(batch, column) - region.base, m.rows * m.elementSize());
    for (int64_t row = 0; row < m.rows; ++row)
      values[m.transposed ? row * m.columns + column : column * m.rows + row] =
          loadElement(m.type, bytes + row * m.elementSize());
  }
  return values;
}

template <class T> static void multiply(const Product &p) {
  const Matrices &c = p.c;
  int64_t depth = p.a.transposed ? p.a.rows : p.a.columns;
  Region &result = findRegion(c.address, p.device);
  for (int batch = 0; batch < p.batches; ++batch) {
    std::vector<T> a = gather<T>(p.a, batch, p.device), b = gather<T>(p.b, batch, p.device);
    // Where beta is zero, C need not be set.
    std::vector<T> old =
        p.beta != 0 ? gather<T>(c, batch, p.device) : std::vector<T>(c.rows * c.columns);
    for (int64_t column = 0; column < c.columns; ++column) {
      std::vector<T> sums(c.rows);
      for (int64_t k = 0; k < depth; ++k)
        for (int64_t row = 0; row < c.rows; ++row)
          sums[row] += a[k * c.rows + row] * b[column * depth + k];
      uint8_t *bytes =
          result.write(c.columnAt(batch, column) - result.base, c.rows * c.elementSize());
      for (int64_t row = 0; row < c.rows; ++row)
        storeElement(c.type, bytes + row * c.elementSize(),
                     T(p.alpha) * sums[row] + T(p.beta) * old[column * c.rows + row]);
    }
  }
}

/// Returns the type that the product is computed in.
static int checkTypes(int a, int b, int c, int compute) {
  bool half = a == kReal16 || a == kRealBrain16;
  if ((compute == kCompute32 || compute == kCompute32Pedantic) && a == b &&
      (half || a == kReal32) && (c == a || c == kReal32))
    return kReal32;
  if ((compute == kCompute64 || compute == kCompute64Pedantic) && a == kReal64 && a == b && a == c)
    return kReal64;
  fail(NotSupported, "compute type ", compute, " on types ", a, ", ", b, " and ", c,
       " is unsupported or loses precision");
}

/// Describes an operand that has `rows` and `columns` after `operation` is applied to it.
static Matrices describe(Address address, int type, int operation, int rows, int columns,
                         int leading, int64_t stride) {
  if (operation < 0 || operation > 2)
    fail(InvalidValue, "unknown operation ", operation);
  if (operation)
    std::swap(rows, columns);
  if (rows < 0 || columns < 0 || leading < std::max(rows, 1))
    fail(InvalidValue, "a ", rows, " x ", columns, " matrix has the leading dimension ", leading);
  Matrices matrices{address, type, rows, columns, leading, stride, operation != 0};
  if (address % matrices.elementSize())
    fail(InvalidValue, "the matrix at 0x", hex(address), " is misaligned");
  return matrices;
}

static Session &findSession(Handle handle) {
  Session &session = Handles<Session>::get(handle);
  if (session.device != currentDevice().ordinal)
    fail(InvalidContext, "the handle is of device ", session.device,
         ", whose context is not current");
  return session;
}

int cublasCreate_v2(Handle *handle) {
  return callBlas("cublasCreate_v2", [&] {
    checkNoCapture();
    required(handle) = Handles<Session>::add({currentDevice().ordinal});
  });
}

int cublasSetStream_v2(Handle handle, Handle stream) {
  return callBlas("cublasSetStream_v2", [&] {
    Session &session = findSession(handle);
    findOwnStream(stream);
    // cuBLAS forgets the workspace here.
    session = {session.device, stream};
  });
}

int cublasSetWorkspace_v2(Handle handle, Address workspace, size_t bytes) {
  return callBlas("cublasSetWorkspace_v2", [&] {
    Session &session = findSession(handle);
    if (workspace % kWorkspaceAlignment)
      fail(InvalidValue, "the workspace is not aligned to ", kWorkspaceAlignment, " bytes");
    if (bytes)
      checkRange(workspace, bytes, session.device);
    session.workspace = workspace;
    session.workspaceBytes = bytes;
  });
}

int cublasSetMathMode(Handle handle, int mode) {
  return callBlas("cublasSetMathMode", [&] {
    findSession(handle);
    if (mode & ~(kPedanticMath | kNoReducedPrecisionReduction))
      fail(NotSupported, "math mode ", mode, " may lose precision");
  });
}

const char *cublasGetStatusString(int status) {
  callBlas("cublasGetStatusString", [] {});
  const char *text = status ? "a cuBLAS call failed" : "success";
  if (status && status == toBlasStatus(latestFailure))
    cuGetErrorString(latestFailure, &text);
  return text;
}

int cublasGemmStridedBatchedEx(Handle handle, int transposeA, int transposeB, int m, int n, int k,
                               const void *alpha, Address a, int typeA, int leadingA,
                               long long strideA, Address b, int typeB, int leadingB,
                               long long strideB, const void *beta, Address c, int typeC,
                               int leadingC, long long strideC, int batches, int computeType, int) {
  return callBlas("cublasGemmStridedBatchedEx", [&] {
    Session session = findSession(handle);
    int type = checkTypes(typeA, typeB, typeC, computeType);
    Product product{session.device,
                    batches,
                    describe(a, typeA, transposeA, m, k, leadingA, strideA),
                    describe(b, typeB, transposeB, k, n, leadingB, strideB),
                    describe(c, typeC, 0, m, n, leadingC, strideC),
                    loadElement(type, &required(static_cast<const char *>(alpha))),
                    loadElement(type, &required(static_cast<const char *>(beta)))};
    if (batches < 0)
      fail(InvalidValue, "the number of batches is negative");
    if (!m || !n || !batches)
      return;
    if (batches > 1 && std::abs(strideC) < m)
      fail(InvalidValue, "the results of the batches overlap");
    auto run = [=] {
      // The workspace must still be allocated when the product runs.
      if (session.workspaceBytes)
        findRegion(session.workspace, session.device);
      (type == kReal64 ? multiply<double> : multiply<float>)(product);
    };
    enqueue(findOwnStream(session.stream), {"cuBLAS product", run});
  });
}

} // namespace standin
