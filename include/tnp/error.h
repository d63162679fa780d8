// The exceptions that tnp throws. The library works as before after any of them.
#pragma once

#include "tnp/detail/export.h"

#include <stdexcept>

namespace tnp {

/// The base of every error that tnp throws.
class TNP_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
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
