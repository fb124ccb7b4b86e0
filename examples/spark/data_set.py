"""Opens what `shoal export --format tables` wrote, and has the steps that rank and the audit share."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

# The other tables hold shoal's own ranks and issues, and are not opened.
TABLES = ["urls", "contents", "page_links", "rules"]


def open_tables(spark: SparkSession, root: str) -> None:
    """Makes a view of each table. Going by the manifest keeps a later export from being mixed in."""
    manifest = spark.read.json(f"{root}/manifest.json", multiLine=True).first().asDict()
    if manifest.get("format") != "shoal-tables" or manifest.get("version") != 1:
        raise SystemExit(f"{root} is no data set of version 1. Write one with: shoal export --format tables")
    for name in TABLES:
        spark.read.parquet(f"{root}/{manifest['tables'][name]['path']}").createOrReplaceTempView(name)


def kept(frame: DataFrame) -> DataFrame:
    """Computes it once. Without that, a plan that builds on the last round's grows with each."""
    return frame.localCheckpoint()


def ends_of(steps: DataFrame) -> DataFrame:
    """From steps (key, next) to where each key's chain ends (key, end_key). One that goes on past 32 is left out."""
    far = steps = kept(steps)
    # Each round doubles how far `next` reaches.
    for _ in range(5):
        onward = far.select(F.col("key").alias("next"), F.col("next").alias("further"))
        far = kept(far.join(onward, "next", "left").select("key", F.coalesce("further", "next").alias("next")))
    unended = steps.select(F.col("key").alias("next"))
    return far.join(unended, "next", "left_anti").select("key", F.col("next").alias("end_key"))
