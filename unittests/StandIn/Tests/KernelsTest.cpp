// Runs correct kernels whose threads branch, call and cooperate.
#include "Machine/Half.h"
#include "Tests/Fixture.h"

namespace standin {
namespace {

using testing::Each;
using testing::ElementsAre;
using Kernels = StandIn;

TEST_F(Kernels, LanesLoopAsOftenAsEachNeeds) {
  EXPECT_THAT(evaluate(R"(mov.b32 %r0, 0; mov.b32 %r1, %t;
    again: add.s32 %r0, %r0, %r1; add.s32 %r1, %r1, -1; setp.gt.s32 %p0, %r1, 0; @%p0 bra again;)",
                       5),
              ElementsAre(0, 1, 3, 6, 10));
}

TEST_F(Kernels, IndexedBranchesSplitAWarp) {
  EXPECT_THAT(evaluate(R"(table: .branchtargets b, a, b; brx.idx %t, table;
    a: mov.b32 %r0, 7; bra.uni done;
    b: mov.b32 %r0, 9;
    done:)",
                       3),
              ElementsAre(9, 7, 9));
}

TEST_F(Kernels, CallsUseTablesAndLocalMemory) {
  EXPECT_THAT(evaluate(R"(mov.b32 %r0, 1; setp.ne.u32 %p0, %t, 1;
    { .param .b32 in; .param .b32 out; st.param.b32 [in], %t;
      @%p0 call (out), prime, (in); @%p0 ld.param.b32 %r0, [out]; })",
                       4, R"(.const .align 4 .u32 primes[4] = {2, 3, 5, 7};
    .func (.param .b32 result) prime(.param .b32 index) {
      .local .align 4 .b8 depot[4]; .reg .b32 %r<2>; .reg .b64 %d<2>;
      ld.param.b32 %r0, [index]; mov.b64 %d0, primes; mad.wide.u32 %d0, %r0, 4, %d0;
      ld.const.b32 %r1, [%d0]; cvta.local.u64 %d1, depot; st.b32 [%d1], %r1;
      ld.local.b32 %r0, [depot]; st.param.b32 [result], %r0; ret; })"),
              ElementsAre(2, 1, 5, 7));
}

TEST_F(Kernels, ABarrierOrdersSharedMemory) {
  std::vector<uint32_t> results = evaluate(R"(st.shared.b32 [%slot], %t; bar.sync 0;
    xor.b64 %d0, %slot, 252; cvta.shared.u64 %d0, %d0; ld.b32 %r0, [%d0];)",
                                           64);
  for (uint32_t thread = 0; thread < 64; ++thread)
    EXPECT_EQ(results[thread], 63 - thread);
}

TEST_F(Kernels, AShuffleWaitsForLanesInLaterCode) {
  EXPECT_THAT(evaluate(R"(mov.b32 %r0, %t; setp.lt.u32 %p0, %t, 5; @%p0 bra detour;
    join: mov.b32 %r2, 16;
    step: shfl.sync.bfly.b32 %r1, %r0, %r2, 31, -1; add.s32 %r0, %r0, %r1;
    shr.u32 %r2, %r2, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra step; bra.uni done;
    detour: add.s32 %r0, %r0, 100; bra.uni join;
    done:)",
                       32),
              Each(996));
}

TEST_F(Kernels, ShufflesStayInTheirSegments) {
  EXPECT_THAT(evaluate("shfl.sync.down.b32 %r0, %t, 1, 0x1e1f, 15;", 4), ElementsAre(1, 1, 3, 3));
  EXPECT_THAT(evaluate("shfl.sync.up.b32 %r0|%p0, %t, 1, 0, 15;", 4), ElementsAre(0, 0, 1, 2));
  EXPECT_THAT(evaluate("shfl.sync.idx.b32 %r0, %t, 1, 0x1e1f, 15;", 4), ElementsAre(1, 1, 3, 3));
  EXPECT_THAT(evaluate("setp.gt.u32 %p0, %t, 1; vote.sync.ballot.b32 %r0, %p0, 15;", 4), Each(12));
}

TEST_F(Kernels, AtomicsAndEqualWritesDoNotRace) {
  Address words = upload<uint32_t>({0, 0, 0});
  ASSERT_EQ(load(R"(red.global.add.u32 [%base], 2; atom.max.s32 %r0, [%base+4], %t;
    st.global.b32 [%base+8], 5; st.shared.b32 [dynamic+4], 1;)"),
            Success);
  ASSERT_EQ(launch(words, 40, 3, 8), Success);
  EXPECT_THAT(download(words, 3), ElementsAre(240, 39, 5));
}

TEST_F(Kernels, NeighbouringBytesDoNotRace) {
  Address bytes = allocate(8);
  ASSERT_EQ(load("cvt.u64.u32 %d0, %t; add.s64 %d0, %d0, %base; st.global.b8 [%d0], %t;"), Success);
  ASSERT_EQ(launch(bytes, 8), Success);
  EXPECT_THAT(download(bytes, 2), ElementsAre(0x03020100, 0x07060504));
}

TEST_F(Kernels, MatrixFragmentsFollowTheManual) {
  auto a = [](int row, int k) { return (3 * row + k * k) % 11 - 5; };
  auto b = [](int k, int column) { return (5 * k + column * column) % 7 - 3; };
  // Each lane has 16 halves: its part of A, its part of B, and padding.
  std::vector<uint16_t> fragments(32 * 16);
  for (int lane = 0; lane < 32; ++lane) {
    int group = lane / 4, pair = lane % 4 * 2;
    for (int i = 0; i < 8; ++i)
      fragments[16 * lane + i] = Float16::narrow(a(group + (i & 2) * 4, pair + i % 2 + i / 4 * 8));
    for (int i = 0; i < 4; ++i)
      fragments[16 * lane + 8 + i] = Float16::narrow(b(pair + i % 2 + i / 2 * 8, group));
  }
  std::string body = R"(mad.wide.u32 %d0, %t, 32, %base; mov.b32 %r6, 0f3F800000;
    ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%d0]; ld.global.v2.b32 {%r4, %r5}, [%d0+16];
    mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
      {%r0, %r1, %r2, %r3}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {%r6, %r6, %r6, %r6};
    st.global.v4.b32 [%d0], {%r0, %r1, %r2, %r3};)";
  EXPECT_EQ(load(body, "", "sm_75"), InvalidPtx);
  ASSERT_EQ(load(body), Success) << log;
  Address memory = upload(fragments);
  ASSERT_EQ(launch(memory, 32), Success);
  std::vector<float> results = download<float>(memory, 32 * 8);
  for (int lane = 0; lane < 32; ++lane)
    for (int i = 0; i < 4; ++i) {
      int sum = 1;
      for (int k = 0; k < 16; ++k)
        sum += a(lane / 4 + i / 2 * 8, k) * b(k, lane % 4 * 2 + i % 2);
      EXPECT_EQ(results[8 * lane + i], sum);
    }
}

} // namespace
} // namespace standin
