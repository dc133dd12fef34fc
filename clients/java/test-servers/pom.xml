<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>codepool</groupId>
    <artifactId>codepool-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>codepool-test-servers</artifactId>
  <description>Private Redis servers and the pool command, for this project's tests and benchmarks.</description>
</project>
