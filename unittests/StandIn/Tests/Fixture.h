// Gives each test a context and a stream, and short ways to run PTX in them.
#pragma once

#include "Api.h"

#include <gmock/gmock.h>

#include <vector>

namespace standin {

class StandIn : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), Success);
    for (int device : {0, 1})
      ASSERT_EQ(cuDevicePrimaryCtxRetain(&contexts[device], device), Success);
    ASSERT_EQ(cuCtxPushCurrent_v2(contexts[0]), Success);
    ASSERT_EQ(cuStreamCreate(&stream, kNonBlocking), Success);
  }

  void TearDown() override {
    standInReset();
    while (cuCtxPopCurrent_v2(nullptr) == Success) {
    }
  }

  static Address allocate(size_t bytes) {
    Address address = 0;
    EXPECT_EQ(cuMemAlloc_v2(&address, bytes), Success);
    return address;
  }

  template <class T> Address upload(const std::vector<T> &values) {
    Address address = allocate(values.size() * sizeof(T));
    EXPECT_EQ(cuMemcpyHtoDAsync_v2(address, values.data(), values.size() * sizeof(T), stream),
              Success);
    return address;
  }

  template <class T = uint32_t> std::vector<T> download(Address address, size_t count) {
    std::vector<T> values(count);
    EXPECT_EQ(cuMemcpyDtoHAsync_v2(values.data(), address, count * sizeof(T), stream), Success);
    Status status = cuStreamSynchronize(stream);
    EXPECT_EQ(status, Success) << describe(status);
    return values;
  }

  static std::string describe(Status status) {
    const char *text = nullptr;
    EXPECT_EQ(cuGetErrorString(status, &text), Success);
    return text ? text : "";
  }

  /// Loads a kernel `k` of one pointer, and keeps the error log. Its body starts on line 10, with
  /// the pointer in `%base`, the thread in `%t`, the address of that thread's 32-bit word in
  /// `%own`, and the address of its word of the shared array `tile` in `%slot`.
  Status load(const std::string &body, const std::string &rest = "", const char *target = "sm_90") {
    std::string text = concat(".version 7.8\n.target ", target, R"(
      .address_size 64
      .extern .shared .align 16 .b8 dynamic[];
      .visible .entry k(.param .u64 .ptr .align 1 pointer) {
      .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<16>, %t; .reg .b64 %d<4>, %base, %own, %slot;
      .shared .align 4 .b8 tile[256];
      ld.param.b64 %base, [pointer]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %base;
      mov.b64 %slot, tile; mad.wide.u32 %slot, %t, 4, %slot;
      )",
                              body, "\nret; }\n", rest);
    int options[] = {kErrorLog, kErrorLogSize};
    void *values[] = {log, reinterpret_cast<void *>(512)};
    Status status = cuModuleLoadDataEx(&module, text.c_str(), 2, options, values);
    return status == Success ? cuModuleGetFunction(&function, module, "k") : status;
  }

  Status launch(Address pointer, unsigned threads, unsigned blocks = 1, unsigned sharedBytes = 0) {
    void *arguments[] = {&pointer};
    return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, sharedBytes, stream, arguments,
                          nullptr);
  }

  /// Runs one block, and returns what each thread left in `%r0`.
  std::vector<uint32_t> evaluate(const std::string &body, unsigned threads = 1,
                                 const std::string &rest = "") {
    EXPECT_EQ(load(body + "st.global.b32 [%own], %r0;", rest), Success) << log;
    Address results = allocate(4 * threads);
    EXPECT_EQ(launch(results, threads), Success);
    return download(results, threads);
  }

  Handle contexts[2] = {}, stream = 0, module = 0, function = 0;
  char log[512] = {};
};

} // namespace standin
