// One link of the path from a function to something that it reads.
#pragma once

#include "../Casters.h"

namespace tnp::python {

/// An object that is kept alive only if it allows no weak reference.
class Reference {
public:
  Reference() = default;
  explicit Reference(nb::handle object);

  /// Null once the object has died.
  nb::object get() const;
  bool is(nb::handle object) const { return object.is(address) && isAlive(); }
  bool isAlive() const { return !isWeak || get(); }

private:
  nb::object holder;
  nb::handle address;
  bool isWeak = false;
};

/// How to get one value from another, its owner. No property or other hook of the user's runs.
struct Access {
  enum class Kind : std::uint8_t {
    /// `root`, which has no owner and is called `key`.
    Root,
    /// The interchangeable objects of the present call, as a list. They have no owner.
    Arguments,
    /// The slot `key`, or that attribute of a library's object.
    Attribute,
    /// The result of the method `key` of a library's object.
    Method,
    /// The `__dict__`.
    Namespace,
    Type,
    /// Of a class.
    /// @{
    Base,
    ClassAttribute,
    /// @}
    /// Of a dict.
    /// @{
    Item,
    Keys,
    Values,
    /// @}
    /// Of a list or a tuple. If there is a `key`, the item is called so.
    Index,
    /// The items of any collection, as a tuple.
    Items,
    Length,
    /// Of a function. A cell is called `key`.
    /// @{
    Code,
    Globals,
    Cell,
    Defaults,
    KeywordDefaults,
    /// @}
    /// Of a cell.
    Contents,
    /// Of a weak reference or proxy.
    Referent,
  };

  /// Null if `owner` has no such value.
  nb::object from(nb::handle owner) const;

  Kind kind;
  nb::object key = {};
  Py_ssize_t index = 0;
  Reference root = {};
};

/// A string that lives as long as the interpreter.
nb::handle interned(const char *text);

} // namespace tnp::python
