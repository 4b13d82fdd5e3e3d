"""Clusters a benchmark's records with Splink, under settings that were written for that file."""

import argparse
from typing import Any, NamedTuple

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


class Recipe(NamedTuple):
    """What Splink's user must choose."""

    columns: str
    comparisons: list[Any]
    blocking: list[Any]
    # Rules that find only true pairs, from which the prior is estimated.
    certain: list[Any]
    training: list[Any]


def historical() -> Recipe:
    return Recipe(
        columns="*",
        comparisons=[
            compare.ForenameSurnameComparison(
                "first_name", "surname", forename_surname_concat_col_name="first_and_surname"
            ),
            compare.DateOfBirthComparison("dob", input_is_string=True),
            compare.PostcodeComparison("postcode_fake"),
            compare.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
            compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
        ],
        blocking=[
            block_on("first_name", "surname"),
            block_on("surname", "dob"),
            block_on("first_name", "dob"),
            block_on("postcode_fake"),
            block_on("dob", "birth_place"),
            block_on("substr(first_name, 1, 2)", "substr(surname, 1, 2)", "substr(dob, 1, 4)"),
        ],
        certain=[block_on("first_name", "surname", "dob"), block_on("postcode_fake", "surname")],
        training=[block_on("first_name", "surname"), block_on("dob")],
    )


def childcare() -> Recipe:
    return Recipe(
        columns="""id, lower(trim("Site name")) AS site, lower(trim(Address)) AS street,
            Zip AS zip, Phone AS phone""",
        comparisons=[
            compare.JaroWinklerAtThresholds("site", [0.95, 0.85, 0.7]),
            compare.JaroWinklerAtThresholds("street", [0.95, 0.88]),
            compare.ExactMatch("zip"),
            compare.ExactMatch("phone").configure(term_frequency_adjustments=True),
        ],
        blocking=[block_on("phone"), block_on("substr(street, 1, 7)"), block_on("site")],
        certain=[block_on("phone", "street"), block_on("site", "street")],
        training=[block_on("phone"), block_on("street")],
    )


def main() -> None:
    recipes = {"historical": historical, "childcare": childcare}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=recipes)
    parser.add_argument("records")
    parser.add_argument("threshold", type=float)
    parser.add_argument("out")
    args = parser.parse_args()
    recipe = recipes[args.name]()

    connection = duckdb.connect()
    connection.read_csv(args.records, all_varchar=True).select(recipe.columns).create("records")
    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        comparisons=recipe.comparisons,
        blocking_rules_to_generate_predictions=recipe.blocking,
    )
    database = DuckDBAPI(connection)
    linker = Linker(database.register("records"), settings)
    linker.training.estimate_probability_two_random_records_match(recipe.certain, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for rule in recipe.training:
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=args.threshold)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, args.threshold)
    clusters.as_duckdbpyrelation().select("id, cluster_id AS cluster").write_csv(args.out)


if __name__ == "__main__":
    main()
