"""Writes to arrays: the rules that random programs (test_random_writes.py) do not reach."""

import operator
import threading
import tracemalloc

import numpy as np
import pytest
from helpers import check, eager_and_compiled, run_program, sample

import tnp

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]
BITWISE = ["and", "or", "xor", "lshift", "rshift"]


def address(x):
    return np.asarray(x).ctypes.data


class TestEagerly:
    @pytest.mark.parametrize("name", ARITHMETIC + BITWISE)
    @eager_and_compiled
    def test_each_operator_writes_in_place(self, name, wrap):
        dtype = "float32" if name == "truediv" else "int16"
        expected, operand = sample(3, 3, dtype=dtype), sample(3, 3).astype("uint8") % 3 + 1
        x, update = tnp.array(expected), getattr(operator, "i" + name)
        alias = x[...]
        assert wrap(update)(x, operand) is x
        check(alias, update(expected, operand))

    @eager_and_compiled
    def test_an_operator_keeps_the_dtype_and_the_shape(self, wrap):
        add = wrap(operator.iadd)
        check(add(tnp.ones(2, "float32"), tnp.ones(2)), np.full(2, 2, "float32"))
        x = tnp.arange(3)
        with pytest.raises(TypeError, match="float64 to an array of int64"):
            add(x, 0.5)
        with pytest.raises(ValueError, match=r"\(2, 3\) does not fit"):
            add(x, tnp.ones((2, 3), "int64"))
        check(x, np.arange(3))

    def test_an_item_takes_any_cast_but_no_number_out_of_range(self):
        x = tnp.zeros(3, "uint8")
        x[0], x[1:] = 2.7, [3, 4]
        with pytest.raises(OverflowError):
            x[0] = 300
        with pytest.raises(TypeError):
            x[0] = 1j
        with pytest.raises(IndexError):
            x[[0, 3]] = 9
        with pytest.raises(ValueError, match="broadcast"):
            x[:2] = tnp.ones(3)
        check(x, np.array([2, 3, 4], "uint8"))

    @eager_and_compiled
    def test_a_scalar_is_rebound_and_an_array_without_axes_is_written(self, wrap):
        add, x = wrap(operator.iadd), tnp.arange(3.0)
        for scalar in (x[1], x.mean()):
            assert (add(scalar, 1), scalar, x[1]) == (2, 1, 1)
        for array in (tnp.array(1.0), tnp.ones(()), tnp.asarray(x[1]), x[1, ...]):
            assert add(array, 1) is array
            assert array == 2
        assert x[1] == 2
        with pytest.raises(TypeError, match="scalar"):
            tnp.add(1, 2, out=x.sum())

    @eager_and_compiled
    def test_read_only_arrays_refuse(self, wrap):
        frozen = np.zeros(3)
        frozen.flags.writeable = False
        x = tnp.zeros((3, 3))
        for target in (tnp.broadcast_to(x[0], (2, 3)), x.diagonal(), tnp.diag(x)[1:]):
            with pytest.raises(ValueError, match="read-only"):
                wrap(operator.setitem)(target, 0, 1)
        with tnp.device("CPU"), pytest.raises(ValueError, match="read-only"):
            wrap(operator.iadd)(tnp.asarray(frozen), 1)
        assert not x.any() and not frozen.any()

    @pytest.mark.parametrize(
        "copy",
        [
            lambda x: x.copy(),
            lambda x: x.flatten(),
            lambda x: x.astype(x.dtype),
            lambda x: x[::2].ravel(),
            lambda x: x[[0, 1, 2, 3]],
            lambda x: +x,
            lambda x: tnp.array(x),
            lambda x: tnp.roll(x, 0),
            lambda x: tnp.tile(x, 1),
            lambda x: x.sum(axis=()),
            lambda x: tnp.concatenate([x]),
            lambda x: tnp.meshgrid(x, x)[0],
            lambda x: tnp.stop_gradient(x),
            lambda x: tnp.fori_loop(0, 0, lambda _, carry: carry, x),
        ],
    )
    @eager_and_compiled
    def test_what_numpy_copies_shares_nothing(self, copy, wrap):
        x = tnp.arange(4.0)
        y = wrap(copy)(x)
        before = np.array(y)
        x[0] = 9
        check(y, before)
        y[...] = -1
        check(x, [9.0, 1, 2, 3])

    @eager_and_compiled
    def test_einsum_and_trim_zeros_give_views(self, wrap):
        def write(m, a):
            m.einsum("ii->i", a)[:] = 5
            m.einsum("ij->ji", a)[0, 1] = 6
            m.einsum("ij->i", a)[0] = 7

        a, expected = tnp.zeros((2, 2)), np.zeros((2, 2))
        wrap(lambda a: write(tnp, a))(a)
        write(np, expected)
        check(a, expected)
        tnp.trim_zeros(a[0])[0] = 8
        assert a[0, 0] == 8

    def test_a_position_that_is_a_scalar_gives_a_view(self):
        a = tnp.zeros((3, 2))
        a[tnp.array(0)][0] = a[np.array(0)][1] = 9
        a[tnp.array([0, 5, 1]).argmax()][0] = 1
        for row in a:
            row += 1
        check(a, [[1.0, 1], [2, 1], [1, 1]])

    @eager_and_compiled
    def test_setting_the_shape(self, wrap):
        def fold(x):
            x.shape = (2, -1)
            x[1] = 0

        x = tnp.arange(1, 7)
        flat = x[:]
        wrap(fold)(x)
        check(x, [[1, 2, 3], [0, 0, 0]])
        check(flat, [1, 2, 3, 0, 0, 0])
        with pytest.raises(AttributeError):
            x.T.shape = 6

    def test_the_base_is_the_array_that_is_no_view(self):
        x = tnp.zeros((2, 3))
        assert x.base is None and x[0][1:].base is x and x.T.reshape(6).base is None

    @eager_and_compiled
    def test_out_of_any_function(self, wrap):
        def fill(a, sums, product):
            assert a.sum(axis=0, out=sums) is sums
            tnp.dot(a, a, out=product[::-1])

        a, sums, product = sample(2, 2), np.zeros(2), tnp.zeros((2, 2))
        wrap(fill)(tnp.array(a), sums, product)
        np.testing.assert_allclose(sums, a.sum(0))
        check(product, (a @ a)[::-1])
        with pytest.raises(ValueError, match="shape"):
            tnp.cumsum(sums, out=product)

    @pytest.mark.parametrize("export", [np.asarray, memoryview, np.from_dlpack, np.frombuffer])
    def test_what_was_exported_keeps_its_values(self, export):
        with tnp.device("CPU"):
            x = tnp.arange(4.0)
            exported = export(x)
            x[0] = 9
            x += 1
            assert list(exported) == [0, 1, 2, 3]


