"""Converts an entry's DOI, URL and eprint (such as an arXiv identifier) to CSL variables."""

import re
from dataclasses import replace
from urllib.parse import quote, unquote

from report.model.tree import ErrorNode, make_error_node

from .bibtex import Entry
from .markup import MarkupCodec
from .tex import unescape_url

_URL_FIELDS = ("doi", "url", "eprint", "eprinttype", "archiveprefix", "pmid", "pubmed")

_ARCHIVES = {  # `eprinttype` -> (label, URL prefix)
    "arxiv": ("arXiv", "https://arxiv.org/abs/"),
    "googlebooks": ("Google Books", "https://books.google.com?id="),
    "hdl": ("hdl", "https://hdl.handle.net/"),
    "jstor": ("JSTOR", "https://www.jstor.org/stable/"),
    "pmcid": ("PMCID", "https://www.ncbi.nlm.nih.gov/pmc/articles/"),
    "pmid": ("PMID", "https://pubmed.ncbi.nlm.nih.gov/"),
    "pubmed": ("PMID", "https://pubmed.ncbi.nlm.nih.gov/"),
}
# As in 2106.01345v2, or the older math.GT/0309136.
_ARXIV_ID = re.compile(r"(?i:arxiv:)?(\d{4}\.\d{4,5}|[a-z-]+(\.[A-Z]{2})?/\d{7})(v\d+)?")
_DOI_PREFIX = re.compile(r"\A(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:\s*)+", re.IGNORECASE)


def move_url_to_url_field(entry: Entry) -> Entry:
    r"""Return `entry` with a lone `\url{…}` in `howpublished` or `note` moved to `url`.

    Classic BibTeX styles have no `url` field, so entries written for them use those two.
    """
    fields = dict(entry.fields)
    for name in ("howpublished", "note"):
        is_url = name in fields and re.fullmatch(r"\s*\\url\{[^{}]*\}\s*", fields[name].tex)
        if is_url and "url" not in fields:
            fields["url"] = fields.pop(name)
    return replace(entry, fields=fields)


def validate_url_fields(entry: Entry) -> list[ErrorNode]:
    """Return an error node for each invalid URL or identifier field of `entry`.

    These fields are not TeX, although an exporter may escape characters in them.
    """
    error_nodes = []
    for field in (entry.fields[name] for name in _URL_FIELDS if name in entry.fields):
        if field.error_message:
            error_nodes.append(make_error_node(field.location, field.error_message))
        elif command := re.search(r"\\[A-Za-z]+", unescape_url(field.tex)):
            message = f"the TeX command {command[0]} is not allowed in a URL or identifier."
            error_nodes.append(make_error_node(field.location, message))
    return error_nodes


def convert_url_fields(entry: Entry, codec: MarkupCodec, is_built_in_style: bool) -> dict[str, str]:
    """Return the URL and identifier variables of `entry`.

    For a built-in style, a URL that duplicates the DOI or the eprint is omitted.
    """
    field_values = {
        name: unescape_url(field.tex) for name, field in entry.fields.items() if name in _URL_FIELDS
    }
    doi = _normalize_doi(field_values.get("doi", ""))
    url = re.split(r"\s+(?=\w+://)", field_values.get("url", ""))[0]  # Mendeley lists several
    label, eprint, eprint_url = _parse_eprint(field_values)
    variables = {"PMID": eprint if label == "PMID" else field_values.get("pmid", "")}
    if doi:
        variables["DOI"] = codec.encode_url(
            f"https://doi.org/{quote(doi, '/:;()')}", doi, entry.location
        )
    if is_built_in_style:
        journal = entry.fields.get("journal")
        if eprint and not (journal and eprint in journal.tex):
            link = codec.encode_url(eprint_url, eprint, entry.location)
            variables["archive_location"] = f"{label}:{link}" if label else link
        if (eprint and url == eprint_url) or _normalize_doi(url).lower() == doi.lower():
            url = ""
    else:
        url = url or eprint_url
    return variables | {"URL": codec.encode_url(url, url, entry.location) if url else ""}


def _normalize_doi(text: str) -> str:
    return unquote(_DOI_PREFIX.sub("", text))


def _parse_eprint(field_values: dict[str, str]) -> tuple[str, str, str]:
    """Return the archive label, the eprint identifier and its URL (empty if unknown)."""
    eprint = field_values.get("eprint", "")
    archive = field_values.get("eprinttype") or field_values.get("archiveprefix", "")
    if not eprint:
        eprint, archive = field_values.get("pubmed", ""), "pubmed"
    if not archive and _ARXIV_ID.fullmatch(eprint):
        archive = "arxiv"
    if not eprint or "://" in eprint:  # publishers put the URL of their PDF in `eprint`
        has_other_url = "url" in field_values or "doi" in field_values
        return "", "" if has_other_url else eprint, eprint
    label, url_prefix = _ARCHIVES.get(archive.lower(), (archive, ""))
    eprint = re.sub(r"(?i)\Aarxiv:", "", eprint)
    return label, eprint, url_prefix + eprint if url_prefix else ""
