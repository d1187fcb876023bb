"""Tell numbers as people write them (1.234,5, $1,234.50, 12%) from codes (007)."""

import re
from itertools import compress

import numpy as np

from clusterbook.datasets.files import grid
from clusterbook.datasets.files.grid import BREAK, StoredNumber


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    group = rf"[{thousands} '’\u00a0\u202f]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{2}})*(?:{group}\d{{3}})+)"
    size = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"\+?{size}|(?P<minus>-{size}|{size}-|\({size}\))", re.ASCII)


#: Numbers as programs write them, with nothing that reading them would lose.
BARE = re.compile(r"-?(?:0|[1-9]\d*)(?:[.,]\d+)?(?:[eE][+-]\d+)?", re.ASCII)
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_LETTER = re.compile("[a-df-zA-DF-Z]")
_UNIT = re.compile(r"^([-+(]?)\s*([$€£¥₹])\s*|\s*([$€£¥₹%])(\)?)$")
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－％−–", "0123456789.,-%--")
_PADDED_OR_LONG = re.compile(r"0\d+|\d{16,}")
_WHOLE = re.compile(r"\+?\d[\d ]*")
_LETTERED = re.compile(r"\d+[eE]\d+")
_SECTION = re.compile(r"\d+(?:\.(?:0|[1-9]\d*))?")
_PHONE_NAME = re.compile(r"phone|mobile|fax|\btel\b|telefon")
_QUANTITY_NAME = re.compile(r"bill|bytes|cost|data|revenue|sales|spend|subscri|users")
_CODE_NAME = re.compile(r"(?<!of )\b(?:code|id|ref|sku|version|icd ?\d*)$")


def parse(cells: list[str]) -> tuple[dict[str, np.ndarray], set[str]]:
    """The values under each decimal mark, NaN where it fails, and the $ or % signs."""
    examples = dict(zip(shapes := grid.shapes_of(cells), cells))
    split = {shape: _split_unit(cell) for shape, cell in examples.items()}
    wide = any(cell != cell.translate(_TO_ASCII) for cell in examples.values())
    typed = [cell.translate(_TO_ASCII) for cell in cells] if wide else cells
    data = BREAK.join(map(str.encode, typed))
    stored = np.array([type(cell) is StoredNumber for cell in cells], bool)
    values = {mark: np.full(len(cells), np.nan) for mark in _PATTERNS}
    for mark, read in values.items():
        found = {shape: _PATTERNS[mark].fullmatch(split[shape][0]) for shape in split}
        if signs := {shape: -1 if m["minus"] else 1 for shape, m in found.items() if m}:
            fits = (sign := np.array([signs.get(shape, 0) for shape in shapes])) != 0
            others = set(range(256)) - set(f"0123456789eE-{mark}".encode() + BREAK)
            sizes = data.translate(None, bytes(others)).replace(b",", b".").split(BREAK)
            read[fits] = [float(size.strip(b"-")) for size in compress(sizes, fits)]
            read *= sign
        read[stored] = list(map(float, compress(cells, stored)))
    return values, {unit for _, unit in split.values()}


def is_number(cell: str) -> bool:
    fits = (pattern.fullmatch(_split_unit(cell)[0]) for pattern in _PATTERNS.values())
    return bool(BARE.fullmatch(cell) or any(fits))


def _split_unit(cell: str) -> tuple[str, str]:
    if _LETTER.search(cell):
        return "", ""
    if unit := _UNIT.search(cell := cell.translate(_TO_ASCII)):
        return cell.replace(unit[0], unit[1] or unit[4] or "", 1), unit[2] or unit[3]
    return cell, ""


def is_named_as_code(name: str, whole: bool = False) -> bool:
    """Whether the name can make a code of a number, or only of a `whole` one."""
    words = _words(name)
    return bool(_PHONE_NAME.search(words) or (not whole and _CODE_NAME.search(words)))


def find_code(name: str, distinct: list[str]) -> str | None:
    """A cell that shows these numbers to be codes, if they are."""
    cells, words = grid.one_of_each_shape(distinct), _words(name)
    if code := next(filter(_PADDED_OR_LONG.fullmatch, cells), None):
        return code
    if all(map(_WHOLE.fullmatch, cells)):
        # A column of gains and losses would have a minus or a zero as well.
        dialled = [cell for cell in cells if cell.startswith("+")]
        if dialled == cells or any(len(cell) > 8 for cell in dialled):
            return dialled[0]
        phone = _PHONE_NAME.search(words) and not _QUANTITY_NAME.search(words)
        return cells[0] if phone and min(map(len, cells)) >= 7 else None
    lettered = next(filter(_LETTERED.fullmatch, cells), None)
    dotted = next((cell for cell in cells if "." in cell.removesuffix(".0")), None)
    if _CODE_NAME.search(words) or not dotted:
        return lettered or dotted
    known = set(distinct) if all(map(_SECTION.fullmatch, cells)) else ()
    twins = (cell for cell in known if cell.endswith(".10") and cell[:-1] in known)
    return min(twins, default=None)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