class TestCost:
    """A write that stays in its buffer has copied nothing."""

    @pytest.fixture(autouse=True)
    def on_the_cpu(self, device_scope):
        with tnp.device("CPU"):
            yield

    @eager_and_compiled
    def test_a_write_stays_in_the_buffer(self, wrap):
        def writes(u, other):
            u[1:] = 0.5 * u[:-1]
            u[0] = u[1]
            u[:, 0] += u[:, 1]
            u[1:] = u[:-1]
            u[[1, 2], [3, 4]] = other[0]
            u[2, 3], u[3, 2] = u[3, 2], u[2, 3]
            row = u[5].copy()
            u[5], u[6] = u[6], row

        expected = sample(64, 64)
        u = tnp.array(expected)
        views, before = [u.T, u[3:]], address(u)
        wrap(writes)(u[:60], u[63])
        writes(expected[:60], expected[63])
        assert address(u) == before
        check(views[0], expected.T)

    def test_a_function_holds_nothing_of_what_it_captures(self):
        x = tnp.arange(64.0)
        total, before = tnp.function(lambda: x.sum()), address(x)
        for value in range(3):
            x[0] = value
            assert total() == 2016 + value
        assert (address(x), total.trace_count) == (before, 1)

    def test_a_chain_of_views_does_not_grow(self):
        x = tnp.zeros(50_000)
        tracemalloc.start()
        for _ in range(len(x) - 1):
            x = x[1:]
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        x[0] = 1
        assert x.base[-1] == 1 and held < 10_000

    def test_arguments_that_only_interleave_share_one_trace(self):
        a, expected = tnp.array(sample(4, 6)), sample(4, 6)
        add = tnp.function(operator.iadd)
        for column in range(5):
            add(a[:, column + 1], a[:, column])
        check(a, expected.cumsum(1))
        assert add.trace_count == 1


