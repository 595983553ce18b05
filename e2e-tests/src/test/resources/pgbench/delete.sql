\set aid random(1, 500)
DELETE FROM pgbench_accounts WHERE aid = :aid;
