package io.howdah.coordinator.frontend.rest.http;

import io.howdah.coordinator.frontend.BearerTokens;
import io.howdah.coordinator.session.Caller;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.authentication.HttpStatusEntryPoint;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.StrictHttpFirewall;

/** Who may call what. A call that is not listed here is the admin's alone. {@code QueryShortcut} serves some queries first. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    /**
     * A name in a path may have any character, encoded. That hides no call from the rules below, since they and the
     * controllers both split a path before they decode it.
     */
    @Bean
    HttpFirewall firewall() {
        StrictHttpFirewall firewall = new StrictHttpFirewall();
        Set<String> inNames =
                Set.of("%2f", "%2F", "%2f%2f", "%2f%2F", "%2F%2f", "%2F%2F", "%5c", "%5C", "%3b", "%3B", "%25");
        firewall.getEncodedUrlBlocklist().removeAll(inNames);
        firewall.getDecodedUrlBlocklist().removeAll(inNames);
        firewall.getDecodedUrlBlocklist().removeAll(Set.of("%", ";"));
        return firewall;
    }

    @Bean
    @Order(0)
    SecurityFilterChain management(HttpSecurity http, ManagementPort port) {
        return stateless(http)
                .securityMatcher(port)
                .authorizeHttpRequests(calls -> calls.requestMatchers(
                                "/actuator/health/liveness", "/actuator/health/readiness", "/actuator/prometheus")
                        .permitAll()
                        .anyRequest()
                        .denyAll())
                .exceptionHandling(
                        errors -> errors.authenticationEntryPoint(new HttpStatusEntryPoint(HttpStatus.NOT_FOUND)))
                .build();
    }

    @Bean
    @Order(1)
    SecurityFilterChain api(HttpSecurity http, BearerTokens tokens) {
        return stateless(http)
                .securityMatcher("/v1/**", "/actuator/**")
                // These are for pages, and no browser can navigate to what needs a token.
                .headers(AbstractHttpConfigurer::disable)
                .addFilterBefore(bearerTokens(tokens), ExceptionTranslationFilter.class)
                .authorizeHttpRequests(calls -> calls.requestMatchers(
                                "/v1/query",
                                "/v1/batch",
                                "/v1/sessions/**",
                                "/v1/queries/**",
                                "/v1/tables/*/rows",
                                "/v1/token")
                        .authenticated()
                        .requestMatchers(HttpMethod.GET, "/v1/statements")
                        .authenticated()
                        .requestMatchers("/v1/tokens/**", "/v1/tenants/**")
                        .hasAuthority(Caller.Kind.ADMIN.name())
                        .requestMatchers(HttpMethod.GET, "/v1/**", "/actuator/prometheus")
                        .hasAnyAuthority(Caller.Kind.ADMIN.name(), Caller.Kind.QUERY.name())
                        .requestMatchers("/actuator/health/**")
                        .permitAll()
                        .anyRequest()
                        .hasAuthority(Caller.Kind.ADMIN.name()))
                .exceptionHandling(
                        errors -> errors.authenticationEntryPoint((request, response, cause) -> unauthorized(response))
                                .accessDeniedHandler((request, response, cause) -> forbidden(response)))
                .build();
    }

    /** The console's page holds a token, so it may load and call nothing but this origin, and parse no text as HTML. */
    @Bean
    @Order(2)
    SecurityFilterChain console(HttpSecurity http) {
        String policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
                + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                + "require-trusted-types-for 'script'; trusted-types 'none'";
        return stateless(http)
                .securityMatcher("/", "/index.html", "/console/**")
                .headers(headers -> headers.contentSecurityPolicy(csp -> csp.policyDirectives(policy)))
                .build();
    }

    /** Swagger UI and the API's description. */
    @Bean
    @Order(3)
    SecurityFilterChain pages(HttpSecurity http) {
        return stateless(http).build();
    }

    /** No cookie ever carries authority, so there is nothing to store, log out of or forge. */
    private static HttpSecurity stateless(HttpSecurity http) {
        return http.csrf(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .securityContext(AbstractHttpConfigurer::disable)
                .servletApi(AbstractHttpConfigurer::disable)
                .sessionManagement(AbstractHttpConfigurer::disable);
    }

    private static Filter bearerTokens(BearerTokens tokens) {
        return (request, response, chain) -> {
            tokens.callerOf(((HttpServletRequest) request).getHeader(HttpHeaders.AUTHORIZATION))
                    .ifPresent(SecurityConfiguration::authenticate);
            chain.doFilter(request, response);
        };
    }

    private static void authenticate(Caller caller) {
        SecurityContextHolder.setContext(new SecurityContextImpl(UsernamePasswordAuthenticationToken.authenticated(
                caller, null, AuthorityUtils.createAuthorityList(caller.kind().name()))));
    }

    private static void unauthorized(HttpServletResponse response) throws IOException {
        response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        SqlError error = new SqlError("28000", "the token is missing or wrong")
                .withHint("Send \"Authorization: Bearer <token>\". `howdah token` prints a local cluster's.");
        Problems.send(Problems.describe(HttpStatus.UNAUTHORIZED, error), response);
    }

    private static void forbidden(HttpServletResponse response) throws IOException {
        Problems.send(
                Problems.describe(new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "this call needs the admin token")),
                response);
    }
}
