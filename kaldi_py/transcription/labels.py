"""Checks what a decode's labels stand for, by the phones of its first best paths."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lang.lexicon import read_align_lexicon
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.recipe.lang_dir import ALIGN_LEXICON
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import archive_entries
from kaldi_py.transcription.decoding.spelling import PathSpeller

if TYPE_CHECKING:
    from kaldi_py.lang.lexicon import AlignLexicon
    from kaldi_py.recipe.decode_dir import DecodeDir

_MOST_LATTICES = 30
_ENOUGH_WORDS = 150
# An unknown word may have any phones, so a right lexicon can fail at that word.
_MOST_MISSPELLED = 0.2


class Labels(NamedTuple):
    """The table at `symbols_path` spells the labels. `lexicon` was read on the way, if at all."""

    symbols_path: str
    are_phones: bool = False
    lexicon: AlignLexicon | None = None


class _SampledPath(NamedTuple):
    key: str
    labels: list[int]
    phones: list[int]
    spelled: int

    @property
    def is_of_phones(self) -> bool:
        """A last phone that was cut off may lack its label."""
        return self.labels in (self.phones, self.phones[:-1])


def _sample(paths: list[str], speller: PathSpeller) -> list[_SampledPath]:
    sample: list[_SampledPath] = []
    for path in paths:
        with open_file(path, read_ahead=False) as source:
            for count, (key, lattice) in enumerate(archive_entries(source, read_lattice), 1):
                if speller.spell_best_path(Weighting().apply(lattice)):
                    sample.append(_SampledPath(key, speller.words, speller.phones, speller.spelled))
                words = sum(len(each.labels) for each in sample)
                if words >= _ENOUGH_WORDS or max(count, len(sample)) >= _MOST_LATTICES:
                    return sample
    return sample


def _phone_table(decode: DecodeDir) -> str:
    langs = decode.lang_dirs()
    if table := next(filter(None, (lang.file("phones.txt") for lang in langs)), None):
        return table
    if any(lang.file(ALIGN_LEXICON) for lang in langs):
        raise KaldiPyError(
            f"{decode.path} has lattices of phones, and {langs[0].path} no phones.txt"
        )
    return langs[0].words_path


def check_labels(decode: DecodeDir) -> Labels:
    """Tell words from phones, and refuse a `words.txt` whose words the phones do not spell.

    That takes the decode's model and `phones/align_lexicon.int`. Without them, or with a model
    that does not fit the lattices, the labels are taken to be the words of `decode.lang()`.
    """
    words_path, model = decode.lang().words_path, decode.find_model()
    if model is None:
        return Labels(words_path)
    name = next(filter(None, (lang.file(ALIGN_LEXICON) for lang in decode.lang_dirs())), None)
    lexicon = read_align_lexicon(name) if name else None
    try:
        sample = _sample(decode.lattice_files(), PathSpeller(read_transition_model(model), lexicon))
    except KaldiPyError:
        # Whatever needs the model or the damaged lattice will say so.
        return Labels(words_path, lexicon=lexicon)
    failed = [path for path in sample if path.spelled < len(path.labels)]
    if 2 * sum(path.is_of_phones for path in failed) > len(sample):
        return Labels(_phone_table(decode), are_phones=True)
    tried = sum(path.spelled for path in sample) + len(failed)
    if lexicon and 2 * len(failed) > len(sample) and len(failed) > _MOST_MISSPELLED * tried:
        word, symbols = failed[0].labels[failed[0].spelled], decode.symbols()
        shown = f"'{printable(symbols.symbol(word))}'" if word in symbols else f"word {word}"
        raise KaldiPyError(
            f"the phones of {decode.path} do not spell the words of {words_path} in "
            f"{len(failed)} of the first {len(sample)} utterances, as at {shown} in "
            f"{printable(failed[0].key)}; give as {option('graph')} the one it was decoded with"
        )
    return Labels(words_path, lexicon=lexicon)


def require_words(decode: DecodeDir) -> None:
    """`check_labels`, for work that lattices of phones cannot serve."""
    if check_labels(decode).are_phones:
        raise KaldiPyError(f"{decode.path} has lattices of phones, not of words")
