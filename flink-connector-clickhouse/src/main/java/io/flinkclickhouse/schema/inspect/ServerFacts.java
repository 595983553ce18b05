package io.flinkclickhouse.schema.inspect;

import io.flinkclickhouse.transport.client.Hosts;
import io.flinkclickhouse.type.DateRanges;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A server's time zone, clock and supported types. */
@Internal
public final class ServerFacts {
    private final String zone;
    private final long readAtNanos = System.nanoTime();
    private final long clockNanos;
    private final boolean hasTime;
    private final DateRanges dateRanges;

    private ServerFacts(String zone, long clockNanos, boolean hasTime, DateRanges dateRanges) {
        this.dateRanges = dateRanges;
        this.zone = zone;
        this.clockNanos = clockNanos;
        this.hasTime = hasTime;
    }

    public static ServerFacts load(Hosts hosts) throws IOException {
        List<String> row =
                hosts.queryText(
                                "SELECT toString(timezone()),"
                                        + " toString(toUnixTimestamp64Nano(now64(9))),"
                                        + " toString(count()),"
                                        // An older server clamps such text to its last day, or
                                        // refuses it.
                                        + " ifNull(toString(toDate32OrNull('9999-12-31')), ''),"
                                        + " ifNull(toString(toDateTime64OrNull('9999-12-31 00:00:00', 3, 'UTC')), '')"
                                        + " FROM system.data_type_families"
                                        + " WHERE name = 'Time64'"
                                        + " AND 'enable_time_time64_type' NOT IN"
                                        + " (SELECT name FROM system.settings WHERE readonly AND value = '0')")
                        .get(0);
        return new ServerFacts(
                row.get(0),
                Long.parseLong(row.get(1)),
                !row.get(2).equals("0"),
                new DateRanges(row.get(3).startsWith("9999"), row.get(4).startsWith("9999")));
    }

    /** Asks for {@link #zone} alone, which takes the server a fraction of the time. */
    public static ZoneId zoneOf(Hosts hosts) throws IOException {
        return ZoneId.of(
                hosts.queryText("SELECT toString(timezone())").get(0).get(0), ZoneId.SHORT_IDS);
    }

    /** Returns the zone of time columns that declare none. */
    public ZoneId zone() {
        return ZoneId.of(zone, ZoneId.SHORT_IDS);
    }

    /** Returns that zone as the server spells it. */
    public String zoneName() {
        return zone;
    }

    /** Returns the server's clock when these facts were read, in epoch nanoseconds. */
    public long clockNanos() {
        return clockNanos;
    }

    /**
     * Estimates the server's clock now, by adding the time that has elapsed in this JVM since it
     * was read.
     */
    public long clockNanosNow() {
        return clockNanos + (System.nanoTime() - readAtNanos);
    }

    /**
     * Returns whether the server has the types Time and Time64, and the profile lets the user
     * enable them.
     */
    public boolean hasTime() {
        return hasTime;
    }

    /** Returns the days that the server's Date32 and DateTime64 cover. */
    public DateRanges dateRanges() {
        return dateRanges;
    }
}
