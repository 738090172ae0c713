"""Detection and masking of secrets in values, source lines and overrides."""

import pytest

from report.system.secrets import MASK, mask_override, mask_secrets, mask_source_line


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("DB_PASSWORD", "x", MASK),
        ("apiKey", ["x", "y"], [MASK, MASK]),
        ("secrets", {"db": "x", "tries": 3}, {"db": MASK, "tries": 3}),
        ("headers", {"token": "Bearer 0123456789abcdef"}, {"token": MASK}),
        ("source", "redis://:x@host:1/0", f"redis://:{MASK}@host:1/0"),
        ("source", "https://host/a?b=1&api_key=x&c=2", f"https://host/a?b=1&api_key={MASK}&c=2"),
        ("source", "Server=db;Pwd=x;", f"Server=db;Pwd={MASK};"),
        ("source", "https://host:8080/@ann", None),
        ("source", "https://ann@host/a", None),
        ("tokenizer", "bert-base-multilingual-cased", None),
        ("token_column", "customer_feedback_text", None),
        ("headers", {"Authorization": "Bearer 0123456789abcdef"}, {"Authorization": MASK}),
        ("aws_access_key", "0123456789abcdef", MASK),
        ("passphrase", "open sesame", MASK),
        ("eos_token", "<|endoftext|>", None),
        ("secretary", "Ann", None),
        ("password", "", None),
        ("password_length", 12, None),
    ],
)
def test_only_secret_values_are_masked(name, value, expected):
    assert mask_secrets(value, name) == (value if expected is None else expected)


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("report.toml", "password = hunter2"),
        ("report.toml", 'password = "hunter2'),
        ("report.toml", 'password = "hunter2" x'),
        ("report.toml", "password = ab-hunter2-{"),
        ("report.toml", "db = { port = , 'password' = 'hunter2', api_key = [\"hunter2\"] }"),
        ("report.toml", '[a.secrets]\ndb = "hunter2"'),
        ("report.toml", '[a]\npasswords = [\n"hunter2"]'),
        ("report.toml", "url = https://ann:hunter2@host"),
        ("analyses/a.py", '    password: str | None = "hunter2"'),
        ("analyses/a.py", 'connect("db", password="hunter2", auth={"api_key": "hunter2"})'),
    ],
)
def test_secret_in_source_line_is_masked(file, source):
    masked_line = mask_source_line(source.split("\n")[-1], file, source)
    assert "hunter2" not in masked_line and MASK in masked_line


def test_non_secret_parts_of_lines_and_overrides_are_unchanged():
    line = "connect(password=params.password)"
    assert mask_source_line(line, "a.py", line) == line
    assert mask_override("secret_santa.year=2027") == "secret_santa.year=2027"
    assert mask_override("a.db={password='x', port=1}") == f"a.db={{password={MASK}, port=1}}"
