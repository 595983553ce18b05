\set aid random(1, 500)
UPDATE pgbench_accounts SET aid = -nextval('new_keys') WHERE aid = :aid;
