package io.howdah.coordinator.session.routine;

/** Where a statement has its routine go on. */
sealed interface Flow {
    Flow NEXT = new Next();
    Flow RETURN = new Return();

    record Next() implements Flow {}

    record Return() implements Flow {}

    /** EXIT or CONTINUE. With no label, it is for the innermost loop. */
    record Leave(boolean exits, String label) implements Flow {}
}
