"""`python interrupted.py N COMMAND...` kills kaldi-py before its Nth rename or deletion."""

import os
import signal
import sys
from itertools import count

from kaldi_py.cli.main import main

if __name__ == "__main__":
    fatal, changes = int(sys.argv.pop(1)), count(1)

    def watch(event, arguments):
        if event in ("os.rename", "os.remove") and next(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    main()
