package io.howdah.sql.tree;

/**
 * A size or a statistic that each server has a part of.
 *
 * @param part the SQL that gives one server's part. In it $1 is the relation's OID there, and $2 the subject's key
 * @param whole an aggregate over the parts, each a jsonb {@code value}
 */
public record ClusterFigure(Subject subject, String part, String whole) implements Fact {
    /** What has the figure. */
    public enum Subject {
        /** A table, a partition, an index or a TOAST table. */
        RELATION,
        /** One of a relation's files. */
        FORK,
        DATABASE,
        TABLESPACE
    }
}
