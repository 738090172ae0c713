"""The markdown-it configuration for the supported Markdown dialect."""

from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from report.document.placeholders import PlaceholderTable
from report.formatting.locale import Language

from . import block_rules, inline_rules, unsupported_syntax


class MarkdownTokenizer(MarkdownIt):
    """markdown-it with the extension rules. `blocks` and `inlines` convert its tokens to nodes."""

    def __init__(self, placeholders: PlaceholderTable, language: Language) -> None:
        super().__init__("commonmark", {"typographer": True, "quotes": language.quotes})
        self._placeholders = placeholders
        self.enable(["table", "strikethrough", "smartquotes"])
        self.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
        self.use(deflist_plugin)
        block_rules.install_rules(self, language.calendar)
        inline_rules.install_rules(self)
        unsupported_syntax.install_rules(self)

    def normalizeLink(self, url: str) -> str:
        """Substitute placeholders in `url` first, so their values are escaped and validated too."""
        return super().normalizeLink(self._placeholders.to_literal_text(url))
