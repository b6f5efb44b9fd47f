"""Metadata before PyPI, judged by the libraries that twine and PyPI use."""

import collections
import email.utils
import random
import sys

import email_validator
import pytest
import readme_renderer.rst
import rfc3986
import trove_classifiers
from packaging.errors import ExceptionGroup
from packaging.metadata import Metadata, parse_email
from packaging.requirements import Requirement

import make_policies
from support.program import check, run
from support.releases import PAGE, gate, write_sdist
from support.tools import ROOT, output
from support.wheels import pure_wheel

VERSIONS = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "2.3", "2.4", "2.6", "3.0", "2.4 "]
NAMES = ["a", "a-b", "A.b_c", "a b", "-a", "a-", "", "é"]
REQUIREMENTS = ["a", "a>=1", "a (<2); extra == 'x'", "a>=", "a @ https://example.org/a.whl", "a b", "a\n >=1"]
IMPORTS = ["a", "a.b", "a; private", "a ;private", "a; public", "a;", "a..b", "1a", "a.class", "a-b", "é", ""]
FIELDS = {
    "Summary": ["Fine", "", "UNKNOWN", "é" * 512, "x" * 513, "two\n lines", "a\fb", "a\u2028b"],
    "Description": ["Text", ""],
    "Keywords": ["a,b", ""],
    "Platform": ["any", "UNKNOWN"],
    "Supported-Platform": ["any"],
    "Author": ["Ada", "Ada\n Lovelace"],
    "Maintainer": ["Ada"],
    "License": ["MIT", "UNKNOWN", "", "Long\n        text"],
    "License-File": [
        "LICENSE",
        "a/b",
        "../a",
        "/a",
        "a*",
        "a\\b",
        "C:a",
        "./LICENSE",
        "a//b",
        "a/",
        "absent",
    ],
    "Dynamic": ["summary", "Requires-Dist", "license-file", "Version", "name", "Dynamic", "colour", ""],
    "Classifier": [
        "Topic :: Utilities",
        "Topic :: Utilities ",
        "topic :: utilities",
        "Private :: No",
        "UNKNOWN",
        "Natural Language :: Ukranian",
        "Typing :: Typed",
        "",
    ],
    "Requires-Python": [">=3.9", ">=3.9,<4", "3.9", ">=3.6.*", "", "~=3.9", "UNKNOWN"],
    "Requires-Dist": REQUIREMENTS,
    "Provides-Dist": REQUIREMENTS,
    "Obsoletes-Dist": REQUIREMENTS,
    "Provides-Extra": NAMES,
    "Requires-External": ["libpng (>=1.5)"],
    "Requires": ["a"],
    "Import-Name": IMPORTS,
    "Import-Namespace": IMPORTS,
    "Name": ["other"],
    "X-Custom": ["a"],
    "not a field": ["a"],
}


def pieces(chance, *choices):
    """One of each list. The first of a list is sound, and the likeliest."""
    return "".join(each[0] if chance.random() < 0.7 else chance.choice(each) for each in choices)


def random_url(chance):
    return pieces(
        chance,
        ["https://", "http://", "HTTP://", "ftp://", "", "https:", "git+https://", "//", "mailto:"],
        ["example.org", "u:p@example.org", "[::1]", "exa mple.org", "é.org", "", "300.1.1.1"],
        ["", ":80", ":65536", ":123456", ":x"],
        ["", "/a b", "/é", "/a[0]", "/%zz", "?a[]=1", "#[a]", "/<a>", "\\a"],
    )


def random_address(chance):
    address = pieces(
        chance,
        ["ada", "a.b", "a..b", ".a", "a+b", "a b", "é", '"a"', "", "a'b", "a\\b", "x" * 250],
        ["@", "", " at ", "@@", " @ "],
        [
            "example.org",
            "localhost",
            "a.test",
            "a.b.local",
            "a_b.org",
            "-a.org",
            "a..org",
            "a.org.",
            "1.2.3.4",
            "é.org",
            "[1.2.3.4]",
            "ab--c.org",
            "x" * 64 + ".org",
            "",
            "A.ORG",
        ],
    )
    forms = [
        "{}",
        "Ada <{}>",
        '"L., Ada" <{}>',
        "L., Ada <{}>",
        "{} (Ada)",
        "<{}>",
        "Ada <{}",
        "Ada {}",
        "{},",
    ]
    forms += ["{}, b@example.org", "{}; b@example.org", "A (x <{}>", "Ada L. <{}>", "A <{}> B", "UNKNOWN"]
    return chance.choice(forms).format(address)


def random_licence(chance, depth=0):
    if depth < 2 and chance.random() < 0.4:
        left, right = (random_licence(chance, depth + 1) for _ in range(2))
        return pieces(
            chance, ["({} OR {})", "{} and {}", "{} {}", "({} AND {}", "{}) OR ({}", "{} WITH {}", "({}){}"]
        ).format(left, right)
    return pieces(
        chance,
        [
            "MIT",
            "gpl-2.0+",
            "Apache-2.0",
            "BSD",
            "LicenseRef-My.1",
            "LicenseRef-a_b",
            "LicenseRef-",
            "LicenseRef-a+",
            "LLVM-exception",
            "",
            "()",
            "(MIT)",
            "MIT/X11",
        ],
        ["", " WITH LLVM-exception", " with MIT", " WITH", " WITH LLVM-exception WITH LLVM-exception", " OR"],
    )


