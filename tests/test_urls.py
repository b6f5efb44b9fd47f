"""A wheel by its address, from a server that is sound and from one that is not."""

import json
import os
import random
import shutil
import ssl
import time
import zipfile

import pytest

from support.compilers import extension, jaxlib_fault
from support.program import check, run, system_calls
from support.servers import Server, sha256, with_login
from support.tools import output
from support.wheels import files_in, pure_wheel, write_wheel

BLOCK = 256 * 1024
SECRET = "s3cr3t-pa55"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def large_wheel(folder, seed=0, blocks=5):
    """It takes several requests, and has the same size for every seed."""
    files = {"demo/__init__.py": b"", "demo/data": noise(blocks * BLOCK, seed)}
    return pure_wheel(folder, files, method=zipfile.ZIP_STORED)


@pytest.fixture
def wheel(server):
    return large_wheel(server.folder)


def unreadable(*arguments, **options):
    """Why the audit could not be done."""
    audit = check("--retries=1", *arguments, **options)
    assert (audit.status, audit["verdict"], audit["findings"]) == (2, "error", [])
    assert audit["error"] in audit.stderr
    return audit["error"]


def is_download(request):
    return request.name.startswith("/files/") and not request.headers.get("Range", "").startswith("bytes=0-")


def without_path(audit):
    return audit.results[0] | {"path": None}


@pytest.mark.parametrize("has_ranges", [True, False])
def test_the_result_is_that_of_the_file(tmp_path, site, server, has_ranges):
    jaxlib_fault(site)
    (site / "demo/__init__.py").write_text("from . import _ext")
    wheel = write_wheel(server.folder, files_in(site) | {"demo/data": noise(3 * BLOCK)}, version="1.0+cpu")
    server.has_ranges = has_ranges
    # With ranges, nothing goes to disk, so it needs no folder to write in.
    scratch = tmp_path / "scratch"
    if not has_ranges:
        scratch.mkdir()
    audit = check(server.url(wheel), env={"TMPDIR": scratch})
    assert audit.errors == {"symbol-version"}
    assert audit["path"] == f"{server.address}/files/{wheel.name}"
    assert without_path(audit) == without_path(check(wheel))
    assert list(scratch.glob("*")) == []


