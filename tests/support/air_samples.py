"""One made-up airport, Tern Field, in each format; and the way from files to merged airports, with no store."""

import gzip

import numpy as np

from scenery_build.airports.merge import merge_airports, merge_navaids
from scenery_build.airports.navdata import QuadAirports, navdata_files
from scenery_build.geometry.grid import Quad
from scenery_build.ingest.airports import airport_datasets, read_airports
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.model.records import AIRPORT, NAVAID
from scenery_build.model.sources import Source, SourceKind
from scenery_build.settings.airport_sources import AirportSources
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.sources import IngestOptions

# Runway 09/27 is 5,000 ft long, from 120.009 W to 119.991 W at 40.5 N.
RUNWAY_ROW = "100 45.00 24 502 0.10 1 3 1 9 40.5 -120.009 100 60 7 2 1 0 27 40.5 -119.991 0 0 1 11 0 2"
APT_DAT = f"""I
1200 Version - made up

1 330 0 0 XTRN Tern Field
1302 faa_code TRN
{RUNWAY_ROW}
101 60 1 18 40.51 -120.02 36 40.50 -120.02
102 H1 40.502 -120.0 90 20 15 2 0 0 0.25 1
10 40.501 -120.0 xxx 90.0 1000 0.0 0.0 50 161161 2 0 0 0.25 0
110 1 0.25 90 Main apron
111 40.503 -120.003 3 102
112 40.503 -120.001 40.503 -120.0005 102
113 40.505 -120.001
111 40.5035 -120.0015
111 40.5035 -120.0012
114 40.5038 -120.0012 40.5039 -120.0012 53
120 Centre line
111 40.501 -120.002 51 101
116 40.501 -120.001 40.5011 -120.001
130 Fence
111 40.49 -120.02
111 40.49 -119.98
113 40.51 -120.0
14 40.504 -120.0 100 0 Tower
15 40.504 -120.002 180 Stand 1
1300 40.504 -120.0021 180 gate jets|props Gate 2
18 40.504 -120.001 1 Beacon
19 40.501 -120.005 1 Windsock
20 40.501 -120.006 180 0 2 {{@L}}A{{@R}}09-27
21 40.5004 -120.005 2 90 3.00 09 PAPI
1201 40.501 -120.0 both 0 Node
50 11967 ATIS
54 11830 TERN TWR

1 20 0 0 XOLD Old Field
10 41.0 -120.0 02L 20.0 5000 0490.1000 0200.0000 100 354231 1 1 3 0.25 1 0300.0300
10 41.001 -120.0 H1x 20.0 50 0.0 0.0 50 121121 7 0 0 0.25 0
99
"""
NAV_DAT = """I
810 Version - made up

2 40.50000000 -120.10000000 300 373 25 0.0 TN TERN NDB
3 40.51000000 -120.00000000 340 11580 130 14.0 TRN TERN VORTAC
4 40.50000000 -119.98800000 320 11030 18 90.000 ITRN XTRN 09 ILS-cat-I
6 40.50100000 -120.00500000 330 11030 10 300090.000 ITRN XTRN 09 GS
7 40.50000000 -120.10000000 300 0 0 90.000 ---- XTRN 09 OM
12 40.51000000 -120.00000000 340 11580 130 0.000 TRN TERN VORTAC
12 40.50000000 -119.98800000 320 11030 18 0.200 ITRN XTRN 09 DME-ILS
99
"""
OURAIRPORTS = {
    "airports.csv": """"id","ident","type","name","latitude_deg","longitude_deg","elevation_ft","gps_code","local_code"
1,"XTRN","small_airport","Tern Field, Upper",40.5,-120.0001,331,"XTRN","TRN"
2,"XHEL","heliport","Clínica",40.7,-120.2,1250,,
3,"XEND","closed","Gone",40.8,-120.3,,,
""",
    "runways.csv": """airport_ident,length_ft,width_ft,surface,lighted,closed,le_ident,le_latitude_deg,\
le_longitude_deg,le_elevation_ft,le_heading_degT,le_displaced_threshold_ft,he_ident,he_latitude_deg,he_longitude_deg,\
he_elevation_ft,he_heading_degT,he_displaced_threshold_ft
XTRN,5000,150,ASPH-G,1,0,10,40.5,-120.0091,328,90,,28,40.5,-119.9911,318,270,300
XTRN,3640,200,WATER,0,0,18W,40.51,-120.0201,,180,,36W,40.5,-120.0201,,360,
XHEL,50,40,Concrete,0,0,H1,,,,,,,,,,,
""",
    "frequencies.csv": """id,airport_ident,type,description,frequency_mhz
1,XTRN,A/D,TERN APP/DEP,124.35
2,XTRN,CNTR,CENTER,132.2
""",
    "navaids.csv": """ident,name,type,frequency_khz,latitude_deg,longitude_deg,elevation_ft,dme_channel,\
slaved_variation_deg,power
TRN,Tern,VORTAC,115800,40.5101,-120.0001,340,105X,14.001,HIGH
GUL,Gull,NDB,251,40.9,-120.4,,,,LOW
""",
}


