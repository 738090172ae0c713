"""The noncharacters that delimit template values in Markdown."""

import re

# A placeholder is a start delimiter, the index of its value, and an end delimiter. The start
# delimiter for a number begins with a digit, so "${{ a }}–${{ b }}" is money, like "$5–$6".
PLACEHOLDER_START, NUMBER_PLACEHOLDER_START, PLACEHOLDER_END = "\ufdd0", "0\ufdd1", "\ufdd2"
PLACEHOLDER = re.compile(
    rf"(?:{PLACEHOLDER_START}|{NUMBER_PLACEHOLDER_START})(\d+){PLACEHOLDER_END}"
)
# Precedes the placeholder of a block-level value.
BLOCK_SENTINEL = "\ufdd6"
# Precedes each value, so that a line with only empty values is removed like a line with only a tag.
VALUE_SENTINEL = "\ufdd8"