def test_sarif_names_the_address(server):
    wheel = write_wheel(server.folder, {"demo/_ext.so": b"\x7fELF"}, version="1.0+cpu")
    [result, *_] = json.loads(run("check", "--format=sarif", server.url(wheel)).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == server.url(wheel)


def test_a_temporary_file_that_cannot_be_made(tmp_path, server, wheel):
    server.has_ranges = False
    assert "cannot make a temporary file in" in unreadable(server.url(wheel), env={"TMPDIR": tmp_path / "no"})


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_wheel_larger_than_the_window_comes_about_once(site, server, jobs):
    """The module's tables lie before its bulk, so they are fetched again."""
    blob = site.with_name("blob")
    blob.write_bytes(noise(44 << 20))
    source = f'__asm__(".section .rodata\\n.incbin \\"{blob}\\"\\n.text");'
    extension(site, source=source)
    files = files_in(site) | {f"demo/{number}.txt": noise(9000, number) for number in range(1200)}
    wheel = write_wheel(server.folder, files, method=zipfile.ZIP_STORED)
    audit = check(f"-j{jobs}", f"{server.url(wheel)}#sha256={sha256(wheel)}")
    assert audit.clean
    assert without_path(audit) == without_path(check(wheel))
    assert server.sent < wheel.stat().st_size * 1.1


@pytest.mark.release_only
def test_following_a_stacks_python_fetches_nothing_again(server):
    files = {"demo/__init__.py": "".join(f"from . import m{number}\n" for number in range(200)).encode()}
    for number in range(200):
        files |= {f"demo/m{number}.py": b"import os\n", f"demo/m{number}.bin": noise(BLOCK, number)}
    wheel = pure_wheel(server.folder, files, method=zipfile.ZIP_STORED)
    audit = check("--stack", "--target=rhel-9", server.url(wheel))
    assert [each["outcome"] for each in audit["imports"]] == ["works"]
    assert server.sent < wheel.stat().st_size * 1.1


@pytest.mark.parametrize("size", [0, 100, BLOCK, BLOCK + 1, 4 * BLOCK])
@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_wheel_that_is_cut_on_the_server_is_corrupt(server, wheel, size, has_ranges):
    server.has_ranges = has_ranges
    os.truncate(wheel, size)
    audit = check(server.url(wheel))
    assert (audit.status, audit.errors) == (1, {"archive-corrupt"})
    assert f"all {size} bytes arrived" in audit.finding("archive-corrupt")["help"]


@pytest.mark.parametrize("ending", ["hang_up", "reset"])
@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_download_that_is_cut_short(server, wheel, ending, has_ranges):
    server.has_ranges = has_ranges
    server.fault = lambda request: request.send_file(wheel, 0.5) and getattr(request, ending)()
    assert "the download was cut short" in unreadable(server.url(wheel))


def test_a_download_goes_on_where_it_broke(server, wheel):
    server.fault = lambda request: (
        "Range" not in request.headers and request.send_file(wheel, 0.5) and request.hang_up()
    )
    assert check(f"{server.url(wheel)}#sha256={sha256(wheel)}").clean
    assert server.asked[-1].range == f"bytes={2 * BLOCK}-{wheel.stat().st_size - 1}"


@pytest.mark.parametrize("share", [1, 0.5])
def test_a_server_that_gives_no_length(server, wheel, share):
    content = wheel.read_bytes()[: int(wheel.stat().st_size * share)]
    server.fault = lambda request: (
        request.answer(200, content, {"Content-Length": None}) and request.hang_up()
    )
    if share == 1:
        assert check(server.url(wheel)).clean
    else:
        assert "may be cut short: the server gives no length" in unreadable(server.url(wheel))


@pytest.mark.parametrize("share", [None, 0.5])
def test_a_stall(server, wheel, share):
    server.fault = lambda request: (share is None or request.send_file(wheel, share)) and request.stall()
    assert "stalled" in unreadable("--timeout=0.2", "--retries=0", server.url(wheel))


@pytest.mark.parametrize(
    ("status", "words", "requests"),
    [
        (401, "asks for a login (HTTP 401)", 1),
        (403, "refuses access (HTTP 403)", 1),
        (404, "no such file (HTTP 404)", 1),
        (429, "too many requests (HTTP 429); tried 2 times", 2),
        (503, "HTTP 503; tried 2 times", 2),
        (204, "HTTP 204", 1),
        (302, "HTTP 302", 1),
    ],
)
def test_a_refusal_is_named_and_stops_no_other_input(server, wheel, sound_wheel, status, words, requests):
    server.fault = lambda request: request.answer(status)
    audit = check("--retries=1", server.url(wheel), sound_wheel)
    assert (audit.status, [each["verdict"] for each in audit.results]) == (2, ["error", "pass"])
    assert words in audit["error"]
    assert len(server.asked) == requests


def test_retry_after_is_respected_within_a_limit(server, wheel):
    ready = time.monotonic() + 1
    server.fault = lambda request: (
        time.monotonic() < ready and request.answer(429, headers={"Retry-After": 1})
    )
    assert check("--retries=1", server.url(wheel)).clean
    server.fault = lambda request: request.answer(429, headers={"Retry-After": 3600})
    assert "asks for a wait of 3600 s" in unreadable(server.url(wheel))


def test_nobody_listens(tmp_path):
    with Server(tmp_path) as gone:
        url = gone.url("demo-1.0-py3-none-any.whl")
    assert "cannot be reached" in unreadable(url)


def test_a_download_past_the_limit_is_refused_at_its_head(server, wheel):
    server.fault = lambda request: request.answer(200, b"PK", length=17 << 30) and request.stall()
    assert "larger than the limit of 16" in unreadable(server.url(wheel))


def test_redirects(tmp_path, server, wheel):
    with Server(tmp_path / "front") as front:
        front.login = f"me:{SECRET}"
        url = with_login(front.url(wheel), front.login)
        front.fault = lambda request: request.answer(302, headers={"Location": server.url(wheel)})
        assert check(url).clean
        assert {each.login for each in server.asked} == {None}
        front.fault = lambda request: request.answer(302, headers={"Location": request.path})
        assert "redirects more than 20 times" in unreadable(url)
        front.fault = lambda request: request.answer(302, headers={"Location": wheel.as_uri()})
        assert "redirects to an address that is not safe" in unreadable(url)


@pytest.mark.parametrize("has_etags", [True, False])
@pytest.mark.parametrize("turn", [2, 3])
@pytest.mark.parametrize("blocks", [5, 6])
def test_a_file_that_changes_between_ranges(tmp_path, server, wheel, has_etags, turn, blocks):
    other = large_wheel(tmp_path, seed=1, blocks=blocks)
    server.has_etags = has_etags
    server.fault = lambda request: len(server.asked) == turn and not other.replace(wheel)
    assert "changed on the server" in unreadable(server.url(wheel))


def test_only_a_hash_excuses_an_etag_that_never_stays(server, wheel):
    server.fault = lambda request: os.utime(wheel, (0, len(server.asked)))
    assert "changed on the server" in unreadable(server.url(wheel))
    assert "changed on the server" in unreadable(f"{server.url(wheel)}#sha256=00")
    assert check(f"{server.url(wheel)}#sha256={sha256(wheel)}").clean


def test_a_login_page_is_no_damaged_wheel(server, wheel):
    page = b"<!DOCTYPE html><html>Please log in"
    wheel.write_bytes(page)
    assert check(server.url(wheel)).errors == {"archive-corrupt"}
    server.fault = lambda request: request.answer(200, page, {"Content-Type": "text/html"})
    assert "sends a web page in its place" in unreadable(server.url(wheel))


def test_a_server_that_sends_the_wrong_range(server, wheel):
    late = {
        "Content-Range": f"bytes {wheel.stat().st_size - 1}-{wheel.stat().st_size - 1}/{wheel.stat().st_size}"
    }
    server.fault = lambda request: is_download(request) and request.answer(206, b"x", late)
    assert "another range" in unreadable(server.url(wheel))


@pytest.mark.parametrize("blocks", [0, 5])
@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_wrong_hash(server, blocks, has_ranges):
    wheel, server.has_ranges = large_wheel(server.folder, blocks=blocks), has_ranges
    assert check(f"{server.url(wheel)}#sha256={sha256(wheel).upper()}").clean
    audit = check(f"{server.url(wheel)}#sha256={'0' * 64}")
    assert (audit.status, audit.errors) == (1, {"hash-mismatch"})
    assert sha256(wheel) in audit.finding("hash-mismatch")["message"]
    assert "cannot be ignored" in run("check", "--ignore=hash-mismatch", server.url(wheel)).stderr


def test_logins(tmp_path, server, wheel):
    server.login = f"me:{SECRET}@/"
    netrc = tmp_path / "netrc"
    netrc.write_text(f"machine 127.0.0.1 login me password {SECRET}@/\n")
    assert check(with_login(server.url(wheel), f"me:{SECRET}%40%2F")).clean
    assert check(with_login(server.url(wheel), f"me:{SECRET}@%2F")).clean
    assert check(server.url(wheel), env={"NETRC": netrc}).clean
    assert "refuses the user name" in unreadable(with_login(server.url(wheel), "me:wrong"))


@pytest.mark.parametrize("login", [f"me:{SECRET}", SECRET, f"me:{SECRET}/#x", f"me:a@{SECRET}"])
def test_a_secret_is_in_no_output(tmp_path, server, wheel, login):
    urls = [
        with_login(server.url(name), login)
        for name in [wheel, "absent-1-py3-none-any.whl", "a.zip", "uv.lock"]
    ]
    urls.append(f"me:{SECRET}@127.0.0.1/{wheel.name}")
    (tmp_path / "slip.txt").write_text(f"demo {urls[0]}")
    arguments = [
        "-r",
        tmp_path / "slip.txt",
        "-vv",
        "--retries=0",
        "--cache",
        tmp_path / "cache",
        *urls,
        f"{server.url(wheel)}?token={SECRET}",
    ]
    for form in ["text", "json", "html"]:
        done = run("check", f"--format={form}", *arguments)
        assert wheel.name in done.stdout
        assert SECRET not in done.stdout + done.stderr
    assert SECRET not in run("check", f"--index-ur={urls[0]}", wheel).stderr
    refusal = run("diff", urls[0], wheel).stderr
    assert ("may be an address" in refusal, SECRET in refusal) == (True, False)
    assert not any(SECRET.encode() in content for content in files_in(tmp_path / "cache").values())


def test_a_proxy(tmp_path, server, wheel):
    with Server(tmp_path / "origin") as origin:
        assert check(origin.url(wheel), env={"http_proxy": server.address}).clean
        assert check(origin.url(wheel), env={"PIP_PROXY": server.address}).clean
        assert origin.asked == []
        assert "404" in unreadable(
            origin.url(wheel), env={"http_proxy": server.address, "no_proxy": "127.0.0.1"}
        )


@pytest.fixture
def tls(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    kind = "-x509 -newkey ed25519 -nodes -subj /CN=index -addext subjectAltName=IP:127.0.0.1"
    output("openssl", "req", *kind.split(), "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def test_trust_is_settled_for_each_host_on_the_way(server, wheel, tls):
    with Server(server.folder, tls) as front, Server(server.folder, tls) as store:
        front.fault = server.fault = lambda request: request.answer(
            302, headers={"Location": store.url(wheel)}
        )
        front_host, store_host = (each.address.removeprefix("https://") for each in [front, store])
        assert "not trusted" in unreadable(front.url(wheel), env={"PIP_TRUSTED_HOST": front_host})
        assert check(front.url(wheel), env={"PIP_TRUSTED_HOST": f"{front_host} {store_host}"}).clean
        assert check(server.url(wheel), env={"PIP_TRUSTED_HOST": store_host}).clean


def test_a_redirect_may_bring_a_login_or_a_cookie(tmp_path, server, wheel):
    with Server(tmp_path / "front") as front:
        server.login = "me:secret"
        for login, status in [("me:wrong", 2), (server.login, 0)]:
            onward = {"Location": with_login(server.url(wheel), login)}
            front.fault = lambda request, onward=onward: request.answer(302, headers=onward)
            assert check(front.url(wheel)).status == status
        assert {each.login for each in front.asked} == {None}
    server.login = None
    for path, status in [("/elsewhere", 2), ("/", 0)]:
        again = {"Set-Cookie": f"k=1; Path={path}", "Location": server.url(wheel)}
        server.fault = lambda request, again=again: (
            not request.headers["Cookie"] and request.answer(302, headers=again)
        )
        assert check(server.url(wheel)).status == status


def test_netrc_gives_the_password_for_a_name_in_the_address(tmp_path, server, wheel):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    url, server.login = with_login(server.url(wheel), "me"), "me:secret"
    assert check(url, env={"NETRC": tmp_path / "netrc"}).clean
    assert "refuses the user name" in unreadable(url)
    server.login = "t/ken:"
    assert check(with_login(server.url(wheel), "t%2Fken")).clean


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY"])
def test_pip_may_be_told_to_pass_over_the_proxy_variables(tmp_path, server, wheel, variable):
    with Server(tmp_path / "proxy") as proxy:
        assert "404" in unreadable(server.url(wheel), env={variable: proxy.address})
        assert check(server.url(wheel), env={variable: proxy.address, "PIP_NO_PROXY_ENV": "1"}).clean


def test_a_wheel_is_asked_for_as_it_is(server, wheel):
    codings = set()
    server.fault = lambda request: codings.add(request.headers["Accept-Encoding"])
    assert (check(server.url(wheel)).clean, codings) == (True, {"identity"})


def test_certificates(tmp_path, server, wheel, tls):
    certificate = tmp_path / "certificate.pem"
    unset = dict.fromkeys(["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"], "")
    with Server(server.folder, tls) as secure:
        url = secure.url(wheel)
        assert "certificate is not trusted" in unreadable(url, env=unset)
        # The local wheel comes first, so that libzip has been given its cheap generator by then.
        assert check("-j1", "--cert", certificate, wheel, url, env=unset).clean
        for variable in ["PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"]:
            assert check(url, env=unset | {variable: certificate}).clean
        assert check(url, env=unset | {"PIP_CERT": "~/certificate.pem", "HOME": tmp_path}).clean
        assert check(url, env=unset | {"PIP_TRUSTED_HOST": "127.0.0.1"}).clean
        assert "not trusted" in unreadable(url, env=unset | {"PIP_TRUSTED_HOST": "127.0.0.1:1"})
        secure.fault = lambda request: request.answer(302, headers={"Location": server.url(wheel)})
        assert "not safe" in unreadable("--cert", certificate, url)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("ftp://127.0.0.1/demo-1.0-py3-none-any.whl", "only http and https"),
        ("http://127.0.0.1:port/demo-1.0-py3-none-any.whl", "not a valid address"),
        ("http://127.0.0.1:1/simple/demo/", "must end in the name of a wheel"),
    ],
)
def test_an_address_that_is_not_fetched(url, words):
    assert words in unreadable(url)


@pytest.mark.slow
@pytest.mark.release_only
def test_a_local_audit_opens_no_socket_and_loads_no_network_code(tmp_path, server, wheel, sound_wheel):
    shutil.copy(sound_wheel, tmp_path)
    (tmp_path / "pylock.toml").write_text(f"""lock-version = "1.0"
[[packages]]
name = "sound"
archive = {{ path = "{sound_wheel.name}", hashes.sha256 = "{sha256(sound_wheel)}" }}""")
    inputs = ["--cache", tmp_path / "cache", wheel, tmp_path / "pylock.toml"]
    local = system_calls("%network,openat", "check", *inputs, PIP_INDEX_URL=server.index)
    remote = system_calls("%network,openat", "check", server.url(wheel))
    for sign in ["socket(", "libcurl", "libssl"]:
        assert (sign in local, sign in remote) == (False, True)
