"""Where the year, month, day, time and zone stand in a date of a given shape."""

import re
from functools import lru_cache
from typing import NamedTuple

from tickcone.files.results import DateOrder
from tickcone.files.words import fold

# Each month's names, of which any unambiguous start of three letters or more is understood.
_MONTH_NAMES = [
    "january januar janvier enero gennaio janeiro januari janner stycznia styczen января ocak",
    "february februar fevrier febrero febbraio fevereiro februari lutego luty февраля subat",
    "march marz maerz mrz mars marzo marco maart mrt marca marzec марта mart maret",
    "april avril abril aprile kwietnia kwiecien апреля nisan",
    "may mai mayo maggio maio mei maja мая май mayis",
    "june juni juin junio giugno junho czerwca czerwiec июня июнь haziran",
    "july juli juillet julio luglio julho lipca lipiec июля июль temmuz",
    "august aout agosto augustus augusti sierpnia sierpien августа agustos",
    "september septembre septiembre settembre setembro wrzesnia wrzesien сентября eylul",
    "october oktober octobre octubre ottobre outubro pazdziernika октября ekim",
    "november novembre noviembre novembro listopada ноября kasim",
    "december dezember decembre diciembre dicembre dezembro desember grudnia декабря aralik",
]
_FOLDED_NAMES = [f" {fold(names)}" for names in _MONTH_NAMES]
_TIME = re.compile(
    r"""(?<![0:])(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,]0+)?)?
    \s*(?P<half>[ap]\.?m\b\.?)?\s*(?P<utc>z\b|utc|gmt)?
    \s*(?:(?P<sign>[-+])(?P<zone_hour>00?):?(?P<zone_minute>00)?(?!0))?""",
    re.VERBOSE | re.IGNORECASE,
)
_DOTTED_TIME = re.compile(r"(?<=00 )00?\.00(?:\.00)?$")
_COMPACT = re.compile(r"(0{8})(?:[T ]?(?:0{4}|0{6})Z?|\.0+)?|(0{6})")

Part = range | int  # the places of a number's digits, or the number that a word stands for
_Ymd = tuple[Part, Part, Part]


class DateSpelling(NamedTuple):
    readings: dict[DateOrder, _Ymd]
    time: re.Match[str] | None


@lru_cache(maxsize=4096)
def date_spelling(shape: str) -> DateSpelling | None:
    if shape.count("0") < 3 or "#" in shape:  # a row that was commented out
        return None
    shape = _DOTTED_TIME.sub(lambda time: time[0].replace(".", ":"), shape)
    time = _TIME.search(shape)
    if time:
        shape = shape[: time.start()] + " " * len(time[0]) + shape[time.end() :]
    bare = shape.rstrip(" \"'")
    compact = _COMPACT.fullmatch(bare, len(bare) - len(bare.lstrip(" \"'=")))
    readings = _compact(*compact.span(compact.lastindex or 0)) if compact else _separated(shape)
    return DateSpelling(readings, time) if readings else None


def _compact(start: int, stop: int) -> dict[DateOrder, _Ymd]:
    first, second, year = (
        range(start, start + 2),
        range(start + 2, start + 4),
        range(start + 4, stop),
    )
    return {
        "ymd": (range(start, stop - 4), range(stop - 4, stop - 2), range(stop - 2, stop)),
        "dmy": (year, second, first),
        "mdy": (year, first, second),
    }


def _separated(shape: str) -> dict[DateOrder, _Ymd]:
    numbers = [range(*match.span()) for match in re.finditer("0+", shape)]
    sizes = "".join(
        "y" if len(number) == 4 else "d" if len(number) < 3 else "?" for number in numbers
    )
    if len(numbers) == 2:
        return _with_month_name(shape, numbers, sizes)
    if sizes not in ("ydd", "ddy", "ddd"):
        return {}
    first, second, third = numbers
    if sizes == "ydd":
        return _in_any_order((first, second, third))
    if len(third) == 1:
        return {}
    readings: dict[DateOrder, _Ymd] = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if sizes == "ddd" and len(first) == 2:
        readings["ymd"] = (first, second, third)
    return readings


def _with_month_name(shape: str, numbers: list[range], sizes: str) -> dict[DateOrder, _Ymd]:
    # The last, because a weekday such as Spanish "mar." comes before the month.
    months = [month for word in re.findall(r"[^\W\d_]{3,}", fold(shape)) if (month := _month(word))]
    if not months or sizes not in ("yd", "dy", "dd"):
        return {}
    day, year = reversed(numbers) if sizes == "yd" else numbers
    return _in_any_order((year, months[-1], day)) if len(year) > 1 else {}


def _in_any_order(parts: _Ymd) -> dict[DateOrder, _Ymd]:
    return {"ymd": parts, "dmy": parts, "mdy": parts}


@lru_cache(maxsize=1024)
def _month(word: str) -> int | None:
    months = [month for month, names in enumerate(_FOLDED_NAMES, 1) if f" {word}" in names]
    return months[0] if len(months) == 1 else None
