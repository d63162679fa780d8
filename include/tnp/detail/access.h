// tnp's own way to what its public classes keep private.
#pragma once

#include <utility>

namespace tnp::detail {

struct Access {
  template <class T, class... Arguments> static T make(Arguments &&...arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }

  static const auto &header(const auto &array) { return array.header(); }
  /// Its place in `list_logical_devices()`.
  static int number(const auto &device) { return device.number_; }
  /// The items of `Blocks`; or `Axes` as they were given, and nothing when all are meant.
  static const auto &list(const auto &nested) { return nested.list_; }
  static const auto &array(const auto &blocks) { return blocks.array_; }
  static const auto &item(const auto &index) { return index.item_; }
  static const auto &cuts(const auto &sections) { return sections.cuts_; }
  static auto &location(auto &error) { return error.location_; }
  static auto constant(const auto &extent) { return extent.constant_; }
  static auto terms(const auto &extent) { return extent.terms_; }
  static const auto &view(const auto &variable) { return variable.view_; }
  static const auto &stream(const auto &generator) { return generator.stream_; }
};

} // namespace tnp::detail
