// Tests that the host can interrupt work which never polls.
#include "Runtime/Interrupts.h"
#include "tnp/settings.h"

#include <gmock/gmock.h>

#include <stdexcept>
#include <thread>

namespace tnp::test {
namespace {

TEST(Interrupts, WorkGivesItsResultOrItsError) {
  EXPECT_EQ(runtime::runInterruptibly([] { return 3; }), 3);
  EXPECT_THROW(runtime::runInterruptibly([] { throw std::range_error(""); }), std::range_error);
}

TEST(Interrupts, TheCallerLeavesAndTheWorkThenStops) {
  const auto stopped = std::make_shared<std::promise<void>>();
  const auto endless = [stopped] {
    try {
      for (;; std::this_thread::yield())
        runtime::stopIfAbandoned();
    } catch (...) {
      stopped->set_value();
    }
  };
  set_blocking_hooks({.poll = [] { throw std::range_error(""); }});
  EXPECT_THROW(runtime::runInterruptibly(endless), std::range_error);
  set_blocking_hooks({});
  stopped->get_future().wait();
}

} // namespace
} // namespace tnp::test
