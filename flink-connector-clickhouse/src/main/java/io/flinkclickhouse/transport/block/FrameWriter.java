package io.flinkclickhouse.transport.block;

import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.flinkclickhouse.transport.Compression;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Writes ClickHouse's compressed frames: a checksum of all that follows, a method byte, the frame's
 * size without the checksum, the size of the plain bytes, and the data.
 *
 * <p>The codecs are pure Java, since JNI libraries do not survive relocation into the shaded jar.
 */
final class FrameWriter<E extends Exception> {
    static final int CHECKSUM_BYTES = 16;
    static final int HEADER_BYTES = 9;
    static final int DATA_OFFSET = CHECKSUM_BYTES + HEADER_BYTES;
    static final byte METHOD_NONE = 0x02;
    static final byte METHOD_LZ4 = (byte) 0x82;
    static final byte METHOD_ZSTD = (byte) 0x90;

    /** Keeps each array below the size at which G1 gives it regions of its own. */
    private static final int PLAIN_BYTES_PER_FRAME = 256 * 1024;

    /** The ZSTD codec allocates its tables anew for each frame, so it gets fewer frames. */
    private static final int PLAIN_BYTES_PER_ZSTD_FRAME = 1024 * 1024;

    /**
     * With LZ4, a buffer of this size gets frames of its own. The first is a sample of this size.
     */
    static final int SAMPLE_BYTES = 16 * 1024;

    /** How much of a buffer one sample speaks for. */
    private static final int BYTES_PER_SAMPLE = 1024 * 1024;

    /** Takes a frame, whose array is reused after the return. */
    interface Receiver<E extends Exception> {
        void accept(ByteBuffer frame, boolean last) throws E;
    }

    /** Writes the data of a frame, and returns where it ends in the target. */
    interface Codec {
        int pack(byte[] source, int from, int to, byte[] target, int start);
    }

    private final byte method;
    private final Codec codec;
    private final Codec longRepeats = new Lz4Encoder()::copyLongRepeats;
    private final Receiver<E> receiver;
    private final int perFrame;
    private final byte[] frame;

    /** Collects bytes from {@link #DATA_OFFSET} on. Without compression it is the frame itself. */
    private final byte[] plain;

    private int collected;
    private long unsent;

    private FrameWriter(Compression compression, long size, Receiver<E> receiver) {
        this.receiver = receiver;
        this.unsent = size;
        this.perFrame =
                (int)
                        Math.min(
                                size,
                                compression == Compression.ZSTD
                                        ? PLAIN_BYTES_PER_ZSTD_FRAME
                                        : PLAIN_BYTES_PER_FRAME);
        this.plain = new byte[DATA_OFFSET + perFrame];
        if (compression == Compression.NONE) {
            method = METHOD_NONE;
            codec = (source, from, to, target, start) -> to;
            frame = plain;
        } else if (compression == Compression.ZSTD) {
            ZstdCompressor zstd = new ZstdCompressor();
            method = METHOD_ZSTD;
            codec = codecOf(zstd);
            frame = new byte[DATA_OFFSET + zstd.maxCompressedLength(perFrame)];
        } else {
            method = METHOD_LZ4;
            codec = codecOf(new Lz4Compressor());
            frame = new byte[DATA_OFFSET + Lz4Encoder.maxLength(perFrame)];
        }
    }

    private static Codec codecOf(Compressor compressor) {
        return (source, from, to, target, start) ->
                start
                        + compressor.compress(
                                source, from, to - from, target, start, target.length - start);
    }

    static long sizeUncompressed(long plainBytes) {
        long frames = (plainBytes + PLAIN_BYTES_PER_FRAME - 1) / PLAIN_BYTES_PER_FRAME;
        return plainBytes + frames * DATA_OFFSET;
    }

    /** Makes the frames for {@code size} bytes, which are spread over the heap buffers. */
    static <E extends Exception> void write(
            List<ByteBuffer> buffers, long size, Compression compression, Receiver<E> receiver)
            throws E {
        FrameWriter<E> writer = new FrameWriter<>(compression, size, receiver);
        for (ByteBuffer buffer : buffers) {
            int from = buffer.arrayOffset() + buffer.position();
            if (writer.method == METHOD_LZ4 && buffer.remaining() >= SAMPLE_BYTES) {
                writer.sendCollected();
                writer.sendColumn(buffer.array(), from, from + buffer.remaining());
            } else {
                writer.collect(buffer.duplicate());
            }
        }
        writer.sendCollected();
    }

    private void collect(ByteBuffer buffer) throws E {
        while (buffer.hasRemaining()) {
            int length = Math.min(buffer.remaining(), perFrame - collected);
            buffer.get(plain, DATA_OFFSET + collected, length);
            collected += length;
            if (collected == perFrame) {
                sendCollected();
            }
        }
    }

    private void sendCollected() throws E {
        if (collected > 0) {
            send(codec, plain, DATA_OFFSET, collected);
            collected = 0;
        }
    }

    /**
     * Compresses the values of one column where they lie, in the way that suits a sample of them.
     */
    private void sendColumn(byte[] values, int from, int to) throws E {
        Codec chosen = codec;
        int sampleAt = from;
        int at = from;
        while (at < to) {
            int length = Math.min(to - at, at >= sampleAt ? SAMPLE_BYTES : perFrame);
            if (at >= sampleAt) {
                chosen = sendSample(values, at, length);
                sampleAt = (int) Math.min(to, (long) at + BYTES_PER_SAMPLE);
            } else {
                send(chosen, values, at, length);
            }
            at += length;
        }
    }

    /** Sends a sample, and returns the codec for the values that follow it. */
    private Codec sendSample(byte[] values, int from, int length) throws E {
        int searched = send(codec, values, from, length);
        int worthwhile = length - length / 8;
        if (Lz4Encoder.copyHighBytes(values, from, from + length, frame, 0)
                <= Math.min(worthwhile, searched + length / 5)) {
            return Lz4Encoder::copyHighBytes;
        }
        if (searched > worthwhile) {
            // Over HTTP the server wants one method in all frames, so stored bytes are LZ4 too.
            return Lz4Encoder::store;
        }
        return longRepeats.pack(values, from, from + length, frame, 0) <= searched + length / 16
                ? longRepeats
                : codec;
    }

    /** Sends one frame, and returns the size of its data. */
    private int send(Codec chosen, byte[] source, int from, int length) throws E {
        int packed = chosen.pack(source, from, from + length, frame, DATA_OFFSET) - DATA_OFFSET;
        ByteBuffer head = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        head.position(CHECKSUM_BYTES).put(method).putInt(HEADER_BYTES + packed).putInt(length);
        long[] checksum = CityHash128.of(frame, CHECKSUM_BYTES, HEADER_BYTES + packed);
        head.putLong(0, checksum[0]).putLong(Long.BYTES, checksum[1]);
        unsent -= length;
        receiver.accept(ByteBuffer.wrap(frame, 0, DATA_OFFSET + packed), unsent == 0);
        return packed;
    }
}