def _tabbed(*rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return "".join("\t".join(cells) + "\n" for cells in [columns, *([row.get(c, "") for c in columns] for row in rows)])


_KEY = {"ARPT_IDENT": "US00001", "CYCLE_DATE": "200505"}
_ILS = {**_KEY, "RWY_IDENT": "09", "ELEV": "00320", "WGS_LAT": "N40300000", "WGS_LONG": "W119591680"}
DAFIF_TABLES = {
    "ARPT.TXT": _tabbed(
        {**_KEY, "NAME": 'TERN "FIELD', "ICAO": "XTRN", "FAA_HOST_ID": "TRN", "ELEV": "00330"}
        | {"WGS_LAT": "N40300000", "WGS_LONG": "W120000000"}
    ),
    "RWY.TXT": _tabbed(
        {**_KEY, "HIGH_IDENT": "27", "LOW_IDENT": "09", "LENGTH": "05000", "RWY_WIDTH": "00150", "SURFACE": "CON"}
        | {"HE_WGS_LAT": "N40300000", "HE_WGS_LONG": "W119592760", "HE_ELEV": "0320.5", "HE_DT": "0300"}
        | {"LE_WGS_LAT": "N40300000", "LE_WGS_LONG": "W120003240", "LE_ELEV": "0330.0", "LE_DT": "U"}
        | {"HLGT_SYS_1": "05", "HLGT_SYS_2": "09", "HLGT_SYS_3": "43", "LLGT_SYS_1": "02", "LLGT_SYS_2": "03"}
        | {"LLGT_SYS_3": "04", "LLGT_SYS_4": "14", "LLGT_SYS_5": "50", "LE_TRUE_HDG": "090.0"}
    ),
    "ACOM.TXT": _tabbed({**_KEY, "COMM_TYPE": "TWR", "COMM_NAME": "TWR", "FREQ_1": "118.3   M", "FREQ_2": "257.8   M"}),
    "ILS.TXT": _tabbed(
        {**_ILS, "COMP_TYPE": "Z", "FREQ": "110300M", "ILS_CAT": "1", "NAV_IDENT": "ITRN", "ILS_BRG": "076.0"}
        | {"SLAVE_VAR": "E014 0105"},
        {**_ILS, "COMP_TYPE": "G", "FREQ": "335000M", "GS_ANGLE": "3.00", "WGS_LONG": "W120001800"},
    ),
    "NAV.TXT": _tabbed(
        {"NAV_IDENT": "TRN", "TYPE": "2", "CTRY": "US", "NAV_KEY_CD": "1", "NAME": "TERN", "FREQ": "115800M"}
        | {"CHAN": "105X", "RCC": "HA", "WGS_LAT": "N40303600", "WGS_LONG": "W120000000", "SLAVED_VAR": "E01400165"}
        | {"ELEV": "00340", "CYCLE_DATE": "200505"}
    ),
}


def record(start, cycle, fields):
    """A fixed-width record: its first characters, and texts by their position from 1."""
    text = start.ljust(136) + cycle
    for position, value in fields.items():
        text = text[: position - 1] + value + text[position - 1 + len(value) :]
    return text


def fixed_airport(change="A", cycle="200505", name="TERN FIELD", kind="A"):
    place = "N40300000W120000000"
    return record(f"01{change}XTRNUS00001{name}", cycle, {55: "TRN", 59: place, 84: place, 103: f"00330{kind}"})


def fixed_runway(change="A", cycle="200505", ids="27 09 ", high="N40300000W119592760", height="003205"):
    first = record(f"02{change}XTRNUS00001{ids}", cycle, {29: "0500000150CON", 68: high, 87: height, 102: "0300"})
    first = record(first[:136], cycle, {112: "050943"})
    fields = {40: "N40300000W12000324000330/", 74: "U", 84: "0203041450", 104: "0900"}
    return first if change == "D" else first + record(f"03{change}XTRNUS00001{ids}", cycle, fields)


def fixed_tower(change="A", cycle="200505", megahertz="118.3"):
    return record(f"16{change}XTRNUS00001TWR TWR", cycle, {41: f"{megahertz:8}M257.8   M"})


def fixed_ils(component, change="A", cycle="200505", frequency="110300M"):
    start, place = f"XTRNUS0000109 {component}", "N40300000W119591680" if component == "Z" else "N40300000W120001800"
    first = record(f"05{change}{start}", cycle, {60: frequency, 71: "300", 85: f"00320{place}", 115: "1"})
    tuning = {38: "ITRN", 60: "E014 01050760"} if component == "Z" else {}
    return first if change == "D" else first + record(f"06{change}{start}{place}", cycle, tuning)


def fixed_navaid(change="A", cycle="200505", frequency="115800M"):
    start = "KZ  TRN 2US 1"
    first = record(
        f"01{change}{start}  TERN", cycle, {62: f"{frequency}H105XHA", 95: "N40303600W120000000WGEN40303600"}
    )
    return first if change == "D" else first + record(f"02{change}{start}W120000000WGEE01400165", cycle, {51: "00340"})


FIXED_AIRPORTS = fixed_airport() + fixed_runway() + fixed_ils("Z") + fixed_ils("G") + fixed_tower() + "^" * 142
FIXED_HELIPORTS = (
    fixed_airport(kind="H")
    + record("02AXTRNUS00001500010000080CON", "200505", {53: "N40300100W120000000", 74: "55"})
    + record("03AXTRNUS0000150", "200505", {92: "H2"})
)


def rows_of(files, notes=None, priority=0):
    """What the store would hold of these InputFiles."""
    return [
        (Source(SourceKind.AIRPORTS, group[0].name, "", priority=priority), found)
        for group in airport_datasets(files)
        for found in read_airports(group, IngestOptions(), notes or Notes())
    ]


def read(folder, contents, notes=None, priority=0):
    """Writes files, by name, and reads them as one command would."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return rows_of([InputFile(folder / name) for name in contents], notes, priority)


def flightgears(folder, apt_dat=None, nav_dat=None):
    """The rows of FlightGear's own files, which are known by where they lie."""
    texts = {"Airports/apt.dat.gz": apt_dat, "Navaids/nav.dat.gz": nav_dat}
    return read(folder, {name: gzip.compress(text.encode()) for name, text in texts.items() if text})


def merged_in(rows, **sources):
    settings = AirportSettings(sources=AirportSources(**sources))
    return merge_airports([row for row in rows if row[1].topic == AIRPORT], settings)


def airports_in(rows, **sources):
    return {merged.airport.ident: merged.airport for merged in merged_in(rows, **sources)}


def navaids_in(rows):
    return merge_navaids([row for row in rows if row[1].topic == NAVAID])


def navdata_of(rows, ground_m=np.nan, features=None, **sources):
    """The simulator's files, with `features` for all that the store holds besides."""
    features = Features.of([]) if features is None else features
    built = QuadAirports(
        Quad(-130, 40),
        merged_in(rows, **sources),
        navaids_in(rows),
        lambda lon, _: np.full(len(lon), ground_m),
        lambda layers, _: features[np.isin(features.layer, layers)],
    )
    return navdata_files(built, AirportSettings(sources=AirportSources(**sources)))
