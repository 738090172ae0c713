"""Dataset metadata that the templates print."""

from dataclasses import dataclass, field

MAX_LISTED_COLUMNS = 6


@dataclass(frozen=True)
class DatasetInfo:
    """A dataset's source files, classes and features, and the preprocessing applied to it."""

    files: list[str]
    shipped: bool  # whether this is the dataset bundled with the project
    classes: list[str]
    features: list[str]
    label: str = ""  # the name of the class column
    incomplete: int = 0  # the number of rows dropped for missing values
    unseen: int = 0  # the number of test rows whose class is not in the training set
    dropped: list[str] = field(default_factory=list)  # columns excluded by `drop`
    identifiers: list[str] = field(default_factory=list)  # columns excluded as row identifiers
    empty: list[str] = field(default_factory=list)  # columns excluded for having no values
    encoded: list[str] = field(default_factory=list)  # text columns that were one-hot encoded
    split: bool = False  # whether the sets come from a seeded random split
    standardized: bool = False

    @property
    def preparation(self) -> str:
        """A description of the preprocessing, with one sentence per transformation."""
        sentences = [f"The label is {_format_column_list([self.label])}."]
        if self.dropped:
            sentences.append(f"We leave out {_format_column_list(self.dropped)} by choice.")
        if self.identifiers:
            sentences.append(
                f"We leave out {_format_column_list(self.identifiers)} as only naming the rows."
            )
        if self.empty:
            sentences.append(
                f"We leave out {_format_column_list(self.empty)}, with no values at all."
            )
        if self.incomplete:
            sentences.append(f"We leave out {_format_count(self.incomplete, 'incomplete row')}.")
        if self.unseen:
            examples = _format_count(self.unseen, "test example")
            sentences.append(
                f"The training set lacks the class of {examples}, "
                "which no model can then get right."
            )
        if self.encoded:
            sentences.append(
                f"The text in {_format_column_list(self.encoded)} is encoded as features of 0 or 1."
            )
        if self.split:
            sentences.append(
                "The sets come from one seeded split that keeps the classes’ proportions."
            )
        return " ".join(sentences)


def _format_count(count: int, noun: str) -> str:
    """Format `count` with the singular or plural of `noun`, as in "1 row" and "2 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _format_column_list(columns: list[str]) -> str:
    """Format `columns` as an English list. Generated names such as "column 3" are not quoted."""
    *others, last = [name if name.startswith("column ") else f"“{name}”" for name in columns]
    if len(columns) > MAX_LISTED_COLUMNS:
        return f"{len(columns):,} columns, from {others[0]} to {last}"
    return f"{', '.join(others)} and {last}" if others else last
