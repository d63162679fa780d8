// The stops of the tour. Each prints what it shows.
#pragma once

namespace tour {

/// Promotion, broadcasting and indexing.
void showArrays();
/// A small model's gradients: from a tape, compiled, and for each example.
void showGradients();
/// The time of a sigmoid, eager and compiled.
void showSigmoid();

} // namespace tour
