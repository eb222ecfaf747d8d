"""How sclite reads a word: its tags and marks, its case and its characters."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.metrics.sclite import Unit
from kaldi_py.text.segments import Alternatives, respelled, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.text.segments import Item

ENCODINGS = ("ascii", "ext_ascii", "gb", "euc", "utf-8")
_RUSSIAN = "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"
# The capitals that sclite folds beyond A to Z, if it is told the language of UTF-8 text.
CAPITALS = {
    "generic": "",
    "babel_cebuano": "Ñ",
    "babel_guarani": "ÁÉÍÓÚÝÃẼĨÕŨỸÑ",
    "babel_kazakh": _RUSSIAN + "ӘҒҚҢӨҰҮҺІ",
    "babel_kurmanji": "ÇÊÎŞÛ",
    "babel_lithuanian": "ĄČĘĖĮŠŲŪŽ",
    "babel_mongolian": _RUSSIAN + "ӨҮ",
    "babel_turkish": "ÇĞIİÖŞÜ",
    "babel_vietnamese": "ĐĂÂÊÔƠƯÀÁÃÈÉÌÍĨÒÓÕÙÚŨÝ" + "".join(map(chr, range(0x1EA0, 0x1EFA, 2))),
}
_LATIN_1_UPPER, _LATIN_1_LOWER = bytes(range(192, 224)), bytes(range(224, 256))


def latin_1_capitals(text: bytes) -> bytes:
    return text.upper().translate(bytes.maketrans(_LATIN_1_LOWER, _LATIN_1_UPPER))


def split_tags(word: bytes) -> list[bytes]:
    """Split `text;tag;tag`. A backslash protects a semicolon, and a final `*` is no letter."""
    if b";" in word or b"\\" in word:
        parts = word.replace(b"\\;", b"\n").replace(b"\\", b"").split(b";")
        word, *tags = (part.replace(b"\n", b";") for part in parts[:3])
    else:
        tags = []
    return [word[:-1] if len(word) > 1 and word.endswith(b"*") else word, *tags]


def marked_unit(
    text: bytes, optional_words: bool, fragments: bool, tags: tuple[bytes, ...] = ()
) -> Unit:
    """Make the unit of a word that has no tags, heeding the marks that are asked for."""
    is_optional = optional_words and text.startswith(b"(") and text.endswith(b")")
    is_fragment = text.endswith(b"-)" if is_optional else b"-") or text.startswith(b"-")
    return Unit(text, is_optional, fragments and is_fragment, tags)


class Notation:
    """sclite's options for reading words.

    With `characters`, words are cut into characters, but for runs of ASCII if `keep_ascii`.
    """

    def __init__(self, optional_words: bool = False, fragments: bool = False) -> None:
        self.optional_words = optional_words
        self.fragments = fragments
        self.case_sensitive = False
        self.encoding = "ascii"
        self.language = "generic"
        self.characters = False
        self.keep_ascii = False
        self.drop_hyphens = False
        self._cut: dict[bytes, list[bytes]] = {}

    def unit(self, word: bytes) -> Unit:
        if word.isalnum():
            return Unit(word)
        text, *tags = split_tags(word)
        return marked_unit(text, self.optional_words, self.fragments, tuple(tags))

    def folded(self, text: bytes) -> bytes:
        """Return the text as it is compared: in lower case, unless case counts."""
        return text if self.case_sensitive else self._recased(text, bytes.lower)

    @property
    def capitals(self) -> Callable[[bytes], bytes]:
        """The function that puts a word in capitals."""
        if self.encoding == "ascii":
            return bytes.upper
        return lambda text: self._recased(text, bytes.upper)

    def _recased(self, text: bytes, recase: Callable[[bytes], bytes]) -> bytes:
        direction = 1 if recase is bytes.lower else -1
        if self.encoding == "ext_ascii":
            return recase(text).translate(
                bytes.maketrans(*(_LATIN_1_UPPER, _LATIN_1_LOWER)[::direction])
            )
        if self.encoding in ("gb", "euc") and not text.isascii():
            return b"".join(c if len(c) > 1 else recase(c) for c in self._characters(text))
        if self.encoding == "utf-8" and (upper := CAPITALS[self.language]):
            lower = upper.replace("I", "ı").replace("İ", "i").lower()
            table = str.maketrans(*(upper, lower)[::direction])
            decoded = text.decode(errors="surrogateescape")
            text = decoded.translate(table).encode(errors="surrogateescape")
        return recase(text)

    def _characters(self, text: bytes) -> list[bytes]:
        if self.encoding == "utf-8":
            try:
                letters = [letter.encode() for letter in text.decode()]
            except UnicodeError:
                raise KaldiPyError(f"the word '{printable(text)}' is not UTF-8") from None
            if self.language == "babel_guarani":
                joined = b" ".join(letters)
                for g in (b"g", b"G"):
                    joined = joined.replace(g + " \u0303".encode(), g + "\u0303".encode())
                return joined.split()
            return letters
        letters, place = [], 0
        while place < len(text):
            size = 2 if text[place] > 127 and self.encoding in ("gb", "euc") else 1
            letters.append(text[place : place + size])
            place += size
        return letters

    def _cut_word(self, word: bytes) -> list[bytes]:
        if word not in self._cut:
            unit = self.unit(word)
            parts: list[bytes] = []
            in_run = False
            for letter in self._characters(unit.core):
                if letter == b"-" and self.drop_hyphens:
                    continue
                is_plain = self.keep_ascii and (letter.isascii() or "ascii" in self.encoding)
                parts.append(parts.pop() + letter if in_run and is_plain else letter)
                in_run = is_plain
            shape = b"(%b)" if unit.is_optional else b"%b"
            cut = [shape % part.replace(b";", b"\\;") for part in parts]
            self._cut[word] = [word] if len(unit.text) < 2 or parts == [unit.text] else cut
        return self._cut[word]

    def units_of(self, items: list[Item]) -> list[Item]:
        """Cut the words into characters, if that is asked for."""
        if not self.characters:
            return items
        return respelled(map(self._in_order_of_ties, items), self._cut_word)

    def _in_order_of_ties(self, item: Item) -> Item:
        """Reorder branches as cutting does in sclite, where the first of them wins a tie.

        A branch whose last word is cut goes to the back. Those of several words come last, and
        in reverse.
        """
        if not isinstance(item, Alternatives):
            return item
        whole: list[list[Item]] = []
        single: list[list[Item]] = []
        several: list[list[Item]] = []
        for branch in item.branches:
            last = branch[-1]
            branch = list(map(self._in_order_of_ties, branch))
            if isinstance(last, Alternatives) or self._is_whole(spelling(last)):
                whole.append(branch)
            else:
                (single if len(branch) == 1 else several).append(branch)
        return Alternatives(whole + single + several[::-1])

    def _is_whole(self, word: bytes) -> bool:
        return self._cut_word(word) == [word] and not self.unit(word).is_optional
