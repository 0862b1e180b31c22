"""Writes python.md from the toolkit's docstrings, and with --tutorial that page's output and pictures."""

import ast
import inspect
import io
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mixwright as mw

DOCS = Path(__file__).resolve().parent
PAGE = DOCS / "python.md"
OPENING = """# Python reference

Every public function and class. `python docs/generate.py` writes this page from the code, and the tests
run its examples. They assume `import mixwright as mw`, `import pandas as pd` and `from pathlib import Path`.
"""
ENTRY_POINTS = {
    **{name: getattr(mw, name) for name in sorted(mw.__all__, key=str.casefold)},
    **{f"models.{name}": getattr(mw.models, name) for name in mw.models.__all__},
    "tables.table": mw.tables.table,
}


def signature(function: Any) -> tuple[list[str], str]:
    """As the source spells it, since `inspect` would expand aliases differently in each version of Python."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    own, defaults = node.args, dict(zip(node.args.args[::-1], node.args.defaults[::-1], strict=False))
    defaults |= dict(zip(own.kwonlyargs, own.kw_defaults, strict=True))

    def spelt(one: ast.arg) -> str:
        return ast.unparse(one) + (f" = {ast.unparse(defaults[one])}" if defaults.get(one) else "")

    parts = [spelt(one) for one in own.args if one.arg != "self"]
    parts += [f"*{spelt(own.vararg)}"] if own.vararg else ["*"] if own.kwonlyargs else []
    parts += [*map(spelt, own.kwonlyargs), *([f"**{spelt(own.kwarg)}"] if own.kwarg else [])]
    returned = ast.unparse(node.returns).replace("'", "")
    return parts, "" if returned == "None" else f" -> {returned}"


def call(name: str, function: Any) -> str:
    parts, returned = signature(function)
    line = f"{name}({', '.join(parts)}){returned}"
    return (
        line if len(line) <= 100 else "\n".join([f"{name}(", *(f"    {p}," for p in parts), f"){returned}"])
    )


def prose(thing: Any) -> Iterator[str]:
    for paragraph in filter(None, inspect.cleandoc(thing.__doc__ or "").split("\n\n")):
        yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph


def members(kind: type) -> Iterator[str]:
    for name in (name for name in dir(kind) if name[0] != "_" and name not in getattr(kind, "_PLUMBING", ())):
        own = inspect.getattr_static(kind, name)
        function = getattr(own, "fget", None) or getattr(own, "func", own)
        if inspect.isfunction(function) and function.__doc__:
            parts, returned = signature(function)
            shown = f"{name}({', '.join(parts)})" if function is own else name
            yield f"- `{shown}{returned}`\n\n" + textwrap.indent("\n\n".join(prose(function)), "  ")


def title(name: str) -> str:
    return f"class {name}" if inspect.isclass(ENTRY_POINTS[name]) else name


def entry(name: str, thing: Any) -> Iterator[str]:
    yield f"## {title(name)}"
    # Results are only ever returned, so their constructors are of no use to a reader.
    if name in ("Study", "Plan") or inspect.isfunction(thing):
        yield f"```text\n{call(f'mw.{name}', thing.__init__ if inspect.isclass(thing) else thing)}\n```"
    yield from prose(thing)
    if inspect.isclass(thing):
        yield from members(thing)


def page() -> str:
    contents = ", ".join(
        f"[`{name}`](#{title(name).replace('.', '').replace(' ', '-').lower()})" for name in ENTRY_POINTS
    )
    entries = (block for name, thing in ENTRY_POINTS.items() for block in entry(name, thing))
    return "\n\n".join([OPENING.strip(), contents, *entries]) + "\n"


def followed(tutorial: str, names: dict[str, Any]) -> str:
    """Does as a reader would, in the working directory. Returns the page with what each step printed."""

    def step(found: re.Match[str]) -> str:
        if found["language"] == "toml":
            with Path("study.toml").open("a", encoding="utf-8") as study:
                study.write(found["code"])
            return found[0]
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(found["code"], "tutorial.md", "exec"), names)
        output = "\n".join(line.rstrip() for line in printed.getvalue().rstrip().splitlines())
        return found["block"] + (f"\n```text\n{output}\n```\n" if output else "")

    block = r"^(?P<block>```(?P<language>python|toml)\n(?P<code>.*?)^```\n)(?:\n```text\n.*?^```\n)?"
    return re.sub(block, step, tutorial, flags=re.M | re.S)


def refresh_tutorial() -> None:
    path = DOCS / "tutorial.md"
    with TemporaryDirectory() as folder, chdir(folder):
        text = followed(path.read_text(encoding="utf-8"), {})
        for name in re.findall(r"\(images/tutorial-(.+?)\)", text):
            shutil.copy(name, DOCS / "images" / f"tutorial-{name}")
    path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
    if "--tutorial" in sys.argv:
        refresh_tutorial()
