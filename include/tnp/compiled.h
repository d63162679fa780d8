// A function for fixed shapes, which a control loop can call or a C program can link.
#pragma once

#include "tnp/detail/export.h"
#include "tnp/error.h"
#include "tnp/shape.h"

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
  Status() = default;

  /// Whether no check has failed. If one has, the outputs hold anything.
  bool ok() const noexcept { return message_ == nullptr; }
  /// What failed, or "" if it is `ok`. An index or a number that was at fault stands as "{}".
  const char *message() const noexcept { return ok() ? "" : message_; }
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

  const char *message_ = nullptr;
  std::int64_t error_ = 0, element_ = 0;
  SourceLocation location_;
  /// What a foreign function has thrown, if that is the failure.
  std::exception_ptr thrown_;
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

  /// How much scratch memory `run` needs.
  std::size_t scratch_bytes() const noexcept;
  /// What each input buffer holds.
  const std::vector<Spec> &input_specs() const noexcept;
  /// What each output buffer gets.
  const std::vector<Spec> &output_specs() const noexcept;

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
