import io

import PIL.Image
import pytest
from prometheus_client.parser import text_string_to_metric_families

import reviewed
from servers import connected, sql


def answer(question, decision, **more):
    names = ("source", "identifier", "question", "turn")
    return {**{name: question[name] for name in names}, "decision": decision, **more}


def test_from_the_queue_to_a_decision(site):
    first, second = site.get("/api/flags?limit=2").json()
    assert (first["editor_reading"], first["suggestions"]) == ("votam", ["votum"])
    assert first["attested_in"][0]["identifier"] == "A2"
    assert site.get("/api/flags", params={"after": first["cursor"]}).json()[0] == second

    accepted = site.post("/api/decisions", json=answer(first, "accepted", reading="votum"))
    assert (accepted.status_code, accepted.json()["editor"]) == (201, "editor")
    assert site.post("/api/decisions", json=answer(first, "kept")).status_code == 409
    unreadable = site.post("/api/decisions", json=answer(second, "typed", reading="late"))
    assert (unreadable.status_code, "two ends" in unreadable.json()["detail"]) == (422, True)

    assert site.get("/api/flags").json()[0] == second
    assert site.get("/api/record?identifier=A1").json()["decisions"] == [accepted.json()]
    assert site.get("/api/status").json()["flags"]["restoration"]["accepted"] == 1
    assert site.get("/api/rates").json()[0]["accepted"] == 1


def test_a_record_with_filtered_parallels(site):
    found = site.get("/api/record?identifier=A1&province=Rome&not_before=").json()
    assert found["findings"]["in_training"]
    assert [each["kind"] for each in found["questions"]][-1] == "gap"
    assert [parallel["identifier"] for parallel in found["parallels"]] == ["B1"]


def test_search_and_predict(site):
    found = site.get("/api/search?q=silvano&limit=1").json()
    assert (len(found["worded"]), found["more"]) == (1, True)
    trial = site.post("/api/predict", data={"text": "D(is) [..]"}).json()
    assert trial["findings"]["text"] == "d --"


def test_bad_requests_are_explained(site):
    for address, status, complaint in [
        ("record?identifier=Z9", 404, 'no inscription "Z9"'),
        ("flags?kind=other", 422, "kind"),
        ("flags?not_before=200&not_after=100", 422, "later than"),
        ("flags?after=e_1_1", 422, "invalid input"),
        ("flags?limit=0", 422, "limit"),
        ("search?q=%00", 422, "NUL"),
        ("nothing", 404, "Not Found"),
    ]:
        response = site.get(f"/api/{address}")
        assert (response.status_code, complaint in response.json()["detail"]) == (status, True)
    unreadable = site.post("/api/predict", data={"text": "a"}, files={"photograph": b"text"})
    assert "The photograph can't be read" in unreadable.json()["detail"]


def test_the_description_covers_the_api(site):
    paths = site.get("/api/openapi.json").json()["paths"]
    names = ("flags", "record", "decisions", "search", "predict", "status", "rates")
    assert set(paths) == {"/health", "/metrics", *(f"/api/{name}" for name in names)}


def test_metrics(site):
    families = text_string_to_metric_families(site.get("/metrics").text)
    values = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }
    assert values["aeneas_records", "done", "stones"] == 2
    assert values["aeneas_flags", "open", "restoration"] == 2
    assert values["aeneas_gaps_restored",] == 1


def test_health_follows_the_database(visit, tmp_path):
    assert visit().get("/health").json() == {"status": "ok"}
    with connected(f"postgresql://user:secret@/name?host={tmp_path}") as absent:
        for address in ("/health", "/"):
            response = visit(engine=absent).get(address)
            assert (response.status_code, "secret" in response.text) == (503, False)


def test_images_of_any_kind_reach_the_browser_as_upright_jpeg(site, engine):
    turned = PIL.Image.Exif()
    turned[0x0112] = 6
    for content, size, colour in [
        (reviewed.image_file("CMYK", (0, 255, 255, 0)), (60, 40), (255, 0, 0)),
        (reviewed.image_file("I;16", 4000), (60, 40), (249, 249, 249)),  # of 12 bits
        (reviewed.image_file("LAB", (0, 128, 128)), (60, 40), (0, 0, 0)),
        (reviewed.image_file("RGBA", (0, 0, 0, 0), "PNG"), (60, 40), (255, 255, 255)),
        (reviewed.image_file("RGB", "blue", "JPEG", exif=turned), (40, 60), (0, 0, 255)),
    ]:
        ((digest,),) = sql(
            engine,
            """INSERT INTO aeneas.image VALUES (sha256(:content), :content, '', 1, 1, 'drawing')
            RETURNING encode(digest, 'hex')""",
            content=content,
        )
        shown = PIL.Image.open(io.BytesIO(site.get(f"/images/{digest}").content))
        assert (shown.format, shown.size) == ("JPEG", size)
        assert shown.getpixel((5, 5)) == pytest.approx(colour, abs=4)
    assert site.get(f"/images/{'0' * 64}").status_code == 404
