// The table of eager kernels. They come from the compiler, on first use.
#pragma once

#include "Core/Fingerprint.h"
#include "Eager/BufferType.h"
#include "Eager/FusedFunction.h"
#include "Jit/Compile.h"

#include <atomic>
#include <bit>
#include <cstring>
#include <typeinfo>

namespace tnp::eager {

/// Tells one function from every other: a word for its kind, and one for each number in its fields.
class FunctionKey {
public:
  /// Every field counts, and one of a type that `appendToKey` does not know fails to compile. So
  /// dispatch brings axes and extents into one form first, or each shape would get a kernel.
  explicit FunctionKey(const auto &primitive) { add(primitive); }
  explicit FunctionKey(const core::Primitive &primitive) {
    std::visit([this](const auto &each) { add(each); }, primitive);
  }
  explicit FunctionKey(const FusedFunction &function) {
    words.push_back(std::bit_cast<std::uintptr_t>(function.identity));
  }

  /// Takes one number from `core::appendToKey`.
  void append(const char *bytes, std::size_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, count);
    words.push_back(word);
  }

  /// A matrix product takes nine.
  detail::SmallVector<std::uint64_t, 10> words;

private:
  template <class Primitive> void add(const Primitive &primitive) {
    words.push_back(std::bit_cast<std::uintptr_t>(&typeid(Primitive)));
    core::appendToKey(*this, primitive.fields());
  }
};

/// All that a kernel is compiled from.
struct KernelKey {
  Device device;
  std::span<const std::uint64_t> function;
  /// The operands, and then the result.
  std::span<const BufferType> buffers;

  /// Its high bits depend on every word.
  std::uint64_t hash() const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    // Each launch waits for this, so the words are only rotated apart, and multiplied once.
    constexpr int kRotation = 13;
    std::uint64_t mixed = 0;
    for (const std::uint64_t word : function)
      mixed = std::rotl(mixed, kRotation) + word;
    for (const BufferType type : buffers)
      mixed = std::rotl(mixed, kRotation) + type.asWord();
    return mixed * kGoldenRatio;
  }

  friend bool operator==(const KernelKey &a, const KernelKey &b) {
    // The predicate keeps these loops: a call to memcmp costs more than a few words do.
    const auto same = [](auto x, auto y) { return x == y; };
    return a.device == b.device && std::ranges::equal(a.function, b.function, same) &&
           std::ranges::equal(a.buffers, b.buffers, same);
  }
};

/// A hash table that only grows, so that it needs no lock. Threads that miss the same kernel at
/// once each compile it.
class KernelTable {
public:
  /// Null if it has not been compiled yet.
  [[gnu::always_inline]] static const compiler::Executable *find(const KernelKey &key) {
    for (const Entry *entry = bucketOf(key).load(std::memory_order_acquire); entry;
         entry = entry->next)
      if (key == entry->key)
        return &entry->kernel;
    return nullptr;
  }

  /// Compiles the function that `key` was made from, and keeps the kernel.
  static const compiler::Executable &add(KernelKey key, const FusedFunction &function);
  static const compiler::Executable &add(KernelKey key, const core::Primitive &primitive);

private:
  struct Entry {
    compiler::Executable kernel;
    std::vector<std::uint64_t> function;
    std::vector<BufferType> buffers;
    KernelKey key{kernel.device, function, buffers};
    const Entry *next = nullptr;
  };

  static std::atomic<const Entry *> &bucketOf(const KernelKey &key) {
    return buckets[key.hash() >> (64 - kBucketBits)];
  }

  /// A process seldom uses more kernels than there are buckets.
  static constexpr int kBucketBits = 10;
  static inline constinit std::array<std::atomic<const Entry *>, 1 << kBucketBits> buckets{};
};

} // namespace tnp::eager
