"""The audit of docs/report.md, from the data set's URLs, links and facts."""

import re
from functools import reduce
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from data_set import kept


def issues(spark: SparkSession) -> DataFrame:
    """A row (url, detail, kind, severity) for each finding."""
    steps = Path(__file__).with_name("steps.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- view: (\w+)$", steps, flags=re.MULTILINE)
    for name, query in zip(parts[::2], parts[1::2]):
        kept(spark.sql(query)).createOrReplaceTempView(name)

    # Each rule is a query over those views, which shoal and Spark both run as it is written.
    findings = [
        spark.sql(rule.sql).toDF("url", "detail").withColumns({"kind": F.lit(rule.kind), "severity": F.lit(rule.severity)})
        for rule in spark.table("rules").collect()
    ]
    return reduce(DataFrame.union, findings)