def random_content_type(chance):
    parameters = [
        "",
        "; charset=UTF-8",
        ';charset="utf-8"',
        "; charset=latin1",
        "; variant=GFM",
        "; variant=gfm",
    ]
    parameters += ["; variant=CommonMark", ";", "; a", "; a=", " a=b", "; a = b", "; a=b c", ";\n a=b"]
    return pieces(
        chance,
        ["text/markdown", "Text/Plain", "markdown", "text/html", "", "UNKNOWN", "text/x-rst"],
        parameters,
        parameters,
    )


def random_labelled_url(chance):
    return pieces(chance, ["Home, ", "Docs,", "é" * 32 + ", ", "x" * 33 + ", ", ", ", ""]) + random_url(
        chance
    )


MAKERS = {name: lambda chance, values=values: pieces(chance, values) for name, values in FIELDS.items()} | {
    "Home-page": random_url,
    "Download-URL": random_url,
    "Project-URL": random_labelled_url,
    "Author-email": random_address,
    "Maintainer-email": random_address,
    "License-Expression": random_licence,
    "Description-Content-Type": random_content_type,
}
LICENCES = {"LICENSE", "a/b"}


def validated_as_by_twine(text):
    """packaging's own verdict, but for the License-File of older metadata, which twine drops first."""
    raw, unparsed = parse_email(text)
    if raw.get("metadata_version", "") < "2.4":
        raw.pop("license_files", None)
    try:
        Metadata.from_raw(raw)
    except ExceptionGroup:
        return None
    return None if unparsed else raw


def is_url(url):
    validator = rfc3986.validators.Validator().allow_schemes("http", "https").require_presence_of("scheme")
    try:
        validator.check_validity_of("scheme", "host", "port", "path", "query").validate(
            rfc3986.uri_reference(url).normalize()
        )
    except rfc3986.exceptions.ValidationError:
        return False
    return True


def is_address(field):
    _, address = email.utils.parseaddr(field)
    try:
        return not address or bool(email_validator.validate_email(address, check_deliverability=False))
    except email_validator.EmailNotValidError:
        return False


def is_public_requirement(line):
    try:
        return Requirement(line).url is None
    except ValueError:
        return False


def pypi_takes(raw):
    """PyPI's own rules, with the libraries that it asks."""
    sent = {key: [value] if isinstance(value, str) else value for key, value in raw.items()}
    urls = sent.pop("project_urls", {})
    sent = {
        key: values for key, values in sent.items() if values not in ([], [""]) and values[-1] != "UNKNOWN"
    }
    holds = {
        ("metadata_version",): lambda version: version <= "2.5",
        ("summary",): lambda summary: len(summary) <= 512,
        ("author_email", "maintainer_email"): is_address,
        ("home_page", "download_url"): is_url,
        ("classifiers",): trove_classifiers.classifiers.__contains__,
        ("requires_dist", "provides_dist", "obsoletes_dist"): is_public_requirement,
        ("dynamic",): lambda field: field.lower() != "dynamic",
        ("license_files",): LICENCES.__contains__,
        ("license",): lambda _: "license_expression" not in sent,
    }
    return all(0 < len(label) <= 32 and is_url(url) for label, url in urls.items()) and all(
        test(value) for keys, test in holds.items() for key in keys for value in sent.get(key, [])
    )


def agree_on_random_metadata(folder, names, most, count):
    chance, expected = random.Random(1), {}
    for number in range(count):
        name, version = f"p{number}", "2.5" if most == 1 else pieces(chance, ["2.5", *VERSIONS])
        fields = "".join(
            f"{key}: {MAKERS[key](chance)}\n" for key in chance.choices(names, k=chance.randint(1, most))
        )
        fields += chance.choice(["", "\nText.\n"])
        if chance.random() < 0.1:
            fields = fields.replace("\n", "\r\n")
        files = {f"{name}-1.0.dist-info/licenses/{each}": b"" for each in LICENCES} | {"a.py": b""}
        wheel = pure_wheel(folder, files, name=name, metadata=fields, metadata_version=version)
        raw = validated_as_by_twine(
            f"Metadata-Version: {version}\nName: {name}\nVersion: 1.0\n{fields}".encode()
        )
        expected[str(wheel)] = (
            (version, fields),
            "packaging" if raw is None else "" if pypi_takes(raw) else "PyPI",
        )
    # What starts the body by mistake is reStructuredText, which is not under test here.
    results = gate(folder, env={"PATH": ""}).results
    wrong = [
        expected[each["path"]]
        for each in results
        if (each["verdict"] == "fail") != bool(expected[each["path"]][1])
    ]
    assert (wrong, len(results)) == ([], count)
    return collections.Counter(refuser for _, refuser in expected.values())


