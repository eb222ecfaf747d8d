"""Kaldi's scoring and lattice tools in Python."""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.api.error_rates import wer as wer
    from kaldi_py.api.lattice import Lattice as Lattice
    from kaldi_py.api.ngram_model import NgramModel as NgramModel
    from kaldi_py.api.rescorer import Rescorer as Rescorer
    from kaldi_py.api.scores import score as score
    from kaldi_py.api.tables import read_lattices as read_lattices
    from kaldi_py.api.tables import write_lattices as write_lattices
    from kaldi_py.errors import KaldiPyError as KaldiPyError
    from kaldi_py.keywords.boosting import boost as boost
    from kaldi_py.keywords.search.searching import search as search
    from kaldi_py.metrics.error_rate import ErrorRate as ErrorRate
    from kaldi_py.reporting.build import report as report
    from kaldi_py.reporting.results.comparing import compare as compare
    from kaldi_py.reporting.results.table import results as results
    from kaldi_py.rescoring.combination.combine import combine as combine
    from kaldi_py.rescoring.rescore import rescore as rescore
    from kaldi_py.transcription.calibrate import calibrate as calibrate
    from kaldi_py.transcription.rover import rover as rover
    from kaldi_py.transcription.selection.select import select as select
    from kaldi_py.transcription.transcribe import transcribe as transcribe

# Each name is imported on first use, since every tool's start-up passes through here.
_MODULE_OF = {
    "ErrorRate": "metrics.error_rate",
    "KaldiPyError": "errors",
    "Lattice": "api.lattice",
    "NgramModel": "api.ngram_model",
    "Rescorer": "api.rescorer",
    "boost": "keywords.boosting",
    "calibrate": "transcription.calibrate",
    "compare": "reporting.results.comparing",
    "combine": "rescoring.combination.combine",
    "read_lattices": "api.tables",
    "rescore": "rescoring.rescore",
    "report": "reporting.build",
    "results": "reporting.results.table",
    "rover": "transcription.rover",
    "score": "api.scores",
    "search": "keywords.search.searching",
    "select": "transcription.selection.select",
    "transcribe": "transcription.transcribe",
    "wer": "api.error_rates",
    "write_lattices": "api.tables",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'kaldi_py' has no attribute '{name}'")
    from importlib import import_module

    value = globals()[name] = getattr(import_module(f"kaldi_py.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*{*globals(), *__all__}]
