// A function for given specs, which a control loop can call or a C program can link.
#pragma once

#include "tnp/detail/export.h"
#include "tnp/error.h"
#include "tnp/shape.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace tnp {

namespace detail {
struct CompiledState;
} // namespace detail

/// How a `Compiled::run` has ended. It is valid while the `Compiled` lives.
class TNP_API Status {
public:
  /// One that is `ok`.
  Status() {} // NOLINT(modernize-use-equals-default): that would have `Status{}` clear `text_`

  /// Whether no check has failed. If one has, the outputs hold anything.
  bool ok() const noexcept { return message_ == nullptr; }
  /// What failed, or "" if it is `ok`. An index or a number that was at fault stands as "{}". A
  /// message that shows run-time extents is part of this object, and is valid while it lives.
  const char *message() const noexcept { return ok() ? "" : has_text_ ? text_.data() : message_; }
  /// The operation that failed.
  const SourceLocation &location() const noexcept { return location_; }
  /// Throws what a call of the function would have, unless it is `ok`.
  void throw_if_failed() const;

private:
  friend class Compiled;

  Status(const char *message, std::int64_t error, std::int64_t element,
         const SourceLocation &location = {}, std::exception_ptr thrown = nullptr)
      : message_(message), error_(error), element_(element), location_(location),
        thrown_(std::move(thrown)) {}

  /// The same status, with the `values` in the places of "{0}", "{1}" and so on.
  Status showing(std::span<const std::int64_t> values) && noexcept;

  const char *message_ = nullptr;
  std::int64_t error_ = 0, element_ = 0;
  SourceLocation location_;
  /// What a foreign function has thrown, if that is the failure.
  std::exception_ptr thrown_;
  /// Whether `text_` holds the message. There is no other place for it, since `run` cannot
  /// allocate.
  bool has_text_ = false;
  std::array<char, 512> text_;
};

/// What `Function::compile` gives. It never traces again, and any thread may use it.
class TNP_API Compiled {
public:
  /// Computes on the calling thread, with no allocation and no lock. There is a row-major buffer
  /// for each array of the arguments and of the result, in the order of `tree::leaves`. No output
  /// may overlap another buffer. `scratch` has `scratch_bytes()`, aligned as by `new`, and serves
  /// one call at a time.
  [[nodiscard]] Status run(std::span<const void *const> inputs, std::span<void *const> outputs,
                           void *scratch) const noexcept;
  /// The same, for lists in braces.
  [[nodiscard]] Status run(std::initializer_list<const void *> inputs,
                           std::initializer_list<void *> outputs, void *scratch) const noexcept {
    return run(std::span(inputs), std::span(outputs), scratch);
  }

  /// The same for a function with extents that are not fixed. `extents` has one for each open axis
  /// of `input_specs()` in turn, where those of one name count once. Each buffer is row-major for
  /// the shape that it has in this call, and an output must have room for `output_specs(extents)`.
  /// `output_extents`, unless it is empty, gets one for each open axis of `output_specs()`.
  [[nodiscard]] Status run(std::span<const void *const> inputs, std::span<void *const> outputs,
                           void *scratch, std::span<const std::int64_t> extents,
                           std::span<std::int64_t> output_extents = {}) const noexcept;
  /// The same, for lists in braces.
  [[nodiscard]] Status run(std::initializer_list<const void *> inputs,
                           std::initializer_list<void *> outputs, void *scratch,
                           std::initializer_list<std::int64_t> extents,
                           std::span<std::int64_t> output_extents = {}) const noexcept {
    return run(std::span(inputs), std::span(outputs), scratch, std::span(extents), output_extents);
  }

  /// How much scratch memory any `run` needs. If that depends on an open axis without a bound, it
  /// is more than can be allocated.
  std::size_t scratch_bytes() const noexcept;
  /// How much a `run` with these `extents` needs. Throws a ValueError if they are out of range, and
  /// a MemoryError if no machine has that much.
  std::size_t scratch_bytes(const Shape &extents) const;
  /// What each input buffer holds. An open axis is an `OpenAxis`, or `any`.
  const std::vector<Spec> &input_specs() const noexcept;
  /// What each output buffer gets. An extent that is not fixed is an `OpenAxis` too, with a bound
  /// if it has one.
  const std::vector<Spec> &output_specs() const noexcept;
  /// The same in a `run` with these `extents`. One that depends on the elements of an array is the
  /// largest that it can be. Throws a ValueError if the `extents` are out of range.
  std::vector<Spec> output_specs(const Shape &extents) const;

private:
  friend struct detail::Access;

  explicit Compiled(std::shared_ptr<const detail::CompiledState> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const detail::CompiledState> state_;
};

/// The keywords of `Function::export_to`.
struct ExportOptions {
  /// That of the C function. By default it is the function's, with `_` for what C does not allow.
  std::string name = {};
  /// "x86_64-linux-gnu", which is the default, or "aarch64-linux-gnu".
  std::string triple = {};
  /// "x86-64", "x86-64-v3" or "x86-64-v4", by default this machine's; or for AArch64 one of
  /// Clang's names, by default "generic".
  std::string cpu = {};
};

} // namespace tnp
