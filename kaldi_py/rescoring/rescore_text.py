"""What a rescoring tells the person who started it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from kaldi_py.errors import printable
from kaldi_py.metrics.counts import kaldi_decimal, wer_line
from kaldi_py.recipe.record import RECORD
from kaldi_py.rescoring.rescore_files import commonest
from kaldi_py.scoring.summary import summary

if TYPE_CHECKING:
    from kaldi_py.rescoring.rescore import RescoreResult
    from kaldi_py.rescoring.settings import RescoreSettings

_NAMED_UTTERANCES = 10


def summary_lines(result: RescoreResult) -> Iterator[str]:
    tally = result.tally
    if result.trials:
        rates = (f"{weight:g}: {kaldi_decimal(rate)}" for weight, rate in result.trials.items())
        yield f"Error rate by weight: {', '.join(rates)}"
    count = tally.utterances - len(tally.unchanged)
    yield f"Rescored {count} lattices with {result.model} at weight {result.weight:g}."
    yield from (f"  {line}" for line in _how(result.settings))
    if tally.lacking:
        yield (
            f"The new LM lacks {len(tally.lacking)} of the lattices' words, which make "
            f"{tally.lacking.total() / tally.uses:.2%} of all uses: {commonest(tally.lacking)}"
        )
        fate = "count as its unknown word" if result.has_unknown_word else "get the old LM's costs"
        yield f"  They {fate}."
    if tally.unchanged:
        listed = f"listed in {result.output}/{RECORD}"
        yield f"{len(tally.unchanged)} keep their first-pass lattice ({listed}):"
        for key, reason in islice(tally.unchanged.items(), _NAMED_UTTERANCES):
            yield f"  {printable(key)}: {reason}"
    for before, after, oracle in zip_longest(result.before, result.after, result.oracle):
        yield f"before  {wer_line(before.counts)} at {before.best.file_name(before.name)}"
        yield f"after   {summary([after], result.scoring).rstrip()}"
        if oracle:
            yield f"oracle  {wer_line(oracle.counts)} on the paths with the fewest word errors"
    if result.no_oracle:
        yield f"There is no oracle rate: {result.no_oracle}"


def _how(settings: RescoreSettings) -> Iterator[str]:
    if settings.mix_weights:
        yield f"The mixture's weights are {','.join(f'{w:.4g}' for w in settings.mix_weights)}."
    if settings.effort:
        yield f"The search kept {settings.effort} histories, at LM weight {settings.search_lmwt:g}."
    elif settings.search_lmwt and settings.nbest:
        yield f"It saw the {settings.nbest} best sentences at LM weight {settings.search_lmwt:g}."
    if settings.context:
        yield "Each utterance was read after the one before it."
    if settings.add:
        yield "Its scores were added, and the old LM's stay whole."
