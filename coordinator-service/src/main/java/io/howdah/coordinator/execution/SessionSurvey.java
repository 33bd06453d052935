package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.ServerWaits;
import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Gid;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Joins the coordinators' sessions with what the servers know of their backends, for {@code R__processes.sql}. */
final class SessionSurvey {
    private static final String BARE_BACKEND = "pid:";

    private static final String WAITS = """
            SELECT pid, jsonb_build_object('wait_event_type', wait_event_type, 'wait_event', wait_event)
            FROM pg_stat_activity WHERE state = 'active' AND wait_event_type <> 'Client'
            """;

    /** OIDs and transaction ids mean nothing on another server. */
    private static final String LOCKS = """
            SELECT pid, jsonb_build_object('locktype', locktype, 'name', c.oid::regclass, 'page', page, 'tuple', tuple,
                'mode', mode, 'granted', granted, 'fastpath', fastpath, 'waitstart', waitstart)
            FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
            WHERE pid IS NOT NULL AND (NOT granted OR relnamespace::regnamespace::text !~ '^(pg_.*|howdah|howdah_scratch|howdah_keys|howdah_views)$')
            """;

    private final Links links;
    private final Map<String, Integer> byTransaction = new HashMap<>();
    private final Survey survey;

    /**
     * Each process id is a session's, but for the keys of {@code onCatalog}.
     *
     * @param sessions their columns
     * @param blockers for each that waits. A backend on the catalog that is no session's has its own id, and any other 0
     * @param onCatalog the sessions by their backends there
     * @param locks on the workers
     */
    private record Survey(
            int own,
            Map<Integer, ObjectNode> sessions,
            Map<Integer, Set<Integer>> blockers,
            Map<Integer, Integer> onCatalog,
            List<ObjectNode> locks) {}

    SessionSurvey(Links links) {
        this.links = links;
        this.survey = new Survey(
                links.session().activity().process(),
                new TreeMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new ArrayList<>());
    }

    /** As JSON. */
    String take(boolean withLocks) {
        Activity own = links.session().activity();
        List<SessionStatus> sessions = own.directory().list();
        for (SessionStatus session : sessions) {
            survey.sessions.put(session.pid(), JsonMapper.shared().valueToTree(session.columns()));
            if (session.transaction() != null) {
                byTransaction.put(session.transaction(), session.pid());
            }
            if (session.catalogPid() != 0) {
                survey.onCatalog.put(session.catalogPid(), session.pid());
            }
        }
        if (withLocks || sessions.stream().anyMatch(other -> other.pid() != own.process() && other.mayBeActive())) {
            Map<Server, ServerWaits> servers = links.cluster().waits();
            servers.forEach(this::addBlockers);
            Map<Server, Map<Integer, Integer>> backends = new HashMap<>();
            servers.forEach((server, waits) -> backends.put(server, sessionsOn(server, waits)));
            backends.values().removeIf(Map::isEmpty);
            read(backends, WAITS, this::addWait);
            if (withLocks) {
                backends.remove(Server.CATALOG);
                read(backends, LOCKS, (pid, lock) -> survey.locks.add(lock.put("pid", pid)));
            }
        }
        return JsonMapper.shared().writeValueAsString(survey);
    }

    private void addBlockers(Server server, ServerWaits waits) {
        for (ServerWaits.Wait wait : waits.waits()) {
            int waiter = process(server, wait.waiter());
            int holder = process(server, wait.holder());
            if (waiter != 0 && waiter != holder) {
                survey.blockers.computeIfAbsent(waiter, none -> new TreeSet<>()).add(holder);
            }
        }
    }

    private int process(Server server, String party) {
        if (server.isCatalog() && party.startsWith(BARE_BACKEND)) {
            int backend = Integer.parseInt(party.substring(BARE_BACKEND.length()));
            return survey.onCatalog.getOrDefault(backend, backend);
        }
        return byTransaction.getOrDefault(Gid.withoutLane(party), 0);
    }

    /** The sessions by their backends there. */
    private Map<Integer, Integer> sessionsOn(Server server, ServerWaits waits) {
        if (server.isCatalog()) {
            return survey.onCatalog;
        }
        Map<Integer, Integer> sessions = new HashMap<>();
        waits.pids().forEach((backend, lease) -> sessions.put(backend, process(server, lease)));
        sessions.values().removeIf(pid -> pid == 0);
        return sessions;
    }

    /** A session may wait on several servers, and a lock says the most. */
    private void addWait(int pid, ObjectNode wait) {
        ObjectNode session = survey.sessions.get(pid);
        if (session != null
                && session.path("state").asString("").equals(SessionStatus.ACTIVE)
                && !session.path("wait_event_type").asString("").equals("Lock")) {
            session.setAll(wait);
        }
    }

    /** For a query that gives a backend and a JSON object. */
    private void read(Map<Server, Map<Integer, Integer>> backends, String sql, BiConsumer<Integer, ObjectNode> reader) {
        List<Server> servers = List.copyOf(backends.keySet());
        List<List<Row>> answers = FanOut.map(servers, server -> rowsOf(server, sql), () -> {});
        for (int i = 0; i < servers.size(); i++) {
            for (Row row : answers.get(i)) {
                Integer pid = backends.getOrDefault(servers.get(i), Map.of()).get(row.integer(0));
                if (pid != null) {
                    reader.accept(pid, (ObjectNode) JsonMapper.shared().readTree(row.text(1)));
                }
            }
        }
    }

    /** A server that is down has no backends, and must not keep an operator from seeing the rest. */
    private List<Row> rowsOf(Server server, String sql) {
        try {
            return links.cluster().administer(server, sql);
        } catch (SqlError e) {
            return List.of();
        }
    }
}
