"""The simple units that tables use, by dimension, and how they are spelled.

An entry is `name: (Pint expression, size, other spellings)`. The size, in the dimension's base unit
and good to 0.1%, settles all but close comparisons without importing Pint. A unit that Pint does
not know has its multiple of the base unit as its expression.
"""

Entries = dict[str, tuple[str, float, str]]

_TIME: Entries = {
    "nanosecond": ("nanosecond", 1e-9, "nsec"),  # In tables, ns is "not significant".
    "µs": ("microsecond", 1e-6, "microsecond"),
    "ms": ("millisecond", 1e-3, "msec millisecond"),
    "second": ("second", 1, "s sec"),
    "minute": ("minute", 60, "min"),
    "hour": ("hour", 3600, "h hr"),
    "day": ("day", 86400, "d"),
    "week": ("week", 604800, "wk"),
    "month": ("month", 2.63e6, "mo mth mon"),
    "year": ("year", 3.156e7, "y yr yo y.o y/o"),
}
_MASS: Entries = {
    "pg": ("picogram", 1e-15, "picogram"),
    "ng": ("nanogram", 1e-12, "nanogram"),
    "µg": ("microgram", 1e-9, "ug mcg microgram"),
    "mg": ("milligram", 1e-6, "milligram"),
    "g": ("gram", 1e-3, "gm gr gram gramme"),
    "kg": ("kilogram", 1, "Kg KG kilo kilogram"),
    "tonne": ("tonne", 1000, "t metric_ton"),
    "ton": ("short_ton", 907, "short_ton"),
    "lb": ("pound", 0.4536, "pound"),
    "oz": ("ounce", 0.02835, "ounce"),
}
_LENGTH: Entries = {
    "Å": ("angstrom", 1e-10, "Å angstrom"),
    "nm": ("nanometer", 1e-9, "nanometer nanometre"),
    "µm": ("micrometer", 1e-6, "um micron micrometer micrometre"),
    "mm": ("millimeter", 1e-3, "millimeter millimetre"),
    "cm": ("centimeter", 0.01, "Cm centimeter centimetre"),
    "dm": ("decimeter", 0.1, ""),
    "m": ("meter", 1, "meter metre"),
    "km": ("kilometer", 1000, "Km KM kilometer kilometre"),
    "inch": ("inch", 0.0254, "in inches"),
    "ft": ("foot", 0.3048, "foot feet"),
    "yd": ("yard", 0.9144, "yard"),
    "mile": ("mile", 1609, "mi"),
}
_AREA: Entries = {"ha": ("hectare", 1e4, "hectare"), "acre": ("acre", 4047, "")}
_VOLUME: Entries = {
    "fL": ("femtoliter", 1e-18, "fl"),
    "nL": ("nanoliter", 1e-12, "nl"),
    "µL": ("microliter", 1e-9, "µl uL ul microliter microlitre"),
    "mL": ("milliliter", 1e-6, "ml cc milliliter millilitre"),
    "dL": ("deciliter", 1e-4, "dl deciliter decilitre"),
    "L": ("liter", 1e-3, "l liter litre"),
    "gallon": ("gallon", 3.785e-3, "gal"),
    "barrel": ("oil_barrel", 0.159, "bbl"),
    "bushel": ("bushel", 0.03524, ""),
}
_TEMPERATURE: Entries = {
    "°C": ("degC", 1, "°c oC degC celsius degrees_celsius degrees_c"),
    "°F": ("degF", 0.5556, "°f degF fahrenheit degrees_fahrenheit degrees_f"),
    "K": ("kelvin", 1, "°K kelvin"),
}
_PRESSURE: Entries = {
    "Pa": ("pascal", 1, "pascal"),
    "hPa": ("hectopascal", 100, "mbar millibar"),
    "kPa": ("kilopascal", 1e3, ""),
    "MPa": ("megapascal", 1e6, ""),
    "GPa": ("gigapascal", 1e9, ""),
    "bar": ("bar", 1e5, ""),
    "atm": ("atmosphere", 101325, ""),
    "psi": ("psi", 6895, ""),
    "mmHg": ("mmHg", 133.3, "mm_hg torr"),
    "inHg": ("inHg", 3386, ""),
    "cmH2O": ("cmH2O", 98.07, "cm_h2o"),
}
_ENERGY: Entries = {
    "J": ("joule", 1, "joule"),
    "kJ": ("kilojoule", 1e3, "kj KJ"),
    "MJ": ("megajoule", 1e6, ""),
    "cal": ("calorie", 4.184, ""),
    "kcal": ("kilocalorie", 4184, "kilocalorie"),
    "kWh": ("kilowatt_hour", 3.6e6, "kilowatt_hour"),
    "MWh": ("megawatt_hour", 3.6e9, ""),
    "GWh": ("gigawatt_hour", 3.6e12, ""),
    "Btu": ("Btu", 1055, "BTU"),
    "eV": ("electron_volt", 1.602e-19, ""),
    "keV": ("kiloelectron_volt", 1.602e-16, ""),
}
_POWER: Entries = {
    "mW": ("milliwatt", 1e-3, ""),
    "W": ("watt", 1, "watt"),
    "kW": ("kilowatt", 1e3, "kw kilowatt"),
    "MW": ("megawatt", 1e6, "megawatt"),
    "hp": ("horsepower", 745.7, "bhp horsepower"),
}
_PREFIXES = dict(
    zip("fpnµmckMG", (1e-15, 1e-12, 1e-9, 1e-6, 1e-3, 0.01, 1e3, 1e6, 1e9), strict=True)
)


