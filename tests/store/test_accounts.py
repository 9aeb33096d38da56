import pytest

import reviewed
from aeneas_db.errors import AeneasError
from aeneas_db.store import accounts, decisions, flags
from servers import connected

PASSWORD = "sit tibi terra levis"


def test_a_password_is_kept_as_a_hash_and_can_be_replaced(store):
    store.call(accounts.add, "editor", PASSWORD)
    token = store.call(accounts.open_session, "editor")
    assert store.sql("SELECT left(password_hash, 10) FROM aeneas.account") == [("$argon2id$",)]
    assert store.call(accounts.verify, "editor", PASSWORD)
    assert not store.call(accounts.verify, "stranger", PASSWORD)
    assert store.call(accounts.session_holder, token) == "editor"

    with pytest.raises(AeneasError, match="already"):
        store.call(accounts.add, "editor", PASSWORD.upper())
    store.call(accounts.add, "editor", PASSWORD.upper(), replace=True)
    assert not store.call(accounts.verify, "editor", PASSWORD)
    assert store.call(accounts.session_holder, token) is None


def test_bad_names_and_passwords_are_refused(store):
    for name in ("", "a:b", "a\nb", " a", "a" * 101):
        with pytest.raises(AeneasError, match="A name"):
            store.call(accounts.add, name, PASSWORD)
    with pytest.raises(AeneasError, match="at least 12"):
        store.call(accounts.add, "editor", "short")
    with pytest.raises(AeneasError, match="no account"):
        store.call(accounts.remove, "editor")


def test_a_session_expires(store):
    store.sql("INSERT INTO aeneas.account VALUES ('editor', '')")
    token = store.call(accounts.open_session, "editor")
    store.sql("UPDATE aeneas.session SET expires_at = now()")
    assert store.call(accounts.session_holder, token) is None


def test_only_a_role_that_may_decide_sees_accounts(
    ordinary_role, as_role, store, migrated_url, store_of
):
    store.sql("INSERT INTO aeneas.account VALUES ('editor', '')")
    store.sql(f"GRANT USAGE ON SCHEMA aeneas TO {ordinary_role}")
    store.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA aeneas TO {ordinary_role}")
    with connected(as_role(migrated_url)) as engine:
        assert store_of(engine).call(accounts.list_accounts) == {}
        store.sql(f"GRANT INSERT ON aeneas.decision TO {ordinary_role}")
        assert list(store_of(engine).call(accounts.list_accounts)) == ["editor"]


def test_the_rights_that_the_site_needs(ordinary_role, as_role, store, migrated_url, store_of):
    reviewed.insert(store.engine)
    reviewed.annotate(store.engine)
    store.sql("INSERT INTO aeneas.account VALUES ('editor', '')")
    for rights in (
        "USAGE ON SCHEMA aeneas",
        "SELECT ON ALL TABLES IN SCHEMA aeneas",
        "INSERT ON aeneas.decision",
        "INSERT, DELETE ON aeneas.session",
    ):
        store.sql(f"GRANT {rights} TO {ordinary_role}")
    with connected(as_role(migrated_url)) as engine:
        site = store_of(engine)
        name = site.call(accounts.session_holder, site.call(accounts.open_session, "editor"))
        flag, *_ = site.call(flags.select, flags.Selection())
        answer = decisions.Answer(flag.source, flag.identifier, flag.question, 1, "kept")
        assert site.call(decisions.decide, answer, name).editor == "editor"
