"""The 62 provinces and Italian regions, and the ways that catalogues write them."""

import re
import unicodedata
from functools import lru_cache

# For each: EDH's code, then other Latin, English and Italian names. Word order, letter case,
# u for v, i for j and "and" for "et" need no entry.
_OTHER_NAMES = {
    "Achaia": ("Ach", "Achaea", "Acaia"),
    "Aegyptus": ("Aeg", "Egypt", "Egitto"),
    "Aemilia": ("Aem", "Emilia"),
    "Africa Proconsularis": (
        *("Afr", "Africa", "Proconsular Africa", "Africa Proconsolare", "Proconsularis"),
        *("Tri", "Tripolitania", "Tripolitana", "Byzacena", "Zeugitana"),
    ),
    "Alpes Cottiae": ("AlC", "Cottian Alps", "Alpi Cozie"),
    "Alpes Graiae": ("AlG", "Graian Alps", "Alpi Graie", "Alpes Atrectianae"),
    "Alpes Maritimae": ("AlM", "Maritime Alps", "Alpi Marittime", "Alpes Maritumae"),
    "Alpes Poeninae": ("AlP", "Pennine Alps", "Alpi Pennine", "Alpes Penninae", "Vallis Poenina"),
    "Apulia et Calabria": ("ApC", "Apulia"),
    "Aquitania": ("Aqu", "Aquitanica", "Aquitaine"),
    "Arabia": ("Ara", "Arabia Petraea"),
    "Armenia": ("Arm",),
    "Asia": ("Asi",),
    "Baetica": ("Bae", "Hispania Baetica", "Betica"),
    "Barbaricum": ("Bar",),
    "Belgica": ("Bel",),
    "Bithynia et Pontus": ("BiP", "Bithynia"),
    "Britannia": ("Bri", "Britain", "Roman Britain", "Britannia inferior", "Britannia superior"),
    "Bruttium et Lucania": ("BrL", "Bruttii et Lucania", "Bruttium", "Bruttii", "Lucania"),
    "Cappadocia": ("Cap",),
    "Cilicia": ("Cil",),
    "Corsica": ("Cor",),
    "Creta": ("Cre", "Crete"),
    "Cyprus": ("Cyp", "Cipro"),
    "Cyrene": ("Cyr", "Cyrenae", "Cyrenaica", "Cirenaica"),
    "Dacia": ("Dac", "Dacia inferior", "Dacia superior", "Dacia Apulensis", "Dacia Porolissensis"),
    "Dalmatia": ("Dal", "Delmatia", "Dalmazia"),
    "Epirus": ("Epi", "Epiro"),
    "Etruria": ("Etr",),
    "Galatia": ("Gal",),
    "Germania inferior": ("GeI", "Lower Germany"),
    "Germania superior": ("GeS", "Upper Germany"),
    "Hispania citerior": ("HiC", "Hispania Tarraconensis", "Tarraconensis", "Nearer Spain"),
    "Iudaea": ("Iud", "Judea", "Palaestina", "Syria Palaestina", "Palestine"),
    "Latium et Campania": ("LaC", "Latium", "Campania"),
    "Liguria": ("Lig",),
    "Lugdunensis": ("Lug", "Lugudunensis"),
    "Lusitania": ("Lus", "Hispania Lusitania"),
    "Lycia et Pamphylia": ("LyP", "Lycia", "Pamphylia"),
    "Macedonia": ("Mak", "Macedon"),
    "Mauretania Caesariensis": ("MaC", "Mauritania Caesariensis", "Mauretania Sitifensis"),
    "Mauretania Tingitana": ("MaT", "Mauritania Tingitana", "Tingitana"),
    "Mesopotamia": ("Mes",),
    "Moesia inferior": ("MoI", "Lower Moesia"),
    "Moesia superior": ("MoS", "Upper Moesia"),
    "Narbonensis": ("Nar", "Narbonese Gaul"),
    "Noricum": ("Nor", "Norico"),
    "Numidia": ("Num",),
    "Pannonia inferior": ("PaI", "Lower Pannonia"),
    "Pannonia superior": ("PaS", "Upper Pannonia"),
    "Picenum": ("Pic", "Piceno"),
    "Raetia": ("Rae", "Rhaetia", "Rezia"),
    "Regnum Bospori": ("ReB", "Bosporan Kingdom", "Regnum Bosporanum"),
    "Roma": ("Rom", "Rome", "Urbs Roma"),
    "Sabina et Samnium": ("Sam", "Samnium", "Sabina"),
    "Sardinia": ("Sar", "Sardegna"),
    "Sicilia, Melita": ("Sic", "Sicilia", "Sicily", "Melita", "Malta", "Sicily and Malta"),
    "Syria": ("Syr", "Syria and Phoenicia", "Syria Coele", "Syria Phoenice", "Siria"),
    "Thracia": ("Thr", "Thrace", "Tracia"),
    "Transpadana": ("Tra",),
    "Umbria": ("Umb", "Umbria et Ager Gallicus"),
    "Venetia et Histria": ("VeH", "Venetia", "Histria", "Venetia and Istria"),
}
PROVINCES = tuple(_OTHER_NAMES)

_AUGUSTAN_REGIONS = {
    "I": "Latium et Campania",
    "II": "Apulia et Calabria",
    "III": "Bruttium et Lucania",
    "IV": "Sabina et Samnium",
    "V": "Picenum",
    "VI": "Umbria",
    "VII": "Etruria",
    "VIII": "Aemilia",
    "IX": "Liguria",
    "X": "Venetia et Histria",
    "XI": "Transpadana",
}

# DeepMind's checkpoint names these two after the wider regions of its Greek corpus.
_CHECKPOINT_REGIONS = {
    "Raetia, Noricum, and Pannonia": "Raetia",
    "Sicily, Sardinia": "Sicilia, Melita",
}

_FILLERS = frozenset(
    ("et", "and", "e", "prouincia", "prouince", "of", "the", "gallia", "italia", "cum", "insulis")
)
_SHORTENED = {
    "inf": "inferior",
    "sup": "superior",
    "inferiore": "inferior",
    "superiore": "superior",
}
_REGION = re.compile(r"\bregion?\W*([ivx]+|\d{1,2})\b", re.IGNORECASE)


def _words(name: str) -> frozenset[str]:
    """What is left of a name when spelling habits are set aside."""
    plain = unicodedata.normalize("NFKD", name).casefold().replace("v", "u").replace("j", "i")
    plain = re.sub(r"[\u0300-\u036f]|(?<=\w)\(\w\)", "", plain)  # accents; Aquitani(c)a
    return frozenset(_SHORTENED.get(word, word) for word in re.findall(r"\w+", plain)) - _FILLERS


_BY_WORDS = {
    _words(name): province
    for province, others in _OTHER_NAMES.items()
    for name in (province, *others)
}
_BY_REGION = _AUGUSTAN_REGIONS | {
    str(number): province for number, province in enumerate(_AUGUSTAN_REGIONS.values(), 1)
}


@lru_cache(maxsize=1024)
def match_province(wording: str) -> str | None:
    """The one province that a wording names, or None if it names none or several."""
    named = {_BY_REGION.get(numeral.upper()) for numeral in _REGION.findall(wording)}
    if words := _words(_REGION.sub(" ", wording)):
        named.add(_BY_WORDS.get(words))
    return named.pop() if len(named) == 1 else None


def match_checkpoint_region(name: str) -> str | None:
    """The province behind a region name of DeepMind's checkpoint."""
    return _CHECKPOINT_REGIONS.get(name) or match_province(name)
