"""Ranks and audits what `shoal export --format tables` wrote. The results are JSON Lines in OUT/ranks and OUT/issues.

    spark-submit examples/spark/main.py DATA_SET OUT
"""

import sys

from pyspark.sql import SparkSession

from audit import issues
from data_set import open_tables
from rank import ranks

if len(sys.argv) != 3:
    raise SystemExit(__doc__)
data_set, out = sys.argv[1:]

spark = SparkSession.builder.appName("shoal").getOrCreate()
open_tables(spark, data_set)
issues(spark).write.json(f"{out}/issues")
ranks(spark).write.json(f"{out}/ranks")
spark.stop()
