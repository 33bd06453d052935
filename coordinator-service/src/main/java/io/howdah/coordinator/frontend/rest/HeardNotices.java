package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.result.ServerNotice;
import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The notices that wait for a result's end. Any thread may add one. A loop can raise any number, so only the first are kept. */
final class HeardNotices implements Consumer<ServerNotice> {
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final int CHARACTERS_AROUND_A_NOTICE = 100;

    private final List<ServerNotice> kept = new ArrayList<>();
    private long characters;
    private boolean dropped;

    @Override
    public synchronized void accept(ServerNotice notice) {
        if (characters < MOST_CHARACTERS) {
            ErrorFields said = notice.fields();
            characters += CHARACTERS_AROUND_A_NOTICE
                    + said.message().length()
                    + said.detail().length()
                    + said.hint().length()
                    + said.context().length();
            kept.add(notice);
        } else {
            dropped = true;
        }
    }

    /** Those since the last call. The limit is for all of them together, since a batch keeps its results. */
    synchronized List<ServerNotice> take() {
        if (dropped) {
            kept.add(new ServerNotice("WARNING", new SqlError("01000", "further notices were left out").fields()));
        }
        List<ServerNotice> taken = List.copyOf(kept);
        kept.clear();
        dropped = false;
        return taken;
    }
}
