"""Words, numbers, dates and lists follow the document's language."""

import importlib

import pytest

from report.diagnostics import BuildError
from report.formatting.languages import TRANSLATED_LANGUAGES, en
from report.system import codec
from tests.support.templates import get_language, make_project, render_template

SAMPLE_TEMPLATE = (
    "{{ 1234.5 | number(2) }}; {{ a.acc | percent }}; {{ -1234.5 | money('€') }}; "
    "{{ a.day | date }}; {{ a.day | date('%A, %b') }}; {{ 3 | words }}; {{ [1, 2, 3] | listing }}"
)

EXPECTED_BY_LANGUAGE = {
    "en": "1,234.50; 96.2%; -€1,234.50; 3 March 2027; Wednesday, Mar; three; 1, 2 and 3",
    "en-US": "1,234.50; 96.2%; -€1,234.50; 3 March 2027; Wednesday, Mar; three; 1, 2 and 3",
    "de": "1.234,50; 96,2 %; -1.234,50 €; 3. März 2027; Mittwoch, März; drei; 1, 2 und 3",
    "de-CH": "1'234.50; 96.2%; €-1'234.50; 3. März 2027; Mittwoch, März; drei; 1, 2 und 3",
    "es": "1.234,50; 96,2 %; -1.234,50 €; 3 de marzo de 2027; miércoles, mar; tres; 1, 2 y 3",
    "fr": "1 234,50; 96,2 %; -1 234,50 €; 3 mars 2027; mercredi, mars; trois; 1, 2 et 3",
    "pt-BR": "1.234,50; 96,2%; -€ 1.234,50; 3 de março de 2027; quarta-feira, mar.; três; 1, 2 e 3",
    "it": "1.234,50; 96,2%; -1.234,50 €; 3 marzo 2027; mercoledì, mar; tre; 1, 2 e 3",
    "nl": "1.234,50; 96,2%; € -1.234,50; 3 maart 2027; woensdag, mrt; drie; 1, 2 en 3",
    "pl": "1 234,50; 96,2%; -1 234,50 €; 3 marca 2027; środa, mar; three; 1, 2 i 3",
}

EXPECTED_IN_GERMAN = {
    "a.acc": "0,9624",
    "2027": "2027",
    "'x = ' ~ 0.5 ~ ', v1.2'": "x = 0,5, v1.2",
    "a.xs": "0,5; 2,25; 1",
    "[1, 2]": "1, 2",
    "a.xs | join(' / ')": "0,5 / 2,25 / 1",
    "[0.125 | round(2), 0.125 | fixed, 0.125 | sig(2), a.price]": "0,13; 0,13; 0,13; 2,675",
    "1.25e-9 | sig(2)": "1,3e-9",
    "'ca. %.1f kg, v1.2' | format(0.25)": "ca. 0,3 kg, v1.2",
    "'{:,.1f} am {:%d. %B}'.format(1234.5, a.day)": "1.234,5 am 03. März",
    "a.day.strftime('%B')": "März",
    "(1234.5 | fixed | float) + 1": "1235,5",
    "0.5 | fixed(1) == '0.5'": "True",
    "1234 | plural('Haus', 'Häuser')": "1.234 Häuser",
    "['a', 'b'] | listing('or')": "a oder b",
    "1250000 | filesizeformat": "1,3 MB",
    "a.late * 20": "−1 Tag, 6:00:00",
}


def load_test_language(code, **words):
    return get_language(make_project("", language=code, words=words))


@pytest.mark.parametrize("code", EXPECTED_BY_LANGUAGE)
def test_the_filters_follow_the_language(code):
    text = render_template(SAMPLE_TEMPLATE, language=code)
    assert " ".join(text.split()).replace("’", "'") == EXPECTED_BY_LANGUAGE[code]


@pytest.mark.parametrize("expression", EXPECTED_IN_GERMAN)
def test_every_way_to_print_a_number_follows_the_language(expression):
    assert (
        render_template(f"{{{{ {expression} }}}}", language="de") == EXPECTED_IN_GERMAN[expression]
    )


def test_localized_number_in_a_set_block_cannot_be_parsed_as_a_float():
    template = "{% set n %}{{ 1234 | number }}{% endset %}{{ n | float }}"
    with pytest.raises(BuildError, match="already formatted"):
        render_template(template, language="de")


def test_irregular_plural_must_be_specified():
    assert render_template(
        "{{ 0 | plural('erreur') }}, {{ 2 | plural('erreur') }}", language="fr"
    ) == ("0 erreur, 2 erreurs")
    assert render_template("{{ 0 | plural('caso') }}", language="es") == "0 casos"
    for code, noun in {"de": "Fehler", "es": "error", "fr": "cheval", "it": "caso"}.items():
        with pytest.raises(BuildError, match=f'give the plural of "{noun}"'):
            render_template(f"{{{{ 2 | plural('{noun}') }}}}", language=code)


@pytest.mark.parametrize("code", TRANSLATED_LANGUAGES)
def test_each_language_has_every_word(code):
    module = importlib.import_module(f"report.formatting.languages.{code}")
    assert module.WORDS.keys() == en.WORDS.keys()
    assert all(words.keys() <= en.WORDS.keys() for words in module.REGIONS.values())
    assert load_test_language(code).notice == ""
    assert codec.decode(codec.encode(load_test_language(code))) == load_test_language(code)


def test_region_inherits_words_and_overrides_separators_and_quotes():
    swiss = load_test_language("de-CH")
    assert (swiss.words["table"], swiss.decimal_separator, swiss.quotes) == (
        "Tabelle",
        ".",
        tuple("«»‹›"),
    )
    assert load_test_language("de").quotes == tuple("„“‚‘")
    assert load_test_language("DE-us").decimal_separator == ","


def test_project_words_override_builtin_words():
    words = {"and": "sowie", "one": "ein", "quote": "»…«"}
    text = render_template("{{ [1 | words, 2] | listing }}", language="de", words=words)
    assert text == "ein sowie 2"
    assert load_test_language("de", **words).quotes[:2] == ("»", "«")
    with pytest.raises(BuildError, match="needs two quotation marks"):
        load_test_language("de", quote="»«")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("German", '"de"?'),
        ("de_DE", '"de-DE"?'),
        ("xx", "not a language code"),
        ("de-XY", "not a region code"),
        ("", "not a language code"),
    ],
)
def test_invalid_language_code_is_rejected(code, expected):
    with pytest.raises(BuildError) as caught:
        load_test_language(code)
    assert expected in str(caught.value)


def test_formatted_text_can_be_localized():
    german = load_test_language("de")
    assert (
        german.localize_number("ca. $1,234.50, or 12.5% (1,2)")
        == "ca. $1.234,50, or 12,5\u00a0% (1,2)"
    )
    assert german.localize_date_names("Monday 1 May 2027") == "Montag 1 Mai 2027"
    assert german.localize_date_names("Oct 2027") == "Okt. 2027"
