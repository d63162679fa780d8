// The one way in which an eager kernel is found, compiled and called.
#pragma once

#include "Core/Assert.h"
#include "Eager/Kernels.h"
#include "Runtime/Blocking.h"
#include "Runtime/Threads.h"

#include <initializer_list>
#include <memory>

namespace tnp::eager {

/// A list that is told its greatest length, and allocates only for more than `InlineCapacity`. A
/// `SmallVector` clears its room and checks it at each step, which would add half to a launch.
template <class T, std::size_t InlineCapacity> class BoundedList {
public:
  explicit BoundedList(std::size_t capacity)
      : heap(capacity > InlineCapacity ? std::make_unique_for_overwrite<Heap>(capacity) : nullptr) {
  }
  BoundedList(const BoundedList &) = delete;

  void push(T value) { *next++ = value; }
  std::span<const T> values() const { return {first, next}; }

private:
  using Heap = T[]; // NOLINT(modernize-avoid-c-arrays)

  std::unique_ptr<Heap> heap;
  std::array<T, InlineCapacity> inlined;
  T *first = heap ? heap.get() : inlined.data(), *next = first;
};

/// A launch allocates for more buffers than this, which few fused functions take.
inline constexpr std::size_t kInlineBuffers = 5;

/// Loops around a kernel that has fewer axes than its arrays.
struct OuterLoops {
  /// Innermost first.
  core::Dims extents;
  /// For each loop in turn: the bytes by which an iteration moves each buffer.
  detail::SmallVector<std::int64_t, 16> steps;
  std::int64_t elementsPerCall;
};

/// Calls `kernel` in each iteration of `loops`. The CPU's threads share the calls.
void runInLoops(const compiler::Executable &kernel, std::span<void *const> buffers,
                const std::int64_t *layout, const OuterLoops &loops);

/// One call of the kernel for a `Function`, which is a primitive or a `FusedFunction`:
///
///     Launch launch(negative, device, /*buffers=*/2, /*elements=*/n);
///     launch.add(x, float32, {{n, loop(0), step, Stride::Any}});
///     launch.add(result, float32, {{n, loop(0), 1, Stride::Unit}});
///     launch.run();
///
/// Each axis says what it is now, and what the kernel may assume of it. The first goes into the
/// kernel's arguments and the second into its key, so new extents never compile anything.
///
/// It is all inline, since this is much of what a small operation costs. Where the axes are listed
/// as above, an `add` then compiles to a few stores.
template <class Function> class Launch {
public:
  /// There may be any number of `buffers`. `elements` is the size of the largest, which tells
  /// whether the work is long.
  [[gnu::always_inline]] Launch(const Function &function, Device device, std::size_t buffers,
                                std::int64_t elements)
      : function(function), device(device), isLong(elements >= runtime::kLongWorkElements),
        count(buffers), pointers(buffers), types(buffers), layout(buffers * kLayoutWords) {}
  Launch(const Function &&, Device, std::size_t, std::int64_t) = delete;

  /// Adds an operand, or last of all the result.
  [[gnu::always_inline]] void add(void *data, DType dtype, std::span<const Axis> axes) {
    pointers.push(data);
    types.push(BufferType(dtype, axes));
    for (const Axis &axis : axes)
      layout.push(axis.extent);
    for (const Axis &axis : axes)
      layout.push(axis.stride);
  }
  [[gnu::always_inline]] void add(void *data, DType dtype, std::initializer_list<Axis> axes) {
    add(data, dtype, std::span(axes));
  }

  /// Throws what the function's type rule throws.
  void run() const { call(*kernel(/*mayCompile=*/true)); }

  void run(const OuterLoops &loops) const {
    const compiler::Executable &found = *kernel(/*mayCompile=*/true);
    runtime::prepareThread();
    const runtime::BlockingSection running(isLong);
    runInLoops(found, pointers.values(), layout.values().data(), loops);
  }

  /// Does nothing, and says so, unless an earlier launch has compiled the kernel.
  [[gnu::always_inline]] bool runIfCompiled() const {
    const compiler::Executable *found = kernel(/*mayCompile=*/false);
    if (found)
      call(*found);
    return found != nullptr;
  }

private:
  /// The most that one buffer takes of the layout.
  static constexpr std::size_t kLayoutWords = 2 * BufferType::kMaxRank;

  [[gnu::always_inline]] const compiler::Executable *kernel(bool mayCompile) const {
    const FunctionKey identity(function);
    const KernelKey key{device, identity.words, types.values()};
    const compiler::Executable *found = KernelTable::find(key);
    TNP_ASSERT(key.buffers.size() == count && describes(key.buffers, layout.values()),
               "a launch has all of its buffers, and they are what its kernel takes them to be");
    return found || !mayCompile ? found : &KernelTable::add(key, function);
  }

  [[gnu::always_inline]] void call(const compiler::Executable &found) const {
    runtime::prepareThread();
    const runtime::BlockingSection running(isLong);
    found.runKernel(pointers.values().data(), layout.values().data());
  }

  const Function &function;
  Device device;
  bool isLong;
  std::size_t count;
  BoundedList<void *, kInlineBuffers> pointers;
  BoundedList<BufferType, kInlineBuffers> types;
  /// As generated code reads it. For each buffer in turn: its extents, and then its strides.
  BoundedList<std::int64_t, kInlineBuffers * kLayoutWords> layout;
};

} // namespace tnp::eager
