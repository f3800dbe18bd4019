"""Prints the result of ranking.sql over an export, computed by a Spark cluster."""

import sys
from pathlib import Path

from pyspark.sql import SparkSession

WORKERS = 2


def main(export: Path, query: str) -> None:
    spark = SparkSession.builder.appName("hookline-ranking").getOrCreate()
    spark.read.parquet(str(export / "swaps")).createOrReplaceTempView("swaps")
    for row in spark.sql(query).collect():
        print(*row, sep=",")

    # The driver is listed beside the executors.
    executors: int = spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() - 1
    spark.stop()
    if executors != WORKERS:
        sys.exit(f"{executors} executors ran, not {WORKERS}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(__file__).with_name("ranking.sql").read_text())
