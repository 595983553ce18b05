package io.flinkclickhouse.codec.write;

/** Hands out the places of lanes in an array of numbers, evenly spaced. */
final class Places {
    private final int spacing;
    private int end;

    Places(int spacing) {
        this.spacing = spacing;
    }

    /** Places start at 1, so that each has a number before it. */
    int next() {
        int place = end + 1;
        end += spacing;
        return place;
    }

    /** The sum of the spacings so far. */
    int span() {
        return end;
    }
}
