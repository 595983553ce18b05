-- A changelog of orders, as Debezium writes it: inserts, updates and deletes.
CREATE TABLE orders (
  id       BIGINT,
  customer STRING,
  status   STRING,
  amount   DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'filesystem',
  'path' = '${SCRIPT_DIR}/orders.json',
  'format' = 'debezium-json'
);

-- Without a primary key the sink keeps every change, with `time` and `diff`.
CREATE TABLE orders_history (
  id       BIGINT NOT NULL,
  customer STRING,
  status   STRING,
  amount   DECIMAL(10, 2)
) WITH (
  'connector' = 'clickhouse',
  'url' = '${CLICKHOUSE_URL}',
  'database-name' = 'flink_quickstart',
  'sink.init-mode' = 'replace'
);

-- With one it keeps the current state, which SELECT ... FINAL reads.
CREATE TABLE orders_snapshot (
  id       BIGINT,
  customer STRING,
  status   STRING,
  amount   DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'clickhouse',
  'url' = '${CLICKHOUSE_URL}',
  'database-name' = 'flink_quickstart',
  'sink.init-mode' = 'replace'
);

EXECUTE STATEMENT SET BEGIN
  INSERT INTO orders_history SELECT * FROM orders;
  INSERT INTO orders_snapshot SELECT * FROM orders;
END;
