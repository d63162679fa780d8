"""What rewritten code tells `runtime` about the variables of a branch or a loop."""

from typing import NamedTuple

from tnp._autograph.syntax.liveness import Names

# The variables that rewriting adds: which jump is under way, and what `return` has given.
JUMP, RESULT = "<jump>", "<result>"
# Two values of the first. Each loop of a nest has two more, for its `break` and its `continue`.
RUNNING, RETURNED = 0, 1


class Site(NamedTuple):
    # The variables that the statement may bind. The other sets are parts of this one.
    assigned: Names
    # Those that only `+=` and its kin bind. An array among them stays the same object.
    updated: Names
    # Those that a loop's body may read before it binds them.
    before: Names
    # Those that later code may read.
    after: Names
    # Those that it may read after a `return`, from a closure or a `finally`; and after a `break`.
    after_return: Names
    after_break: Names
    # Those that code may read while they have no value: directly, or from a closure.
    maybe_unbound: Names
    must_be_bound: Names
    # The value of the jump that such a `break` is.
    broken: int
    # The depth of the nest of loops that it is.
    depth: int
