execution.target: remote
parallelism.default: 1
# The cluster ends with the client, so the client must wait for each INSERT.
table.dml-sync: true
sql-client.execution.result-mode: TABLEAU
# With checkpoints on, Flink would restart a failing job for ever and show no error.
restart-strategy.type: none
taskmanager.memory.managed.size: 2g

rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1

# A busy machine is no reason to fail.
pekko.ask.timeout: 2 min
heartbeat.timeout: 5 min
