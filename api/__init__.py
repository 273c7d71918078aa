"""The Python API. `__init__.pyi` lists its names; each is imported on first use."""

# pyright: basic
import lazy_loader

# Lazily, because the command line lives in this package and `--help` must be quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
