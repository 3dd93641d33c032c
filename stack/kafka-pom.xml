<!-- Names the jars of a Kafka broker, for the stack tests of runs that span services. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>argus</groupId>
  <artifactId>kafka-broker</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.3.1</version>
    </dependency>
  </dependencies>
</project>
