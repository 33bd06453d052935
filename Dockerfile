# Three images: docker build --target coordinator --tag howdah/coordinator:0.1.0 . and likewise worker and cli.
# They run as user 999, which is postgres in PostgreSQL's image, and write only to /tmp.

FROM --platform=$BUILDPLATFORM maven:3-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dquick -DskipTests package --projects cli,bench,worker-service,coordinator-service --also-make

FROM eclipse-temurin:25-jre AS java
USER 999:999

FROM java AS coordinator
COPY --from=build /src/coordinator-service/target/lib /opt/howdah/lib
COPY --from=build /src/coordinator-service/target/coordinator-service.jar /opt/howdah/
ENV SERVER_ADDRESS=0.0.0.0 HOWDAH_WIRE_PORT=5432
EXPOSE 8080 5432
ENTRYPOINT ["java", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED", "-jar", "/opt/howdah/coordinator-service.jar"]

# A worker needs pg_dump 18 to give a new one the schema. Its pod has pulled this base already.
FROM postgres:18-trixie AS worker
COPY --from=java /opt/java/openjdk /opt/java/openjdk
COPY --from=build /src/worker-service/target/lib /opt/howdah/lib
COPY --from=build /src/worker-service/target/worker-service.jar /opt/howdah/
ENV PATH=/opt/java/openjdk/bin:$PATH SPRING_GRPC_SERVER_ADDRESS=0.0.0.0
USER 999:999
EXPOSE 9090
STOPSIGNAL SIGTERM
ENTRYPOINT ["java", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED", "-jar", "/opt/howdah/worker-service.jar"]

FROM java AS cli
COPY --from=build /src/cli/target/lib /opt/howdah/lib
COPY --from=build /src/cli/target/cli.jar /opt/howdah/
COPY --from=build /src/bench/target/lib /opt/howdah/lib
COPY --from=build /src/bench/target/bench.jar /opt/howdah/
ENTRYPOINT ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED", "-jar", "/opt/howdah/cli.jar"]
