<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.flinkclickhouse</groupId>
    <artifactId>flink-clickhouse-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flink-sql-connector-clickhouse</artifactId>
  <description>The connector and its libraries in one jar, for Flink's lib directory.</description>

  <dependencies>
    <dependency>
      <groupId>io.flinkclickhouse</groupId>
      <artifactId>flink-connector-clickhouse</artifactId>
      <version>${project.version}</version>
      <!-- It is inside the jar, so those who depend on the jar do not get it a second time. -->
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would shade the shaded jar, and keep its stale classes. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <excludes>
                  <exclude>org.slf4j:*</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/LICENSE*</exclude>
                    <exclude>META-INF/NOTICE*</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- JNI code cannot be relocated. Without it the library uses its Java code. -->
                  <artifact>at.yawk.lz4:lz4-java</artifact>
                  <includes>
                    <include>**/*.class</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>com.clickhouse.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.com.clickhouse.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.com.google.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.airlift.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.io.airlift.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>net.jpountz.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.net.jpountz.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.hc.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.org.apache.hc.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.publicsuffix.</pattern>
                  <shadedPattern>io.flinkclickhouse.shaded.org.publicsuffix.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>clickhouse-client-version</pattern>
                  <shadedPattern>flinkclickhouse-client-version</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${project.basedir}/../LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/NOTICE</resource>
                  <file>${project.basedir}/NOTICE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Implementation-Title>${project.artifactId}</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>list-bundled</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>list</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>io.flinkclickhouse,org.slf4j</excludeGroupIds>
              <outputFile>${project.build.directory}/bundled.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <connector.jar>${project.build.directory}/${project.build.finalName}.jar</connector.jar>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
