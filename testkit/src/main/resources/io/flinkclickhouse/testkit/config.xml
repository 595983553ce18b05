<clickhouse>
  <users_config>users.xml</users_config>
  <query_log>
    <database>system</database>
    <table>query_log</table>
  </query_log>
</clickhouse>
