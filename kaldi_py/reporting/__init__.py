"""Why a system errs: the diagnosis, and its terminal, JSON and HTML renderings."""
