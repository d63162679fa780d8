"""Heat spreads over a cylinder whose ends are cold. Each rank holds one slab of its rows.

mpirun -n 4 python heat.py
"""

import tnp
from tnp import distributed

# Rows that are borrowed from each neighbour. They last for as many steps, which stay in the cache.
DEPTH = 16


def diffuse(u: tnp.ndarray) -> tnp.ndarray:
    """One step, with zeros all around."""
    p = tnp.pad(u, 1)
    return u + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u)


def advance(slab: tnp.ndarray, rounds: int) -> tnp.ndarray:
    """The slab after `rounds * DEPTH` steps."""
    rank, size = distributed.rank(), distributed.size()
    up, down = (rank - 1) % size, (rank + 1) % size

    def one_round(_: tnp.ndarray, u: tnp.ndarray) -> tnp.ndarray:
        above = distributed.send_receive(u[-2 * DEPTH : -DEPTH], destination=down, source=up)
        below = distributed.send_receive(u[DEPTH : 2 * DEPTH], destination=up, source=down)
        u = u.at[:DEPTH].set(above).at[-DEPTH:].set(below)
        later: tnp.ndarray = tnp.fori_loop(0, DEPTH, lambda _, v: diffuse(v), u)
        return later

    wide: tnp.ndarray = tnp.fori_loop(0, rounds, one_round, tnp.pad(slab, [(DEPTH, DEPTH), (0, 0)]))
    return wide[DEPTH:-DEPTH]


def energy(slab: tnp.ndarray, rounds: int) -> tnp.ndarray:
    """This rank's part. Its gradient is that of the sum of all parts."""
    return tnp.sum(tnp.square(advance(slab, rounds)))


def main() -> None:
    whole = tnp.random.default_rng(0).uniform(size=(256, 256))
    slab = tnp.split(whole, distributed.size())[distributed.rank()]
    part, slope = tnp.function(tnp.value_and_grad(energy))(slab, 8)
    total, steepest = distributed.all_reduce(part), distributed.all_reduce(slope.max(), "max")
    if distributed.rank() == 0:
        print(f"energy {total:.6f}, largest gradient {steepest:.6f}")


if __name__ == "__main__":
    main()
