package io.flinkclickhouse.sink.refit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkclickhouse.sink.config.SinkMode;
import io.flinkclickhouse.sink.spec.TableSpec;
import io.flinkclickhouse.support.Changes;
import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.testkit.ClickHouseServer;
import io.flinkclickhouse.testkit.FaultProxy;
import io.flinkclickhouse.transport.client.Hosts;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The look-up before an insert notices every change, also of a table that it has seen before. */
class LiveTablesTest {
    private static final String CREATE =
            "CREATE OR REPLACE TABLE $db.%s (id Int32, v %s) ENGINE = MergeTree ORDER BY id";

    @AutoClose private static final ClickHouseServer SERVER = start();

    private final LiveTables tables = new LiveTables();
    private Database db = new Database(SERVER);

    @AutoClose private final FaultProxy proxy = FaultProxy.start(SERVER.host(), SERVER.httpPort());

    @AutoClose
    private Hosts host =
            Database.hosts(
                    "http://127.0.0.1:" + proxy.port(), SERVER.username(), SERVER.password());

    private static ClickHouseServer start() {
        ClickHouseServer.Builder builder = ClickHouseServer.builder();
        return builder.user("narrow", "p", "INSERT(id, v) ON shop.t")
                .config(
                        "<remote_servers><here><shard><replica><host>%s</host><port>%s</port></replica></shard></here></remote_servers>"
                                .formatted(builder.host(), builder.tcpPort()))
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"String", "DateTime('UTC')", "Array(DateTime64(3, 'UTC'))"})
    void anUnchangedTableTakesOneShowCreate(String type) throws Exception {
        db.execute(CREATE.formatted("t", type));
        LiveTable first = lookUp();
        List<String> requests = new CopyOnWriteArrayList<>();
        proxy.rewrite(
                request -> {
                    requests.add(request);
                    return request;
                });

        assertThat(lookUp()).isSameAs(first);
        assertThat(requests).singleElement().asString().contains("SHOW CREATE TABLE");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTableWithTheSameDefinitionIsAnotherTable(boolean proxyDropsSettings) throws Exception {
        if (proxyDropsSettings) {
            proxy.dropUnknownUrlParameters();
        }
        db.execute(CREATE.formatted("t", "String"));
        String uuid = lookUp().rules().table().uuid();

        db.execute(CREATE.formatted("t", "String"));

        assertThat(lookUp().rules().table().uuid()).isNotEqualTo(uuid);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DateTime", "Nullable(DateTime)", "Tuple(at DateTime64(3))"})
    void theServersZoneIsFollowedForAColumnThatNamesNone(String type) throws Exception {
        db.execute(CREATE.formatted("t", type));
        assertThat(lookUp().zone()).isNotEqualTo("Asia/Tokyo");

        proxy.rewrite(
                request ->
                        request.replaceFirst("^POST /\\?", "POST /?session_timezone=Asia/Tokyo&"));

        assertThat(lookUp().zone()).isEqualTo("Asia/Tokyo");
    }

    @Test
    void theTableBehindADistributedOneIsFollowed() throws Exception {
        db.execute(
                CREATE.formatted("stored", "String"),
                "CREATE TABLE $db.t AS $db.stored ENGINE = Distributed(here, $db, stored)");
        lookUp();

        db.execute("ALTER TABLE $db.stored ADD COLUMN added Int8");

        assertThat(lookUp().rules().storage().column("added")).isPresent();
    }

    @Test
    void aDetachedDistributedTableIsWaitedForThoughItsLocalTableIsUnseen() throws Exception {
        db.execute(
                "CREATE TABLE $db.t (id Int32, v String) ENGINE = Distributed(here, $db, unseen)");
        lookUp();

        db.execute("DETACH TABLE $db.t SYNC");

        assertThatThrownBy(this::lookUp).hasMessageContaining("still loading");
    }

    @Test
    void aUserWithAGrantOnColumnsAloneSeesAChange() throws Exception {
        db = new Database(SERVER, "shop");
        host.close();
        host = Database.hosts(SERVER.httpUrl(), "narrow", "p");
        db.execute(CREATE.formatted("t", "Enum8('a' = 1)"));
        assertThat(ShowCreateTable.run(host, spec().name())).isEmpty();
        lookUp();

        db.execute(CREATE.formatted("t", "Enum8('b' = 1)"));

        assertThat(lookUp().rules().table().column("v").orElseThrow().typeName())
                .isEqualTo("Enum8('b' = 1)");
    }

    private LiveTable lookUp() throws IOException {
        return tables.currentOrDetached(host, spec().name(), spec());
    }

    private TableSpec spec() {
        return Changes.sink(db).setMode(SinkMode.APPEND).build().table();
    }
}
