"""What several readers of stored prose must agree on."""

import re

# For a character class. Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no space marks where a word ends, or its
# particles begin.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003134f"
)
# Neither an ellipsis nor a title such as "Dr." ends a sentence.
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)\s+|(?<=[。！？])|\n+")
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# The benchmark's mark on a quote that a later one has replaced.
SUPERSEDED = "[superseded]"
