\set aid random(1, 500)
\set cents random(-100000, 100000)
INSERT INTO pgbench_accounts (aid, bid, abalance, fee, note, touched)
VALUES (:aid, 1, 0, :cents / 100.0, chr(233) || chr(128512) || '''\' || :cents, clock_timestamp())
ON CONFLICT (aid) DO UPDATE SET fee = excluded.fee, note = NULL, touched = excluded.touched;
