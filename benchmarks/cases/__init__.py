"""What a benchmark case is, and the inputs that several modules of cases use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """Bash, run in a scratch directory with $ROOT, $CORPUS and $KALDI_SOURCE set."""

    name: str
    command: str
    # Run once, untimed, on the real Kaldi.
    prepare: tuple[str, ...] = ()
    # What the peer runs, where that is not the same command on the real Kaldi.
    peer: str = ""
    peer_name: str = "Kaldi"


DECODES = {
    "kjv": "$CORPUS/kjv/exp/tri1/decode_dev",
    "imda": "$CORPUS/imda-chain-hotword/decode",
    "vctk": "$CORPUS/vctk-tri1/decode",
    "teamlab": "$CORPUS/teamlab-en-mono/decode",
    "aishell": "$CORPUS/aishell-tri/decode",
}


def unpack(name: str) -> str:
    """A step that leaves a decode's lattices in NAME.ark."""
    return f"gunzip -c {DECODES[name]}/lat.*.gz > {name}.ark"
