"""Keep a table equal to `webgloss export`, through replays, rollbacks and retired pages.

Each run takes in what is new and prints the current view as JSON.
"""

import argparse
import json
import sqlite3
from datetime import datetime

import webgloss

SCHEMA = """
    CREATE TABLE IF NOT EXISTS newest (model, url, fetched_at, record, PRIMARY KEY (model, url));
    CREATE TABLE IF NOT EXISTS active (only PRIMARY KEY, model);
    CREATE VIEW IF NOT EXISTS current AS SELECT url, record FROM newest JOIN active USING (model) WHERE record NOT NULL;
"""
# Every model's rows are kept, since a rollback sends no record twice. Repeats and late arrivals change nothing.
KEEP_NEWEST = """
    INSERT INTO newest VALUES (?, ?, ?, ?) ON CONFLICT (model, url)
    DO UPDATE SET fetched_at = excluded.fetched_at, record = excluded.record
    WHERE (excluded.fetched_at, excluded.record NOT NULL) > (fetched_at, record NOT NULL)
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--workspace", default="webgloss-data")
parser.add_argument("--database", help="an SQLite file that keeps the table between runs")
arguments = parser.parse_args()

table = sqlite3.connect(arguments.database or ":memory:", isolation_level=None)
table.executescript(SCHEMA)

# The activation is read first and applied last, so that all of a model's records are in the table by then.
active = None
for event in webgloss.consume("models", workspace=arguments.workspace):
    if event["event"] == "activated":
        active = event["model"]

for topic in ("annotations", "dead-letters"):
    for record in webgloss.consume(topic, workspace=arguments.workspace, group=arguments.database and "keep-table"):
        moment = datetime.fromisoformat(record["fetched_at"]).isoformat(timespec="microseconds")
        shown = json.dumps(record) if topic == "annotations" and not record["gone"] else None
        table.execute(KEEP_NEWEST, (record["model"], record["url"], moment, shown))

table.execute("INSERT OR REPLACE INTO active VALUES (1, ?)", (active,))
print(json.dumps({url: json.loads(record) for url, record in table.execute("SELECT * FROM current")}))
