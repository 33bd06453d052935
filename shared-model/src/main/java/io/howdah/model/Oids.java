package io.howdah.model;

/** Object ids that are the same on every server. */
public final class Oids {
    /** Those below it are PostgreSQL's own. */
    public static final int FIRST_USER = 16_384;

    /** The type of a literal that has yet to get one. */
    public static final int UNKNOWN_TYPE = 705;

    private Oids() {}
}
