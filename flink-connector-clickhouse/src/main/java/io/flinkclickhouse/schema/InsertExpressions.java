package io.flinkclickhouse.schema;

import io.flinkclickhouse.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a MergeTree table works out for each row that is inserted: its partition key, TTLs, skipping
 * indexes and projections. Whatever is not known to be harmless counts as able to fail.
 *
 * <p>The sorting key is left out, since a snapshot's depends on the primary key alone.
 */
final class InsertExpressions {
    private static final List<String> KEYWORDS =
            List.of("SELECT", "BY", "WHERE", "AND", "OR", "NOT", "IN", "RECOMPRESS");
    private static final Pattern HARMLESS =
            Pattern.compile(
                    "lower|upper|length|mapKeys|mapValues|ifNull|coalesce|assumeNotNull"
                            + "|cityHash64|sipHash64|count|min|max|sum|avg|uniq");

    /** Given text, these parse it; given decimals, they can overflow. */
    private static final Pattern HARMLESS_ON_TIMES =
            Pattern.compile(
                    "[-+*/]|to(Date|Date32|DateTime|YYYYMM|YYYYMMDD|Monday|DayOfMonth|DayOfWeek)"
                            + "|to(StartOf|Interval)?(Year|Quarter|Month|Week|Day|Hour|Minute|Second)");

    private static final Set<TypeKind> TIMES =
            Set.of(TypeKind.DATE, TypeKind.DATE32, TypeKind.DATETIME, TypeKind.DATETIME64);

    private InsertExpressions() {}

    /** Returns whether one of them may fail on some rows of a primary key and not on others. */
    static boolean mayFail(TableDefinition table, String createQuery, List<String> primaryKey) {
        List<Expression> clauses =
                new ArrayList<>(List.of(table.partitionKey(), table.engine().ttl()));
        for (Expression declaration : Expression.parse(createQuery).firstList()) {
            declaration.split("TTL").stream().skip(1).forEach(clauses::add);
            declaration.declared("PROJECTION").ifPresent(clauses::add);
            declaration.declared("INDEX").ifPresent(index -> clauses.addAll(ofIndex(index)));
        }
        return clauses.stream()
                .flatMap(InsertExpressions::terms)
                .anyMatch(term -> !isHarmless(table, term, primaryKey));
    }

    /** Of the type's arguments, only a text index's processors see the rows. */
    private static List<Expression> ofIndex(Expression index) {
        List<Expression> parts = index.split("TYPE");
        List<Expression> clauses = new ArrayList<>(parts.subList(0, parts.size() - 1));
        parts.get(parts.size() - 1).arguments().stream()
                .filter(argument -> argument.head().endsWith("processor"))
                .forEach(clauses::add);
        return clauses;
    }

    private static Stream<Expression> terms(Expression clause) {
        Stream<Expression> terms = clause.elements().stream();
        for (String keyword : KEYWORDS) {
            terms = terms.flatMap(term -> term.split(keyword).stream());
        }
        return terms.flatMap(term -> term.elements().stream())
                .filter(term -> !term.head().equals("CODEC"));
    }

    private static boolean isHarmless(
            TableDefinition table, Expression term, List<String> primaryKey) {
        Set<String> columns = table.columnsIn(term);
        // A term that names no column may read any through an alias.
        boolean known = !columns.isEmpty();
        if (known && primaryKey.containsAll(columns)) {
            return true;
        }
        boolean onTimes = known && columns.stream().allMatch(name -> isTime(table, name));
        return term.operations().stream()
                .allMatch(
                        operation ->
                                HARMLESS.matcher(operation).matches()
                                        || (onTimes
                                                && HARMLESS_ON_TIMES.matcher(operation).matches()));
    }

    /** An integer counts, as the time since the epoch. */
    private static boolean isTime(TableDefinition table, String column) {
        TypeKind kind = table.column(column).orElseThrow().type().plain().kind();
        return TIMES.contains(kind) || kind.isInteger();
    }
}
