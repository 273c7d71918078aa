"""The shapes of answer that a solutions method can ask for, and the prompts that each needs."""

from msgspec import Struct

from ..methods import Blueprint, Slots

KINDS = ("idea", "app", "project", "organisation", "research", "policy")
CRITERIA = ("a", "b", "c")


class Form(Struct, frozen=True, kw_only=True):
    posted_fields: tuple[str, ...]
    unposted_fields: tuple[str, ...] = ()
    choices: tuple[str, ...]
    criteria: tuple[str, ...] = ()
    grouped_by: tuple[str, ...] = ()  # with none, only an operator's command groups a debate

    @property
    def fields(self) -> tuple[str, ...]:
        return self.unposted_fields + self.posted_fields


FORMS = {
    "mechanism": Form(
        posted_fields=("mechanism", "firstStep", "cost", "measure", "objection", "new"),
        unposted_fields=("obvious",),
        choices=("strongest", "original", "weakest"),
        criteria=CRITERIA,
        grouped_by=("mechanism", "firstStep"),
    ),
    "plain": Form(posted_fields=("body",), choices=("strongest", "weakest")),
}

_TEMPLATES = {
    "propose": Slots(("issue",), ("word_cap",)),
    "critique": Slots(("issue", "solutions", "code"), ("last_letter",)),
    "reply": Slots(("issue", "solution", "criticisms", "code")),
    "group": Slots(("solutions", "code"), ("last_letter",)),
    "issue": Slots(("text", "code")),
    "solution": Slots(("letter", "text")),
    "criticism": Slots(("number", "text")),
    "again_language": Slots(()),
    "again_over_cap": Slots((), ("word_cap",)),
    **{f"issue_{part}": Slots() for part in ("title", "summary", "category", "country", "details")},
}
_PARAMETERS = {
    "attempts": range(1, 11),
    "max_tokens": range(16, 1_000_001),
    "word_cap": range(1, 10_001),
    "title_characters": range(1, 1_001),
    "post_characters": range(1, 100_001),
}
BLUEPRINTS = {
    name: Blueprint(
        ("en", "pt"),
        _TEMPLATES | {f"card_{part}": Slots() for part in ("title", "kind", *form.posted_fields)},
        _PARAMETERS,
    )
    for name, form in FORMS.items()
}
