"""How the time to render hostile Markdown grows when the text is four times as long."""

from functools import partial

from growth import seconds

from onrecord.projections.site.markup.prose import prose

CHARACTERS = 12_000
NOISE_S = 0.002
REPEATED = ("*a ", "*a* ", "a_ *", "`a ``", "__a", "[", "www.", "1", " ", "#", "# ", ">", "- ")
REPEATED += ("a\n", "- a\n", "> #\na\n", "- > a\n> b\n", "a|\n", "|a|b|\n|-|-|\n", "```\n")


def ratio(piece):
    texts = (piece * (size // len(piece)) + "." for size in (CHARACTERS, 4 * CHARACTERS))
    short, long = (seconds(partial(prose, text, 4), tries=2) for text in texts)
    return long / max(short, NOISE_S)


if __name__ == "__main__":
    ratios = {each: ratio(each) for each in REPEATED}
    worst = max(ratios, key=ratios.get)
    print(f"Markdown: at most {ratios[worst]:.1f} times as long, on {worst!r}")
