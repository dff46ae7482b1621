#!/usr/bin/env bash
# Maven builds a project, and runs its JUnit 5 tests in a VM that it forks.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

mkdir -p src/main/java/demo src/test/java/demo
cat > pom.xml <<'END'
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId>
  <artifactId>words</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.13.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.3</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
    </plugins>
  </build>
</project>
END
cat > src/main/java/demo/Words.java <<'END'
package demo;

public class Words {
    static long count(String text) {
        return java.util.Arrays.stream(text.split("\\s+")).filter(word -> !word.isEmpty()).count();
    }

    public static void main(String[] args) {
        System.out.println(count(args[0]) + " words");
    }
}
END
cat > src/test/java/demo/WordsTest.java <<'END'
package demo;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
    @ParameterizedTest
    @CsvSource({"'', 0", "one, 1", "' one  two ', 2"})
    void counts(String text, long words) {
        assertEquals(words + Long.getLong("error", 0), Words.count(text));
    }

    @Test
    void runsOnReprise() {
        assertTrue(System.getProperty("java.vm.name").startsWith("Reprise"));
    }
}
END

export JAVA_HOME=$image
expect 0 "Tests run: 4, Failures: 0, Errors: 0" mvn --batch-mode package
expect 0 "3 words" "$java" -cp target/words-1.jar demo.Words "a b c"
expect 1 "Tests run: 4, Failures: 3, Errors: 0" mvn --batch-mode test -Derror=1
