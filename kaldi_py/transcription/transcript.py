"""The words of a decode, as `transcribe` returns them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable, some_keys
from kaldi_py.transcription.render import formats

if TYPE_CHECKING:
    from kaldi_py.recipe.tuning import Decoding
    from kaldi_py.transcription.utterance import TranscribedUtterance


def name_some(keys: list[str]) -> str:
    if len(keys) == 1:
        return f"utterance {printable(keys[0])}"
    return f"{len(keys)} utterances ({some_keys(keys)})"


class Transcript(NamedTuple):
    """The `utterances` of a decode, sorted by key, and the `decoding` that chose their words.

    `frame_shift` is None if there are no times. `channels` has the file and channel under which
    NIST's tools know each recording, where the data says. `warnings` tell of what is missing.
    """

    utterances: list[TranscribedUtterance]
    decoding: Decoding
    frame_shift: float | None
    calibrated: bool
    channels: dict[str, tuple[str, str]]
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Transcript of {len(self.utterances)} utterances at {self.decoding}>"

    def recordings(self) -> dict[str, list[TranscribedUtterance]]:
        recordings: dict[str, list[TranscribedUtterance]] = {}
        for utterance in self.utterances:
            recordings.setdefault(utterance.recording, []).append(utterance)
        return recordings

    def doubtful(self, below: float) -> Transcript:
        """Keep only the runs of words less confident than `below`, each as an utterance."""
        from kaldi_py.transcription.render.review import doubtful_runs

        runs = doubtful_runs(self.utterances, below)
        return self._replace(utterances=[run.alone() for run in runs])

    def require_times(self) -> None:
        if untimed := [each for each in self.utterances if each.untimed]:
            keys = name_some([each.key for each in untimed])
            some = len(untimed) < len(self.utterances)
            advice = f" ({option('skip_untimed', True)} writes the rest)" if some else ""
            raise KaldiPyError(f"word times are unknown for {keys}: {untimed[0].untimed}{advice}")

    def text(self) -> str:
        return formats.as_string(formats.write_text, self)

    def ctm(self) -> str:
        return formats.as_string(formats.write_ctm, self)

    def json(self) -> str:
        return formats.as_string(formats.write_json, self)

    def subtitles(
        self,
        format: Literal["srt", "vtt"] = "srt",
        *,
        line_width: int = 42,
        grey_below: float = 0.0,
    ) -> dict[str, str]:
        """Return the content of a subtitle file for each recording."""
        from kaldi_py.transcription.render.subtitles import subtitles

        if format not in ("srt", "vtt"):
            raise KaldiPyError(f"{option('format')} takes srt or vtt, not '{format}'")
        self.require_times()
        formats.require_utf8(self.utterances)
        recordings = self.recordings().items()
        return {name: subtitles(own, format, line_width, grey_below) for name, own in recordings}
