<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>codepool</groupId>
    <artifactId>codepool-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>codepool-core</artifactId>
  <description>Issues and parses codes, and makes order ids. It has no dependencies.</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The scripts that the Rust client runs. -->
      <resource>
        <directory>../../../src</directory>
        <targetPath>codepool</targetPath>
        <includes>
          <include>client/condemn.lua</include>
          <include>client/pop.lua</include>
          <include>client/reserve/fetch.lua</include>
          <include>client/order_ids/counter.lua</include>
          <include>redis/server.lua</include>
        </includes>
      </resource>
    </resources>
    <testResources>
      <testResource>
        <directory>../../../tests/vectors</directory>
      </testResource>
    </testResources>
  </build>
</project>
