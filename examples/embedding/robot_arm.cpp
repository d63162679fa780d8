// Steers the hand of a planar arm around a circle, in a 1 kHz loop that allocates nothing.
#include <tnp/eigen.h>
#include <tnp/tnp.h>

#include <Eigen/Dense>

#include <chrono>
#include <iostream>
#include <thread>

using namespace std::chrono_literals;
using tnp::Array;

int main() {
  const Array links = tnp::from_eigen(Eigen::Vector3d(0.5, 0.4, 0.3));
  const auto hand = [&](const Array &joints) {
    const Array headings = tnp::cumsum(joints);
    return tnp::stack({tnp::dot(links, tnp::cos(headings)), tnp::dot(links, tnp::sin(headings))});
  };
  const auto both = [&](const Array &joints) {
    return std::pair(hand(joints), tnp::jacfwd(hand)(joints));
  };
  const tnp::Compiled kinematics = tnp::function(both).compile(tnp::Spec{{3}, tnp::float64});
  std::vector<std::byte> scratch(kinematics.scratch_bytes());

  Eigen::Vector3d joints(0.3, 0.6, 0.9);
  Eigen::Vector2d position, miss;
  Eigen::Matrix<double, 2, 3, Eigen::RowMajor> jacobian;
  auto deadline = std::chrono::steady_clock::now();
  for (int tick = 0; tick < 500; ++tick) {
    if (!kinematics.run({joints.data()}, {position.data(), jacobian.data()}, scratch.data()).ok())
      return 1;
    const double phase = tick * 1e-3;
    miss = Eigen::Vector2d(0.6 + (0.1 * std::cos(phase)), 0.6 + (0.1 * std::sin(phase))) - position;
    // The smallest turn of the joints that takes the hand half of the way.
    joints += 0.5 * jacobian.transpose() * (jacobian * jacobian.transpose()).inverse() * miss;
    std::this_thread::sleep_until(deadline += 1ms);
  }
  std::cout << "the hand is " << std::lround(miss.norm() * 1e6) << " um from its target\n";
}
