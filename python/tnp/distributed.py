"""Collectives among the processes that `mpirun` or `srun` has started.

Every rank calls the same ones in the same order, on trees of the same shapes and dtypes. If they do
not, each gets a ValueError. Without a launcher there is one rank, and MPI is not needed.
"""

import typing as _typing

from tnp import _core, _nodes
from tnp._core import _distributed

_Any = _typing.Any

rank = _distributed.rank
size = _distributed.size


def _on_leaves(collective: _typing.Callable[..., _Any], x: _Any, *options: _Any) -> _Any:
    leaves, structure = _nodes.flatten(x)
    return _nodes.unflatten(
        structure, collective(leaves, str(structure) if structure.kind else "", *options)
    )


def barrier() -> None:
    """Waits until all ranks have come this far."""
    _core._barrier()


def all_reduce(x: _Any, op: str = "sum") -> _Any:
    """The "sum", "mean", "prod", "max" or "min" of `x` over all ranks, element by element."""
    return _on_leaves(_distributed.all_reduce, x, op)


def all_gather(x: _Any, *, axis: int = 0, tiled: bool = False) -> _Any:
    """The `x` of all ranks, stacked along a new `axis`; or if `tiled`, concatenated along it."""
    return _on_leaves(_distributed.all_gather, x, axis, tiled)


def reduce_scatter(x: _Any, op: str = "sum", *, axis: int = 0, tiled: bool = False) -> _Any:
    """What `all_reduce` gives at the index `rank()` of `axis`; or if `tiled`, an equal part."""
    return _on_leaves(_distributed.reduce_scatter, x, op, axis, tiled)


def broadcast(x: _Any, root: int = 0) -> _Any:
    """The `x` of the rank `root`. The others lend only their shapes and dtypes."""
    return _on_leaves(_distributed.broadcast, x, root)


def send_receive(x: _Any, destination: int | None = None, source: int | None = None) -> _Any:
    """Sends `x` to `destination`, and gives the `x` of `source`, or zeros if there is none.

    A rank with neither calls it all the same.
    """
    return _on_leaves(_distributed.send_receive, x, destination, source)
