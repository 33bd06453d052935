package io.howdah.sql.tree;

import java.util.Set;

/**
 * Who may use a relation where a statement has it.
 *
 * @param role the one that the statement is planned for
 * @param rights the owner of the view that it stands in, whose privileges and policies count; or empty, if those are the role's own
 * @param owner empty if Howdah cannot act as that
 * @param partitioned if so, its privileges and policies do not hold for a partition that is used by its name
 * @param filtersRole whether policies apply to the role
 * @param filtersLender whether policies apply to the {@link #lender}
 * @param granted what the role may do to the whole of it, and by its name
 */
public record Access(
        String role,
        String rights,
        String owner,
        boolean partitioned,
        boolean rowSecurity,
        boolean filtersRole,
        boolean filtersLender,
        Set<Relation.Operation> granted) {
    /** Whose rights stand in for those that the role lacks. */
    public String lender() {
        return rights.isEmpty() ? owner : rights;
    }

    /** Whether policies apply where the statement has it. */
    public boolean isFiltered() {
        return rights.isEmpty() ? filtersRole : filtersLender;
    }

    /** Whether the role would be denied its rows, or be shown others, if it read them by itself. */
    public boolean isBehindView() {
        return !rights.isEmpty() && (rowSecurity || !granted.contains(Relation.Operation.SELECT));
    }

    /** Whether an error may show the role any of its values. */
    public boolean showsValues() {
        return !filtersRole && granted.contains(Relation.Operation.SELECT);
    }

    /** Whether another role may read it, and finds the rows that the statement should. */
    public boolean isSameFor(String other) {
        return !other.isEmpty() && (other.equals(rights) || (other.equals(owner) && !rowSecurity));
    }

    /** Whether a connection of this role may LOCK it. */
    public boolean letsLock(String connected, boolean toWrite) {
        return role.equals(connected)
                && granted.stream().anyMatch(each -> !toWrite || each != Relation.Operation.SELECT);
    }
}
