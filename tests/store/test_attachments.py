import psycopg
import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.sources.records import Record
from aeneas_db.store import attachments, inbox, queue
from aeneas_db.store.importer import import_items


@pytest.fixture
def stones(store):
    """An attached table with two rows."""
    store.sql("""
        CREATE TABLE stones (nr text, body text, region text, note text);
        INSERT INTO stones VALUES ('1', 'Iovi', 'Dacia'), ('2', 'Marti', NULL)
    """)
    assert attach(store) == "stones"


def attach(store, table="stones", **options):
    options = {"id": "nr", "text": "body", "province": "region"} | options
    return attachments.attach(store.engine, table, **options)


def copies(store):
    attachments.follow(store.engine)
    assert not store.call(attachments.has_changes)
    return dict(store.sql("SELECT identifier, text FROM aeneas.inscription"))


def problems(store):
    attachments.follow(store.engine)
    return {row.identifier: row.cause for row in store.call(attachments.problems)}


def test_every_kind_of_write_is_followed(store, stones, monkeypatch):
    monkeypatch.setattr(inbox, "BATCH", 1)
    assert store.sql("SELECT province FROM aeneas.inscription ORDER BY 1") == [("Dacia",), (None,)]
    steps = {
        "INSERT INTO stones VALUES ('3', 'Silv[ano]')": "1=iovi 2=marti 3=silv[ano]",
        "UPDATE stones SET body = NULL WHERE nr = '3'": "1=iovi 2=marti 3=",
        "UPDATE stones SET nr = ' 4 ' WHERE nr = '3'": "1=iovi 2=marti 4=",
        "DELETE FROM stones WHERE nr = ' 4 '": "1=iovi 2=marti",
        "UPDATE stones SET nr = translate(nr, '12', '21')": "1=marti 2=iovi",
        """WITH gone AS (DELETE FROM stones WHERE nr = '1' RETURNING nr)
            INSERT INTO stones SELECT nr, 'Soli' FROM gone""": "1=soli 2=iovi",
        "TRUNCATE stones; INSERT INTO stones VALUES ('2', 'Iovi')": "2=iovi",
        "TRUNCATE stones": "",
    }
    for statement, expected in steps.items():
        store.sql(statement)
        assert " ".join(map("=".join, sorted(copies(store).items()))) == expected, statement


def test_only_a_mapped_column_wakes_the_workers(store, stones, migrated_url):
    store.sql("UPDATE stones SET note = 'seen', body = body")
    assert not store.call(attachments.has_changes)
    with psycopg.connect(migrated_url, autocommit=True) as listener:
        listener.execute(f"LISTEN {queue.CHANNEL}")
        store.sql("UPDATE stones SET region = 'Noricum'")
        assert list(listener.notifies(timeout=30, stop_after=1))
    assert attachments.follow(store.engine, limit=1) == 1
    assert store.call(attachments.has_changes)


def test_the_users_own_trigger_has_the_last_word(store, stones):
    store.sql("""
        CREATE FUNCTION amend() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            UPDATE stones SET body = body || ' sacrum' WHERE nr = NEW.nr; RETURN NULL;
        END $$;
        CREATE TRIGGER amend AFTER INSERT ON stones FOR EACH ROW EXECUTE FUNCTION amend();
        INSERT INTO stones VALUES ('3', 'Soli')
    """)
    assert copies(store)["3"] == "soli sacrum"


@pytest.mark.parametrize("typed", ['"My Corpus"."It\'s 100% :x"', "my corpus.it's 100% :X"])
def test_awkward_names_and_an_xml_column(store, migrated_url, typed):
    table = '"My Corpus"."It\'s 100% :x"'
    xml = '<div type="edition"><ab>Io<supplied reason="lost">vi</supplied></ab></div>'
    with psycopg.connect(migrated_url, autocommit=True) as db:
        db.execute(f"""CREATE SCHEMA "My Corpus";
            CREATE TABLE {table} ("Nr" int, "te""xt %s \\" xml, "From" numeric, "to" text);
            INSERT INTO {table} VALUES (1, '{xml}', -27, 'AD 14')""")
        columns = {"id": "nr", "text": 'te"xt %s \\', "not_before": '"From"', "not_after": "TO"}
        assert attach(store, typed, province=None, **columns) == "It's 100% :x"
        db.execute(f'UPDATE {table} SET "Nr" = 2')
    assert copies(store) == {"2": "io[vi]"}
    assert store.sql("SELECT not_before, not_after FROM aeneas.inscription") == [(-27, 14)]
    assert attachments.detach(store.engine, typed) == 1


def test_an_unreadable_row_shows_its_cause_and_loses_its_copy(store, stones):
    store.sql("""
        UPDATE stones SET body = '<div type="edition"><ab>broken</div>' WHERE nr = '1';
        INSERT INTO stones VALUES (NULL, 'Soli'), ('3', repeat('a', 300000))
    """)
    assert copies(store) == {"2": "marti"}
    causes = problems(store)
    assert set(causes) == {None, "1", "3"}
    assert ("no identifier" in causes[None], "limit" in causes["3"]) == (True, True)
    store.sql("UPDATE stones SET body = 'Iovi', nr = coalesce(nr, '4')")
    assert (problems(store), set(copies(store))) == ({}, {"1", "2", "3", "4"})


