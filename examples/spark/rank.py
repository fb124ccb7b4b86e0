"""PageRank as docs/links.md describes it, from the data set's URLs and links."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from data_set import ends_of, kept

DAMPING = 0.85
# The sum of all changes in a round. What is still wrong then is under six times that.
TOLERANCE = 1e-8
# How much the unread pages of a host are taken to link back.
LINK_BACK_WEIGHT = 6
MAX_RETURNED = 0.9


def ranks(spark: SparkSession) -> DataFrame:
    """A row (url, score) for each ranked page. The scores sum to 1."""
    make_graph(spark)
    scores = power_iteration(spark.table("nodes"), moves(spark))
    pages = scores.join(spark.table("ranked").withColumnRenamed("key", "node"), "node")
    total = pages.agg(F.sum("score")).first()[0]
    return pages.select("url", (F.col("score") / F.lit(total)).alias("score"))


def make_graph(spark: SparkSession) -> None:
    """Makes the views `ranked`, `nodes` and `votes`. All unread URLs of a host are one node, its edge."""

    def view(name: str, query: str) -> None:
        kept(spark.sql(query)).createOrReplaceTempView(name)

    view("known", """
        SELECT key, url, host, nofollow, redirect_key, CASE
            WHEN outcome IN ('QUEUED', 'OVER_LIMIT') THEN 'unread'
            WHEN outcome = 'REDIRECTED' AND redirect_key IS NOT NULL THEN 'redirect'
            WHEN outcome = 'FETCHED' THEN if(type IN ('text/html', 'application/xhtml+xml'), 'page', 'file')
        END AS kind FROM urls""")
    redirects = spark.sql("SELECT key, redirect_key AS next FROM known WHERE kind = 'redirect'")
    ends_of(redirects).createOrReplaceTempView("redirected")
    canonicals = spark.sql("""
        WITH named AS (
            SELECT source_key, min_by(target_key, position) AS target
            FROM page_links WHERE kind = 'canonical' GROUP BY source_key)
        SELECT p.key, t.key AS next FROM named f
        JOIN known p ON p.key = f.source_key AND p.kind = 'page'
        LEFT JOIN redirected r ON r.key = f.target
        JOIN known t ON t.key = coalesce(r.end_key, f.target) AND t.kind = 'page' AND t.key != p.key""")
    kept(ends_of(canonicals)).createOrReplaceTempView("merged")

    # Many links to one page are one vote, and a page has none for itself.
    view("reached", """
        SELECT * FROM (
            SELECT DISTINCT l.source_key AS source, coalesce(m.end_key, r.end_key, l.target_key) AS target
            FROM page_links l
            JOIN known p ON p.key = l.source_key AND p.kind = 'page' AND NOT p.nofollow
            LEFT JOIN redirected r ON r.key = l.target_key
            LEFT JOIN merged m ON m.key = coalesce(r.end_key, l.target_key)
            WHERE l.is_vote
        ) WHERE source != target""")
    view("ranked", """
        SELECT key, url, host FROM known LEFT ANTI JOIN merged USING (key) WHERE kind = 'page'
        UNION ALL
        SELECT key, url, host FROM known LEFT SEMI JOIN reached ON target = key WHERE kind = 'file'""")
    view("nodes", """
        SELECT key AS node, 1 AS size FROM ranked
        UNION ALL
        SELECT 'unread ' || host, count(*) FROM known WHERE kind = 'unread' GROUP BY host""")
    view("votes", """
        SELECT source, s.host, if(t.key IS NULL, 'unread ' || u.host, target) AS target, t.key IS NOT NULL AS is_read,
            1 / count(*) OVER (PARTITION BY source) AS share
        FROM reached
        JOIN ranked s ON s.key = source
        LEFT JOIN ranked t ON t.key = target
        LEFT JOIN known u ON u.key = target AND u.kind = 'unread'
        WHERE t.key IS NOT NULL OR u.key IS NOT NULL""")


def moves(spark: SparkSession) -> DataFrame:
    """The share of a node's score that goes to each other node: (node, target, share).

    A host's edge gives part of its score back to the pages that link to it, the more so where their read targets link
    back. It hands the rest on as the host's average page does. With nothing unread, only the votes are left.
    """
    kept(spark.sql("""
        SELECT r.key, r.host, coalesce(max(v.share), 0) AS share,
            count_if(v.target = 'unread ' || r.host)
                * pow(count(back.source) / greatest(1, count_if(v.is_read)), 2) AS links_back
        FROM ranked r
        LEFT JOIN votes v ON v.source = r.key
        LEFT JOIN votes back ON back.source = v.target AND back.target = v.source
        GROUP BY r.key, r.host""")).createOrReplaceTempView("linkers")
    return spark.sql(f"""
        WITH edges AS (
            SELECT node, host, count(*) AS pages, sum(links_back) AS links_back,
                least({MAX_RETURNED}D, {LINK_BACK_WEIGHT} * least(1, sum(links_back) / size) * avg(share)) AS returned
            FROM linkers JOIN nodes ON node = 'unread ' || host GROUP BY node, host, size)
        SELECT source AS node, target, share FROM votes
        UNION ALL
        SELECT node, target, sum(share * (1 - returned) / pages) FROM votes JOIN edges USING (host) GROUP BY node, target
        UNION ALL
        SELECT node, key, returned * l.links_back / e.links_back
        FROM linkers l JOIN edges e USING (host) WHERE l.links_back > 0""")


def power_iteration(nodes: DataFrame, moves: DataFrame) -> DataFrame:
    """Gives (node, score). Only two numbers a round come to the driver."""
    moves = moves.repartition("node").cache()
    total = nodes.agg(F.sum("size")).first()[0]
    handed_on = moves.groupBy("node").agg(F.sum("share").alias("out"))
    scores = nodes.join(handed_on, "node", "left").fillna({"out": 0.0})
    scores = scores.select("node", "out", (F.col("size") / F.lit(total)).alias("jump"))
    scores = kept(scores.withColumns({"score": F.col("jump"), "before": F.lit(0.0)}))
    while True:
        change, followed = scores.selectExpr("sum(abs(score - before))", "sum(score * out)").first()
        if change is None or change <= TOLERANCE:
            return scores.select("node", "score")
        flows = scores.join(moves, "node").selectExpr("target AS node", "score * share AS inflow")
        sums = scores.unionByName(flows, allowMissingColumns=True).groupBy("node").agg(
            F.max("out").alias("out"),
            F.max("jump").alias("jump"),
            F.max("score").alias("before"),
            F.coalesce(F.sum("inflow"), F.lit(0.0)).alias("inflow"),
        )
        # Whoever follows no link, by choice or at a dead end, jumps.
        score = DAMPING * F.col("inflow") + (1 - DAMPING * followed) * F.col("jump")
        scores = sums.select("node", "out", "jump", "before", score.alias("score")).localCheckpoint(eager=False)