class TestFunctions:
    def test_results_alias_as_in_the_plain_call(self):
        captured = tnp.zeros(4)

        @tnp.function
        def f(x):
            fresh = x + 1
            return x, x[1:], captured[::2], fresh, fresh[:1], tnp.zeros(2)

        x = tnp.zeros(3)
        for _ in range(2):
            same, tail, every_other, fresh, head, zeros = f(x)
            assert same is x and not zeros.any() and fresh[0] == 1
            for result in (tail, every_other, head, zeros):
                result += 5
        check(x, [0.0, 10, 10])
        check(captured, [10.0, 0, 10, 0])
        assert fresh[0] == 6

    def test_a_change_in_overlap_makes_a_new_trace(self):
        @tnp.function
        def f(a, b):
            a[0] += 1
            return b[0]

        x, y = tnp.zeros(2), tnp.zeros(2)
        assert [f(x, y), f(x, x), f(x, y), f(y, y), f(x, x[::-1])] == [0, 2, 0, 1, 0]
        assert f.trace_count == 3

    def test_overlap_is_free_where_nothing_is_written(self):
        add, x = tnp.function(operator.add), tnp.ones(2)
        add(x, x), add(x, tnp.ones(2)), add(x[::-1], x)
        assert add.trace_count == 1

    def test_values_that_were_read_are_never_stale(self):
        mask, x = tnp.array([True, False, True]), tnp.arange(3)
        select = tnp.function(lambda x: x[mask])
        check(select(x), [0, 2])
        mask[:] = [True, False, True]
        check(select(x), [0, 2])
        assert select.trace_count == 1
        mask[1] = True
        check(select(x), [0, 1, 2])

    def test_a_temporary_of_numpys_starts_afresh_in_each_call(self):
        @tnp.function
        def f(x):
            total = tnp.asarray(np.zeros(2))
            total += x
            return total

        assert [f(tnp.ones(2)).tolist() for _ in range(2)] == [[1, 1]] * 2

    def test_an_error_leaves_old_or_new_values(self):
        @tnp.function
        def f(x, i):
            x[0] = 1
            x[i] = 2

        x = tnp.zeros(3)
        with pytest.raises(IndexError):
            f(x, tnp.array(7))
        assert x.tolist() in ([0, 0, 0], [1, 0, 0])
        f(x, tnp.array(2))
        check(x, [1.0, 0, 2])

    def test_a_trace_that_fails_writes_nothing(self):
        x = tnp.zeros(2)

        def fail():
            x[0] = 1
            raise KeyError

        with pytest.raises(KeyError):
            tnp.function(fail)()
        check(x, [0.0, 0])

    def test_a_traced_mask_takes_a_number(self):
        @tnp.function
        def relu(x):
            x[x < 0] = 0

        x = tnp.array([-1.0, 2])
        relu(x)
        check(x, [0.0, 2])

    def test_memory_that_is_also_captured_from_numpy_is_refused(self):
        table = np.ones(2)

        @tnp.function
        def f(x):
            x[0] = 5
            return x + table

        with pytest.raises(tnp.TracerError, match="pass that as an argument"):
            f(table)

    def test_an_export_cannot_write(self, tmp_path):
        with pytest.raises(ValueError, match="writes to an argument"):
            tnp.function(operator.iadd).export_to(tmp_path / "f", tnp.ones(2), tnp.ones(2))


