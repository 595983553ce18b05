package io.flinkclickhouse.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Draws comparisons as panels of bars, each to its own scale, with a line from the slowest to the
 * fastest run.
 */
final class Chart {
    private static final int COLUMNS = 2;
    private static final int PANEL_WIDTH = 460;
    private static final int LABEL_WIDTH = 160;
    private static final int LONGEST_BAR = 230;
    private static final int ROW_HEIGHT = 22;
    private static final int MARGIN = 16;

    private final Map<String, List<Series>> panels = new LinkedHashMap<>();

    void add(String title, List<Series> contenders) {
        panels.put(title, contenders);
    }

    boolean isEmpty() {
        return panels.isEmpty();
    }

    String toSvg() {
        StringBuilder body = new StringBuilder();
        int top = MARGIN;
        int bottom = top;
        int column = 0;
        for (Map.Entry<String, List<Series>> panel : panels.entrySet()) {
            body.append(
                    format(
                            "<g transform='translate(%d %d)'>%n",
                            MARGIN + column * PANEL_WIDTH, top));
            draw(panel.getKey(), panel.getValue(), body);
            body.append("</g>\n");
            bottom = Math.max(bottom, top + (panel.getValue().size() + 2) * ROW_HEIGHT);
            column = (column + 1) % COLUMNS;
            top = column == 0 ? bottom : top;
        }
        return format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12' fill='#1f2328'>%n"
                        + "<rect width='%1$d' height='%2$d' fill='white'/>%n%3$s"
                        + "<text x='%4$d' y='%5$d' fill='#59636e'>Rows per second, median; the line runs from the slowest run to the fastest. Each panel has its own scale.</text>%n</svg>%n",
                COLUMNS * PANEL_WIDTH + MARGIN, bottom + MARGIN, body, MARGIN, bottom);
    }

    private static void draw(String title, List<Series> contenders, StringBuilder out) {
        double scale =
                LONGEST_BAR / contenders.stream().mapToDouble(Series::fastest).max().orElse(1);
        out.append(format("<text y='12' font-weight='bold' font-size='13'>%s</text>%n", title));
        int y = ROW_HEIGHT;
        for (Series series : contenders) {
            double end = LABEL_WIDTH + series.fastest() * scale;
            out.append(
                    format(
                            "<text x='%d' y='%d' text-anchor='end'>%s</text>%n",
                            LABEL_WIDTH - 8, y + 12, series.label));
            out.append(
                    format(
                            "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>%n",
                            LABEL_WIDTH, y, series.rate() * scale, colour(series.label)));
            out.append(
                    format(
                            "<path d='M%.1f %d H%.1f' stroke='#1f2328'/>%n",
                            LABEL_WIDTH + series.slowest() * scale, y + 8, end));
            out.append(
                    format(
                            "<text x='%.1f' y='%d'>%s</text>%n",
                            end + 6, y + 12, Report.rate(series.rate())));
            y += ROW_HEIGHT;
        }
    }

    private static String colour(String label) {
        if (label.startsWith("connector")) {
            return "#4c9be8";
        }
        return label.startsWith("clickhouse-jdbc") ? "#f0a35e" : "#b8c0c8";
    }

    @FormatMethod
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
