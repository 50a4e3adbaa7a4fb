"""Which words of a text are denied, and which affirmed."""

import re

from rules.text.lists import word_list
from rules.text.words import Passage, once, read, word_set

NEGATORS = word_set(word_list("grammar.negators")) | word_set("stopped quit skipped cancelled canceled")
_SCOPE_END = r"(?=[.,;:!?()\n]|\s-\s|\b(?:but|so|because|since|although|though|and|if|when|until|except)\b|$)"
# "Nothing beats a hot bath" praises it.
_PRAISE = r"nothing\b[\w' ]{0,30}? (?:beats|better than|more than)\b"
_DENIED = re.compile(
    rf"\b(?!{_PRAISE})(?:not(?! (?:only|just|sure|bad|until|wait|believe)\b)"
    rf"|{'|'.join(sorted(NEGATORS - {'not'}))}|g[ai]ven? up)\b"
    rf".{{0,200}}?{_SCOPE_END}"
)


@once
def denied_parts(passage: Passage) -> tuple[str, ...]:
    """Each stretch from a negation to the end of its clause."""
    if NEGATORS.isdisjoint(passage.vocabulary) and "up" not in passage.vocabulary:
        return ()
    return tuple(_DENIED.findall(passage.folded))


def affirmed(passage: Passage) -> Passage:
    """The text without what it denies."""
    return read(_DENIED.sub(" ", passage.folded)) if denied_parts(passage) else passage
