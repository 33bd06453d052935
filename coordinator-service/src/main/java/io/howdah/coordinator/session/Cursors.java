package io.howdah.coordinator.session;

import io.howdah.coordinator.transaction.Transaction;

final class Cursors {
    void dropRolledBack(Transaction transaction) {}

    void beforeCommit() {}

    void afterCommit() {}

    void dropUncommitted() {}
}
