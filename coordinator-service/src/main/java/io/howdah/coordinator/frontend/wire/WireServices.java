package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.session.RunningQueries;
import io.howdah.coordinator.session.load.Loader;
import org.springframework.stereotype.Component;

/** What all connections share. */
@Component
record WireServices(
        OpenSessions sessions,
        RunningQueries queries,
        Loader loader,
        Limits limits,
        WireLogin login,
        CancelKeys keys) {}
