// Checks the order of deferred work, graphs, and cuBLAS in a stream.
#include "Tests/Fixture.h"

namespace standin {
namespace {

using testing::ElementsAre;

class Streams : public StandIn {
protected:
  template <class Body> Handle capture(Body body) {
    Handle graph = 0;
    EXPECT_EQ(cuStreamBeginCapture_v2(stream, kCaptureThreadLocal), Success);
    body();
    EXPECT_EQ(cuStreamEndCapture(stream, &graph), Success);
    return graph;
  }
};

constexpr const char *kIncrement =
    "ld.global.b32 %r0, [%own]; add.s32 %r0, %r0, 1; st.global.b32 [%own], %r0;";

TEST_F(Streams, WorkWaitsForASynchronization) {
  uint32_t source = 4, result = 0;
  Address word = allocate(4);
  long before = standInCount("kernels run");
  ASSERT_EQ(load(kIncrement), Success);
  ASSERT_EQ(cuMemcpyHtoDAsync_v2(word, &source, 4, stream), Success);
  source = 0;
  ASSERT_EQ(launch(word, 1), Success);
  ASSERT_EQ(cuMemcpyDtoHAsync_v2(&result, word, 4, stream), Success);
  EXPECT_EQ(result, 0U);
  EXPECT_EQ(standInCount("kernels run"), before);
  ASSERT_EQ(cuMemFree_v2(word), Success);
  EXPECT_EQ(result, 5U);
  EXPECT_EQ(standInCount("kernels run"), before + 1);
}

TEST_F(Streams, OnlyAnEventOrdersTwoDevices) {
  Address here = upload<uint32_t>({0});
  Handle event = 0;
  ASSERT_EQ(cuStreamSynchronize(stream), Success);
  ASSERT_EQ(cuMemsetD8Async(here, 1, 4, stream), Success);
  ASSERT_EQ(cuEventCreate(&event, 0), Success);
  ASSERT_EQ(cuEventRecord(event, stream), Success);
  ASSERT_EQ(cuMemsetD8Async(here, 2, 4, stream), Success);

  ASSERT_EQ(cuCtxPushCurrent_v2(contexts[1]), Success);
  stream = kLegacyStream;
  Address there = allocate(4);
  ASSERT_EQ(cuMemcpyPeerAsync(there, contexts[1], here, contexts[0], 4, stream), Success);
  EXPECT_THAT(download(there, 1), ElementsAre(0));
  ASSERT_EQ(cuStreamWaitEvent(stream, event, 0), Success);
  ASSERT_EQ(cuEventDestroy_v2(event), Success);
  ASSERT_EQ(cuMemcpyPeerAsync(there, contexts[1], here, contexts[0], 4, stream), Success);
  EXPECT_THAT(download(there, 1), ElementsAre(0x01010101));
}

TEST_F(Streams, TheLegacyStreamOrdersOnlyBlockingStreams) {
  Address word = upload<uint32_t>({0});
  ASSERT_EQ(cuStreamSynchronize(stream), Success);
  ASSERT_EQ(cuMemsetD8Async(word, 1, 1, 0), Success);
  EXPECT_THAT(download(word, 1), ElementsAre(0));
  stream = kPerThreadStream;
  EXPECT_THAT(download(word, 1), ElementsAre(1));
}

TEST_F(Streams, LaunchedGraphsSurviveUpdatesAndDestruction) {
  Address words = upload<uint32_t>({0, 0});
  ASSERT_EQ(load(kIncrement), Success);
  Handle first = capture([&] { launch(words, 1); });
  Handle second = capture([&] { launch(words + 4, 1); });
  Handle executable = 0;
  UpdateResult result{};
  ASSERT_EQ(cuGraphInstantiateWithFlags(&executable, first, 0), Success);
  ASSERT_EQ(cuGraphDestroy(first), Success);
  ASSERT_EQ(cuGraphLaunch(executable, stream), Success);
  ASSERT_EQ(cuGraphLaunch(executable, stream), Success);
  EXPECT_EQ(cuGraphExecUpdate_v2(executable, capture([] {}), &result), GraphUpdateFailure);
  EXPECT_EQ(result.result, kTopologyChanged);
  ASSERT_EQ(cuGraphExecUpdate_v2(executable, second, &result), Success);
  ASSERT_EQ(cuGraphLaunch(executable, stream), Success);
  ASSERT_EQ(cuGraphExecDestroy(executable), Success);
  EXPECT_EQ(cuGraphLaunch(executable, stream), InvalidHandle);
  EXPECT_THAT(download(words, 2), ElementsAre(2, 1));
}

TEST_F(Streams, IllegalCallsInvalidateACapture) {
  Address address = 0;
  Handle graph = 0;
  ASSERT_EQ(cuStreamBeginCapture_v2(stream, kCaptureThreadLocal), Success);
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), CaptureUnsupported);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), CaptureInvalidated);
  ASSERT_EQ(cuStreamBeginCapture_v2(stream, kCaptureRelaxed), Success);
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), Success);
  EXPECT_EQ(cuStreamSynchronize(stream), CaptureUnsupported);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), CaptureInvalidated);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), IllegalState);
}

TEST_F(Streams, BlasMultipliesInStreamOrder) {
  Handle blas = 0, executable = 0;
  ASSERT_EQ(cublasCreate_v2(&blas), 0);
  ASSERT_EQ(cublasSetStream_v2(blas, stream), 0);
  EXPECT_EQ(cublasSetMathMode(blas, 3), kBlasNotSupported);
  Address a = upload<float>({1, 2, 3, 4, 5, 6}), b = upload<float>({1, 0, 1, 0, 2, 0});
  Address c = allocate(16);
  // The transpose of a 3 x 2 matrix, times each of two columns.
  auto multiply = [&](int leading, float beta, int compute = kCompute32) {
    float alpha = 1;
    return cublasGemmStridedBatchedEx(blas, 1, 0, 2, 1, 3, &alpha, a, kReal32, leading, 0, b,
                                      kReal32, 3, 3, &beta, c, kReal32, 2, 2, 2, compute, -1);
  };
  constexpr int kComputeTf32 = 77;
  EXPECT_EQ(multiply(3, 0, kComputeTf32), kBlasNotSupported);
  EXPECT_EQ(multiply(2, 0), kBlasInvalidValue);
  EXPECT_THAT(cublasGetStatusString(kBlasInvalidValue), testing::HasSubstr("leading dimension"));
  ASSERT_EQ(multiply(3, 0), 0);
  Handle graph = capture([&] { multiply(3, 1); });
  EXPECT_THAT(download<float>(c, 4), ElementsAre(4, 10, 4, 10));
  ASSERT_EQ(cuGraphInstantiateWithFlags(&executable, graph, 0), Success);
  ASSERT_EQ(cuGraphLaunch(executable, stream), Success);
  EXPECT_THAT(download<float>(c, 4), ElementsAre(8, 20, 8, 20));
  ASSERT_EQ(multiply(4, 0), 0);
  EXPECT_EQ(cuStreamSynchronize(stream), IllegalAddress);
}

} // namespace
} // namespace standin
