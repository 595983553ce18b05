-- Keeps prices in ClickHouse, then looks each sale's price up there.
-- Run it with ./quickstart.sh examples/sql/lookup-join.sql
CREATE TABLE prices (
  item  STRING,
  price DECIMAL(6, 2),
  PRIMARY KEY (item) NOT ENFORCED
) WITH (
  'connector' = 'clickhouse',
  'url' = '${CLICKHOUSE_URL}',
  'database-name' = 'flink_lookup_join',
  'sink.init-mode' = 'replace'
);

-- The nut's second price replaces its first, and lookups see only that one.
INSERT INTO prices VALUES ('nut', 0.10), ('bolt', 0.25), ('nut', 0.15);

CREATE TABLE priced_sales (
  item  STRING,
  units INT,
  total DECIMAL(10, 2)
) WITH (
  'connector' = 'clickhouse',
  'url' = '${CLICKHOUSE_URL}',
  'database-name' = 'flink_lookup_join',
  'sink.mode' = 'append',
  'sink.init-mode' = 'replace'
);

CREATE TEMPORARY VIEW sales AS
SELECT item, units, PROCTIME() AS sold_at
FROM (VALUES (CAST('nut' AS STRING), 3), ('bolt', 5)) AS s (item, units);

INSERT INTO priced_sales
SELECT s.item, s.units, s.units * p.price
FROM sales s JOIN prices FOR SYSTEM_TIME AS OF s.sold_at p ON p.item = s.item;
