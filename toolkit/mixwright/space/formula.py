"""Constraints and formulas: their parser, and their arithmetic as steps for a stack. Their text is never run.

    chain   := sum (relation sum)*              sum     := product (("+" | "-") product)*
    product := signed (("*" | "/") signed)*     signed  := ("+" | "-") signed | atom ("^" signed)?
    atom    := number | name | category ("==" | "!=") level | function "(" chain, ... ")" | "(" chain ")"

A comparison counts as 1 or 0. A name may hold any characters. Unquoted, the longest name that fits is taken.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError, quoted, unknown

FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "max": np.maximum,
    "min": np.minimum,
    "sqrt": np.sqrt,
}
COMPARISONS: dict[str, np.ufunc] = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "<": np.less,
    ">": np.greater,
    "=": np.equal,
    "!=": np.not_equal,
}
OPERATIONS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
    **COMPARISONS,
    **FUNCTIONS,
}
Step = tuple[Literal["number", "name", "apply"], Any]

MOST_CHARACTERS = 10_000
MOST_DEPTH = 50

Names = Mapping[str, Sequence[str]]  # Each name with its levels, which only a category has.
Labels = Mapping[str, str]  # Other spellings, each with the name that it stands for.

_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_CALL = re.compile(rf"({'|'.join(FUNCTIONS)})\s*[(（]", re.IGNORECASE)
_WORDS = re.compile(r"\w[\w. ]*")
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”"}
# What a word processor or a Chinese keyboard makes of our symbols. Longer symbols come first.
_SYMBOLS = {
    "**": "^",
    "<=": "<=",
    ">=": ">=",
    "==": "=",
    "!=": "!=",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "−": "-",
    "–": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "（": "(",
    "）": ")",
    "，": ",",
    **{symbol: symbol for symbol in "+-*/^(),<>="},
}


@dataclass(frozen=True)
class Expression:
    """`steps` are in postfix order."""

    steps: tuple[Step, ...]

    @property
    def names(self) -> set[str]:
        return {value for kind, value in self.steps if kind == "name"}

    def evaluate(self, columns: Mapping[str, Floats]) -> Floats:
        """One value for each row of `columns`, with NaN where the arithmetic has no finite result."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for kind, value in self.steps:
                if kind == "apply":
                    count = OPERATIONS[value].nin
                    stack[-count:] = [_applied(value, *stack[-count:])]
                else:
                    stack.append(columns[value] if kind == "name" else value)
        result = stack[0] + np.zeros(len(next(iter(columns.values()))))
        return np.where(np.isfinite(result), result, np.nan)

    def degree(self, degrees: Mapping[str, float]) -> float:
        """0 for a constant, 1 for a linear expression and more otherwise, given the degree of each name."""
        stack: list[float] = []
        for kind, value in self.steps:
            if kind == "apply":
                count = OPERATIONS[value].nin
                stack[-count:] = [_degree_of(value, stack[-count:])]
            else:
                stack.append(degrees[value] if kind == "name" else 0)
        return stack[0]


def _applied(operation: str, *operands: Any) -> Any:
    """Round-off decides no comparison, so that 0.1 + 0.2 = 0.3, and one with a missing value is missing."""
    if operation not in COMPARISONS:
        return OPERATIONS[operation](*operands)
    left, right = operands
    holds = COMPARISONS[operation](np.where(np.isclose(left, right, 1e-12, 0), right, left), right)
    return np.where(np.isfinite(left + right), holds, np.nan)


def _degree_of(operation: str, degrees: list[float]) -> float:
    if operation in ("+", "-", "negate") or (operation == "/" and degrees[1] == 0):
        return max(degrees)
    if operation == "*":
        return sum(degrees)
    return math.inf if any(degrees) else 0


