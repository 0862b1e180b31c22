"""Tables for LaTeX, with booktabs. Latin and Greek text compiles under pdflatex."""

import re
import unicodedata
from collections.abc import Iterable

from ...text import is_wide
from ..fitting import PADDING, TablePart, ems, fit
from ..layout import Cell, Layout, TextRun

WIDER_FACE = 1.1  # Computer Modern against Times.
# A table that breaks across pages cannot be scaled, so it must fit the article class's 345 points as it is.
NARROW_PAGE = 345 / WIDER_FACE
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_MATH = {
    **{letter: f"\\{name}" for letter, name in zip(map(chr, range(945, 970)), _GREEK.split(), strict=True)},
    **{letter: f"\\{unicodedata.name(letter).split()[-1].title()}" for letter in "ΓΔΘΞΠΣΥΦΨΩ"},
    "Λ": r"\Lambda",
    "µ": r"\mu",
    "ϕ": r"\phi",
    "ϵ": r"\epsilon",
    "ϑ": r"\vartheta",
    "ϱ": r"\varrho",
    "ϖ": r"\varpi",
    "ℓ": r"\ell",
    "∝": r"\propto",
    "≡": r"\equiv",
    "≪": r"\ll",
    "≫": r"\gg",
    "↔": r"\leftrightarrow",
    "⇒": r"\Rightarrow",
    "⊥": r"\perp",
    "∥": r"\parallel",
    "∇": r"\nabla",
    "∆": r"\Delta",
    "∑": r"\Sigma",
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "·": r"\cdot",
    "⋅": r"\cdot",
    "°": r"^\circ",
    "∞": r"\infty",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "√": r"\surd",
    "∼": r"\sim",
    "∈": r"\in",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "∂": r"\partial",
    "′": "'",
    "″": "''",
    ">": ">",
    "|": "|",
    "✓": r"\surd",
    "∗": "*",
    "<": r"\mathord<",  # Straight after its two braces, Quarto would take it for the start of a shortcode.
}
_LETTERS = dict(zip("łŁøØßæÆœŒı", ["l", "L", "o", "O", "ss", "ae", "AE", "oe", "OE", "i"], strict=True))
# LaTeX's default font encoding lacks these letters and the ogonek.
_T1 = r"{\fontencoding{T1}\selectfont%s}"
_T1_LETTERS = {
    **dict(zip("đĐðÐþÞŋŊ", ["dj", "DJ", "dh", "DH", "th", "TH", "ng", "NG"], strict=True)),
    **{"«": "guillemotleft", "»": "guillemotright", "„": "quotedblbase", "‚": "quotesinglbase"},
}
_ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d"},
    **{"\u0326": "c", "\u0327": "c", "\u0328": "k"},
}
_MATH_ACCENTS = {"\u0301": "acute", "\u0302": "hat", "\u0304": "bar", "\u0307": "dot", "\u0308": "ddot"}
# Signs that pdflatex knows by itself.
_KNOWN_SIGNS = "‘’“”…†‡•§¶©®™€£¥¢‰÷¼½¾¿¡ªº"
_TEXT = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # Braces keep these from being read as an argument of the \\ before them.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--{}",
    "—": "---{}",
    "\xa0": "~",
    **dict.fromkeys("\u2007\u2009\u202f", r"\,"),
    **{character: rf"\ensuremath{{{{{math}}}}}" for character, math in _MATH.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    "℃": r"\ensuremath{^\circ}C",
    **{letter: f"\\{name}{{}}" for letter, name in _LETTERS.items()},
    **{letter: _T1 % f"\\{name}" for letter, name in _T1_LETTERS.items()},
}
_SPECIAL = re.compile(
    r"(?P<super>[⁰¹²³⁴-⁾ⁿ]+)|(?P<sub>[₀-ₜ]+)|(?P<ligature>[-',](?=[-',]))|.[\u0300-\u036f]*"
)
_LONG_WORD = re.compile(r"[!-~]{22,}")


def escape(text: str) -> str:
    return _SPECIAL.sub(_escaped, _LONG_WORD.sub(lambda word: "\0".join(word[0]), text)).replace(
        "\0", r"\hspace{0pt}"
    )


def _escaped(found: re.Match[str]) -> str:
    if found.lastgroup == "ligature":
        return found[0] + "{}"
    if found.lastgroup:
        return rf"\text{found.lastgroup}script{{{escape(unicodedata.normalize('NFKC', found[0]))}}}"
    return _character(found[0])


def _character(text: str) -> str:
    """One character with any accents. It stays as it is if pdflatex has no way to make it."""
    base, *marks = list(unicodedata.normalize("NFD", text))
    if text in _TEXT or not marks:
        return _TEXT.get(text) or _TEXT.get(base, text)  # The ohm sign decomposes to an omega.
    if base in _MATH and set(marks) <= _MATH_ACCENTS.keys():
        opening = "".join(rf"\{_MATH_ACCENTS[mark]}{{" for mark in reversed(marks))
        return rf"\ensuremath{{{opening}{_MATH[base]}{'}' * len(marks)}}}"
    letter = _character(base)
    if not (letter.isascii() and set(marks) <= _ACCENTS.keys()):
        return letter + "".join(marks) if base.isascii() else text
    for mark in marks:
        letter = rf"\{_ACCENTS[mark]}{{{letter}}}"
    return _T1 % letter if "\u0328" in marks else letter