def _prefixed(symbol: str, prefixes: str, spellings: str = "", size: float = 1) -> Entries:
    """A unit that Pint knows by `symbol`, and its multiples."""
    entries = {symbol: (symbol, size, spellings)}
    for prefix in prefixes:
        plain = f"u{symbol}" if prefix == "µ" else ""
        entries[prefix + symbol] = (prefix + symbol, size * _PREFIXES[prefix], plain)
    return entries


def _multiples(**entries: tuple[float, str]) -> Entries:
    return {name: (repr(size), size, spellings) for name, (size, spellings) in entries.items()}


CURRENCY_SIGNS = "$€£¥₹"

UNITS: dict[str, Entries] = {
    "percent": _multiples(percent=(1, "% pct per_cent percentage")),
    "time": _TIME,
    "mass": _MASS,
    "length": _LENGTH,
    "length2": _AREA,
    "length3": _VOLUME,
    "temperature": _TEMPERATURE,
    "pressure": _PRESSURE,
    "energy": _ENERGY,
    "power": _POWER,
    "amount": _prefixed("mol", "fpnµmc", "mole"),
    "amount length-3": _prefixed("M", "pnµm", size=1000),
    "length time-1": {"mph": ("mph", 0.447, ""), "knot": ("knot", 0.5144, "kn")},
    "time-1": {"bpm": ("1/minute", 1 / 60, ""), "rpm": ("1/minute", 1 / 60, "")},
    "frequency": _prefixed("Hz", "kMG", "hz"),
    "force": _prefixed("N", "mk", "newton"),
    "voltage": _prefixed("V", "µmk", "volt"),
    "current": {"mA": ("mA", 1e-3, ""), "µA": ("µA", 1e-6, "")},
    "resistance": _prefixed("Ω", "kM", "Ω ohm"),
    "conductance": {"dS": ("dS", 0.1, ""), "mS": ("mS", 1e-3, ""), "µS": ("µS", 1e-6, "")},
    "radiation": _prefixed("Gy", "mc"),
    "exposure": _prefixed("Sv", "µm"),
    "activity": _prefixed("Bq", "kMG"),
    "molecular": _prefixed("Da", "k", "dalton"),
    "angle": {"degree": ("degree", 1, "° deg")},
    "sound": _multiples(dB=(1, "db dBA decibel")),
    "share": _multiples(permille=(1e3, "‰"), ppm=(1, ""), ppb=(1e-3, "")),
    "bases": _multiples(bp=(1, "nt"), kb=(1e3, "kbp Kb"), Mb=(1e6, "Mbp"), Gb=(1e9, "Gbp")),
    "residues": _multiples(residue=(1, "")),
    "linkage": _multiples(cM=(1, "")),
    "bytes": _multiples(byte=(1, ""), kB=(1e3, "KB"), MB=(1e6, ""), GB=(1e9, ""), TB=(1e12, "")),
    "units": {
        "U": ("1", 1, "IU UI"),
        "mU": ("1e-3", 1e-3, "mIU"),
        "µU": ("1e-6", 1e-6, "µIU uIU uU"),
        "kU": ("1e3", 1e3, "kIU"),
    },
    "torque": {"Nm": ("N * m", 1, "")},
    "viscosity": {"cP": ("cP", 1e-3, "")},
    "equivalents": _multiples(mEq=(1, "")),
    "osmoles": _multiples(mOsm=(1, "mosmol")),
    "colonies": _multiples(CFU=(1, "cfu")),
    "dollars": _multiples(USD=(1, "$ US$ US_$ dollar dol us_dollar u.s._dollar")),
    "euros": _multiples(EUR=(1, "€ euro")),
    "sterling": _multiples(GBP=(1, "£")),
    "yen": _multiples(JPY=(1, "¥ yen")),
    "rupees": _multiples(rupee=(1, "₹")),
    "yuan": _multiples(CNY=(1, "RMB yuan")),
}
# Things that are units only as divisors, as in g/plant.
DIVISORS = ("plant", "pot", "plot", "seed", "spike", "capita", "person", "patient", "serving")
