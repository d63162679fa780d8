"""Seeded Python programs with nested control flow, and a comparison of their two ways to run.

`./dev python python/tests/random_control.py FIRST COUNT` tries more seeds than the tests do.
"""

import linecache
import math
import random
import sys

import numpy as np

import tnp

SIZE = 12
INTEGERS, FLOATS, ARRAYS = ["k", "m"], ["s", "t"], ["a", "b", "c"]


class Failure(Exception):
    pass


class Program:
    """With `on_data`, conditions look at the arrays, and so there are no side effects."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.on_data = seed % 2 == 1
        self.indices, self.serial, self.iterations = [], 0, 1
        self.result = "s, t, k, m"
        helper = self.block(2, in_loop=False, length=2)
        self.has_helper = True
        body = self.block(3, in_loop=False, length=4)
        self.source = "\n".join(
            [
                "def helper(a, b, c, s, t, k, m, log, rng):",
                *self.indented([*helper, f"return {self.result}"]),
                "def program(a, b, log, rng):",
                *self.indented(["c, s, t, k, m = a + b, 0.0, a[1], 1, 5", *body]),
                *self.indented(["c[0] += 1", f"return {self.result}, a + 0, b + 0, c + 0", ""]),
            ]
        )

    has_helper = False

    @staticmethod
    def indented(lines):
        return ["    " + line for line in lines]

    def pick(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def integer(self, depth=2):
        if depth == 0 or self.random.random() < 0.4:
            return self.pick(*INTEGERS, *self.indices * 2, str(self.random.randint(-3, 9)))
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        return self.pick(
            f"({a} + {b})", f"({a} - {b})", f"({a} * {b} % 11)", f"({a} // 2)", f"({a} & 7)",
            f"min({a}, {b})", f"abs({a})", f"({a} % ({b} + 40))", f"(2, 7, 1)[{a} % 3]",
            lambda: f"({a} if {self.condition(0)} else {b})",
        )  # fmt: skip

    def position(self):
        return self.pick(*[f"{self.integer(1)} % {SIZE}"] * 6, *self.indices)

    def real(self, depth=2):
        if depth == 0 or self.random.random() < 0.4:
            return self.pick(*FLOATS, f"{self.pick(*ARRAYS)}[{self.position()}]", "0.5")
        a, b = self.real(depth - 1), self.real(depth - 1)
        return self.pick(
            f"({a} + {b})", f"({a} - {b} / 2)", f"({a} * {b} % 7)", f"max({a}, {b})",
            f"({a} + {self.integer(1)} % 9)", f"math.sqrt(abs({a}))", f"float({a})", "rng.random()",
            f"({self.pick(*ARRAYS)}[: {self.position()}] // 1).sum()",
            lambda: f"({a} if {self.condition(0)} else {b})",
        )  # fmt: skip

    def condition(self, depth=1):
        if depth and self.random.random() < 0.3:
            a, b = self.condition(0), self.condition(0)
            return self.pick(f"({a} and {b})", f"({a} or {b})", f"not {a}")
        if self.on_data and self.random.random() < 0.6:
            return f"{self.real(0)} > {self.random.randint(0, 6)}"
        a, b = self.integer(0), self.integer(0)
        return self.pick(f"{a} < {b}", f"{a} % 3 == 0", f"0 < {a} < 7", f"{a} in (1, 4, 10)")

    def assignment(self):
        x, y, z = self.random.sample(ARRAYS, 3)
        return self.pick(
            lambda: f"{self.pick(*INTEGERS)} = {self.integer()} % 101",
            lambda: f"{self.pick(*INTEGERS)} += {self.pick('1', '2', *self.indices)}",
            lambda: f"{self.pick(*FLOATS)} {self.pick('=', '+=')} {self.real()} % 9",
            lambda: f"{x}[{self.position()}] {self.pick('=', '+=')} {self.real()} % 9",
            lambda: f"{x}[{self.position()}] {self.pick('=', '-=')} {self.real()} % 9",
            f"{x}[1:] = ({y}[:-1] + 1) % 9", f"{x} += 1", f"{x} = ({y} + {z}) % 9",
            self.pick(f"{x} = {y}", f"{x}, {y} = {y}, {x}", f"{x} = {y}.copy()"),
            self.pick(f"{x}, {y} = {y}, {x}", f"{x}, {y}, {z} = {y}, {z}, {x}"),
        )  # fmt: skip

    def rarity(self, in_loop):
        effects = ["log.append(k)", f"log.append(str({self.integer(1)}))", "k = k * 1000003 + 1"]
        views = [f"{self.pick(*ARRAYS)} = {self.pick(*ARRAYS)}[::-1]"]
        call = ["s, t, k, m = helper(a, b, c, s, t, k, m, log, rng)"]
        return self.pick(
            f"assert {self.condition()} or k != 3, 'failed'",
            f"m = 50 // {self.integer(1)}",
            *([] if self.on_data else effects + views),
            *(call * 3 if self.has_helper and self.iterations < 30 else []),
        )

    def jump(self, in_loop):
        result = self.result + ", a + 0, b + 0, c + 0" * self.has_helper
        jumps = ["break", "continue"] * 3 if in_loop else []
        return self.pick(*jumps, f"return {result}", f"return {result}", "raise Failure(7)")

    def loop(self, depth):
        self.serial += 1
        i, count = f"i{self.serial}", self.pick(3, 9, 11, SIZE)
        start, end, x = [], [], self.pick(*ARRAYS)
        head = self.pick(
            *[f"for {i} in range({count}):"] * 3,
            f"for {i} in range({count - 1}, -1, -2):",
            f"for {i} in reversed(range({self.integer(1)} % {count})):",
            f"for {i}, t in enumerate({x}):",
            f"for {i}, s in zip(range({count}), {x}):",
            f"while {i} < {count - 1} and ({self.condition()} or {i} < 2):",
        )
        if head.startswith("while"):
            start, end = [f"{i} = 0"], [f"{i} += 1"]
        self.indices.append(i)
        self.iterations *= count
        body = self.block(depth - 1, in_loop=True)
        self.iterations //= count
        self.indices.pop()
        otherwise = ["else:", *self.indented([self.assignment()])] * (self.random.random() < 0.15)
        after = [f"m = {i}"] * (self.random.random() < 0.1)
        return [*start, head, *self.indented(end + body), *otherwise, *after]

    def statement(self, depth, in_loop):
        draw = self.random.random()
        if depth and draw < 0.3 and self.iterations < 30:
            return self.loop(depth)
        if depth and draw < 0.5:
            lines = [f"if {self.condition()}:", *self.indented(self.block(depth - 1, in_loop))]
            if self.random.random() < 0.4 and in_loop:
                lines += self.indented([self.jump(in_loop)])
            if self.random.random() < 0.5:
                lines += ["else:", *self.indented(self.block(depth - 1, in_loop))]
            return lines
        if 0.5 <= draw < 0.56:
            return [f"if {self.condition()}:", *self.indented([self.jump(in_loop)])]
        return [self.rarity(in_loop) if draw > 0.92 else self.assignment()]

    def block(self, depth, in_loop, length=3):
        count = self.random.randint(1, length)
        return [line for _ in range(count) for line in self.statement(depth, in_loop)]


def define(source, name, **scope):
    """The globals of `source`, whose text is kept as a notebook keeps that of a cell."""
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), scope)
    return scope


def outcome(function, seed):
    """All that a caller can see of a call."""
    a, b = tnp.array(np.random.default_rng(seed).integers(0, 9, (2, SIZE)).astype(float))
    a, b, rng = a.copy(), b.copy(), tnp.random.default_rng(seed)
    try:
        s, t, k, m, *arrays = function(a, b, rng)
    except (ArithmeticError, AssertionError, Failure, IndexError, NameError) as error:
        return type(error)
    return [np.asarray(x).tolist() for x in (s, t, k, m, *arrays, a, b, rng.random())]


def compare(seed):
    program = Program(seed)
    run = define(program.source, f"<program {seed}>", math=math, Failure=Failure)["program"]
    logs = [], []

    def with_log(log):
        def call(a, b, rng):
            s, t, k, m, *arrays = run(a, b, log, rng)
            return s, t, k % 2**40, m % 2**40, *arrays

        return call

    compiled = tnp.function(with_log(logs[1]))
    for inputs in range(3 if program.on_data else 1):
        expected = outcome(with_log(logs[0]), inputs)
        found = outcome(compiled, inputs)
        # Where every path raises, the trace ends with the error of the last.
        always_raises = isinstance(found, type) and compiled.trace_count == 0
        assert found == expected or (always_raises and isinstance(expected, type)), program.source
    assert logs[0] == logs[1] or isinstance(expected, type), program.source


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        try:
            compare(seed)
        except Exception as error:
            print(seed, type(error).__name__, str(error)[:300].partition("\n")[0], flush=True)
