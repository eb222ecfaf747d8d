"""Pictures of lattices and of confusion networks."""

from __future__ import annotations

import html
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.interop.excerpt import Excerpt
from kaldi_py.interop.graphviz import Drawing
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.search.word_match import match_words
from kaldi_py.lattice.transform.prune import prune

_MAX_WORDS, _MAX_ALTERNATIVES = 1000, 500
_LEAST_POSTERIOR = 0.005
_BEST, _BEST_FILL, _OTHER = "#0b5cad", "#dcebfa", "#666666"
_FONT = 'fontname="Helvetica,Arial,sans-serif" fontsize=12'

Speller = Callable[[int], str]


def _text(text: str) -> str:
    """For an HTML-like label, in which Graphviz still expands such escapes as \\N."""
    return html.escape(printable(text, 200)).replace("\\", "\\\\")


def _word(word: int, spell: Speller, is_best: bool) -> str:
    text = _text(spell(word)) if word else "ε"
    return f"<b>{text}</b>" if is_best else text


def _posterior(value: float) -> str:
    return f"{value:.2f}" if value >= _LEAST_POSTERIOR else "&lt;0.01"


def _lattice_lines(excerpt: Excerpt, limit: int, spell: Speller) -> Iterator[str]:
    best = excerpt.best_path()
    # Pronunciations of one word between the same states are drawn as one arc.
    shown: dict[tuple[int, int, int], float] = defaultdict(float)
    for index in sorted(best | excerpt.alternatives(limit, _LEAST_POSTERIOR)):
        source, target, word, posterior = excerpt.describe(index)
        shown[source, target, word] += posterior
    marked = {excerpt.describe(index)[:3] for index in best}
    yield f'node [shape=circle label="" width=0.1 color="{_OTHER}"]'
    for (source, target, word), posterior in shown.items():
        if target == excerpt.end:
            yield f"{source} [shape=doublecircle]"
            continue
        is_best = (source, target, word) in marked
        colour = _BEST if is_best else _OTHER
        label = f"{_word(word, spell, is_best)}<br/>{_posterior(posterior)}"
        style = f'color="{colour}" fontcolor="{colour}" penwidth={0.6 + 2.4 * posterior:.1f}'
        emphasis = ' weight=20 class="best"' if is_best else ""
        yield f"{source} -> {target} [label=<{label}> {style}{emphasis}]"


def _slot_table(readings: Iterable[tuple[int, float]], best_word: int, spell: Speller) -> str:
    rows = []
    for word, posterior in readings:
        is_best = word == best_word
        fill = f' bgcolor="{_BEST_FILL}"' if is_best else ""
        rows.append(
            f'<tr><td align="left"{fill}>{_word(word, spell, is_best)}</td>'
            f'<td align="right"{fill}>{_posterior(posterior)}</td></tr>'
        )
    style = f'color="{_OTHER}" border="1" cellborder="0" cellspacing="0" cellpadding="4"'
    return f"<table {style}>{''.join(rows)}</table>"


def _network_lines(
    lattice: Lattice, path: list[int], places: range, limit: int, spell: Speller
) -> Iterator[str]:
    """Slot 2n + 1 is that of the best path's word n, and its neighbours are the gaps around it."""
    slots = confusion_network(lattice, path, refine=False).posteriors().tolist()
    best = [0, *(entry for word in path for entry in (word, 0))]
    numbers = [number for number in range(len(slots)) if number // 2 in places]
    others = [
        (-posterior, number, word)
        for number in numbers
        for word, posterior in slots[number]
        if word != best[number] and posterior >= _LEAST_POSTERIOR
    ]
    shown = {(number, word) for _, number, word in sorted(others)[:limit]}
    yield "node [shape=plain]"
    drawn = []
    for number in numbers:
        readings = {word: share for word, share in slots[number] if (number, word) in shown}
        if readings or best[number] or not path:
            readings[best[number]] = dict(slots[number]).get(best[number], 0.0)
            ranked = sorted(readings.items(), key=lambda reading: -reading[1])
            yield f"{number} [label=<{_slot_table(ranked, best[number], spell)}>]"
            drawn.append(str(number))
    if len(drawn) > 1:
        yield " -> ".join(drawn) + f' [color="{_OTHER}"]'


def draw(
    weighted: Lattice,
    spell: Speller,
    title: str,
    confusion: bool = False,
    alternatives: int = 30,
    first_word: int = 1,
    max_words: int = 50,
    mbr_beam: float | None = None,
) -> Drawing:
    """The best path of a lattice whose costs are already scaled, and its likeliest alternatives.

    Posteriors are those of the whole lattice, whatever is left out. Sorts the input if need be.
    With an `mbr_beam` it is pruned to that first, and the words of least risk are marked.
    """
    if not (0 <= alternatives <= _MAX_ALTERNATIVES and 1 <= max_words <= _MAX_WORDS):
        raise KaldiPyError(
            f"a picture has 1 to {_MAX_WORDS} words and 0 to {_MAX_ALTERNATIVES} alternatives"
        )
    lattice = prune(weighted, 1e30 if mbr_beam is None else mbr_beam)
    if lattice.start < 0:
        raise KaldiPyError("the lattice has no complete path")
    path = linear_parts(best_path(lattice))[0].tolist()
    marked, chosen = "Best path", None
    if mbr_beam is not None:
        marked, path = "MBR words", confusion_network(lattice).words().tolist()
        if not confusion and (nearest := find_oracle(lattice, path)):
            marked = "Path nearest to the MBR words" if nearest.errors else marked
            path = list(nearest.words)
            chosen = match_words(lattice, path)[1]
    total = len(path)
    if not 1 <= first_word <= max(total, 1):
        raise KaldiPyError(f"there is no word {first_word}: the best path has {total}")
    last_word = first_word + max_words - 1
    places = range(first_word - 1, last_word if last_word < total else lattice.num_states + 1)
    if confusion:
        lines = _network_lines(lattice, path, places, alternatives, spell)
    else:
        lines = _lattice_lines(Excerpt(lattice, places, chosen), alternatives, spell)
    if first_word > 1 or last_word < total:
        title += f"; words {first_word} to {min(last_word, total)} of {total}"
    legend = f"{marked} in blue, with the likeliest alternatives among {lattice.num_arcs:,} arcs."
    caption = f'{_text(title)}<br align="left"/>{legend}<br align="left"/>'
    settings = [
        f"graph [rankdir=LR ranksep=0.15 nodesep=0.3 pad=0.15 {_FONT}]",
        f"graph [labelloc=t labeljust=l label=<{caption}>]",
        f"node [{_FONT}]",
        f"edge [arrowsize=0.5 {_FONT}]",
    ]
    body = "".join(f"  {line}\n" for line in (*settings, *lines))
    return Drawing(f"digraph lattice {{\n{body}}}\n")
