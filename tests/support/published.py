"""What each release published from its sample home: a site without its pages, and bundles."""

import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from onrecord.projections.audit.figures import holds_figures
from onrecord.projections.site.publishing.publication import MANIFEST
from support.samples import HOMES, opened

PUBLISHED = HOMES[0].parents[1] / "published"
SITES = sorted(PUBLISHED.glob("*/site.zip"))
BUNDLES = sorted(PUBLISHED.glob("*/*-bundle.zip"))


def key_of(archive):
    return archive.with_name("key").read_text().strip()


def _keep(site, folder):
    folder.mkdir(parents=True)
    (folder / "key").write_text(site.json("key")["key"] + "\n")
    with zipfile.ZipFile(folder / "site.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(filter(Path.is_file, site.publish().rglob("*"))):
            path = file.relative_to(site.public).as_posix()
            if path == MANIFEST or holds_figures(path) or path.startswith("log/"):
                archive.write(file, path)
    first = {each["format"]: each["id"] for each in site.json("batch", "list")["batches"][::-1]}
    for name, batch in first.items():
        site.cli("bundle", folder / f"{name}-bundle.zip", "--batch", batch)


if __name__ == "__main__" and not (kept := PUBLISHED / version("onrecord")).exists():
    with tempfile.TemporaryDirectory() as scratch:
        _keep(opened(HOMES[-1], Path(scratch)), kept)
