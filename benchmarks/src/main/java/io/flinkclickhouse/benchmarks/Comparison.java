package io.flinkclickhouse.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Runs contenders in turns, so that a slow spell of the machine hits them all. */
final class Comparison {
    private static final double WARM_UP_SHARE = 0.25;

    /** The JIT compiler redoes much of its work after the first jobs have ended. */
    private static final int WARM_UPS = 3;

    /** A ceiling's blocks must all fit in the heap. */
    private static final long CEILING_CHANGES = 4_000_000;

    /** One run that checks its own result. */
    interface Trial {
        Measurement run(Feed feed) throws Exception;
    }

    private final Lab lab;
    private final Arguments arguments;
    private final Feed feed;
    private final List<Contender> contenders = new ArrayList<>();

    Comparison(Lab lab, Arguments arguments, Feed feed) {
        this.lab = lab;
        this.arguments = arguments;
        this.feed = feed.times(arguments.scale);
    }

    Series add(String label, int runs, Layout layout, Writer writer) {
        return add(label, runs, verified(layout, writer));
    }

    /**
     * Gives each run of a writer a fresh table, whose rows are verified afterwards. Its merges are
     * stopped, since in seconds it is chance whether one begins.
     */
    Trial verified(Layout layout, Writer writer) {
        return rows -> {
            try (Table table = new Table(lab.server, rows, layout)) {
                if (!arguments.merges && layout != Layout.NULL) {
                    table.stopMerges();
                }
                Measurement run = writer.write(table);

                table.verify();
                return run;
            }
        };
    }

    /** Adds a writer that runs next to no Java, and so needs neither a warm-up nor a long run. */
    Series addCeiling(String label, int runs, Layout layout, Writer writer) {
        Feed shorter = feed.upTo(CEILING_CHANGES);
        Trial trial = verified(layout, writer);
        return enter(label, runs, whole -> trial.run(shorter), false);
    }

    Series add(String label, int runs, Trial trial) {
        return enter(label, runs, trial, true);
    }

    private Series enter(String label, int runs, Trial trial, boolean warmsUp) {
        Contender contender =
                new Contender(new Series(label), arguments.runs.orElse(runs), trial, warmsUp);
        if (arguments.only.matcher(label).find()) {
            contenders.add(contender);
        }
        return contender.series;
    }

    /** Runs the contenders, and prints and returns their results. */
    List<Series> report(String title) throws Exception {
        List<Series> results = run();
        Report.heading(String.format(Locale.ROOT, "%s (%,d rows)", title, feed.changes));
        Report.table(results);
        return results;
    }

    private List<Series> run() throws Exception {
        Feed warmUp = feed.times(WARM_UP_SHARE);
        for (int i = 0; i < WARM_UPS; i++) {
            for (Contender contender : contenders) {
                if (contender.warmsUp) {
                    contender.trial.run(warmUp);
                }
            }
        }
        List<Contender> turns = new ArrayList<>(contenders);
        while (!turns.isEmpty()) {
            for (Contender contender : turns) {
                // One contender's garbage must not be collected on the next one's clock.
                Handle.releaseAll();
                System.gc();
                Measurement run = contender.trial.run(feed);
                contender.series.add(run);
                System.err.printf(
                        Locale.ROOT,
                        "%tT %-50s %,12.0f rows/s, JVM %.0f ns, server %.0f ns, %.2f cores%n",
                        System.currentTimeMillis(),
                        contender.series.label,
                        run.rowsPerSecond(),
                        run.jvmNanosPerRow(),
                        run.serverNanosPerRow(),
                        run.busyCores());
            }
            turns.removeIf(contender -> contender.series.size() == contender.runs);
            Collections.reverse(turns);
        }
        return contenders.stream().map(contender -> contender.series).collect(Collectors.toList());
    }

    private static final class Contender {
        final Series series;
        final int runs;
        final Trial trial;
        final boolean warmsUp;

        Contender(Series series, int runs, Trial trial, boolean warmsUp) {
            this.warmsUp = warmsUp;
            this.series = series;
            this.runs = runs;
            this.trial = trial;
        }
    }
}
