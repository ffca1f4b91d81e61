"""The scripts that are written without spaces, as ranges for the character classes of regular expressions.

Stored features, token vectors and search indexes were made with these ranges, so a change needs a migration.
"""

HAN = "\u3400-\u9fff"
HIRAGANA = "\u3041-\u30a0"
KATAKANA = "\u30a1-\u30fa\u30fc"
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer."""

UNSPACED = f"{SOUTHEAST_ASIAN}{HIRAGANA}{KATAKANA}\u30fd-\u30ff{HAN}"

MATCHED_BY_CHARACTER = (
    f"{UNSPACED}\u0f00-\u0fff\u17d4-\u17ff\u3005-\u3007\u30fb\uac00-\ud7a3\uf900-\ufaff"
    "\U0001f000-\U0001faff\U00020000-\U000323af"
)
"""What is found, marked and compared by character: also Tibetan, Hangul, rare Han, these scripts' signs, and emoji."""

ONE_CHARACTER_TOKENS = "\u0e00-\u1fff\u3041-\ud7af"
"""The blocks around the unspaced scripts, in which an embedding model's token of one character may be a word."""
