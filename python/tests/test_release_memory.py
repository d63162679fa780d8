"""`release_memory` on the CPU."""

from helpers import run_program


def test_idle_blocks_and_workspaces_go_back_to_the_system():
    program = """
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * 4096 >> 20

        tnp.set_num_threads(4)
        a = tnp.random.default_rng(0).random((600, 600))
        product = a @ a
        tnp.arange(2_000_000) + 1
        tnp.release_memory()
        before = resident()
        blocks = [tnp.arange(2_000_000) + n for n in range(8)]
        del blocks
        idle = resident() - before
        tnp.release_memory()
        print(idle > 100, resident() - before < 10, bool(tnp.array_equal(a @ a, product)))
    """
    assert run_program(program) == "True True True\n"
