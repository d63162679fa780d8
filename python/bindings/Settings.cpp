// The settings of the process.
#include "Bindings.h"

namespace tnp::python {

void bindSettings(const Binder &bind) {
  bind.function("get_num_threads", get_num_threads);
  bind.module.def("set_num_threads", set_num_threads, docOf("set_num_threads"), "count"_a);
  bind.module.def("_set_lapack_path", detail::set_lapack_path);
  const auto setBehavior = [](Flag preferFloat32, const std::string &mode) {
    experimental_enable_numpy_behavior(
        {.prefer_float32 = preferFloat32, .dtype_conversion_mode = mode});
  };
  bind.module.def("experimental_enable_numpy_behavior", setBehavior,
                  docOf("experimental_enable_numpy_behavior"), "prefer_float32"_a = false,
                  "dtype_conversion_mode"_a = "legacy");
}

} // namespace tnp::python
