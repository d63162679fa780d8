// The contract between generated code and the runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tnp::abi {

enum class ErrorKind : std::uint8_t { Value, Index, Overflow, LinAlg };

/// The most extents that the message of one check can show.
inline constexpr std::size_t kMaxShownExtents = 8;

/// What a function leaves behind when one of its checks fails. It then returns at once.
struct Failure {
  /// Null while nothing has failed.
  const char *message = nullptr;
  /// An `ErrorKind`.
  std::int64_t error = 0;
  std::int64_t element = 0;
  /// Which instruction failed, as a position in its program's `locations()`.
  std::int64_t position = 0;
  /// The values for "{0}", "{1}" and so on in the message, and how many of them there are.
  std::int64_t shownCount = 0;
  std::array<std::int64_t, kMaxShownExtents> shown = {};
};

/// The one function that a compiled module offers. `buffers` holds the address of each input, and
/// then of each output that is not tied.
///
/// For a kernel, `layout` holds all the extents and then all the strides, in elements, of each
/// buffer whose type leaves anything open.
///
/// For a whole function, `layout` holds the value of each open symbol at that symbol's index, and
/// the last buffer is the arena. An output with a computed extent has no buffer: the function asks
/// for it, by `kAllocateResultName`. A standalone function cannot ask. It has a buffer for such an
/// output too, as large as the bounds of its extents, and in front of the arena an array of
/// `int64_t`, in which it leaves the computed extents of all outputs in turn.
using Entry = void (*)(void *const *buffers, const std::int64_t *layout, Failure *failure);
inline constexpr std::string_view kEntryName = "tnp_entry";

/// A constant `int64_t` beside the entry: the bytes of arena that a call needs.
inline constexpr std::string_view kArenaBytesName = "tnp_arena_bytes";

/// Beside the entry, if some sizes in the arena depend on open symbols: gives the bytes that a call
/// with that `layout` needs beyond those. It does not overflow, but stops at `kUnattainableBytes`.
using OpenArenaBytes = std::int64_t (*)(const std::int64_t *layout);
inline constexpr std::string_view kOpenArenaBytesName = "tnp_open_arena_bytes";

/// No machine has this much memory, so a call that asks for it fails cleanly.
inline constexpr std::int64_t kUnattainableBytes = std::int64_t{1} << 60;

/// `void *(int64_t slot, int64_t bytes, int64_t position)`: memory on the function's device, which
/// lasts until that slot is asked for again or the call ends. It gives null if there is none, and
/// the function is to return. `position` is the `Failure::position` of that.
inline constexpr std::string_view kAllocateName = "tnp_allocate";

/// `void *(int64_t output, const int64_t *extents, int64_t position)`: the same for the buffer of
/// an output, by its position among all outputs and its whole shape.
inline constexpr std::string_view kAllocateResultName = "tnp_allocate_result";

/// `void (Task, void *closure, int64_t count)`: runs tasks 0 to count - 1, in any order.
using Task = void (*)(void *closure, std::int64_t index);
inline constexpr std::string_view kParallelForName = "tnp_parallel_for";

/// `int64_t ()`: the most threads that a parallel loop of the calling thread would now take.
inline constexpr std::string_view kThreadCountName = "tnp_thread_count";

/// `void *()`: memory of the current thread. A matmul packs its operands at the start of
/// it. Packed strided loads follow, and then the values that pass between the stages of a sweep.
inline constexpr std::string_view kWorkspaceName = "tnp_workspace";
inline constexpr std::int64_t kPackedOffset = 896 << 10, kPackedBytes = 128 << 10;
inline constexpr std::int64_t kScratchOffset = kPackedOffset + kPackedBytes,
                              kScratchBytes = 1 << 20;
inline constexpr std::int64_t kWorkspaceBytes = kScratchOffset + kScratchBytes;

/// `void (const void *, void *, int64_t rows, int64_t length, int64_t dtype, int64_t positions)`:
/// sorts each row of the first buffer into the second.
inline constexpr std::string_view kSortName = "tnp_sort";

/// `int64_t (const core::CallSite *, void *const *buffers, const int64_t *extents)`: makes a
/// foreign call, on the buffers of its operands and then its results. `extents` has their shapes,
/// one after another, or is null if they are the site's own. It gives 1 if the call has failed, and
/// the function is to return.
inline constexpr std::string_view kCallName = "tnp_call";

/// Beside the entry of a module that makes foreign calls: a constant string that lists them, and an
/// array in which the loader puts the address of each one's `core::CallSite`.
inline constexpr std::string_view kCallTableName = "tnp_call_table",
                                  kCallSitesName = "tnp_call_sites";

/// `void (int64_t kernel)`: says that the time from now on is that kernel's, or with -1, nobody's.
inline constexpr std::string_view kLapName = "tnp_lap";

/// `int64_t ()`: lets the application interrupt a long loop. It gives 1 if the function is to end.
inline constexpr std::string_view kPollName = "tnp_poll";

/// Starts the names of the functions that are generated for `ordered.apply`. They touch no memory.
inline constexpr std::string_view kApplyPrefix = "tnp_apply_";

/// The library of the functions whose names start with `kMathPrefix`.
inline constexpr const char *kMathLibrary = "libsleef.so.3";
inline constexpr std::string_view kMathPrefix = "Sleef_";

/// A cache line, and the widest vector. The workspace and each value in an arena start on one.
inline constexpr std::int64_t kAlignment = 64;

} // namespace tnp::abi
