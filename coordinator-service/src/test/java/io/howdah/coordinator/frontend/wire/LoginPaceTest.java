package io.howdah.coordinator.frontend.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginPaceTest {
    private final LoginPace pace = new LoginPace();
    private final LoginPace.Attempt guess = new LoginPace.Attempt("10.0.0.1", "app");

    @Test
    void pausesDoubleAfterThreeFailuresUpToALimit() {
        List<Long> pauses = new ArrayList<>();
        long now = 0;
        for (int i = 0; i < 11; i++) {
            Duration pause = pace.turn(guess, now);
            pauses.add(pause.toMillis());
            now += pause.toNanos();
            pace.failed(guess, now);
        }
        assertThat(pauses).containsExactly(0L, 0L, 0L, 100L, 200L, 400L, 800L, 1600L, 3200L, 6400L, 6400L);

        assertThat(pace.turn(new LoginPace.Attempt("10.0.0.2", "app"), now)).isZero();
        pace.succeeded(guess);
        assertThat(pace.turn(guess, now)).isZero();
    }

    @Test
    void guessesAtOnceQueueAndAreThenRefused() {
        IntStream.range(0, 9).forEach(i -> pace.failed(guess, 0));

        assertThat(IntStream.range(0, 4).mapToObj(i -> pace.turn(guess, 0).toMillis()))
                .containsExactly(6400L, 12800L, 19200L, 25600L);
        assertThatThrownBy(() -> pace.turn(guess, 0)).hasMessageContaining("too many logins have failed");
    }
}
