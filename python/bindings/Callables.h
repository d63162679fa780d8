// Python's callables as `std::function`s, and back. nanobind's own caster takes None for an empty
// function. With this one, Python itself says what is not callable.
#pragma once

#include "Bindings.h"

#include <functional>
#include <memory>

template <class Result, class... Ps>
struct nanobind::detail::type_caster<std::function<Result(Ps...)>> {
  NB_TYPE_CASTER(std::function<Result(Ps...)>, const_name("collections.abc.Callable[..., ") +
                                                   make_caster<Result>::Name + const_name("]"))

  bool from_python(handle source, std::uint32_t, cleanup_list *) noexcept {
    // A trace may keep a rule, and let go of it on any thread.
    const std::shared_ptr<PyObject> callable(source.inc_ref().ptr(), [](PyObject *held) {
      if (is_alive()) {
        const gil_scoped_acquire gil;
        Py_DECREF(held);
      }
    });
    value = [callable](Ps... arguments) {
      return cast<Result>(handle(callable.get())(std::forward<Ps>(arguments)...));
    };
    return true;
  }

  static handle from_cpp(const Value &function, rv_policy, cleanup_list *) noexcept {
    return cpp_function(function).release();
  }
};
