"""The real Splink, as the reference for imported and exported models."""

import json
import random
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
from splink import DuckDBAPI, Linker, SettingsCreator

FORENAMES = ["Ann", "Anna", "anne", "José", "Jose", "Mary Ann", "Martha", "Marhta", "Иван", "Lee"]
SURNAMES = ["Smith", "Smyth", "smith", "Lee", "O'Neil", "Oneil", "Ann", "Müller", "Muller", "Ng "]
POSTCODES = ["AB1 2CD", "AB1 2CE", "AB1 3CD", "AB12 3CD", "B1 1AA", "ab1 2cd", "unknown", "12345"]
EMAILS = ["ann@a.org", "ann@b.org", "anne@a.org", "lee@a.org", "@a.org", "martha.lee", "NA"]


def typed_people(size, seed, first_id=0):
    """Few distinct values, so that every level is met; typed columns; ids in no order."""
    rng = random.Random(seed)

    def column(draw):
        return [None if rng.random() < 0.12 else draw() for _ in range(size)]

    def day():
        return date(1980, 1, 1) + timedelta(rng.choice([0, 1, 10, 30, 31, 365, 366, 3000, 9000]))

    def moment():
        return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=20 * rng.randrange(9))

    forenames, surnames = (column(lambda v=v: rng.choice(v)) for v in (FORENAMES, SURNAMES))
    return pa.table(
        {
            "unique_id": rng.sample(range(first_id, first_id + size), size),
            "forename": forenames,
            "surname": surnames,
            "whole_name": [
                a and b and f"{a} {b}" for a, b in zip(forenames, surnames, strict=True)
            ],
            "born": column(day),
            "dob": column(lambda: rng.choice([f"{day()}"] * 5 + ["1980-13-45", "1980-02-30"])),
            "uk_dob": column(lambda: f"{day():%d/%m/%Y}"),
            "seen": column(lambda: f"{moment():%Y-%m-%dT%H:%M:%SZ}"),
            "stamp": column(lambda: moment().replace(tzinfo=None)),
            "postcode": column(lambda: rng.choice(POSTCODES)),
            "email": column(lambda: rng.choice(EMAILS)),
            "amount": column(lambda: rng.choice([1.5, 90.0, 100.0, 101.0, 102.5, 1234.567])),
            "tags": column(lambda: rng.sample(["a", "A", "b c", "d", "e"], rng.randrange(4))),
            "lat": column(lambda: 51.5 + rng.choice([0, 0.003, 0.05, 1])),
            "lon": column(lambda: rng.choice([-0.1, -0.101, 2.0])),
        }
    )


def settings_of(comparisons, rules=(), link_type="dedupe_only", trained=True, **options):
    """A model as Splink saves it, with arbitrary m and u unless it is untrained."""
    creator = SettingsCreator(
        link_type=link_type,
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=list(rules),
        **options,
    )
    settings, rng = creator.get_settings("duckdb").as_dict(), random.Random(1)
    if trained:
        settings["probability_two_random_records_match"] = 0.01
        for comparison in settings["comparisons"]:
            for level in comparison["comparison_levels"]:
                if not level.get("is_null_level"):
                    level["m_probability"] = rng.uniform(0.05, 0.5)
                    level["u_probability"] = rng.uniform(0.01, 0.5)
    return settings


def save(settings, folder):
    path = folder / "model.json"
    path.write_text(json.dumps(settings))
    return path


def linker_of(settings, tables):
    """`tables` are keyed by source name."""
    database = DuckDBAPI()
    frames = [database.register(table, dataset_display_name=name) for name, table in tables.items()]
    return Linker(frames if frames[1:] else frames[0], settings, log_level="ERROR")


def predict(settings, tables, floor=-10):
    inference = linker_of(settings, tables).inference
    return inference.predict(threshold_match_weight=floor, warning_mode="never").as_pyarrow_table()


def weights_of_splink(table, source, id_column="unique_id"):
    """Weights by pair. `source` names the records of a table that has no source columns."""

    def key(row, side):
        return row.get(f"source_dataset_{side}", source), str(row[f"{id_column}_{side}"])

    rows = table.to_pylist()
    return {frozenset((key(row, "l"), key(row, "r"))): row["match_weight"] for row in rows}


def weights_of_cutline(records, pairs):
    keys = [records.key(number) for number in range(len(records))]
    rows = zip(pairs.left, pairs.right, pairs.weight.tolist(), strict=True)
    return {frozenset((keys[left], keys[right])): weight for left, right, weight in rows}
