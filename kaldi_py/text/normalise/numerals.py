"""Spells out numerals, so that `21` equals `twenty one` or `二十一`.

A numeral does not say how it was spoken: 1999 may be a year or a count, 110 a phone number.
So it takes the reading that the other side has, and failing that the usual one.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from itertools import chain, groupby

_NUMBER = r"(?:(?<![0-9A-Za-z])-)?(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?"
_SCALES = "thousand|million|billion|trillion"
# The unit and its hundredth.
_CURRENCIES = {"$": ("dollar", "cents"), "£": ("pound", "pence"), "€": ("euro", "cents")}
_NUMERALS = {
    "en": re.compile(
        rf"(?<![\w$£€])(?:[$£€]{_NUMBER}(?: (?i:{_SCALES}))?|{_NUMBER}(?i:%|st|nd|rd|th|'?s)?)"
        r"(?![.,]?\d|\w)",
        re.ASCII,
    ),
    "zh": re.compile(rf"(?<![0-9])(?:[0-9]{{1,9}}/[0-9]{{1,9}}(?![0-9])|{_NUMBER}%?)(?: ?年)?"),
}
_MONTHS = frozenset(
    "january february march april may june july august september october november december".split()
)
# Longer strings of digits are codes, and are read one by one.
_MOST_DIGITS = 15


def _is_code(digits: str) -> bool:
    return len(digits) > _MOST_DIGITS or (len(digits) > 1 and digits[0] == "0")


def _english_digits(digits: str) -> list[str]:
    from num2words import num2words

    spelled = " ".join(num2words(int(digit)) for digit in digits)
    return [spelled, spelled.replace("zero", "oh"), spelled.replace("zero", "o")]


def _english_integer(digits: str) -> list[str]:
    from num2words import num2words

    if _is_code(digits):
        return _english_digits(digits)
    count = num2words(int(digits))
    year = [num2words(int(digits), to="year")] if len(digits) in (3, 4) else []
    year += [reading.replace("oh-", "o ") for reading in year]
    informal = re.sub("^one (?=hundred|thousand|million|billion)", "a ", count)
    return [count, informal, *year, *_english_digits(digits)]


def _english_money(sign: str, amount: str) -> list[str]:
    unit, hundredth = _CURRENCIES[sign]
    number, space, scale = amount.lower().partition(" ")
    whole, _, cents = number.partition(".")

    def priced(number: str, scale: str = "") -> list[str]:
        plural = "" if number == "1" and not scale else "s"
        readings = _english(number) + (["a"] if number == "1" else [])
        return [f"{reading}{scale} {unit}{plural}" for reading in readings]

    readings = priced(number, space + scale)
    if len(cents) == 2 and not scale:
        rest = _english(str(int(cents)))[0]
        endings = [f" {rest} {hundredth}", f" and {rest} {hundredth}", f" {rest}"]
        endings = endings if int(cents) else [""]
        readings += [start + ending for start in priced(whole) for ending in endings]
        readings += [f"{start} {rest}" for start in _english(whole)]
    return readings


def _english(numeral: str) -> list[str]:
    from num2words import num2words

    if numeral[0] in _CURRENCIES:
        return _english_money(numeral[0], numeral[1:])
    if numeral[-1] in "sS":
        # A decade is read as a year, if it can be.
        readings = _english(numeral[:-1].rstrip("'"))
        readings.sort(key=lambda reading: "thousand" in reading and "hundred" in reading)
        return [re.sub("y$", "ie", re.sub("x$", "xe", reading)) + "s" for reading in readings]
    if numeral[0] == "-":
        return [
            f"{sign} {rest}" for sign in ("minus", "negative") for rest in _english(numeral[1:])
        ]
    if numeral[-1] == "%":
        return [f"{n} {word}" for word in ("percent", "per cent") for n in _english(numeral[:-1])]
    whole, _, fraction = numeral.replace(",", "").partition(".")
    if not numeral[-1].isdigit():
        if fraction or _is_code(whole[:-2]):
            return [numeral]
        readings = [num2words(int(whole[:-2]), to="ordinal")]
    else:
        readings = _english_integer(whole)
    if fraction:
        readings = [f"{n} point {rest}" for n in readings for rest in _english_digits(fraction)]
    hyphened = [form.replace(",", "") for n in readings for form in (n.replace(" and", ""), n)]
    return [form.replace("-", " ") for form in hyphened] + hyphened


def _chinese(numeral: str) -> list[str]:
    import cn2an

    if numeral[-1] == "年":
        number = numeral[:-1].strip()
        readings = _chinese(number)
        if len(number) == 4 and number.isdigit():
            readings.insert(0, cn2an.an2cn(number, "direct"))
        return [reading + numeral[len(number) :] for reading in readings]
    if numeral[0] == "-":
        return [sign + rest for sign in ("负", "零下") for rest in _chinese(numeral[1:])]
    if numeral[-1] == "%":
        return ["百分之" + reading for reading in _chinese(numeral[:-1])]
    if "/" in numeral:
        return ["分之".join(_chinese(part)[0] for part in reversed(numeral.split("/")))]
    whole, _, fraction = numeral.replace(",", "").partition(".")
    digits = "".join(cn2an.an2cn(digit) for digit in whole)
    count = digits if _is_code(whole) else cn2an.an2cn(whole)
    readings = [count, re.sub("^二$|(?<!十)二(?=[百千万亿])", "两", count), digits]
    readings += [digits.replace("一", "幺"), digits.replace("零", "〇")] if whole[1:] else []
    # Speech drops the last unit after the one above it, as in 一万五 for 15000.
    readings += [
        r[:-1] for r in readings[:2] if re.search("万.千$|千.百$|百.十$", r) and not fraction
    ]
    ending = "点" + "".join(cn2an.an2cn(digit) for digit in fraction) if fraction else ""
    return [reading + ending for reading in readings]


_READINGS: dict[str, Callable[[str], list[str]]] = {
    "en": functools.lru_cache(10_000)(_english),
    "zh": functools.lru_cache(10_000)(_chinese),
}


def _is_day(numeral: re.Match[str]) -> bool:
    """The 5 of `july 5` or `5 july` may be read as `fifth`."""
    if len(numeral[0]) > 2 or not numeral[0].isdigit():
        return False
    start, end = numeral.span()
    before = numeral.string[max(start - 12, 0) : start].lower().split()
    after = re.findall("[a-z]+", numeral.string[end : end + 12].lower())
    return not _MONTHS.isdisjoint(before[-1:] + after[:1])


def _runs_of(wanted: set[str], text: str, space: str) -> str:
    """Keep each distinct run of wanted words or characters, as a long text is searched often."""
    units = re.findall(r"[\w-]+", text) if space else text.replace(" ", "")
    runs = {space.join(run) for is_wanted, run in groupby(units, wanted.__contains__) if is_wanted}
    return "|".join(space + run + space for run in runs)


def spell_numerals(sentence: str, other: str, language: str) -> str:
    """`other` is the same utterance on the other side, before its numerals are spelled."""
    pattern, space = _NUMERALS[language], " " if language == "en" else ""
    if not pattern.search(sentence):
        return sentence

    def kind(match: re.Match[str]) -> tuple[str, bool]:
        return match[0], language == "en" and _is_day(match)

    readings_of = {
        (numeral, is_day): _READINGS[language](numeral)
        + (_english(f"{numeral}th") if is_day else [])
        for numeral, is_day in set(map(kind, pattern.finditer(sentence)))
    }
    every = " ".join(chain.from_iterable(readings_of.values()))
    spoken = _runs_of(set(every.split() if space else every), other, space)
    written = set(pattern.findall(other))

    @functools.cache
    def spell(numeral: str, is_day: bool) -> str:
        readings = readings_of[numeral, is_day]
        heard = [r for r in readings if space + r.replace(" ", space) + space in spoken]
        return readings[0] if numeral in written else max(heard, key=len, default=readings[0])

    return pattern.sub(lambda match: spell(*kind(match)), sentence)
