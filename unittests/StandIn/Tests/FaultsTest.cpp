// Shows that the stand-in catches faults that a GPU may let pass.
#include "Tests/Fixture.h"

namespace standin {
namespace {

using testing::HasSubstr;

class Faults : public StandIn {
protected:
  /// Runs `body` on 64 unset words.
  void expectFault(const std::string &body, Status status, const std::string &text,
                   unsigned threads = 64, unsigned blocks = 1) {
    ASSERT_EQ(load(body), Success) << log;
    ASSERT_EQ(launch(allocate(256), threads, blocks), Success);
    EXPECT_EQ(cuStreamSynchronize(stream), status) << body;
    EXPECT_THAT(describe(status), HasSubstr(text)) << body;
    standInReset();
  }

  void expectRefusal(const std::string &body, const std::string &text) {
    EXPECT_EQ(load(body), InvalidPtx) << body;
    EXPECT_THAT(log, HasSubstr(text));
  }
};

TEST_F(Faults, MissingBarrier) {
  expectFault("st.shared.b32 [%slot], %t; xor.b64 %d0, %slot, 4; ld.shared.b32 %r0, [%d0];",
              LaunchFailed, "shared variable tile: this read follows a write by thread 1");
  expectFault(R"(st.shared.b32 [%slot], %t; bar.sync 0;
    ld.shared.b32 %r0, [tile]; st.shared.b32 [%slot], 9;)",
              LaunchFailed, "this write follows a read by several threads");
  expectFault("st.shared.b32 [tile], %t;", LaunchFailed, "this write follows a write");
}

TEST_F(Faults, RaceInGlobalMemory) {
  expectFault("mov.u32 %r0, %ctaid.x; st.global.b32 [%own], %r0; bar.sync 0;", LaunchFailed,
              "a write by another block", 64, 2);
  expectFault("st.global.b32 [%own], %t; ld.global.b8 %h0, [%base+5];", LaunchFailed,
              "this read follows a write by thread 1");
}

TEST_F(Faults, OutOfBounds) {
  expectFault("st.global.b32 [%own+4], 1;", IllegalAddress,
              "kernel k, PTX line 10, block (0, 0, 0), thread 63: access of 4 bytes at offset 256");
  expectFault("st.global.b32 [%own+-4], 1;", IllegalAddress, "at offset -4 is out of bounds");
  expectFault("st.shared.b32 [%slot+4], 1;", IllegalAddress, "out of bounds of shared variable");
  expectFault("st.shared.b32 [dynamic], 1;", IllegalAddress, "dynamic shared memory (0 bytes)");
  expectFault("st.b32 [%slot], 1;", IllegalAddress, "is not a device address");
}

TEST_F(Faults, UnsetMemory) {
  expectFault("ld.global.b32 %r0, [%own];", LaunchFailed, "read of unset memory");
  expectFault("st.global.b8 [%own], 1; ld.global.b16 %h0, [%own];", LaunchFailed, "unset");
  expectFault(R"(mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 0; @%p0 st.shared.b32 [%slot], 1;
    ld.shared.b32 %r0, [%slot];)",
              LaunchFailed, "block (1, 0, 0), thread 0: read of unset memory", 64, 2);
}

TEST_F(Faults, MisalignedAccess) {
  expectFault("st.global.v2.b32 [%own], {%t, %t};", MisalignedAddress, "thread 1: misaligned");
}

TEST_F(Faults, DivergentBarrier) {
  expectFault("setp.lt.u32 %p0, %t, 32; @%p0 ret; bar.sync 0;", LaunchFailed, "divergent barrier");
  expectFault("setp.eq.u32 %p0, %t, 3; @%p0 bra other; bar.sync 0; ret; other: bar.sync 0;",
              LaunchFailed, "divergent barrier");
}

TEST_F(Faults, ShuffleWithMissingLanes) {
  std::string shuffle = "shfl.sync.bfly.b32 %r0, %t, 1, 31, -1;";
  expectFault(shuffle, LaunchFailed, "member mask", 40);
  expectFault("setp.eq.u32 %p0, %t, 3; @%p0 ret;" + shuffle, LaunchFailed, "member mask");
}

TEST_F(Faults, WarpBarrierWithMissingLanes) {
  expectFault("setp.eq.u32 %p0, %t, 3; @%p0 ret; bar.warp.sync -1;", LaunchFailed, "member mask");
}

TEST_F(Faults, TooManyParameters) {
  const auto kernelOf = [](int bytes) {
    return concat(".entry wide(.param .align 8 .b8 words[", bytes, "]) { ret; }");
  };
  EXPECT_EQ(load("", kernelOf(4096)), Success) << log;
  EXPECT_EQ(load("", kernelOf(4104)), InvalidPtx);
  EXPECT_THAT(log, HasSubstr("more than 4096 bytes of parameters"));
}

