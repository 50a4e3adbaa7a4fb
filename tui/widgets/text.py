"""The one way from stored text to the screen, and the marks that never rest on colour alone.

Textual parses a plain `str` as markup and passes control characters on to the terminal. So stored text is only
ever handed over as `Content`, made here.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from textual._context import active_app
from textual.content import Content

from rules.base.finding import Severity
from store.base.visible import one_line, visible
from store.model.lens import Lens
from store.model.provenance import Label, Provenance

MUTED = "$text-muted"
KEY = "bold $text-accent"
GOOD = "$text-success"
BAD = "$text-error"
WARNING = "$text-warning"
HEADING = "bold $text-primary"
HIGHLIGHT = "bold underline $text-warning"
DISPUTED = f"bold reverse {BAD}"

MARKS = {Severity.CRITICAL: "✖", Severity.HIGH: "▲", Severity.MEDIUM: "●", Severity.LOW: "○"}
SEVERITY_STYLES = {
    Severity.CRITICAL: f"bold {BAD}",
    Severity.HIGH: WARNING,
    Severity.MEDIUM: "$text-primary",
    Severity.LOW: MUTED,
}
LABEL_STYLES = {Label.RAW: MUTED, Label.ML_INFERRED: MUTED, Label.DERIVED: MUTED, Label.HUMAN_LABELED: GOOD}
# Wrapping more than this on every cursor move would be felt. The stored record shows the rest.
LONGEST_SHOWN = 4000


def lens() -> Lens:
    """The running app's scope and masking. A key can switch the masking."""
    return getattr(active_app.get(None), "lens", None) or Lens()


def masked(text: str) -> str:
    return lens().text(text)


def shown(text: str, style: str = "", *, limit: int | None = None) -> Content:
    """Text with its line breaks, its secrets masked and its control characters made visible."""
    safe = masked(text)
    content = Content.styled(visible(safe[:limit]), style)
    if limit and len(safe) > limit:
        return content + Content.styled(f" … and {len(safe) - limit:,} more characters", MUTED)
    return content


def shown_line(text: str, style: str = "") -> Content:
    """The same for a list or a title, where a line break must not break the line."""
    return Content.styled(one_line(masked(text[:LONGEST_SHOWN])[:500]), style)


def highlighted(content: Content, phrases: Iterable[str], style: str = HIGHLIGHT, *, words: bool = False) -> Content:
    """Phrases are found after masking, since masking moves every offset."""
    wanted = sorted({visible(masked(phrase)) for phrase in phrases if phrase.strip()}, key=len, reverse=True)
    if not wanted:
        return content
    pattern = "|".join(map(re.escape, wanted))
    bounded = rf"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])" if words else pattern
    return content.highlight_regex(re.compile(bounded, re.IGNORECASE), style=style)


def muted(text: str) -> Content:
    return shown(text, MUTED)


def mark(severity: Severity, text: str = "") -> Content:
    return Content.styled(f"{MARKS[severity]} {text}".rstrip(), SEVERITY_STYLES[severity])


def label(provenance: Provenance) -> Content:
    """A model goes by its own name, without its publisher's."""
    short = replace(provenance, model=provenance.model.rpartition("/")[2]) if provenance.model else provenance
    return shown_line(str(short), LABEL_STYLES[provenance.label])


def label_under_rule(provenance: Provenance) -> Content:
    """Where the rule is named anyway, DERIVED need not say what from."""
    return label(replace(provenance, derived_from=None))


def derived(source: str) -> Content:
    return label(Provenance(Label.DERIVED, derived_from=source))


def fit(content: Content, width: int) -> Content:
    return content.truncate(max(width, 0), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """`left` gives way so that `right` ends the line."""
    return fit(left, width - right.cell_length - 1) + " " + right


def minute(timestamp: str) -> str:
    """A UTC timestamp of ours, to the minute."""
    return timestamp[:16].replace("T", " ")


def count_so_far(count: int, *, is_final: bool) -> str:
    """A count that is still being worked out never reads as zero."""
    return f"{count:,}" if is_final else f"{count:,}…" if count else "…"


def bar(share: float, width: int, style: str = "$primary") -> Content:
    """Anything above nothing shows, and only the whole fills it."""
    filled = round(share * width)
    if 0 < share < 1:
        filled = min(max(filled, 1), width - 1)
    return Content.assemble(("━" * filled, style), ("╌" * (width - filled), "$frame"))
