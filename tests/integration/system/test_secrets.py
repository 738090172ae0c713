"""A secret parameter is passed to the analysis, and appears in no output."""

from report.system.secrets import MASK

SECRETS = [
    "hunter2",
    "sk-default-77",
    "nested-pass",
    "ghp_0123456789abcdef",
    "p4ss/w@rd",
    "in-vars",
]
CONFIG = """
    [vars]
    site_password = "in-vars"
    [a]
    password = "hunter2"
    login = { user = "ann", secret = "nested-pass" }
    url = "postgresql://ann:p4ss/w@rd@db.example/sales"
"""
PARAMS = """password: str; url: str; login: Login; token: str = ""; n: int = 1
    api_key: str = "sk-default-77"
    password_policy: Literal["strict", "lax"] = "strict"
"""
PREAMBLE = """
    import pandas as pd
    from typing import Literal
    @dataclass
    class Login:
        user: str
        secret: str
"""
BODY = """
    if params.n == 2:
        print(params)
        raise ConnectionError(f"{params.url} refused {params.login!r} and {params.token}")
    return Results([len(params.password), f"From {params.url}", Table(pd.Series([params.api_key]))])
"""


def test_no_output_message_or_cache_entry_contains_a_secret(project):
    project.write_analysis(BODY, params=PARAMS, preamble=PREAMBLE)
    project.write_config(CONFIG)
    project.write_template(
        "{{ a.params.password }} {{ vars.site_password }} {{ a.params.login.user }}"
    )
    token = "--set", "a.token=ghp_0123456789abcdef"
    all_output = project.build(*token).stdout + project.read_pdf_text()
    assert project.read_results("build")["a"]["value"][:2] == [
        7,
        f"From postgresql://ann:{MASK}@db.example/sales",
    ]
    assert f"{MASK} {MASK} ann" in project.read_pdf_text() and "strict" in project.read_pdf_text()

    run = project.build_html(*token, "--set", "a.password=hunter22")
    assert run.run_reasons == {"a": "a secret parameter changed"} and project.read_value()[0] == 8
    all_output += run.stdout + project.expect_failure(*token, "--set", "a.n=2")
    project.edit_file("report.toml", '"ann"', "3")
    all_output += project.expect_failure(
        "--set", "a.pasword=1", "--set", "a.api_key=[1, 'hunter2']"
    )
    all_output += project.run_command("build", "a.password=hunter2").stderr
    assert (
        "ConnectionError" in all_output
        and "--set a.api_key=" in all_output
        and "login = {" in all_output
    )
    files = [path for path in (project.root / "build").rglob("*") if path.is_file()]
    all_output += "".join(path.read_text("latin-1") for path in files)
    assert [secret for secret in SECRETS if secret in all_output] == []