TEST_F(Faults, RefusedAtLoad) {
  expectRefusal("frobnicate.b32 %r0, %r1;", "line 10: unknown opcode 'frobnicate.b32'");
  expectRefusal("add.sat.s32 %r0, %r1, 1;", "unknown opcode 'add.sat.s32'");
  expectRefusal("mul.f32 %r0, %r1, %r2;", "may contract");
  expectRefusal("call.uni __nv_expf;", "unresolved function '__nv_expf'");
  expectRefusal("mov.b32 %r16, 0;", "unknown name '%r16'");
  expectRefusal(".shared .b8 large[49000];", "shared memory");
  EXPECT_EQ(load("", ".entry wide(.param .b8 bytes[4097]) { ret; }"), InvalidPtx);
  EXPECT_EQ(load("", "", "sm_100"), NoBinaryForGpu);
  EXPECT_THAT(log, HasSubstr("sm_100"));
}

TEST_F(Faults, NegationsThatPtxasMiscompiles) {
  for (const char *code : {"abs.s16 %h0, %h1;", "abs.s32 %r0, %r1;", "abs.s64 %d0, %d1;"})
    expectRefusal(code, "most negative integer");
  for (const char *code :
       {"neg.s16 %h0, %h1;", "neg.s32 %r0, %r1;", "sub.s16 %h0, 0, %h1;", "sub.u32 %r0, %r1, %r2;"})
    expectRefusal(code, "may miscompile a negation");
}

TEST_F(Faults, LaunchLimits) {
  ASSERT_EQ(load(""), Success);
  EXPECT_EQ(launch(0, 1024, 1, 49152 - 256), Success);
  EXPECT_EQ(launch(0, 1, 1, 49152 - 255), InvalidValue);
  EXPECT_EQ(launch(0, 1025), InvalidValue);
  EXPECT_EQ(launch(0, 0), InvalidValue);
  EXPECT_EQ(launch(0, 1, 0), InvalidValue);
  Address pointer = 0;
  void *arguments[] = {&pointer};
  EXPECT_EQ(cuLaunchKernel(function, 1, 65536, 1, 1, 1, 1, 0, stream, arguments, nullptr),
            InvalidValue);
  EXPECT_EQ(cuLaunchKernel(function, 1, 1, 1, 64, 32, 1, 0, stream, arguments, nullptr),
            InvalidValue);
  EXPECT_EQ(cuMemAlloc_v2(&pointer, 0), InvalidValue);
  EXPECT_EQ(cuMemAlloc_v2(&pointer, (size_t(1) << 30) + 1), OutOfMemory);
}

TEST_F(Faults, HostAccess) {
  auto *pointer = std::bit_cast<volatile int *>(allocate(4));
  EXPECT_DEATH(*pointer = 1, "");
}

TEST_F(Faults, AForkedChildIsRefused) {
  Address address = 0;
  const auto isRefused = [&] {
    return cuInit(0) == NotInitialized && cuMemAlloc_v2(&address, 4) == NotInitialized;
  };
  EXPECT_EXIT(std::_Exit(isRefused() ? 3 : 0), testing::ExitedWithCode(3), "");
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), Success);
}

TEST_F(Faults, UseAfterFreeIsSticky) {
  Address freed = allocate(4);
  ASSERT_EQ(load("st.global.b32 [%own], 1;"), Success);
  ASSERT_EQ(cuMemFree_v2(freed), Success);
  EXPECT_EQ(cuMemFree_v2(freed), InvalidValue);
  ASSERT_EQ(launch(freed, 1), Success);
  EXPECT_EQ(cuStreamSynchronize(stream), IllegalAddress);
  EXPECT_THAT(describe(IllegalAddress), HasSubstr("freed"));
  EXPECT_EQ(cuMemAlloc_v2(&freed, 4), IllegalAddress);
}

TEST_F(Faults, MemoryOfAnotherDevice) {
  ASSERT_EQ(cuCtxPushCurrent_v2(contexts[1]), Success);
  Address foreign = allocate(4);
  ASSERT_EQ(cuCtxPopCurrent_v2(nullptr), Success);
  ASSERT_EQ(load("st.global.b32 [%own], 1;"), Success);
  ASSERT_EQ(launch(foreign, 1), Success);
  EXPECT_EQ(cuStreamSynchronize(stream), IllegalAddress);
  EXPECT_THAT(describe(IllegalAddress), HasSubstr("is on device 1"));
}

TEST_F(Faults, MissingContext) {
  ASSERT_EQ(load(""), Success);
  ASSERT_EQ(cuCtxPopCurrent_v2(nullptr), Success);
  Address address = 0;
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), InvalidContext);
  EXPECT_EQ(launch(0, 1), InvalidContext);
  ASSERT_EQ(cuCtxPushCurrent_v2(contexts[1]), Success);
  EXPECT_EQ(launch(0, 1), InvalidHandle);
}

} // namespace
} // namespace standin
