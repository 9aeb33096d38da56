import pytest

import reviewed
from aeneas_db.store import accounts
from aeneas_db.web.trials import LARGEST_UPLOAD
from servers import sql

NAME, PASSWORD = "rédacteur", "sit tibi terra lēvis"


@pytest.fixture
def keeping(site):
    """A form that keeps the first flag's reading."""
    flag = site.get("/api/flags").json()[0]
    named = {name: flag[name] for name in ("source", "identifier", "question", "turn")}
    return {**named, "decision": "kept"}


@pytest.fixture
def guarded(visit, engine):
    with engine.begin() as db:
        accounts.add(db, NAME, PASSWORD)
    return visit(sole_editor=None)


def editors(engine):
    return [row.editor for row in sql(engine, "SELECT editor FROM aeneas.decision")]


def test_loopback_answers_only_to_its_own_names(site):
    hosts = {"localhost:1": 200, "[::1]:1": 200, "other.test": 400, "localhost.other.test": 400}
    assert {host: site.get("/", headers={"Host": host}).status_code for host in hosts} == hosts


def test_another_site_cannot_post(site, keeping, engine):
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert site.post("/decide", data=keeping, headers=headers).status_code == 403
    assert editors(engine) == []
    assert site.post("/decide", data=keeping, headers={"Origin": site.address}).ok
    assert editors(engine) == ["editor"]


def test_a_form_returns_only_to_this_site(site, keeping):
    for back in ("//other.test", "/\\other.test", "https://other.test", "/\tother"):
        refused = site.post("/decide", data={**keeping, "back": back}, allow_redirects=False)
        assert refused.status_code == 422
        assert site.get("/sign-in", params={"back": back}, allow_redirects=False).status_code == 422


def test_only_a_photograph_may_be_large(site, keeping):
    assert site.post("/decide", data={**keeping, "comment": "a" * 101_000}).status_code == 413
    photograph = reviewed.image_file(size=(400, 400))
    assert len(photograph) > 101_000
    assert site.post("/try", data={"text": "D M"}, files={"photograph": photograph}).ok
    too_large = {"photograph": bytes(LARGEST_UPLOAD)}
    assert site.post("/try", data={"text": "D M"}, files=too_large).status_code == 413


def test_with_accounts_nothing_is_read_or_decided_without_one(guarded, keeping, engine):
    pages = ("/", "/record?identifier=A1", "/search", "/try", "/status", "/rates")
    for page in (*pages, f"/images/{'0' * 64}"):
        assert guarded.get(page).url.startswith(f"{guarded.address}/sign-in")
    for path, methods in guarded.get("/api/openapi.json").json()["paths"].items():
        (method,) = methods
        assert guarded.request(method, path).status_code == (200 if path == "/health" else 401)
    guarded.post("/decide", data=keeping)
    assert editors(engine) == []


def test_signing_in_and_out(guarded, keeping, engine):
    form = {"name": NAME, "password": PASSWORD, "back": "/status"}
    assert guarded.post("/sign-in", data={**form, "password": "wrong"}).status_code == 403
    signed_in = guarded.post("/sign-in", data=form)
    assert signed_in.url.endswith("/status")
    assert "HttpOnly" in signed_in.history[0].headers["Set-Cookie"]
    guarded.post("/decide", data=keeping)
    assert editors(engine) == [NAME]

    cookies = guarded.cookies.get_dict()
    guarded.post("/sign-out")
    assert guarded.get("/api/flags", cookies=cookies).status_code == 401


def test_a_program_gives_its_password(guarded):
    assert guarded.get("/metrics", auth=(NAME.encode(), PASSWORD.encode())).ok
    assert guarded.get("/metrics", auth=(NAME.encode(), b"wrong")).status_code == 401
    assert guarded.get("/metrics", headers={"Authorization": "Basic ?a"}).status_code == 401
