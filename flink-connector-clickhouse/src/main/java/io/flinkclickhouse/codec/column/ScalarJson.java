package io.flinkclickhouse.codec.column;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Utf8;
import com.google.common.math.LongMath;
import io.flinkclickhouse.type.ClickHouseType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/** Turns the wire bytes of one scalar back into a readable value. */
final class ScalarJson {

    private static final int NANO_DIGITS = 9;

    private ScalarJson() {}

    static void write(JsonGenerator out, ClickHouseType type, byte[] value) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
        switch (type.kind()) {
            case STRING:
            case FIXED_STRING:
                if (Utf8.isWellFormed(value)) {
                    out.writeString(new String(value, StandardCharsets.UTF_8));
                } else {
                    out.writeBinary(value);
                }
                break;
            case JSON:
                out.writeRawValue(new String(value, StandardCharsets.UTF_8));
                break;
            case BOOL:
                out.writeBoolean(value[0] != 0);
                break;
            case FLOAT32:
                out.writeNumber(bytes.getFloat());
                break;
            case FLOAT64:
                out.writeNumber(bytes.getDouble());
                break;
            case DECIMAL:
                out.writeNumber(new BigDecimal(integer(value, true), type.scale()).toPlainString());
                break;
            default:
                if (type.kind().isInteger()) {
                    out.writeNumber(integer(value, type.kind().isSignedInteger()));
                } else {
                    out.writeString(text(type, value, bytes));
                }
        }
    }

    private static String text(ClickHouseType type, byte[] value, ByteBuffer bytes) {
        switch (type.kind()) {
            case ENUM8:
            case ENUM16:
                int code = integer(value, true).intValue();
                return type.enumValues().entrySet().stream()
                        .filter(entry -> entry.getValue() == code)
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(Integer.toString(code));
            case UUID:
                return new UUID(bytes.getLong(0), bytes.getLong(Long.BYTES)).toString();
            case IPV4:
                return IpText.ipv4(bytes.getInt());
            case IPV6:
                return IpText.ipv6(value);
            case DATE:
                return LocalDate.ofEpochDay(Short.toUnsignedInt(bytes.getShort())).toString();
            case DATE32:
                return LocalDate.ofEpochDay(bytes.getInt()).toString();
            case DATETIME:
                return Instant.ofEpochSecond(Integer.toUnsignedLong(bytes.getInt())).toString();
            case DATETIME64:
                return Instant.EPOCH.plus(duration(bytes.getLong(), type.scale())).toString();
            case TIME:
            case TIME64:
                long ticks = integer(value, true).longValue();
                return DateTimeFormatter.ISO_LOCAL_TIME.format(
                        LocalTime.MIDNIGHT.plus(duration(ticks, type.scale())));
            default:
                return Base64.getEncoder().encodeToString(value);
        }
    }

    private static Duration duration(long ticks, int scale) {
        return Duration.ofNanos(ticks).multipliedBy(LongMath.pow(10, NANO_DIGITS - scale));
    }

    private static BigInteger integer(byte[] littleEndian, boolean signed) {
        byte[] bigEndian = new byte[littleEndian.length];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = littleEndian[littleEndian.length - 1 - i];
        }
        return signed ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian);
    }
}