@dataclass(frozen=True)
class Constraint:
    """`left` `relation` `right`, where the relation is one of <=, <, =, > and >=. `text` is as written."""

    text: str
    left: Expression
    relation: str
    right: Expression

    @property
    def excess(self) -> Expression:
        """Positive where an inequality is broken, and 0 where an equality holds."""
        small, large = (self.right, self.left) if ">" in self.relation else (self.left, self.right)
        return Expression((*small.steps, *large.steps, ("apply", "-")))


def parse_formula(text: str, names: Names, labels: Labels | None = None) -> Expression:
    parser = _Parser(text, names, labels)
    expression = Expression(tuple(parser.chain()))
    parser.finish()
    return expression


def parse_constraint(text: str, names: Names, labels: Labels | None = None) -> list[Constraint]:
    """One constraint for each relation, so that `1 <= x <= 2` gives two."""
    parser = _Parser(text, names, labels)
    first, comparisons = parser.comparisons()
    parser.finish()
    if not comparisons and not (first[-1][0] == "apply" and first[-1][1] in COMPARISONS):
        raise MixwrightError("It compares nothing. Use <=, >= or =, as in: Water <= 0.6 * Cement.")
    # What has no distance by which it fails, as `Binder = A` and `x != 0` have none, must count as 1.
    one: list[Step] = [("number", 1.0)]
    sides = [([*a, *b, ("apply", r)], ">=", one) if r == "!=" else (a, r, b) for a, r, b in comparisons]
    return [
        Constraint(text, Expression(tuple(a)), relation, Expression(tuple(b)))
        for a, relation, b in sides or [(first, ">=", one)]
    ]


def parse_condition(text: str, names: Names, labels: Labels | None = None) -> Expression:
    """A constraint as 1 where it holds, and 0 where it does not."""
    parse_constraint(text, names, labels)
    return parse_formula(text, names, labels)


