// The exceptions that tnp throws. The library works as before after any of them.
#pragma once

#include "tnp/detail/export.h"

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tnp {

namespace detail {
struct Access;
} // namespace detail

/// Where in the user's code an operation was written. Its strings last as long as the process.
struct TNP_API SourceLocation {
  /// Empty if the line is unknown.
  std::string_view file = {};
  /// Counts from 1.
  std::uint32_t line = 0;
  /// The names of the enclosing `function`s and `named_scope`s, as in "train/encoder".
  std::string_view scope = {};
  /// Whether the operation belongs to the backward pass of what that line computes.
  bool is_backward = false;

  /// Such as "at model.py:42 in train/encoder, in the backward pass". Empty if nothing is known.
  std::string text() const;
};

/// The base of every error that tnp throws.
class TNP_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;

  /// The operation that failed, if it was traced first and has run later. It is no part of `what`.
  const SourceLocation &location() const noexcept { return location_; }

private:
  friend struct detail::Access;

  SourceLocation location_;
};

/// An argument has the right type but a wrong shape, axis or value.
class TNP_API ValueError : public Error {
public:
  using Error::Error;
};

/// A C++ integer is too large for the dtype that it is to take.
class TNP_API OverflowError : public ValueError {
public:
  using ValueError::ValueError;
};

/// An axis is out of range.
class TNP_API AxisError : public ValueError {
public:
  using ValueError::ValueError;
};

/// A matrix is singular, is not positive definite, or has the wrong shape.
class TNP_API LinAlgError : public ValueError {
public:
  using ValueError::ValueError;
};

/// An argument has a dtype that the function does not take.
class TNP_API TypeError : public Error {
public:
  using Error::Error;
};

/// An index is out of range, or there are too many.
class TNP_API IndexError : public Error {
public:
  using Error::Error;
};

/// An operation has made a NaN under `debug::nans`.
class TNP_API FloatingPointError : public Error {
public:
  using Error::Error;
};

/// An array is too large to allocate.
class TNP_API MemoryError : public Error {
public:
  using Error::Error;
};

/// A file cannot be read or written.
class TNP_API OSError : public Error {
public:
  OSError(const std::string &message, int code) : Error(message), code_(code) {}

  /// An `errno`.
  int code() const noexcept { return code_; }

private:
  int code_;
};

/// A file is empty, or a stream has no array left.
class TNP_API EOFError : public ValueError {
public:
  using ValueError::ValueError;
};

/// There is no such device, or its driver has failed.
class TNP_API DeviceError : public Error {
public:
  using Error::Error;
};

/// A traced value was read, or was used after its trace had ended.
class TNP_API TracerError : public Error {
public:
  using Error::Error;
};

} // namespace tnp
