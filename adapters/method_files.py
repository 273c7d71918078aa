"""Reads a method from its folder: method.toml, and one folder of prompts for each language."""

import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable

from ..domain.methods import MethodSource


def shipped_method(format_name: str, name: str) -> MethodSource:
    return read_method(files(f"onrecord.domain.{format_name}") / "methods" / name)


def read_method(folder: Traversable) -> MethodSource:
    described = tomllib.loads(_text(folder / "method.toml"))
    prompts = {each.name: _templates(each) for each in _listed(folder) if each.is_dir()}
    return MethodSource(folder.name, described["form"], described["parameters"], prompts)


def _templates(folder: Traversable) -> dict[str, str]:
    long = [each for each in _listed(folder) if each.name.endswith(".txt")]
    phrases = tomllib.loads(_text(folder / "phrases.toml"))
    return {each.name.removesuffix(".txt"): _text(each).strip() for each in long} | phrases


def _listed(folder: Traversable) -> list[Traversable]:
    return sorted(folder.iterdir(), key=lambda each: each.name)


def _text(file: Traversable) -> str:
    return file.read_text("utf-8-sig")
