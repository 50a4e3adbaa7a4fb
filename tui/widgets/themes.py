"""The light and the dark theme."""

from textual.theme import Theme

DARK = Theme(
    name="udm-dark",
    dark=True,
    primary="#6cb0f5",
    secondary="#8b95a7",
    accent="#5fd0c5",
    success="#6fcf8a",
    warning="#f0b354",
    error="#ff6b72",
    foreground="#dde2ea",
    background="#14171d",
    surface="#1b1f27",
    panel="#252b36",
    variables={"frame": "#444d5e", "cursor": "#2b4568", "cursor-idle": "#272d39", "text-muted": "#97a1b3"},
)
LIGHT = Theme(
    name="udm-light",
    dark=False,
    primary="#1f66c1",
    secondary="#5b6575",
    accent="#0a8a80",
    success="#1f8f45",
    warning="#c26e00",
    error="#d62f3a",
    foreground="#1d222b",
    background="#fbfbfc",
    surface="#f2f4f7",
    panel="#e4e8ee",
    variables={"frame": "#b4bcc9", "cursor": "#c9defa", "cursor-idle": "#e6eaf0", "text-muted": "#596374"},
)
# For Textual's own themes, which lack our variables.
FALLBACKS = {"frame": "#808080", "cursor": "#4080c060", "cursor-idle": "#80808030"}
