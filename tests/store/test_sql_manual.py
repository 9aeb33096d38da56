import re
from pathlib import Path

from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.store.findings import Findings, Gap, Hypothesis, State

MANUAL = Path(__file__).parents[2] / "docs" / "sql.md"


def test_the_examples_run(store, model):
    insert, *queries = re.findall(r"```sql\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    store.sql(insert)
    store.insert("other")
    store.sql("UPDATE aeneas.inscription SET province = 'Dacia', not_before = 150")
    gap = Gap(
        LacunaKind.COUNTED, 2, Place(2, 21, 26), 7, 9, State.DONE, None, [Hypothesis("ia", 1)]
    )
    store.annotate(lambda *_: Findings(State.DONE, gaps=[gap], embedding=[1, 0]))
    store.activate("second")
    store.annotate(lambda *_: Findings(State.FAILED, "unreadable"))

    restorations, parallels, pairs, held = map(store.sql, queries)
    assert restorations == [(2, "[- -]", "ia", 1)]
    assert [parallel.identifier for parallel in parallels] == ["other"]
    assert pairs == [("N1", "other", 1)]
    assert ("notebook", "N1", "unreadable") in held
