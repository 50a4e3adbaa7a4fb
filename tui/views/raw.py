"""JSON, highlighted by Pygments in the theme's colours."""

import json
from typing import Any

from pygments.lexers.data import JsonLexer
from pygments.token import Token, is_token_subtype
from textual.content import Content

from store.base.visible import visible
from store.model.lens import Lens
from tui.widgets.pane import Block
from tui.widgets.text import GOOD, MUTED, WARNING

_STYLES = {
    Token.Name: "bold $text-primary",
    Token.String: GOOD,
    Token.Number: WARNING,
    Token.Keyword: "italic $text-accent",
    Token.Punctuation: MUTED,
}


def json_blocks(value: Any, lens: Lens) -> list[Block]:
    lexer = JsonLexer(ensurenl=False)
    text = visible(json.dumps(lens.value(value), ensure_ascii=False, indent=2))
    tokens = (
        (piece, next((style for kind, style in _STYLES.items() if is_token_subtype(token, kind)), ""))
        for token, piece in lexer.get_tokens(text)
    )
    blocks = []
    for line in Content.assemble(*tokens).split("\n"):
        indent = len(line) - len(line.plain.lstrip(" "))
        blocks.append(Block((line[indent:],), Content(" " * min(indent, 20))))
    return blocks