def fragment(layout: Layout) -> str:
    parts = fit(layout)
    long = any(part.long for part in parts)
    body = "\n".join(map(_long, fit(layout, NARROW_PAGE)) if long else map(_floating, parts))
    needs = "% Needs \\usepackage{booktabs,graphicx,longtable}"
    if any(map(is_wide, body)):
        needs += ", and for its Chinese text \\usepackage{ctex} under XeLaTeX"
    elif any(not each.isascii() and each not in _KNOWN_SIGNS for each in body):
        needs += ", and XeLaTeX with a font that has all its characters"
    return f"{needs}\n{body}"


def _floating(part: TablePart) -> str:
    layout = part.layout
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\setlength{\belowcaptionskip}{4pt}",
        *_numbering(part),
        _caption(part),
        rf"\sbox0{{{_type(part)}%",
        rf"\begin{{tabular}}{{{_columns(layout)}}}",
        *_head(part),
        *_body(part),
        r"\bottomrule",
        r"\end{tabular}}",
        # A journal's column may be narrower than our page.
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        *([rf"\par\smallskip{_note(layout)}"] if layout.note else []),
        r"\end{table}",
    ]
    return "\n".join(lines)


def _long(part: TablePart) -> str:
    layout = part.layout
    lines = [
        rf"\begingroup{_type(part)}",
        *_numbering(part),
        rf"\begin{{longtable}}{{{_columns(layout)}}}",
        _caption(part) + r" \\",
        *[*_head(part), r"\endfirsthead", *_head(part), r"\endhead", r"\bottomrule", r"\endfoot"],
        *_body(part),
        r"\end{longtable}",
        *([rf"\noindent{_note(layout)}\par"] if layout.note else []),
        r"\endgroup",
    ]
    return "\n".join(lines)


def _numbering(part: TablePart) -> list[str]:
    """The manuscript numbers the table, unless its number is no plain count, such as S5."""
    number = part.layout.number
    own = [rf"\renewcommand{{\thetable}}{{{escape(number)}}}"] if number and not number.isdigit() else []
    return own + ([r"\addtocounter{table}{-1}"] if part.continued else [])


def _caption(part: TablePart) -> str:
    label = "" if part.continued else rf"\label{{tab:{part.layout.name}}}"
    return rf"\caption{{{escape(part.layout.caption)}}}{label}"


def _type(part: TablePart) -> str:
    gap = 2 * PADDING if sum(part.widths) < NARROW_PAGE * 0.9 else PADDING
    return rf"\fontsize{{{part.size}}}{{{part.size + 2}}}\selectfont\setlength{{\tabcolsep}}{{{gap}em}}"


def _note(layout: Layout) -> str:
    return rf"\parbox{{\linewidth}}{{\footnotesize {escape(layout.note)}}}"


def _columns(layout: Layout) -> str:
    return "".join("c" if strip.numeric else "l" for strip in layout.strips)


def _wrapped(text: str, width: float, part: TablePart, centred: bool, position: str = "t") -> str:
    room = width - 2 * PADDING * part.size
    if ems(text) * part.size <= room + 0.01:
        return escape(text)
    side = r"\centering" if centred else r"\raggedright"
    return (
        rf"\parbox[{position}]{{{room * WIDER_FACE:.0f}pt}}{{{side}\strut\hspace{{0pt}}{escape(text)}\strut}}"
    )


def _line(fields: Iterable[str]) -> str:
    return " & ".join(fields) + r" \\"


def _head(part: TablePart) -> list[str]:
    spanners, lines = part.layout.spanners, [r"\toprule"]
    if spanners:
        spans = [(text, count, sum(part.widths[first : first + count])) for text, first, count in spanners]
        lines.append(
            _line(rf"\multicolumn{{{n}}}{{c}}{{{_wrapped(t, w, part, True, 'b')}}}" for t, n, w in spans)
        )
        lines.append(
            "".join(rf"\cmidrule(lr){{{first + 1}-{first + n}}}" for text, first, n in spanners if text)
        )
    columns = zip(part.layout.strips, part.widths, strict=True)
    return [
        *lines,
        _line(_wrapped(s.header, width, part, s.numeric, "b") for s, width in columns),
        r"\midrule",
    ]


def _body(part: TablePart) -> list[str]:
    lines, strips = [], part.layout.strips
    indent = r"\enspace " if part.layout.headings else ""
    for row in part.layout.rows:
        if isinstance(row, str):
            title = _wrapped(row, sum(part.widths), part, False)
            lines.append(rf"\addlinespace\multicolumn{{{len(strips)}}}{{l}}{{\itshape {title}}} \\*")
        else:
            cells = zip(row, strips, part.widths, strict=True)
            lines.append(indent + _line(_cell(cell, width, part, s.numeric) for cell, s, width in cells))
    return lines


def _cell(cell: Cell, width: float, part: TablePart, centred: bool) -> str:
    return "".join(map(_run, cell.runs)) if cell.numbers else _wrapped(cell.text, width, part, centred)


def _run(run: TextRun) -> str:
    # Unlike \textbf, the series b keeps the width of plain digits.
    form = {"plain": "%s", "bold": r"{\fontseries{b}\selectfont %s}", "padding": r"\phantom{%s}"}[run.style]
    return form % escape(run.text)
