"""What counts as a secret. Every fake is put together at run time, so that no scanner flags this file."""

import base64
import random
import string
import subprocess
import sys

import pytest
from support import slow_except

from memfold.secrets import Secret, cues, redacted, secrets_in, syntax


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def armour(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + " KEY-----"


HEX = "0123456789abcdef"
UUID = "3f2b8c1e-7a4d-4e9b-b6c2-91d0e5a7f348"
MATERIAL = "\n".join([noise(64), noise(64)[::-1], noise(10) + "=="])
TOKENS = [
    ("Anthropic key", "sk-ant-" + "api03-" + noise(95)),
    ("Artifactory token", "AKC" + "p" + noise(69)),
    *(("AWS access key", start + noise(16, "ABCDEFGH234567")) for start in ("AKIA", "ASIA", "ABIA", "ACCA", "A3TB")),
    ("Discord token", f"M{noise(23)}.{noise(6)}.{noise(38)}"),
    *(("GitHub token", f"gh{letter}_{noise(36)}") for letter in "pousr"),
    ("GitHub token", "github_" + f"pat_{noise(22)}_{noise(59)}"),
    ("GitLab token", "glpat" + "-" + noise(20)),
    ("Google key", "AIza" + noise(35)),
    ("Google key", "GOCSPX" + "-" + noise(28)),
    ("Hugging Face token", "hf_" + noise(34)),
    ("JSON web token", f"eyJ{noise(33)}.eyJ{noise(60)}.{noise(43)}"),
    ("Linear key", "lin_" + "api_" + noise(40)),
    ("Mailchimp key", noise(32, HEX) + "-us12"),
    ("npm token", "npm_" + noise(36)),
    ("OpenAI key", "sk-" + "proj-" + noise(156)),
    ("OpenAI key", "sk-" + noise(48)),
    ("PyPI token", "pypi-" + "AgE" + noise(150)),
    ("SendGrid key", f"SG.{noise(22)}.{noise(43)}"),
    ("Slack token", "xox" + "b-1234567890-1234567890-" + noise(24)),
    ("Slack token", "https://hooks.slack" + ".com/services/T01AB/B02CD/" + noise(24)),
    ("secret URL", "https://discord" + ".com/api/webhooks/123456789012345678/" + noise(68)),
    ("Telegram token", "1234567890:" + "AA" + noise(33)),
    ("Terraform token", f"{noise(14)}.atlasv1.{noise(67)}"),
    ("Databricks token", "dapi" + noise(32, HEX)),
    ("Azure secret", f"{noise(3)}8Q~{noise(34)}"),
    ("Square secret", "sq0" + "csp-" + noise(43)),
    ("Stripe key", "sk_" + "live_" + noise(99)),
]
IN_CONTEXT = [
    ("password", "DB_PASSWORD=@@", "marmalade"),
    ("password", "export PGPASSWORD='@@' # staging", "plum tart crumble"),
    ("password", "Set `SMTP_PASS=@@`.", "quince!7"),
    ("password", "**Password:** @@.", "Tr0ut&chips"),
    ("password", '{"password": "@@", "port": 1}', "quince77"),
    ("password", 'password = "@@"', "marmalade"),
    ("password", "Server=db;Password=@@;Port=1", "quince77"),
    ("password in a URL", "postgres://shop:" + "@@@db.invalid/shop", "marmalade"),
    ("password in a URL", "redis://:" + "@@@cache.invalid", "qu!nce@77"),
    ("authorization header", "curl -H 'Authorization: Bearer @@'", noise(40)),
    ("authorization header", "Authorization: Basic @@", noise(30) + "=="),
    ("key or token", "aws_secret_access_key = @@", noise(20) + "/" + noise(19)),
    ("key or token", "API key: @@", noise(32, HEX)),
    ("key or token", "DEPLOY_TOKEN=@@", UUID),
    ("key or token", "https://shop.invalid/?access_token=@@&page=2", noise(32)),
    ("key or token", "AccountKey=@@;EndpointSuffix=invalid", noise(86) + "=="),
]
PLACEHOLDERS = ["<token>", "${API_KEY}", "$TOKEN", "xxxx", "your-api-key", "***", "...", 'os.environ["X"]', "%TOKEN%"]
PLACEHOLDERS += ["{{ secrets.DB }}", "$(cat key1)", "[redacted password]", "changeme", "settings.db_password", ""]
HARMLESS = [
    f"Fixed in {noise(40, HEX)}, image sha256:{noise(64, HEX)}, request {UUID}.",
    f"integrity sha512-{noise(86)}==",
    f"lock token: {UUID}",
    f"next_page_token={noise(32)}",
    "the password is in the safe",
    "Password: in the safe",
    "password: 12-character minimum",
    "Password: 1Password, under Shop",
    "password: argon2id",
    "token: 4096 limit",
    "MAX_TOKEN=4096",
    f"[![coverage](https://shop.invalid/badge.svg?token={noise(10)})](https://shop.invalid/coverage)",
    "Secret: keep the oven hot",
    "secret: prod-signing-key-2031",
    "postgres://user:password@host",
    "https://shop.invalid:8080/@baker",
    "The bearer of-bad-news-and-long-compound-words",
    "ghp_" + "x" * 36,
    "hf_hub_download_with_a_very_long_name and sk-learn-compatible-estimators, AWS in ASIA",
    f"It starts with {armour('BEGIN')} and ends with {armour('END')}.",
    f"{armour('BEGIN')}\n...\n{armour('END')}",
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize("around", ["@@", "Use @@.", "(`@@`)", "API_KEY=@@", "Bearer @@", "鍵は@@です", r'"a\n@@"'])
def test_a_token_is_covered_whole_and_named_for_its_issuer(kind, token, around):
    assert redacted(around.replace("@@", token)) == around.replace("@@", f"[redacted {kind}]")


@pytest.mark.parametrize(("kind", "around", "value"), IN_CONTEXT, ids=[around for _, around, _ in IN_CONTEXT])
def test_a_value_is_known_by_its_context(kind, around, value):
    clean = redacted(around.replace("@@", value, 1))
    assert clean == around.replace("@@", f"[redacted {kind}]", 1)
    assert secrets_in(clean) == []


@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", r"\n", "\n> "])
def test_a_private_key_is_covered_whole(kind, newline):
    block = f"{armour('BEGIN', kind)}\nProc-Type: 4,ENCRYPTED\n\n{MATERIAL}\n{armour('END', kind)}"
    assert redacted(f"Before {block.replace(chr(10), newline)} after") == "Before [redacted private key] after"


def test_a_private_key_without_an_end_leaves_the_prose_after_it():
    assert redacted(f"{armour('BEGIN')}\n{MATERIAL}\n\nAsk the baker.") == "[redacted private key]\n\nAsk the baker."


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
@pytest.mark.parametrize("around", ["DB_PASSWORD={}", "API_KEY='{}'", "password: {}", "Bearer {}", "db://me:{}@host"])
def test_placeholders_pass(around, placeholder):
    assert secrets_in(around.format(placeholder)) == []


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_hashes_identifiers_and_prose_pass(text):
    assert secrets_in(text) == []


def test_encoded_data_passes():
    data = random.Random(1).randbytes(300_000)
    for encode in (base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes):
        assert secrets_in(encode(data).decode()) == []


def test_a_very_long_value_is_covered_whole():
    assert redacted(f"API_KEY={noise(5000)}, then.") == "API_KEY=[redacted key or token], then."


def test_positions_count_characters_and_lines():
    token = "hf_" + noise(34)
    assert secrets_in(f"İ\r\n{token}\r\n\r\n{token}") == [
        Secret("Hugging Face token", 2, 3, 40),
        Secret("Hugging Face token", 4, 44, 81),
    ]


@pytest.mark.parametrize(
    "piece",
    slow_except(
        ["a", "eyJ", "eyJa.", "--eyJ", "://a:", "token=", "password: '", "bearer ", "xoxb-1-", armour("BEGIN")],
        "eyJ",
        "token=",
    ),
)
def test_a_token_is_found_after_a_huge_hostile_line(piece):
    """A quadratic pattern would not finish."""
    text = piece * (500_000 // len(piece)) + "\n" + "." * 300 + " hf_" + noise(34)
    assert secrets_in(text)[-1][:2] == ("Hugging Face token", 2)


@pytest.mark.parametrize("piece", [".", "...,", ",a", "A_"])
def test_a_huge_value_is_read_once(piece):
    assert secrets_in("password: " + piece * 200_000) == []


@pytest.mark.parametrize(
    "text",
    [
        "password: ab" + ".c1111" * 30 + "@",
        "- password:\n" * 20_000,
        "pin1 - a1b2c3d4 " * 20_000,
        ("ATAT" + "T3xxxxxxx=") * 100_000,
        "htpasswd -b " + "." * 500_000,
    ],
    ids=["dotted name", "list of labels", "codes", "masked tokens", "command"],
)
def test_a_token_is_found_after_text_that_invites_backtracking(text):
    """Each of these takes many minutes if a rule reads it in more than linear time."""
    assert secrets_in(f"{text}\n\nAsk the baker for hf_{noise(34)}")[-1].kind == "Hugging Face token"


def test_a_dense_list_of_secrets_is_redacted_line_by_line():
    assert redacted("pin=4821\n" * 3000) == "pin=[redacted PIN or code]\n" * 3000


@pytest.mark.slow
def test_a_long_text_in_which_each_secret_hides_the_next_is_redacted_whole():
    sentence = f" key is {noise(32, HEX)}."
    assert redacted("The" + sentence * 30) == "The" + " key is [redacted key or token]." * 30
    assert redacted("The" + sentence * 1000) == "[redacted key or token]"


def test_every_syntax_rule_has_a_cue_that_loads_it():
    assert [cue for _, needed, _, _ in syntax._RULES for cue in needed if not cues.may_have_syntax(cue)] == []


def test_ordinary_text_loads_no_rules():
    script = "import sys, memfold.secrets as s; s.redacted('- [Kiln](kiln.md) cools overnight.'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.startswith("memfold.secrets.")] == ["memfold.secrets.cues"]
