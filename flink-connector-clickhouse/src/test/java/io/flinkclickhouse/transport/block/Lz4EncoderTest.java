package io.flinkclickhouse.transport.block;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkclickhouse.transport.Compression;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;

/**
 * Checks the blocks with a decoder of another library, and that each column gets the codec that
 * suits it.
 */
class Lz4EncoderTest {

    @Test
    void anotherDecoderReadsBlocksOfEveryLength() {
        Random random = new Random(3);
        for (int length = 1; length < 1_200; length++) {
            int spread = 1 + random.nextInt(Long.SIZE);
            byte[] source =
                    longs(
                            160,
                            i ->
                                    random.nextLong()
                                            >>> random.nextInt(Long.SIZE - spread, Long.SIZE));
            int from = length % 3 * 4;
            byte[] data = Arrays.copyOf(source, from + length);
            byte[] block = new byte[Lz4Encoder.maxLength(length)];
            byte[] expected = Arrays.copyOfRange(data, from, data.length);

            assertThat(
                            decode(
                                    block,
                                    Lz4Encoder.copyHighBytes(data, from, data.length, block, 0),
                                    length))
                    .isEqualTo(expected);
            assertThat(decode(block, Lz4Encoder.store(data, from, data.length, block, 0), length))
                    .isEqualTo(expected);
        }
    }

    @Test
    void anotherDecoderReadsLongRepeatsOfEveryLengthAndDistance() {
        Random random = new Random(7);
        Lz4Encoder encoder = new Lz4Encoder();
        for (int round = 1; round < 1_500; round++) {
            int length = round % 50 == 0 ? 200_000 : round;
            int from = round % 3;
            byte[] data = new byte[from + length];
            random.nextBytes(data);
            for (int at = 1; at < data.length; at += random.nextInt(1 << random.nextInt(10))) {
                int distance = 1 + random.nextInt(Math.min(at, 1 << random.nextInt(18)));
                int end = Math.min(data.length, at + random.nextInt(1 << random.nextInt(10)));
                for (; at < end; at++) {
                    data[at] = data[at - distance];
                }
            }
            byte[] block = new byte[Lz4Encoder.maxLength(length)];
            int size = encoder.copyLongRepeats(data, from, data.length, block, 0);

            assertThat(decode(block, size, length))
                    .isEqualTo(Arrays.copyOfRange(data, from, data.length));
        }
    }

    @Test
    void aColumnOfUrlsCopiesLongRepeatsAfterItsSample() {
        Random random = new Random(8);
        byte[] column =
                texts(4_000, i -> "https://example.com/catalog/item/" + random.nextLong(1L << 40));
        assertRestOfColumnIs(column, new Lz4Encoder()::copyLongRepeats);
    }

    @Test
    void aColumnOfShortRepeatsKeepsTheFullSearch() {
        Random random = new Random(9);
        byte[] column = texts(30_000, i -> "w-" + random.nextInt(1_000) + " ");
        Payload packed = Payload.plain(List.of(ByteBuffer.wrap(column))).compress(Compression.LZ4);
        byte[] block = new byte[Lz4Encoder.maxLength(column.length)];
        int withLongRepeats = new Lz4Encoder().copyLongRepeats(column, 0, column.length, block, 0);

        assertThat(packed.toPlainBytes()).isEqualTo(column);
        assertThat(packed.size()).isLessThan(withLongRepeats * 3L / 4);
    }

    @Test
    void aColumnThatHardlyShrinksIsStoredAfterItsSample() {
        Random random = new Random(4);
        byte[] column = longs(20_000, i -> i % 100 < 5 ? 0 : random.nextLong());
        assertRestOfColumnIs(column, Lz4Encoder::store);
    }

    @Test
    void aColumnOfNumbersCopiesHighBytesAfterItsSample() {
        Random random = new Random(5);
        assertRestOfColumnIs(
                longs(20_000, i -> random.nextInt(10_000_000)), Lz4Encoder::copyHighBytes);
    }

    @Test
    void aColumnIsSampledAgainAsItGoesOn() {
        Random random = new Random(6);
        byte[] column = longs(500_000, i -> i < 10_000 ? random.nextLong() : 7);
        Payload packed = Payload.plain(List.of(ByteBuffer.wrap(column))).compress(Compression.LZ4);

        assertThat(packed.toPlainBytes()).isEqualTo(column);
        assertThat(packed.size()).isLessThan(column.length / 3);
    }

    private static void assertRestOfColumnIs(byte[] column, FrameWriter.Codec codec) {
        Payload packed = Payload.plain(List.of(ByteBuffer.wrap(column))).compress(Compression.LZ4);
        byte[] rest = new byte[Lz4Encoder.maxLength(column.length)];
        int end = codec.pack(column, FrameWriter.SAMPLE_BYTES, column.length, rest, 0);

        assertThat(packed.toPlainBytes()).isEqualTo(column);
        assertThat(packed.frames()).endsWith(Arrays.copyOf(rest, end));
    }

    private static byte[] decode(byte[] block, int size, int length) {
        return LZ4Factory.safeInstance().safeDecompressor().decompress(block, 0, size, length);
    }

    private static byte[] texts(int count, IntFunction<String> values) {
        return IntStream.range(0, count)
                .mapToObj(values)
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.UTF_8);
    }

    private static byte[] longs(int count, IntToLongFunction values) {
        ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        IntStream.range(0, count).mapToLong(values).forEach(bytes::putLong);
        return bytes.array();
    }
}
