// Carries a failure from where it is found to the API function that reports it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace standin {

/// The values of `CUresult` that the stand-in returns.
enum Status : int { // NOLINT(performance-enum-size): the ABI fixes the size.
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidDevice = 101,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  InvalidPtx = 218,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  IllegalAddress = 700,
  MisalignedAddress = 716,
  LaunchFailed = 719,
  NotSupported = 801,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CaptureWrongThread = 908,
  GraphUpdateFailure = 910,
};

struct Error {
  Status status;
  std::string text;
};

/// Joins strings and integers.
template <class... Parts> std::string concat(const Parts &...parts) {
  std::string text;
  auto append = [&]<class Part>(const Part &part) {
    if constexpr (std::is_integral_v<Part>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Status status, const Parts &...parts) {
  throw Error{status, concat(parts...)};
}

inline std::string hex(uint64_t value) {
  std::string digits;
  for (; value || digits.empty(); value >>= 4)
    digits.insert(digits.begin(), "0123456789abcdef"[value & 15]);
  return digits;
}

} // namespace standin
