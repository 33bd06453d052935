package io.howdah.cli.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PortableDumpTest {
    @Test
    void whoeverRestoresTakesThePlaceOfTheTokensRole() throws IOException {
        assertThat(copied("""
                \\restrict key
                -- Name: t; Type: TABLE; Schema: public; Owner: howdah_user
                ALTER TABLE public.t OWNER TO howdah_user;
                ALTER TABLE public.u OWNER TO app;
                SET SESSION AUTHORIZATION 'howdah_user';
                REVOKE ALL ON TABLE public.t FROM howdah_user;
                GRANT SELECT ON TABLE public.u TO howdah_user WITH GRANT OPTION;
                ALTER DEFAULT PRIVILEGES FOR ROLE howdah_user GRANT SELECT ON TABLES TO app;
                """)).isEqualTo("""
                \\restrict key
                -- Name: t; Type: TABLE; Schema: public; Owner: -
                ALTER TABLE public.u OWNER TO app;
                RESET SESSION AUTHORIZATION;
                REVOKE ALL ON TABLE public.t FROM CURRENT_USER;
                GRANT SELECT ON TABLE public.u TO CURRENT_USER WITH GRANT OPTION;
                ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO app;
                """);
    }

    @Test
    void rowsStringsAndBodiesStayAsTheyAre() throws IOException {
        String kept = """
                CREATE FUNCTION public.f() RETURNS void AS $$ BEGIN NULL;
                ALTER TABLE public.t OWNER TO howdah_user;
                END $$;
                COPY public.t (note) FROM stdin;
                it's 🐘;
                ALTER TABLE public.t OWNER TO howdah_user;
                \\.
                INSERT INTO public.t VALUES ('é;
                -- Name: t; Owner: howdah_user
                ');
                """;

        assertThat(copied(kept + "ALTER TABLE public.t OWNER TO howdah_user;\nSELECT 'cut"))
                .isEqualTo(kept + "SELECT 'cut");
    }

    private static String copied(String dump) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new PortableDump("howdah_user", out).copy(new ByteArrayInputStream(dump.getBytes(UTF_8)));
        return out.toString(UTF_8);
    }
}
