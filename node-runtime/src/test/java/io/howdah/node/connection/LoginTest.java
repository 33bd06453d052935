package io.howdah.node.connection;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.postgresql.Driver;

class LoginTest {
    @Test
    void aUrlCannotReplaceTheRoleOrItsSettings() {
        Login login = Login.of(
                "jdbc:postgresql://db/howdah?options=-c%20work_mem=8MB&currentSchema=public&user=other&sslmode=require",
                "system", "secret");

        Properties used = Driver.parseURL(login.url(), login.with(Map.of("search_path", "pg_catalog, howdah")));
        assertThat(Maps.fromProperties(used))
                .containsEntry("options", "-c work_mem=8MB -c search_path=public -c search_path=pg_catalog,\\ howdah")
                .containsEntry("user", "system")
                .containsEntry("sslmode", "require")
                .doesNotContainKey("currentSchema");
    }
}
