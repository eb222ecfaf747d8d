"""What runs on a node. Its arguments are the array's folder, the cores asked for, and a number."""

from __future__ import annotations

import os
import pickle
import sys
from pathlib import Path

from kaldi_py.cluster.parts import make_part
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.native.parallel import usable_cores
from kaldi_py.table.outputs import print_text, write_file

# Where Slurm, Grid Engine, PBS Pro and Torque say how many cores a job has.
_GRANTED_CORES = ("SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "PBS_NUM_PPN")


def _keep_to_cores(asked: int) -> int:
    """Use only the cores granted, since many schedulers do not bind the job to them."""
    told = (os.environ.get(name, "") for name in _GRANTED_CORES)
    granted = next((int(count) for count in told if count.isdecimal()), asked)
    cores = max(1, min(granted, usable_cores()))
    os.environ["KALDI_PY_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(cores)
    return cores


def main() -> None:
    folder, asked, number = sys.argv[1:]
    cores = _keep_to_cores(int(asked))
    job, part = pickle.loads(Path(folder, f"{number}.job").read_bytes())
    print_text(f"{printable(job.inputs[0], 1000)}: {job.work.__name__}, threads={cores}\n")
    try:
        make_part(job, part)
    except (KaldiPyError, OSError) as error:
        write_file(f"{folder}/{number}.error", str(error))
        sys.exit(f"error: {error}")
