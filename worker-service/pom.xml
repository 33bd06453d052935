<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.howdah</groupId>
    <artifactId>howdah</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>worker-service</artifactId>
  <description>Serves one PostgreSQL server's shards over gRPC</description>

  <properties>
    <main.class>io.howdah.worker.WorkerApplication</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.howdah</groupId>
      <artifactId>node-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>io.howdah</groupId>
      <artifactId>sql-planner</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-grpc-server</artifactId>
    </dependency>
  </dependencies>
</project>
