import pytest

from aeneas_db.epigraphy.provinces import PROVINCES, match_checkpoint_region, match_province

WORDINGS = {
    "Latium et Campania (Regio I)": "Latium et Campania",
    "Latium et Campania cum insulis (Regio I)?": "Latium et Campania",
    "Aemilia / Regio VIII": "Aemilia",
    "Regio X": "Venetia et Histria",
    "Italia, regio 7": "Etruria",
    "Samnium": "Sabina et Samnium",
    "Bruttii et Lucania (Regio III)": "Bruttium et Lucania",
    "Sicilia cum insulis": "Sicilia, Melita",
    "Aquitani(c)a": "Aquitania",
    "Lugudunensis": "Lugdunensis",
    "Gallia Narbonensis": "Narbonensis",
    "Palaestina": "Iudaea",
    "Judaea": "Iudaea",
    "Pontus et Bithynia": "Bithynia et Pontus",
    "Bithynia & Pontus": "Bithynia et Pontus",
    "Roma?": "Roma",
    " GERMANIA\xa0SUPERIOR ": "Germania superior",
    "Moesia inf.": "Moesia inferior",
    "Upper Germany": "Germania superior",
    "Cyrenaïca": "Cyrene",
    "Tripolitania": "Africa Proconsularis",
    "LaC": "Latium et Campania",
    "GeS?": "Germania superior",
    "Mak": "Macedonia",
}
NO_SINGLE_PROVINCE = [
    *("", "?", "unbekannt", "Provincia incerta", "Inc", "Italia", "Gallia", "Pannonia"),
    *("Belgica | Germania superior", "Creta et Cyrenaica", "Macedonia, Epirus", "MaE"),
    *("Tuscia et Umbria", "Moesia inferior | Moesia superior", "Etruria (Regio I)", "Regio XIV"),
    *("Sicily, Sardinia", "Raetia, Noricum, and Pannonia"),
]


def test_each_of_the_62_names_itself():
    assert len(PROVINCES) == 62
    assert tuple(map(match_province, PROVINCES)) == PROVINCES


def test_the_names_are_those_of_the_published_list(corpora):
    assert list(PROVINCES) == (corpora / "led-provinces.txt").read_text().splitlines()


@pytest.mark.parametrize(("wording", "province"), WORDINGS.items())
def test_a_wording_gives_its_province(wording, province):
    assert match_province(wording) == province


@pytest.mark.parametrize("wording", NO_SINGLE_PROVINCE)
def test_a_wording_for_none_or_several_gives_none(wording):
    assert match_province(wording) is None


def test_the_checkpoints_names_lead_back_to_their_provinces():
    reference = pytest.importorskip("predictingthepast.util.region_names")
    renamed = map(reference.region_name_filter, PROVINCES)
    assert tuple(map(match_checkpoint_region, renamed)) == PROVINCES