def test_random_metadata(tmp_path):
    refusers = agree_on_random_metadata(tmp_path, list(MAKERS), 3, 1500)
    assert min(refusers[each] for each in ["", "packaging", "PyPI"]) > 100


@pytest.mark.parametrize(
    "field", ["Project-URL", "Author-email", "License-Expression", "Description-Content-Type"]
)
def test_random_values(tmp_path, field):
    assert 50 < agree_on_random_metadata(tmp_path, [field], 1, 400)[""] < 350


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("Classifier: Private :: Do Not Upload", "to stop an upload"),
        ("Classifier: Programming Language :: Cobra", "as of 2026-"),
        ("Classifier: Natural Language :: Ukranian", "in favour of Natural Language :: Ukrainian"),
        ("Summary: " + "x" * 513, "513 characters, and the limit is 512"),
        ("License-Expression: BSD", "'BSD' is no licence in version 3."),
        ("Import-Name: demo", "in metadata 2.4: the field came with 2.5"),
        ("Version: 2.0", "more than one Version"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, field, words):
    wheel = pure_wheel(tmp_path, metadata=field + "\n", metadata_version="2.4")
    assert check(wheel).clean
    for file in [wheel, write_sdist(tmp_path, metadata=field + "\n")]:
        assert words in gate(file).finding("upload-refused")["message"]


def test_a_line_that_ends_the_fields_early_is_named(tmp_path):
    audit = gate(pure_wheel(tmp_path, metadata="Summary: one\ntwo\nRequires-Dist: numpy\n"))
    assert "at the line 'two'" in audit.finding("upload-refused")["message"]


def test_a_misspelt_classifier_gets_a_hint(tmp_path):
    audit = gate(pure_wheel(tmp_path, metadata="Classifier: Topic :: Utilitis\n"))
    assert audit.finding("upload-refused")["help"] == "did you mean Topic :: Utilities?"


@pytest.mark.parametrize("table", ["classifiers", "licences"])
def test_the_lists_are_those_of_their_sources(table):
    assert (ROOT / f"policies/{table}.tsv").read_text() == make_policies.render(table)


BROKEN = "A `broken <link\n"


@pytest.mark.parametrize(
    "text",
    ["Title\n=====\n\n*Fine* é.\n", "Plain, and 1 line.", "A.", BROKEN, ".. nonsense::\n", "a_\n", "\n"],
)
def test_restructured_text_is_judged_by_docutils(tmp_path, text):
    audit = gate(pure_wheel(tmp_path, metadata=f"Description-Content-Type: text/x-rst\n\n{text}"))
    assert audit.errors == (set() if readme_renderer.rst.render(text) else {"upload-refused"})
    assert audit["unaudited"] == []


def test_only_restructured_text_is_rendered_and_it_is_the_default(tmp_path):
    assert gate(pure_wheel(tmp_path, metadata=f"Description-Content-Type: text/markdown\n\n{BROKEN}")).clean
    finding = gate(write_sdist(tmp_path, metadata=f"\nFine.\n\n{BROKEN}")).finding("upload-refused")
    assert "line 3" in finding["message"]
    assert "text/markdown" in finding["help"]


@pytest.fixture
def bare_python(tmp_path):
    output(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    return {"PATH": tmp_path / "bare/bin"}


def test_without_a_renderer_the_description_is_said_to_be_unchecked(tmp_path, bare_python):
    wheel = pure_wheel(tmp_path, metadata=f"Description-Content-Type: text/x-rst\n\n{BROKEN}")
    for env in [bare_python, {"PATH": ""}]:
        done = run("check", "--upload", wheel, env=env)
        assert (done.returncode, done.stdout) == (0, f"{wheel}: ok (its description was not checked)\n")
        strict = gate("--strict", wheel, env=env)
        assert (strict.status, strict.warnings) == (1, {"upload-refused"})
        assert "pip install readme_renderer" in strict.finding("upload-refused")["help"]


def test_rendering_runs_nothing_of_the_working_directory(tmp_path):
    for name in ["readme_renderer", "io", "signal", "linecache"]:
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    wheel = pure_wheel(tmp_path / "dist", metadata=f"\n{BROKEN}")
    assert gate(wheel, cwd=tmp_path).errors == {"upload-refused"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("metadata", "severities"),
    [
        (PAGE, []),
        (PAGE.replace("\n# Demo\n", ""), ["warning"]),
        (PAGE.replace("# Demo", "UNKNOWN"), ["warning"]),
        ("Summary: A demonstration\n\nText.\n", ["warning"]),
        ("Summary: A demonstration\n", ["note"]),
    ],
)
def test_a_missing_description_or_content_type(tmp_path, metadata, severities):
    audit = gate(pure_wheel(tmp_path, metadata=metadata, metadata_version="2.4"))
    assert [each["severity"] for each in audit["findings"]] == severities
