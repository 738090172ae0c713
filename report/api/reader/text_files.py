"""Decoding of a delimited text file, and parsing into rows."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet

from .options import Options
from .rows import Row, Source
from .separators import detect_separator

MAX_LINES = 5_000_000

# A table has too few letters to distinguish code pages. With more candidates, chardet detects most
# Western files that contain °C or £ as Polish, Russian or Chinese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Western European words have neither four non-ASCII characters in a row nor these symbols.
_MOJIBAKE = re.compile(r"[^\x00-\x7f\xa0€£–—…“”‘’•]{4,}|[A-Za-z]+[¹³¿¾¼¥¯¸][a-z]+|[A-Za-z]*œ[æñ]")
_PROSE_COMMENT = re.compile(r"(#+|%+|//|;;+)\s")


def read_text(path: Path, content: bytes, options: Options) -> tuple[Source, list[Row]]:
    """Return the source and the rows of a text file, omitting empty and skipped rows."""
    text = _decode_text(Source(path), content, options.encoding)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = unicodedata.normalize("NFC", text)  # composed and decomposed é must be equal
    if (line_count := text.count("\n")) > MAX_LINES:
        raise Source(path).make_error(f"has {line_count:,} lines, and the limit is {MAX_LINES:,}.")
    if isinstance(options.skiprows, range) and (line_count := len(options.skiprows)):
        # Skipped lines may contain an unmatched quote. Blank them, which preserves line numbers.
        parts = text.split("\n", line_count)
        text = "\n" * line_count + parts[line_count] if len(parts) > line_count else ""
    source = Source(path, options.sep or detect_separator(text))
    rows = _parse_rows(source, text)
    return source, [row for row in rows if any(row.cells) and not options.is_line_skipped(row.line)]


def _decode_text(source: Source, content: bytes, encoding: str | None) -> str:
    """Decode `content`, detecting the encoding if `encoding` is None."""
    is_detected = encoding is None
    if is_detected:
        detected = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        encoding = detected["encoding"]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeDecodeError as error:
        hint = 'Save it as UTF-8, or pass its encoding, as in encoding="cp1251".'
        line = content.count(b"\n", 0, error.start) + 1
        raise source.make_error(f"is not valid {encoding}. {hint}", line) from None
    if text is None or "\0" in text:
        hint = 'Save it as CSV or .xlsx, or pass its encoding, as in encoding="utf-8".'
        raise source.make_error(f"is neither text nor a workbook. {hint}")
    if (
        is_detected
        and codecs.lookup(str(encoding)).name == "cp1252"
        and (word := _MOJIBAKE.search(text))
    ):
        hint = 'Save it as UTF-8, or pass its encoding, such as encoding="cp1251" or "cp1252".'
        line = text.count("\n", 0, word.start()) + 1
        message = f'contains "{word[0]}" when decoded as Windows-1252, which looks wrong.'
        raise source.make_error(f"{message} {hint}", line)
    return text


def _parse_rows(source: Source, text: str) -> Iterator[Row]:
    """Yield each row of `text`. A row spans several lines if a quoted cell does."""
    separator = source.separator or ","
    row_start_line = 1

    def iter_lines() -> Iterator[str]:
        for line_number, line in enumerate(io.StringIO(text), 1):
            if separator == " ":
                line = line.strip().expandtabs(1) + "\n"
            # An unmatched quote in a comment would start a cell that consumes the next lines.
            if line_number == row_start_line and line.count('"') % 2 and _PROSE_COMMENT.match(line):
                line = line.replace('"', "")
            yield line

    reader = csv.reader(iter_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield Row(row_start_line, tuple(map(str.strip, cells)))
            row_start_line = reader.line_num + 1
    except csv.Error as error:
        line = next(islice(io.StringIO(text), row_start_line - 1, None))
        column = line.partition('"')[0].count(separator) + 1
        message = f"a quote is not closed at the end of its cell ({error})."
        if '"' not in line:
            message = f"a cell is longer than the limit of {csv.field_size_limit():,} characters."
        raise source.make_error(message, row_start_line, column) from None