def test_a_writer_needs_no_rights_on_our_schema(ordinary_role, store, stones):
    store.sql(f"""GRANT INSERT ON stones TO {ordinary_role}; SET LOCAL ROLE {ordinary_role};
        INSERT INTO stones VALUES ('3', 'Soli')""")
    assert copies(store)["3"] == "soli"


@pytest.mark.parametrize("trouble", ["LOCK TABLE aeneas.inbox", "DROP TABLE aeneas.inbox"])
def test_trouble_on_our_side_only_warns(store, stones, migrated_url, trouble):
    warnings = []
    with store.uncommitted(trouble), psycopg.connect(migrated_url) as writer:
        writer.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        writer.execute("INSERT INTO stones VALUES ('3', 'Soli')")
    assert "missed this change" in warnings[0]
    attach(store)
    assert copies(store)["3"] == "soli"


def test_attaching_again_catches_up_after_a_dropped_column(store, stones):
    store.sql("""ALTER TABLE stones DROP region; DELETE FROM aeneas.queue;
        UPDATE stones SET nr = '3' WHERE nr = '1'""")
    assert "region does not exist" in problems(store)[None]
    attach(store, province=None)
    assert (copies(store), problems(store)) == ({"2": "marti", "3": "iovi"}, {})
    assert store.sql("SELECT count(*) FROM aeneas.queue") == [(1,)]
    assert store.sql("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'stones'::regclass") == [(4,)]


def test_a_dropped_table_can_be_made_again_or_detached(store, stones):
    store.sql("DROP TABLE stones")
    assert problems(store) == {None: "the table public.stones was dropped"}
    store.sql("CREATE TABLE stones AS SELECT 2 AS nr, 'Soli' AS body")
    attach(store, province=None)
    assert (copies(store), problems(store)) == ({"2": "soli"}, {})
    store.sql("DROP TABLE stones")
    assert attachments.detach(store.engine, "stones") == 1
    assert (copies(store), problems(store)) == ({}, {})


def test_partitions(store):
    store.sql("""
        CREATE TABLE stones (nr int, body text, region text) PARTITION BY RANGE (nr);
        CREATE TABLE low PARTITION OF stones FOR VALUES FROM (0) TO (10);
        CREATE TABLE high PARTITION OF stones FOR VALUES FROM (10) TO (20);
    """)
    attach(store)
    store.sql("""INSERT INTO stones VALUES (1, 'Iovi'); INSERT INTO low VALUES (2, 'Marti');
        UPDATE stones SET nr = 11 WHERE nr = 1""")
    assert copies(store) == {"2": "marti", "11": "iovi"}
    store.sql("TRUNCATE low; CREATE TABLE rest PARTITION OF stones DEFAULT")
    assert copies(store) == {"11": "iovi"}
    assert "partition rest is not followed" in problems(store)[None]
    attach(store)
    store.sql("INSERT INTO rest VALUES (30, 'Soli'); TRUNCATE stones")
    assert (copies(store), problems(store)) == ({}, {})


def test_detach_removes_our_triggers_and_copies_and_nothing_else(store, stones):
    refusals = []
    import_items(store.engine, [Record("stones", "1", "x"), Record("a", "A", "y")], refusals.append)
    assert "attached table" in refusals[0].cause
    store.insert("by hand", source="stones")
    store.sql("ALTER TABLE stones RENAME TO rocks; INSERT INTO rocks VALUES ('3', 'Soli')")
    assert attachments.detach(store.engine, "public.rocks") == 2
    assert set(copies(store)) == {"A", "by hand"}
    assert store.sql("SELECT tgname FROM pg_trigger WHERE tgrelid = 'rocks'::regclass") == []
    assert store.sql("SELECT count(*) FROM rocks") == [(3,)]
    with pytest.raises(AeneasError, match="No table rocks is attached"):
        attachments.detach(store.engine, "rocks")


def test_mistakes_are_explained_and_change_nothing(store, stones, monkeypatch):
    store.insert("A", source="imported")
    store.sql("""CREATE VIEW peek AS TABLE stones;
        CREATE TABLE doubled AS TABLE stones UNION ALL TABLE stones""")
    mistakes = {
        "no table nowhere": {"table": "nowhere"},
        "no table aeneas.inscription": {"table": "aeneas.inscription"},
        "is a view": {"table": "peek"},
        "no column bdy; it has nr, body": {"text": "bdy"},
        'attached as "stones"': {"source": "other"},
        'already a source "imported"': {"table": "doubled", "source": "imported"},
        'already a source "stones"': {"table": "doubled", "source": "stones"},
        "Several rows have the nr": {"table": "doubled"},
    }
    for message, options in mistakes.items():
        with pytest.raises(AeneasError, match=message):
            attach(store, **options)
    monkeypatch.setattr(attachments, "LOCK_TIMEOUT", "1ms")
    with store.uncommitted("DELETE FROM stones"), pytest.raises(AeneasError, match="in use"):
        attach(store)
    assert set(copies(store)) == {"1", "2", "A"}
    assert store.sql("SELECT source FROM aeneas.attachment") == [("stones",)]