class TestControlFlow:
    @eager_and_compiled
    def test_a_row_at_a_traced_position_is_a_view(self, wrap):
        def step(a, i):
            row, above = a[i], a[i - 1]
            row[1:] += above[:-1]
            a[i][0] = 2 * row[1]
            a[i - 1, 2] = row[0]
            a.T[0][i] += above[2]

        a, expected = tnp.array(sample(4, 3)), sample(4, 3)
        wrap(lambda a: tnp.fori_loop(1, 4, lambda i, _: step(a, i), None))(a)
        for i in range(1, 4):
            step(expected, i)
        check(a, expected)

    @eager_and_compiled
    def test_a_carry_is_a_private_copy(self, wrap):
        def body(i, carry):
            carry[i] = i
            return carry

        x = tnp.ones(3)
        check(wrap(lambda x: tnp.fori_loop(0, 3, body, x))(x), [0.0, 1, 2])
        check(x, np.ones(3))

    @eager_and_compiled
    def test_a_condition_sees_the_writes_of_the_body(self, wrap):
        def halve(x):
            tnp.while_loop(lambda _: x[0] > 1, lambda _: x.__itruediv__(2) is None, False)

        x = tnp.array([8.0, 4])
        wrap(halve)(x)
        check(x, [1.0, 0.5])

    @pytest.mark.parametrize("index", range(3))
    def test_branches_write_to_overlapping_views(self, index):
        def branches(x, tail):
            return [lambda: x.__setitem__(1, 5), lambda: tail.__setitem__(0, 7), lambda: None]

        x, expected = tnp.zeros(3), np.zeros(3)
        tnp.function(lambda i, x: tnp.switch(i, branches(x, x[1:])))(tnp.array(index), x)
        branches(expected, expected[1:])[index]()
        check(x, expected)

    @eager_and_compiled
    def test_an_outer_broadcast_is_read_only_and_its_flat_copy_is_not(self, wrap):
        x = tnp.ones(2)
        rows = tnp.broadcast_to(x, (2, 2))

        def in_a_loop(target):
            def body(_, total):
                own = target()
                own += 1
                return total + own.sum()

            return wrap(lambda: tnp.fori_loop(0, 2, body, 0.0))()

        assert in_a_loop(lambda: rows.reshape(4)) == 16
        with pytest.raises(ValueError, match="read-only"):
            in_a_loop(lambda: rows)
        check(x, [1.0, 1])

    def test_a_nested_function_writes_to_the_flat_copy_of_an_outer_broadcast(self):
        x = tnp.ones(2)
        rows = tnp.broadcast_to(x, (2, 2))

        def nested(target):
            @tnp.function
            def inner():
                own = target()
                own += 1
                return own.sum()

            return tnp.function(lambda: inner())()

        assert nested(lambda: rows.reshape(4)) == 8
        with pytest.raises(ValueError, match="read-only"):
            nested(lambda: rows)
        check(x, [1.0, 1])

    def test_a_scan_writes_beside_its_rows(self):
        seen = tnp.zeros(3, "int64")

        def count(carry, x):
            seen[x] += 1
            return carry + 1, seen[x]

        steps, counts = tnp.scan(count, 0, tnp.array([2, 0, 2]))
        assert (steps, counts.tolist(), seen.tolist()) == (3, [1, 1, 2], [1, 0, 2])

    def test_a_map_or_a_rule_cannot_write_to_an_outer_array(self):
        outer = tnp.zeros(2)

        def writes(x):
            outer[0] = x
            return x

        custom = tnp.custom_jvp(writes)
        custom.defjvp(lambda primals, tangents: (*primals, *tangents))
        for attempt in (
            lambda: tnp.vmap(writes)(tnp.ones(2)),
            lambda: tnp.vmap(lambda x: tnp.fori_loop(0, 1, lambda _, y: writes(y), x))(outer + 1),
            lambda: tnp.function(custom)(tnp.array(1.0)),
        ):
            with pytest.raises(tnp.TracerError, match="array from outside"):
                attempt()
        check(outer, [0.0, 0])


