// Tests the exchange of memory through DLPack.
#include "TestUtil.h"

#include <dlpack/dlpack.h>
#include <tnp/dlpack.h>

namespace tnp::test {
namespace {

TEST(DLPack, EachKindGoesThereAndBackWithoutACopy) {
  for (const DType dtype : {bool_, uint8, int16, float16, bfloat16, float64, complex64}) {
    const Array x = arange(6).reshape({2, 3}).astype(dtype), back = from_dlpack(to_dlpack(x));
    EXPECT_EQ(back.spec(), x.spec());
    EXPECT_EQ(back.memory().data, x.memory().data);
  }
  const Array turned = arange(6).reshape({2, 3}).T();
  EXPECT_THAT(from_dlpack(to_dlpack(turned)), Is(turned));
}

class HostTensor : public testing::Test {
protected:
  std::array<float, 5> values{1, 2, 3, 4, 5};
  std::int64_t extent = 2, stride = 3;
  int deletions = 0;
  DLManagedTensor tensor{
      {values.data(), {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &extent, &stride, sizeof(float)},
      &deletions,
      [](DLManagedTensor *self) { ++*static_cast<int *>(self->manager_ctx); }};
};

TEST_F(HostTensor, KeepsItsStridesAndIsDeletedWithTheArray) {
  Array x = from_dlpack(&tensor);
  EXPECT_EQ(x.to_vector<float>(), std::vector<float>({2, 5}));
  EXPECT_EQ(deletions, 0);
  x = Array();
  EXPECT_EQ(deletions, 1);
}

TEST_F(HostTensor, IsDeletedIfRefused) {
  tensor.dl_tensor.dtype.bits = 24;
  EXPECT_THAT([&] { from_dlpack(&tensor); }, ThrowsWith<TypeError>("24 bits"));
  tensor.dl_tensor.device.device_type = kDLOpenCL;
  EXPECT_THAT([&] { from_dlpack(&tensor); }, ThrowsWith<DeviceError>("on the CPU"));
  EXPECT_EQ(deletions, 2);
}

} // namespace
} // namespace tnp::test