class _Parser:
    """Recursive descent over the text itself, since what counts as a word depends on the names."""

    def __init__(self, text: str, names: Names, labels: Labels | None) -> None:
        if len(text) > MOST_CHARACTERS:
            raise MixwrightError(f"It has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
        self.rest, self.names, self.depth = text.strip(), names, 0
        taken = {name.casefold() for name in names}
        free = {label: name for label, name in (labels or {}).items() if label.casefold() not in taken}
        self.spellings = {label: name for label, name in free.items() if name in names} | {
            name: name for name in names
        }

    def chain(self) -> list[Step]:
        """A sum, or whether all of the comparisons between several hold."""
        first, comparisons = self.comparisons()
        if not comparisons:
            return first
        steps: list[Step] = [("number", 1.0)]
        for left, relation, right in comparisons:
            steps += [*left, *right, ("apply", relation), ("apply", "*")]
        # A middle term is written twice, so chains within chains would double in length at each depth.
        if len(steps) > 4 * MOST_CHARACTERS:
            raise MixwrightError("It has too many comparisons within comparisons.")
        return steps if len(comparisons) > 1 else steps[1:-1]

    def comparisons(self) -> tuple[list[Step], list[tuple[list[Step], str, list[Step]]]]:
        """The first sum, and each relation with the sums on its two sides."""
        sides, relations = [self.sum()], []
        while relation := self.take(*COMPARISONS):
            relations.append(relation)
            sides.append(self.sum())
        return sides[0], [
            (a, relation, b) for relation, (a, b) in zip(relations, pairwise(sides), strict=True)
        ]

    def sum(self) -> list[Step]:
        steps = self._product()
        while symbol := self.take("+", "-"):
            steps += [*self._product(), ("apply", symbol)]
        return steps

    def take(self, *wanted: str) -> str | None:
        """Moves past the next symbol if it is one of `wanted`."""
        written = next((symbol for symbol in _SYMBOLS if self.rest.startswith(symbol)), "")
        if _SYMBOLS.get(written) not in wanted:
            return None
        self._skip(len(written))
        return _SYMBOLS[written]

    def finish(self) -> None:
        if self.rest:
            raise self._expected("an operator such as + or *")

    def _product(self) -> list[Step]:
        steps = self._signed()
        while symbol := self.take("*", "/"):
            steps += [*self._signed(), ("apply", symbol)]
        return steps

    def _signed(self) -> list[Step]:
        with self._deeper():
            if sign := self.take("+", "-"):
                return [*self._signed(), ("apply", "negate")] if sign == "-" else self._signed()
            steps = self._atom()
            return [*steps, *self._signed(), ("apply", "^")] if self.take("^") else steps

    def _atom(self) -> list[Step]:
        bare = _longest(self.rest, self.spellings)
        if (number := _NUMBER.match(self.rest)) and number.end() >= len(bare):
            return [("number", self._number(number.group()))]
        if (call := _CALL.match(self.rest)) and call.end() > len(bare):
            self._skip(call.end())
            return self._call(call.group(1))
        if not bare and self.take("("):
            return self._closed(self.chain())
        name = self.spellings[self._name("name", self.spellings)]
        return self._test_of(name) if self.names[name] else [("name", name)]

    def _number(self, written: str) -> float:
        if not math.isfinite(float(written)):
            raise MixwrightError(f"The number {written[:20]} is too large.")
        self._skip(len(written))
        return float(written)

    def _call(self, written: str) -> list[Step]:
        function = _spelt(written, FUNCTIONS, "function")
        steps = self.chain()
        if FUNCTIONS[function].nin == 1:
            return self._closed([*steps, ("apply", function)])
        while self.take(","):
            steps += [*self.chain(), ("apply", function)]
        return self._closed(steps)

    def _test_of(self, category: str) -> list[Step]:
        levels = list(self.names[category])
        if not (relation := self.take("=", "!=")):
            example = f"({category} == '{levels[0]}')"
            raise MixwrightError(f'"{category}" is a category. Write {example}, which counts as 1 or 0.')
        position = float(levels.index(self._name(f"level of {category}:", levels)))
        return [("name", category), ("number", position), ("apply", relation)]

    def _name(self, what: str, known: Collection[str]) -> str:
        if (written := _longest(self.rest, known)) and not re.match(r"\s+\w", self.rest[len(written) :]):
            self._skip(len(written))
        elif closing := _QUOTES.get(self.rest[:1]):
            written, closed, _ = self.rest[1:].partition(closing)
            if not closed:
                raise MixwrightError(f"The quotation mark before {quoted([written[:20]])} is never closed.")
            self._skip(len(written) + 2)
        elif words := _WORDS.match(self.rest):
            raise unknown(what, words.group().strip(), known)
        else:
            raise self._expected("a number or a name")
        return _spelt(written, known, what)

    def _closed(self, steps: list[Step]) -> list[Step]:
        if not self.take(")"):
            raise self._expected("a closing bracket")
        return steps

    def _skip(self, count: int) -> None:
        self.rest = self.rest[count:].lstrip()

    def _expected(self, what: str) -> MixwrightError:
        place = f'at "{self.rest[:20]}"' if self.rest else "at the end"
        return MixwrightError(f"Expected {what} {place}.")

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise MixwrightError(f"It is nested more than {MOST_DEPTH} deep.")
        yield
        self.depth -= 1


def _longest(text: str, known: Collection[str]) -> str:
    """The longest start of `text` that is a known name in any letter case, and does not split a word."""
    starts = (text[: len(name)] for name in known if text[: len(name)].casefold() == name.casefold())
    whole = (start for start in starts if not re.fullmatch(r"\w\w", text[len(start) - 1 : len(start) + 1]))
    return max((start for start in whole if re.search(r"\w", start)), key=len, default="")


def _spelt(written: str, known: Collection[str], what: str) -> str:
    """The known name that was meant: itself, or the only one that differs in letter case alone."""
    alike = [name for name in known if name.casefold() == written.casefold()]
    if written not in alike and len(alike) != 1:
        raise unknown(what, written, known)
    return written if written in alike else alike[0]
