// Tests placement, on each device that this machine has.
#include "TestUtil.h"

#include <tnp/dlpack.h>

namespace tnp::test {
namespace {

TEST(Devices, TheCpuIsFirstAndHasManyNames) {
  EXPECT_EQ(list_logical_devices().front(), Device());
  EXPECT_EQ(list_physical_devices("CPU"), std::vector<Device>(1));
  for (const char *name :
       {"CPU", "cpu:0", "/device:CPU:0", "/job:localhost/replica:0/task:0/device:CPU:0"})
    EXPECT_EQ(Device(name).name(), "/device:CPU:0");
}

TEST(Devices, AMissingOneListsThosePresent) {
  const std::string beyond = "GPU:" + std::to_string(list_logical_devices("GPU").size());
  EXPECT_THAT([&] { const DeviceScope scope(beyond); }, ThrowsWith<DeviceError>("/device:CPU:0"));
  EXPECT_THAT([] { dlpack_stream(Device()); }, ThrowsWith<DeviceError>("no stream"));
}

TEST(Devices, ArraysGoFromAnyToAny) {
  const std::optional<Device> outer = DeviceScope::current();
  for (const Device from : list_logical_devices())
    for (const Device to : list_logical_devices()) {
      const DeviceScope source(from);
      const Array x = arange(6).reshape({2, 3}).T();
      const DeviceScope target(to);
      for (const Array &moved : {copy(x), x + 0, function([](const Array &a) { return a; })(x)}) {
        EXPECT_EQ(moved.device(), to);
        EXPECT_THAT(moved.to_vector<int>(), testing::ElementsAre(0, 3, 1, 4, 2, 5));
      }
      EXPECT_EQ(copy(x).memory().data == x.memory().data, from == to);
      EXPECT_EQ(from_dlpack(to_dlpack(x)).device(), from);
      EXPECT_EQ(x(0, 1).on_host().span<std::int64_t>()[0], 3);
    }
  EXPECT_EQ(DeviceScope::current(), outer);
}

TEST(Devices, AnyMachineShowsPtx) {
  EXPECT_THAT(function([](const Array &x) { return x * x; }).ir("ptx", ones(9, float32)),
              testing::HasSubstr("mul.rn.f32"));
}

} // namespace
} // namespace tnp::test
