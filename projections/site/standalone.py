"""A debate or a batch as one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from markupsafe import Markup

from ..read_models.batches import Batch
from .markup.rendering import ASSETS, render
from .pages.boards import batch_context
from .pages.brand import accent_style
from .pages.debates import debate_context
from .snapshot import Snapshot


def debate_html(snapshot: Snapshot, debate_id: str) -> str:
    context = debate_context(snapshot, debate_id)
    title, language = context["record"].title, context["language"]
    part = _part(snapshot, "exported_debate.html", context)
    return _document(snapshot, title, language, [part])


def batch_html(snapshot: Snapshot, batch: Batch) -> str:
    parts = [_part(snapshot, "batch_body.html", batch_context(snapshot, batch))]
    for row in snapshot.select(batch.format, batch.id).rows:
        context = debate_context(snapshot, row.id) | {"prefix": f"{row.id}-"}
        parts.append(_part(snapshot, "exported_debate.html", context))
    return _document(snapshot, batch.name or batch.id, "en", parts)


def _part(snapshot: Snapshot, template: str, context: dict[str, Any]) -> Markup:
    return Markup(render(snapshot, "", template, standalone=True, **context).decode())


def _document(snapshot: Snapshot, title: str | None, language: str, parts: list[Markup]) -> str:
    style = (ASSETS / "site.css").read_text("utf-8") + accent_style(snapshot.identity.brand)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return render(
        snapshot,
        "",
        "exported.html",
        title=title,
        language=language,
        parts=parts,
        style=Markup(style),
        policy=f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'",
    ).decode()
