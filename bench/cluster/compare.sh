#!/usr/bin/env bash
# Exports an index to Parquet, and checks that DuckDB and a Spark cluster of two
# workers rank its hooks as Hookline does: counts exactly, dollars to a millionth.
# The index must still hold all its raw swaps, and no indexer may be writing it.
#
#   bench/cluster/compare.sh INDEX [CHAIN_FILE]
#
# Needs sqlite3, and micromamba to install pyspark and duckdb-cli from conda-forge.
set -euo pipefail
index=$(realpath "${1:?usage: compare.sh INDEX [CHAIN_FILE]}")
chain=${2:+$(realpath "$2")}
cd "$(dirname "$0")"

tools="${XDG_CACHE_HOME:-$HOME/.cache}/hookline/cluster"
[[ -x $tools/bin/spark-submit ]] ||
  micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge pyspark duckdb-cli openjdk=17
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go run ../../cmd/indexer export --db "$index" --chain "$chain" --out "$work/export"
swaps=$(sqlite3 -readonly "$index" 'SELECT count(*) FROM v_swaps')
echo "Parquet: $(($(find "$work/export/swaps" -type f -exec cat {} + | wc -c) / swaps)) bytes a swap"

# Hookline's own ranking, which comes from its rollups and not from the raw rows.
sqlite3 -readonly -csv "$index" "SELECT hook, swaps, active_pools, coalesce(volume_usd, 0)
  FROM v_hook_ranks WHERE span = 'all' ORDER BY swaps DESC, hook" >"$work/sqlite.csv"

"$tools/bin/duckdb" -csv -noheader -c "
  CREATE VIEW swaps AS FROM read_parquet('$work/export/swaps/*/*.parquet'); $(cat ranking.sql)" >"$work/duckdb.csv"

# local-cluster starts a master and separate worker and executor processes.
SPARK_HOME=$("$tools/bin/python" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_DIRS=$work SPARK_SCALA_VERSION=2.13
JAVA_HOME=$tools/lib/jvm PYSPARK_PYTHON=$tools/bin/python "$SPARK_HOME/bin/spark-submit" \
  --master 'local-cluster[2,1,1024]' --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=8 \
  --conf spark.sql.warehouse.dir="$work/warehouse" --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.cores.max=2 \
  ranking.py "$work/export" >"$work/spark.csv" 2>"$work/spark.log" || { tail -n 30 "$work/spark.log" >&2; exit 1; }

for engine in duckdb spark; do
  paste -d, "$work/sqlite.csv" "$work/$engine.csv" | tr -d '\r' | awk -F, -v engine=$engine '
    $1 "" != $5 "" || $2 != $6 || $3 != $7 || ($4 - $8) ^ 2 > (1e-6 * $4 + 0.01) ^ 2 { print engine " differs: " $0; bad = 1 }
    END { if (bad || NR == 0) exit 1; print engine ": the same ranking of " NR " hooks" }'
done
