package io.flinkclickhouse.table;

import static io.flinkclickhouse.support.Flink.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.support.Database;
import io.flinkclickhouse.support.Flink;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowKindColumnTest {
    private final Database db = new Database();

    @Test
    void everySpellingOfAKindIsUnderstoodAndTheColumnIsNotStored() throws Exception {
        List<List<String>> spellings =
                List.of(
                        List.of("+I", "+i", "insert", "Insert", "c", "R", "0"),
                        List.of("-U", "UPDATE_BEFORE", "update-before", "1"),
                        List.of("+u", "Update_After", "u", " U ", "2"),
                        List.of("-D", "delete", "d", "3"));
        List<String> values = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int kind = 0; kind < 4; kind++) {
            for (String spelling : spellings.get(kind)) {
                expected.add(values.size() + " " + (kind % 2 == 0 ? 1 : -1) + " " + kind);
                values.add("(CAST('" + spelling + "' AS STRING), " + values.size() + ")");
            }
        }
        run(
                Flink.sql(),
                "CREATE TABLE t (op STRING, id INT)"
                        + db.with("sink.row-kind-column=op", "sink.stored-kind-column=kind"),
                "INSERT INTO t VALUES " + String.join(", ", values));

        assertThat(db.rows("SELECT * EXCEPT time FROM $db.t ORDER BY id")).isEqualTo(expected);
    }

    @Test
    void theImplicitColumnDrivesASnapshotAndOtherValuesAreBadRows() throws Exception {
        run(
                Flink.sql(),
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, __row_kind__ BIGINT, v STRING)"
                        + db.with("sink.on-bad-row=dead-letter"),
                // Literals only: with a CAST, Flink makes a union of the rows, which has no order.
                "INSERT INTO t SELECT id, NULLIF(kind, -1), v FROM (VALUES"
                        + " (1, 0, 'a'), (2, 0, 'b'), (1, 3, 'a'), (2, 1, 'b'), (2, 2, 'c'),"
                        + " (3, 4, 'd'), (4, 256, 'e'), (5, -1, 'f')) AS c (id, kind, v)");

        assertThat(db.rows("SELECT * EXCEPT version FROM $db.t FINAL")).containsExactly("2 c 0");
        assertThat(
                        db.rows(
                                "SELECT column, splitByChar(';', reason)[1] FROM $db.flink_dead_letters"
                                        + " ORDER BY row"))
                .containsExactly(
                        "__row_kind__ '4' is not a row kind",
                        "__row_kind__ '256' is not a row kind",
                        "__row_kind__ NULL is not a row kind");
    }

    @Test
    void anUnknownKindFailsTheJobByDefault() {
        Flink.assertFailure(
                        () ->
                                run(
                                        Flink.sql(),
                                        "CREATE TABLE t (id INT, op STRING)"
                                                + db.with("sink.row-kind-column=op"),
                                        "INSERT INTO t VALUES (1, 'x')"))
                .contains("column op: 'x' is not a row kind", "Debezium's c, r, u, d");
    }
}
