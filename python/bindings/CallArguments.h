// The arguments of a Python call, which need no tuple until Python code is to see them.
#pragma once

#include <nanobind/nanobind.h>

#include <span>

namespace tnp::python {
namespace nb = nanobind;

/// It borrows them all.
struct CallArguments {
  /// `keywords` is a dict, or null.
  CallArguments(std::span<PyObject *const> positional, nb::handle keywords)
      : positional(positional), keywords(keywords) {}
  CallArguments(nb::handle tuple, nb::handle keywords)
      : CallArguments({PySequence_Fast_ITEMS(tuple.ptr()),
                       static_cast<std::size_t>(PyTuple_GET_SIZE(tuple.ptr()))},
                      keywords) {}

  nb::tuple args() const {
    nb::list items;
    for (const nb::handle item : positional)
      items.append(item);
    return nb::tuple(items);
  }
  nb::dict kwargs() const { return keywords ? nb::borrow<nb::dict>(keywords) : nb::dict(); }

  std::span<PyObject *const> positional;
  nb::handle keywords;
};

} // namespace tnp::python
