// The settings of the process, and devices.
#include "Bindings.h"

namespace tnp::python {

void bindSettings(const Binder &bind) {
  bind.function("get_num_threads", get_num_threads);
  bind.module.def("set_num_threads", set_num_threads, docOf("set_num_threads"), "count"_a);
  const auto setBehavior = [](Flag preferFloat32, std::string_view mode) {
    experimental_enable_numpy_behavior(
        {.prefer_float32 = preferFloat32, .dtype_conversion_mode = mode});
  };
  bind.module.def("experimental_enable_numpy_behavior", setBehavior,
                  docOf("experimental_enable_numpy_behavior"), "prefer_float32"_a = false,
                  "dtype_conversion_mode"_a = "legacy");

  nb::class_<Device>(bind.module, "Device", "Where arrays live.")
      .def(nb::init<std::string_view>(), "name"_a)
      .def_prop_ro("name", &Device::name, "Such as \"/device:CPU:0\".")
      .def_prop_ro("device_type", &Device::device_type, "Such as \"CPU\".")
      .def("__repr__", &Device::name)
      .def("__hash__", [](const Device &self) { return nb::hash(nb::cast(self.name())); })
      .def("__eq__", [](const Device &self, nb::handle other) {
        return nb::isinstance<Device>(other) && self == nb::cast<Device>(other);
      });
  const auto move = [](const Array &a, Placement device, nb::handle stream) {
    device.check();
    if (!stream.is_none())
      throw ValueError("to_device: the CPU takes no stream");
    return a;
  };
  bind.ndarray
      .def_prop_ro(
          "device", [](const Array &) { return Device(); }, "Where the array lives.")
      .def("to_device", move, "device"_a, nb::kw_only(), optional("stream"),
           "The array on `device`.");
}

} // namespace tnp::python
