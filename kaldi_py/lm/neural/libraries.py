"""PyTorch and Transformers, or the advice to install them."""

from kaldi_py.extras import MissingExtra

try:
    import torch as torch
    import transformers as transformers
except ImportError:
    raise MissingExtra.for_feature("a neural model", "neural") from None