class TestGradients:
    @eager_and_compiled
    def test_grad_leaves_its_arguments_alone(self, wrap):
        def f(x, scratch):
            x[0] *= 3
            scratch += x
            return (scratch**2).sum()

        x, scratch = tnp.ones(2), tnp.ones(2)
        check(wrap(tnp.grad(f))(x, scratch), [24.0, 4])
        check(x + scratch, [2.0, 2])

    def test_a_source_is_the_value_that_was_watched(self):
        x = tnp.array([1.0, 2])
        with tnp.GradientTape() as tape:
            tape.watch(x)
            x *= x
            y = (x * x).sum()
        x[:] = 0
        check(tape.gradient(y, x), [4.0, 32])

    @eager_and_compiled
    def test_a_watched_view_outlasts_a_write_to_its_base(self, wrap):
        def gradient(a):
            view = a[1:]
            with tnp.GradientTape() as tape:
                tape.watch(view)
                a[1] = 0
                y = (view**2).sum()
            return tape.gradient(y, view)

        check(wrap(gradient)(tnp.arange(4.0)), [0.0, 4, 6])

    def test_a_tape_in_a_function_sees_an_argument_that_is_also_captured(self):
        w = tnp.array([3.0])

        @tnp.function
        def gradient(x):
            with tnp.GradientTape() as tape:
                tape.watch(x)
                y = x * w
            return tape.gradient(y, x)

        assert [gradient(w), gradient(w + 1)] == [6, 3]

    def test_a_write_to_numpys_memory_keeps_its_gradient(self):
        memory = np.ones(3)

        def f(w):
            x = tnp.asarray(memory)
            x[:2] = w * w
            memory[1] = 7
            return (x * x).sum()

        with tnp.device("CPU"):
            assert tnp.grad(f)(2.0) == 32
        assert memory.tolist() == [4, 7, 1]

    def test_a_gradient_is_not_lost_in_a_numpy_argument(self):
        store = tnp.function(lambda out, w: out.__setitem__(0, w))
        with pytest.raises(tnp.TracerError, match="another library's array"):
            tnp.grad(lambda w: store(np.zeros(1), w) or w)(1.0)

    def test_a_checkpoint_writes_once(self):
        def f(x):
            total = tnp.ones(())
            tnp.checkpoint(lambda: total.__imul__(tnp.sin(x)) is None)()
            return total

        np.testing.assert_allclose(tnp.value_and_grad(f)(0.5), (np.sin(0.5), np.cos(0.5)))


class TestThreads:
    @eager_and_compiled
    def test_no_write_to_another_row_is_lost(self, wrap):
        a, add = tnp.zeros((4, 20_000)), wrap(operator.iadd)

        def work(row):
            for _ in range(50):
                add(a[row], 1)
                a.sum()

        threads = [threading.Thread(target=work, args=(row,)) for row in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        check(a, np.full(a.shape, 50.0))

    def test_a_child_can_write_what_a_thread_of_its_parent_was_writing(self):
        source = """
            import os, threading
            a, done = tnp.zeros(1 << 20), threading.Event()
            def work():
                while not done.is_set():
                    a[1:] = 1
            a[1:] = 1
            a[0] = 0
            threading.Thread(target=work).start()
            for _ in range(5):
                if (child := os.fork()) == 0:
                    a[0] = 2
                    os._exit(int(a[0]))
                print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), end="")
            done.set()
        """
        assert run_program(source) == "22222"
