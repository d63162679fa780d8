// What a piece of Python code can read and write, besides its local variables.
#pragma once

#include "Origin.h"

#include <memory>

namespace tnp::python {

/// What code does with the value of a name. It keeps a guard from comparing more than was read: of
/// `config["rate"]` one item, of `len(data)` the length, and of `log.append(x)` nothing.
struct Use {
  using Flags = std::uint16_t;
  /// Which object it is, or which number. Of an array, the shape and the dtype.
  static constexpr Flags kValue = 1 << 0;
  static constexpr Flags kLength = 1 << 1;
  /// Every item or element.
  static constexpr Flags kContents = 1 << 2;
  /// Attributes whose names are computed.
  static constexpr Flags kAttributes = 1 << 3;
  /// The code goes on if the name is missing, so that counts as a value.
  static constexpr Flags kOptional = 1 << 4;
  /// It is the target of `+= 1` or the like. No result depends on a number that is only counted up.
  static constexpr Flags kCounted = 1 << 5;
  /// The name is assigned or deleted.
  static constexpr Flags kAssigned = 1 << 6;
  /// Items are added, removed or replaced.
  static constexpr Flags kMutated = 1 << 7;
  /// Python may call it unasked, as it does `__add__`. It was not read if it did not run.
  static constexpr Flags kImplicit = 1 << 8;
  /// What must be assumed of a value that goes into a call or a local variable.
  static constexpr Flags kWhole = kValue | kLength | kContents;

  /// Gives whether `other` had anything new.
  bool merge(const Use &other);

  Flags flags = 0;
  /// The items with constant keys.
  std::vector<std::pair<nb::object, Use>> items = {};
};

/// Names are interned, so that their addresses tell them apart.
using UsesByName = std::vector<std::pair<nb::object, Use>>;

/// The summary of one code object. It errs on the side of more.
struct Reads {
  using Traits = std::uint8_t;
  /// It reads attributes by computed names, of objects that have no name here.
  static constexpr Traits kReadsAnyAttribute = 1 << 0;
  /// It takes dataclasses apart.
  static constexpr Traits kReadsFields = 1 << 1;
  static constexpr Traits kAssignsAnyName = 1 << 2;
  static constexpr Traits kMutatesContainers = 1 << 3;
  static constexpr Traits kComparesIdentities = 1 << 4;
  /// It has code run on another thread, where nobody sees which.
  static constexpr Traits kUsesThreads = 1 << 5;
  /// It is the import system's entry point.
  static constexpr Traits kImports = 1 << 6;

  Origin origin = Origin::User;
  /// Of a library's code nothing else is known.
  Traits traits = 0;
  /// The use of the dict of globals.
  Use globals = {};
  UsesByName cells = {}, attributes = {};
  /// The full names of the modules that it imports.
  std::vector<std::string> modules = {};
  /// The code of the functions that it defines, which it keeps alive.
  std::vector<nb::handle> nested = {};
};

/// The summary of `code`, which lives as long as that does. `globals` gives its module's.
const Reads &readsOf(nb::handle code, nb::handle globals);
/// Makes `code` count as a library's. It is converted code, whose original is noted in its place.
void hideCode(nb::handle code);
/// Null unless `readsOf` has seen `code`.
const Reads *knownReadsOf(nb::handle code);

/// Whether a container's method of this name changes it, and gives nothing of it back.
bool onlyMutates(std::string_view method);

} // namespace tnp::python
